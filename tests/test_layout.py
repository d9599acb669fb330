"""Imports point one way, as docs/architecture.md draws them."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import edge_reader

PACKAGE = Path(edge_reader.__file__).parent
ORDER = [
    *("cli", "kiosk", "snap", "journal", "live", "formats", "detector", "transcription"),
    *("meaning", "mending", "layout", "reading", "finding"),
    *("images", "sightings", "options", "deadline", "workers", "network", "result", "sheets", "text"),
    *("scripts", "errors", "demo"),
]


def imports_of(path):
    """The parts of the package that a module imports."""
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for name in node.names:
                top, part = f"{module}.{name.name}".split(".")[:2]
                if top == "edge_reader" and part in ORDER:
                    yield part


def test_no_module_imports_from_a_part_above_its_own():
    modules = {path: path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}
    del modules[PACKAGE / "__init__.py"]
    assert set(modules.values()) == set(ORDER)
    upwards = [
        (path.name, part)
        for path, own in modules.items()
        for part in imports_of(path)
        if ORDER.index(part) < ORDER.index(own)
    ]
    assert upwards == []


def test_reading_knows_nothing_of_finding():
    assert [path.name for path in PACKAGE.glob("reading/*.py") if "finding" in imports_of(path)] == []
