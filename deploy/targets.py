"""The systems that we build for, each unpacked from Debian's packages into a folder of its own."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
WORK = Path(os.environ.get("DEPLOY_WORK", PROJECT / "build/deploy")).resolve()

ARCHITECTURES = {"aarch64": "arm64", "x86_64": "amd64"}
RELEASES = {"bookworm": "3.11", "trixie": "3.13"}
"""Each release's Python."""
GLIBC_MINOR = 36
"""Bookworm's. What runs there runs on Trixie too."""

PI_4, PI_5 = "cortex-a72", "cortex-a76"
PROCESSORS = {
    PI_4: ("0xd08", "fp asimd evtstrm crc32 cpuid"),
    PI_5: ("0xd0b", "fp asimd evtstrm crc32 atomics fphp asimdhp cpuid asimdrdm lrcpc dcpop asimddp"),
}
"""Each one's part number and features, by its name in qemu."""
CPUINFO = """processor\t: 0
Features\t: {1}
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: {0}
CPU revision\t: 3

"""


def run(*command: object, **options: Any) -> str:
    """Run a tool and return its output. If it fails, stop and show all that it said."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, **options)
    if done.returncode:
        raise SystemExit(
            f"{shlex.join(words)}\n{done.stdout}{done.stderr}failed with status {done.returncode}"
        )
    return str(done.stdout)


def say(message: str) -> None:
    print(message, flush=True)


@contextmanager
def making(folder: Path) -> Iterator[Path]:
    """Fill a folder under another name, so that an interrupted run leaves nothing that looks finished."""
    partial = folder.with_name(folder.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    yield partial
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


def write_script(path: Path, *command: object) -> Path:
    """Write a program that runs the command with its own arguments added."""
    partial = path.with_name(path.name + ".partial")  # The old script may be running.
    partial.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    partial.chmod(0o755)
    return partial.replace(path)


def unpack_debian(name: str, release: str, architecture: str, packages: list[str]) -> Path:
    """Download packages with their dependencies and unpack them, once. None of their scripts is run."""
    root = WORK / "debian" / name
    stamp = "-".join(["holds", *packages])
    if not (root / stamp).exists():
        say(f"Unpacking {', '.join(packages)} for {release} {architecture}")
        with making(root) as partial:
            options = "--variant=extract", "--mode=chrootless", f"--arch={ARCHITECTURES[architecture]}"
            run("mmdebstrap", *options, f"--include={','.join(packages)}", release, partial)
            # Left in place, these would stand in for the host's own under qemu.
            for folder in ("dev", "tmp", "proc", "sys"):
                shutil.rmtree(partial / folder, ignore_errors=True)
            if not (partial / "lib").exists():
                (partial / "lib").symlink_to("usr/lib")
            (partial / stamp).touch()
    return root


@dataclass(frozen=True)
class Target:
    release: str
    architecture: str

    def __str__(self) -> str:
        return f"{self.release}-{self.architecture}"

    @property
    def python(self) -> str:
        return RELEASES[self.release]

    @property
    def abi(self) -> str:
        return "cp" + self.python.replace(".", "")

    @property
    def platforms(self) -> list[str]:
        """The platform tags of the wheels that run here."""
        glibcs = [f"manylinux_2_{minor}" for minor in range(GLIBC_MINOR, 16, -1)]
        return [f"{family}_{self.architecture}" for family in (*glibcs, "manylinux2014", "linux")]

    @property
    def uv_options(self) -> list[str]:
        return [
            f"--python={sys.executable}",
            f"--python-version={self.python}",
            f"--python-platform={self.architecture}-manylinux_2_{GLIBC_MINOR}",
        ]

    def sysroot(self) -> Path:
        # Without FriBiDi, Pillow sets type another way, and the tests draw other pictures than on the host.
        packages = ["python3", "libpython3-dev", "libstdc++6", "libfribidi0"]
        return unpack_debian(str(self), self.release, self.architecture, packages)

    def board(self, processor: str) -> Path:
        """The root that qemu shows. ONNX Runtime reads its proc/cpuinfo, and crashes on the host's."""
        root = WORK / str(self) / processor
        if not root.exists():
            with making(root) as partial:
                for folder in ("etc", "lib", "usr"):
                    (partial / folder).symlink_to(self.sysroot() / folder)
                (partial / "proc").mkdir()
                (partial / "proc/cpuinfo").write_text(CPUINFO.format(*PROCESSORS[processor]))
        return root

    def interpreter(self, processor: str | None = None) -> Path:
        """A script that runs this system's own Python, on an emulated ARM processor or else on the host's.

        Python takes the script for `sys.executable`, so a test can start another Python.
        """
        root = self.sysroot()
        script = root / f"usr/bin/python-on-{processor or 'host'}"
        if processor:
            command = ["qemu-aarch64", "-cpu", processor, "-L", self.board(processor), "-0", script]
        else:
            libraries = [root / folder / f"{self.architecture}-linux-gnu" for folder in ("lib", "usr/lib")]
            loader = next(libraries[0].glob("ld-linux-*"))
            command = [loader, "--library-path", os.pathsep.join(map(str, libraries)), "--argv0", script]
        # -S keeps the host's packages out.
        return write_script(script, *command, root / f"usr/bin/python{self.python}", "-S")
