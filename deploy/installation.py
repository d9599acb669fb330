"""Installs a target's wheels into a folder, with a script that runs the target's Python on them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from .targets import WORK, Target, making, run, write_script
from .wheels import UV, digest, wheelhouse


def unpack(target: Target, wheels: Sequence[Path], folder: Path) -> None:
    with making(folder) as partial:
        run(
            *UV, "pip", "install", "--no-deps", "--no-index", "--target", partial, *wheels, *target.uv_options
        )
    if target.architecture == "aarch64":
        # Bytecode is the same on every processor, and takes far longer to compile under emulation.
        compiler = Target(target.release, "x86_64").interpreter()
        standard_library = target.sysroot() / f"usr/lib/python{target.python}"
        run(compiler, "-E", "-m", "compileall", "-q", "-x", "/tests?/", folder, standard_library)


def install(target: Target, folder: Path, extras: str = "", others: tuple[str, ...] = ()) -> list[Path]:
    """Install the checkout into `folder`, and return the import path. The libraries are installed once."""
    project, *wheels = wheelhouse(target, extras, others)
    libraries = WORK / str(target) / f"libraries-{digest(repr([wheel.name for wheel in wheels]))}"
    if not libraries.exists():
        unpack(target, wheels, libraries)
    unpack(target, [project], folder)
    return [folder, libraries]


def write_python(script: Path, target: Target, path: Sequence[Path], processor: str | None = None) -> Path:
    # The host's OpenBLAS and Python settings mean nothing on another system.
    unset = "-u", "OPENBLAS_CORETYPE", "-u", "PYTHONHOME"
    settings = "OPENBLAS_NUM_THREADS=1", f"PYTHONPATH={os.pathsep.join(map(str, path))}"
    return write_script(script, "env", *unset, *settings, target.interpreter(processor))
