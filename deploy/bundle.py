"""Builds one archive that installs edge-reader on Bookworm or Trixie with no network and no compiler."""

from __future__ import annotations

import argparse
import json
import shutil
import tarfile
from pathlib import Path

from .install import MANIFEST_VERSION, sha256
from .targets import ARCHITECTURES, PROJECT, RELEASES, WORK, Target, making, say
from .wheels import pymaxflow_source, wheelhouse


def write_checksums(folder: Path) -> None:
    """In the format of `sha256sum --check`."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != "SHA256SUMS")
    (folder / "SHA256SUMS").write_text(
        "".join(f"{sha256(path)}  {path.relative_to(folder)}\n" for path in files)
    )


def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
    return member


def build_bundle(architecture: str) -> Path:
    targets = [Target(release, architecture) for release in RELEASES]
    wheels = {target.python: wheelhouse(target, "kiosk", ("pip",)) for target in targets}
    release = wheels[targets[0].python][0].name.split("-")[1]
    name = f"edge-reader-{release}-{architecture}"
    with making(WORK / name) as folder:
        for part in ("wheels", "sources"):
            (folder / part).mkdir()
        for wheel in (wheel for house in wheels.values() for wheel in house):
            shutil.copy(wheel, folder / "wheels")
        # PyMaxflow is under the GPL: whoever passes the bundle on must pass its source on too.
        shutil.copy(pymaxflow_source(), folder / "sources")
        shutil.copytree(
            PROJECT / "deploy/system", folder / "system", ignore=shutil.ignore_patterns("__pycache__")
        )
        for file in ("deploy/install.py", "deploy/self_test.py", "docs/install.md", "LICENSE"):
            shutil.copy(PROJECT / file, folder)
        manifest = {
            "version": MANIFEST_VERSION,
            "release": release,
            "architecture": architecture,
            "wheels": {python: [wheel.name for wheel in house] for python, house in wheels.items()},
        }
        (folder / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
        write_checksums(folder)
    # Not compressed: wheels already are.
    archive = PROJECT / "dist" / f"{name}.tar"
    archive.parent.mkdir(exist_ok=True)
    with tarfile.open(archive.with_suffix(".partial"), "w") as tar:
        tar.add(WORK / name, name, filter=owned_by_root)
    archive.with_suffix(".partial").replace(archive)
    say(f"{archive.relative_to(PROJECT)}: {archive.stat().st_size / 1e6:.0f} MB")
    return archive


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architecture", choices=ARCHITECTURES)
    build_bundle(parser.parse_args().architecture)
