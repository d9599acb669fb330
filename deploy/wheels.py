"""Cross-builds the two packages that have no ready wheel for ARM, and downloads the rest."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
import tempfile
import tomllib
from importlib.metadata import version
from pathlib import Path

from .targets import PROJECT, WORK, Target, making, run, say

PYMAXFLOW = "PyMaxflow==1.3.2"
PIP = (sys.executable, "-m", "pip")
UV = (sys.executable, "-m", "uv")
SOURCE = WORK / "source"
DICTIONARY_MAKER, DICTIONARIES = "export/dictionaries.py", "edge_reader/meaning/dictionaries"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def export_sources(project: Path = PROJECT, folder: Path = SOURCE) -> None:
    """Mirror the files that git tracks, so that nothing is built in the checkout.

    A file gets a new time only when its content changes, so a build renews just what is stale.
    """
    names = run("git", "ls-files", "-z", cwd=project).split("\0")
    copies = {folder / name: project / name for name in names if (project / name).is_file()}
    for copy, original in copies.items():
        if not (copy.is_file() and copy.read_bytes() == original.read_bytes()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(original, copy)
    (folder / "build").unlink(missing_ok=True)
    maker_time = (folder / DICTIONARY_MAKER).stat().st_mtime
    for path in [path for path in folder.rglob("*") if path.is_file() and path not in copies]:
        if path.parent != folder / DICTIONARIES or path.stat().st_mtime < maker_time:
            path.unlink()


def cross_build(source: Path, target: Target, folder: Path) -> None:
    """Build with the host's Python and Cython, but with the target's compiler and Python headers."""
    triple = f"{target.architecture}-linux-gnu"
    include = target.sysroot() / "usr/include"
    # pyconfig.h includes a file of the target's by its path; the C library's headers stay the compiler's own.
    flags = f"-O2 -DNDEBUG -fwrapv -I'{include}/python{target.python}' -idirafter '{include}'"
    environment = os.environ | {
        "CC": f"{triple}-gcc",
        "CXX": f"{triple}-g++",
        "CFLAGS": flags,
        "CXXFLAGS": flags,
        "LDFLAGS": "",
        "LDSHARED": f"{triple}-gcc -shared",
        "LDCXXSHARED": f"{triple}-g++ -shared",
        "SETUPTOOLS_EXT_SUFFIX": f".cpython-{target.python.replace('.', '')}-{triple}.so",
        "_PYTHON_HOST_PLATFORM": f"linux-{target.architecture}",
    }
    options = "--wheel", "--no-isolation", "--skip-dependency-check"
    run(sys.executable, "-m", "build", *options, "-o", folder, source, env=environment)
    (wheel,) = folder.glob("*.whl")
    tags = "--python-tag", target.abi, "--abi-tag", target.abi
    run(sys.executable, "-m", "wheel", "tags", "--remove", *tags, wheel)


def pymaxflow_source() -> Path:
    folder = WORK / "sources" / PYMAXFLOW.replace("==", "-")
    if not folder.exists():
        with making(folder) as partial:
            run(
                *PIP,
                "download",
                "--no-deps",
                "--no-binary=:all:",
                "--no-build-isolation",
                "-d",
                partial,
                PYMAXFLOW,
            )
    return next(folder.glob("*.tar.gz"))


def pymaxflow_wheel(target: Target) -> Path:
    folder = WORK / str(target) / PYMAXFLOW.replace("==", "-")
    if not folder.exists():
        say(f"Building PyMaxflow for {target}")
        with making(folder) as partial, tempfile.TemporaryDirectory() as scratch:
            run("tar", "-xf", pymaxflow_source(), "-C", scratch, "--strip-components=1")
            cross_build(Path(scratch), target, partial)
    return next(folder.glob("*.whl"))


def kernel_cache(target: Target) -> Path:
    """A build folder that holds only what an earlier run compiled from kernels that still exist."""
    flags = tomllib.loads((SOURCE / "pyproject.toml").read_text())["tool"]["kernels"]
    cache = WORK / f"kernels-{digest((SOURCE / 'setup.py').read_text() + repr(flags) + version('Cython'))}"
    folder = cache / str(target)
    if not folder.exists():
        # Cython's C is the same for every target.
        (cache / "cython").mkdir(parents=True, exist_ok=True)
        with making(folder) as partial:
            (partial / "cython").symlink_to("../cython")
    for library in folder.glob("lib.*"):
        for path in [path for path in library.rglob("*") if path.is_file()]:
            kernel = SOURCE / path.relative_to(library).with_name(path.name.split(".")[0] + ".pyx")
            # setup.py makes _cython, which has no source of ours.
            if not (path.suffix == ".so" and (kernel.exists() or kernel.stem == "_cython")):
                path.unlink()
    return folder


def project_wheel(target: Target) -> Path:
    """Only compiled kernels and the dictionaries carry over from an earlier build."""
    say(f"Building edge-reader for {target}")
    export_sources()
    (SOURCE / "build").symlink_to(kernel_cache(target))
    folder = WORK / str(target) / "wheel"
    with making(folder) as partial:
        cross_build(SOURCE, target, partial)
    return next(folder.glob("*.whl"))


def wheelhouse(target: Target, extras: str = "", others: tuple[str, ...] = ()) -> list[Path]:
    """Every wheel that edge-reader, with these extras and other packages, needs on the target."""
    project, pymaxflow = project_wheel(target), pymaxflow_wheel(target)
    say(f"Fetching the other wheels for {target}")
    wanted = [f"edge-reader[{extras}] @ {project.as_uri()}", f"PyMaxflow @ {pymaxflow.as_uri()}", *others]
    constraints = PROJECT / f"deploy/constraints-{target.release}.txt"
    # uv chooses, because pip would judge each dependency's conditions by the host's Python and processor.
    pins = run(
        *(*UV, "pip", "compile", "-", "--no-header", "--no-annotate", "--only-binary=:all:"),
        *target.uv_options,
        *([f"--constraints={constraints}"] if constraints.exists() else []),
        input="\n".join(wanted),
    )
    return [project, pymaxflow, *download(target, re.findall(r"^\S+==\S+$", pins, re.MULTILINE))]


def download(target: Target, pins: list[str]) -> list[Path]:
    folder = WORK / str(target) / f"downloads-{digest(repr(pins))}"
    if not folder.exists():
        with making(folder) as partial:
            run(
                *(*PIP, "download", "--no-deps", "--only-binary=:all:", "-d", partial),
                *(f"--python-version={target.python}", f"--abi={target.abi}"),
                *(f"--platform={tag}" for tag in target.platforms),
                *pins,
            )
    return sorted(folder.glob("*.whl"))
