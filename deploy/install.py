#!/usr/bin/python3
"""Install or upgrade edge-reader from the bundle that this file came in. Needs no network and no compiler.

Each release gets a folder of its own, and becomes the current one only after its self-test.
"""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

MANIFEST_VERSION = 1
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
SERVICE = "edge-reader.service"
SCREEN = "edge-reader-screen.service"
STEP_TIMEOUT_S = 900
SYSTEM_FILES = {
    "edge-reader.service": "etc/systemd/system/edge-reader.service",
    "edge-reader-screen.service": "etc/systemd/system/edge-reader-screen.service",
    "users.conf": "etc/sysusers.d/edge-reader.conf",
}


class InstallError(Exception):
    pass


def run(*command: object, cwd: str | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, cwd=cwd, timeout=STEP_TIMEOUT_S)
    except subprocess.TimeoutExpired as error:
        raise InstallError(error) from None
    if done.returncode:
        raise InstallError(f"{shlex.join(words)} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(bundle: Path) -> None:
    """Catch a copy that a memory stick damaged, or that was cut short."""
    rows = [row.partition("  ") for row in (bundle / "SHA256SUMS").read_text(errors="replace").splitlines()]
    listed = {name: digest for digest, _, name in rows}
    needed = [path for path in bundle.rglob("*") if path.suffix in (".whl", ".json")]
    # A Mac leaves a hidden twin beside each file on a stick.
    names = {str(path.relative_to(bundle)) for path in needed if not path.name.startswith(".")}
    for name in sorted(names | set(listed)):
        if not (bundle / name).is_file() or sha256(bundle / name) != listed.get(name):
            raise InstallError(f"{name} is missing or damaged. Copy the bundle again.")


def read_manifest(bundle: Path) -> tuple[str, list[Path]]:
    """The release's name, and the wheels for this Python."""
    manifest = json.loads((bundle / "manifest.json").read_text())
    if manifest["version"] != MANIFEST_VERSION:
        raise InstallError("This installer belongs to another bundle.")
    # A 32-bit Raspberry Pi OS runs on a 64-bit kernel, so the machine's name alone does not tell.
    here = platform.machine() if sys.maxsize > 2**32 else "32-bit"
    if manifest["architecture"] != here:
        raise InstallError(
            f"This bundle is for a 64-bit {manifest['architecture']} system, and this one is {here}."
        )
    if PYTHON not in manifest["wheels"]:
        raise InstallError(
            f"This bundle is for Python {' or '.join(manifest['wheels'])}, and this is {PYTHON}."
        )
    name = f"{manifest['release']}-py{PYTHON}-{sha256(bundle / 'SHA256SUMS')[:8]}"
    return name, [bundle / "wheels" / wheel for wheel in manifest["wheels"][PYTHON]]


def put(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Replace a file in one step that a power cut cannot split."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        partial.chmod(mode)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    partial.symlink_to(target)
    partial.replace(path)


def unpack(bundle: Path, wheels: list[Path], release: Path) -> None:
    shutil.rmtree(release, ignore_errors=True)
    # picamera2 comes from apt, so the system's packages stay visible. pip runs from its own wheel.
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", release / "venv")
    pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-"))
    options = "--no-index", "--no-deps", "--ignore-installed", "--no-cache-dir", "--disable-pip-version-check"
    run(release / "venv/bin/python", "-I", pip / "pip", "--isolated", "install", *options, *wheels)
    # Not copytree: a stick's file modes could lock the service's user out.
    for path in [*bundle.glob("system/*"), bundle / "self_test.py"]:
        put(release / path.relative_to(bundle), path.read_bytes())
    link(release / "edge-reader", Path("venv/bin/edge-reader"))


def self_test(release: Path, system: System) -> None:
    files = [system.settings, system.screen_settings] if system.wanted(SCREEN) else [system.settings]
    with tempfile.TemporaryDirectory() as scratch:
        run(release / "venv/bin/python", "-I", release / "self_test.py", *files, cwd=scratch)


class System:
    """The places that an installation touches."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.home = root / "opt/edge-reader"
        self.settings = root / "etc/edge-reader/settings.toml"
        self.screen_settings = root / "etc/edge-reader/screen.env"
        self.booted = root == Path("/") and Path("/run/systemd/system").is_dir()

    def release(self, which: str) -> Path | None:
        return (self.home / which).resolve() if (self.home / which).exists() else None

    def switch_to(self, release: Path) -> None:
        for name, place in SYSTEM_FILES.items():
            put(self.root / place, (release / "system" / name).read_bytes())
        os.sync()
        link(self.home / "current", release)
        link(self.root / "usr/local/bin/edge-reader", self.home / "current/edge-reader")
        os.sync()

    def set_up(self, release: Path) -> None:
        """Make what is made once, and is then the user's: the accounts and the settings."""
        if not self.settings.exists():
            put(self.settings, (release / "system/settings.toml").read_bytes(), 0o640)
        if self.root == Path("/"):
            run("systemd-sysusers", release / "system/users.conf")
            # The settings may hold passwords: the service reads them through its group, and nobody else.
            shutil.chown(self.settings, group="edge-reader")

    def restart(self, first_time: bool) -> None:
        """Returns once the service says that it is ready. One that the user turned off stays off."""
        if first_time:
            run("systemctl", f"--root={self.root}", "enable", SERVICE)
        if self.booted:
            run("systemctl", "daemon-reload")
            run("systemctl", "restart" if self.wanted(SERVICE) else "try-restart", SERVICE)
            # A browser that is left running keeps the old release's page, at the old address.
            with suppress(InstallError):  # A screen that was masked is no reason to go back.
                run("systemctl", "try-restart", "--no-block", SCREEN)

    def wanted(self, unit: str) -> bool:
        return (self.root / "etc/systemd/system/multi-user.target.wants" / unit).is_symlink()


def install(bundle: Path, system: System) -> str:
    verify(bundle)
    name, wheels = read_manifest(bundle)
    release, old = system.home / "releases" / name, system.release("current")
    if old and old.name.startswith(name):
        try:
            self_test(old, system)
            release = old
        except (InstallError, OSError):
            # Its files may be damaged. Build a second copy, and leave this one until that has passed.
            release = release.with_name(f"{name}-repaired") if release == old else release
    if release != old:
        try:
            print(f"Installing {release.name}", flush=True)
            unpack(bundle, wheels, release)
            print("Testing it", flush=True)
            self_test(release, system)
        except (InstallError, OSError) as error:
            shutil.rmtree(release, ignore_errors=True)
            raise InstallError(
                f"{error}\n{f'{old.name} stays' if old else 'Nothing was installed'}."
            ) from None
    activate(system, release, old)
    return release.name


def starts(system: System, release: Path) -> bool:
    system.switch_to(release)
    try:
        system.restart(first_time=False)
    except InstallError:
        return False
    return True


def activate(system: System, release: Path, old: Path | None) -> None:
    finished = system.home / "installed"
    try:
        system.set_up(release)
        system.switch_to(release)
        system.restart(first_time=not finished.exists())
    except (InstallError, OSError) as error:
        if old is None or old == release:
            raise
        if starts(system, old):
            raise InstallError(f"{error}\nThe new release did not start, so {old.name} is back.") from None
        # systemd tries again by itself, so the new one may have run after all, and migrated the journal.
        link(system.home / "previous", old)
        if not starts(system, release):
            raise InstallError(
                f"{error}\nNeither this release nor {old.name} starts. This one stays, since it opens "
                "what either has stored. `journalctl -u edge-reader` gives the cause."
            ) from None
    finished.touch()
    if old and old != release:
        link(system.home / "previous", old)
    for folder in (system.home / "releases").iterdir():
        if folder not in (release, system.release("previous")):
            shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--root", type=Path, default=Path("/"), help="install under this folder, with no service"
    )
    system = System(parser.parse_args().root.resolve())
    if system.root == Path("/") and os.geteuid():
        sys.exit("Run this with sudo, or give --root a folder of your own.")
    os.umask(0o022)
    try:
        system.home.mkdir(parents=True, exist_ok=True)
        with (system.home / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            name = install(Path(__file__).resolve().parent, system)
    except (InstallError, OSError) as error:
        sys.exit(f"install.py: {error}")
    print(f"edge-reader {name} is installed. Its settings are in {system.settings}.")


if __name__ == "__main__":
    main()
