"""Cross-builds the two packages that have no ready wheel for ARM, and downloads the rest."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from .targets import PROJECT, WORK, Target, making, run, say

PYMAXFLOW = "PyMaxflow==1.3.2"
PIP = (sys.executable, "-m", "pip")
UV = (sys.executable, "-m", "uv")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def export_sources(folder: Path) -> None:
    """Copy the files that git tracks, with their times, so that nothing is built in the checkout."""
    for name in run("git", "ls-files", "-z", cwd=PROJECT).split("\0"):
        if (PROJECT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / name, folder / name)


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
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, source, env=environment)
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


def kernel_cache(source: Path, target: Target) -> Path:
    """A build folder that holds only what an earlier run compiled from kernels that still exist."""
    flags = tomllib.loads((source / "pyproject.toml").read_text())["tool"]["kernels"]
    cache = WORK / f"kernels-{digest((source / 'setup.py').read_text() + repr(flags))}"
    folder = cache / str(target)
    if not folder.exists():
        # Cython's C is the same for every target.
        (cache / "cython").mkdir(parents=True, exist_ok=True)
        with making(folder) as partial:
            (partial / "cython").symlink_to("../cython")
    for library in folder.glob("lib.*"):
        for path in [path for path in library.rglob("*") if path.is_file()]:
            kernel = source / path.relative_to(library).with_name(path.name.split(".")[0] + ".pyx")
            if not (path.suffix == ".so" and kernel.exists()):
                path.unlink()
    return folder


def project_wheel(target: Target) -> Path:
    """Build from a fresh export. Only compiled kernels carry over, and setuptools renews stale ones."""
    say(f"Building edge-reader for {target}")
    home = WORK / str(target)
    with making(home / "source") as source:
        export_sources(source)
    source = home / "source"
    (source / "build").symlink_to(kernel_cache(source, target))
    with making(home / "wheel") as partial:
        cross_build(source, target, partial)
    return next((home / "wheel").glob("*.whl"))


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
