"""The docs point at things that exist."""

import re
from dataclasses import fields
from pathlib import Path

from edge_reader.options import Options

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page.name, name, anchor))
    assert broken == []


def test_every_source_file_that_a_page_names_exists():
    files = [
        f"/{path.relative_to(ROOT)}"
        for top in ("edge_reader", "export", "deploy", "tests")
        for path in (ROOT / top).rglob("*.p*")
    ]
    named = {
        (page.name, name) for page in PAGES for name in re.findall(r"`([\w/]+\.(?:py|pxd))`", prose_of(page))
    }
    assert [
        (page, name) for page, name in named if not any(file.endswith(f"/{name}") for file in files)
    ] == []


def test_every_option_is_described():
    manual = prose_of(ROOT / "docs/python.md")
    assert [field.name for field in fields(Options) if f"`{field.name}`" not in manual] == []


def test_the_fonts_that_the_docs_install_are_named_as_npm_takes_them():
    names = (ROOT / "export/synth/google-fonts.txt").read_text(encoding="utf-8").split()
    assert names
    assert [name for name in names if not re.fullmatch(r"@[a-z-]+/[a-z0-9-]+@\d+\.\d+\.\d+", name)] == []
