"""Installs, runs and upgrades the x86-64 bundle in a scratch folder, with no network and no compiler.

Every command runs under strace, in a network namespace that has only loopback.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from pathlib import Path

from .bundle import build_bundle, write_checksums
from .targets import PROJECT, run, say

SYSTEM_PYTHON = "/usr/bin/python3"
PORT = 8080
WAIT_S = 300
REACHING_OUT = re.compile(r"\b(connect|sendto|sendmsg|sendmmsg)\(.*sa_family=AF_INET.*")


def expect(holds: object, claim: str, detail: str = "") -> None:
    if not holds:
        raise SystemExit(f"FAILED: {claim}\n{detail}")
    say(f"ok: {claim}")


class Device:
    """A scratch folder that stands for a device's root, and a record of what its programs tried to reach."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "root"
        self.program = self.root / "usr/local/bin/edge-reader"
        self.settings = self.root / "etc/edge-reader/settings.toml"
        self.journal = self.root / "journal.db"
        self.trace = folder / "trace"
        # With only this on the PATH, nothing can find a compiler.
        (folder / "bin").mkdir()
        (folder / "bin/systemctl").symlink_to(shutil.which("systemctl") or "/bin/systemctl")
        self.environment = {"PATH": str(folder / "bin"), "HOME": str(folder), "LANG": "C.UTF-8"}

    def start(self, *command: object, **environment: str) -> subprocess.Popen[str]:
        calls = "--trace=connect,sendto,sendmsg,sendmmsg"
        strace = shutil.which("strace"), "--follow-forks", "--seccomp-bpf", calls, "-A", "-o", self.trace
        return subprocess.Popen(
            [str(word) for word in (*strace, *command)],
            cwd=self.folder,
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def do(self, claim: str, *command: object, status: int = 0, saying: str = "") -> str:
        process = self.start(*command)
        output = process.communicate()[0]
        expect(process.returncode == status and saying in output, claim, output)
        return output

    def install(self, claim: str, bundle: Path, status: int = 0, saying: str = "") -> None:
        self.do(
            claim, SYSTEM_PYTHON, bundle / "install.py", "--root", self.root, status=status, saying=saying
        )

    def current(self) -> Path:
        return (self.root / "opt/edge-reader/current").resolve()

    def attempts(self) -> list[str]:
        """Every connection or datagram to an IP address since the last call, name look-ups included."""
        found = [match[0] for match in REACHING_OUT.finditer(self.trace.read_text())]
        self.trace.unlink()
        return found


def another_release(bundle: Path, release: str, without: str | None = None) -> Path:
    """A copy of the bundle under a new number, perhaps with some files left out of our wheel."""
    copy = shutil.copytree(bundle, bundle.with_name(release))
    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps(manifest | {"release": release}))
    for wheel in bundle.glob("wheels/edge_reader-*.whl") if without else ():
        with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(copy / "wheels" / wheel.name, "w") as part:
            for member in whole.infolist():
                if not member.filename.endswith(str(without)):
                    part.writestr(member, whole.read(member))
    write_checksums(copy)
    return copy


def check_service(device: Device, picture: Path) -> None:
    """Stand in for systemd: start the unit's command, and listen for what it is told."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(device.folder / "notify"))
        systemd.settimeout(WAIT_S)
        command = device.program, "serve", "--config", device.settings
        strace = device.start(*command, NOTIFY_SOCKET=systemd.getsockname(), WATCHDOG_USEC="2000000")
        try:
            heard = b""
            while not (b"READY=1" in heard and b"WATCHDOG=1" in heard):
                heard += systemd.recv(4096)
            say("ok: the service reports that it is ready, and feeds the watchdog")
            client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            upload = urllib.request.Request(
                f"http://127.0.0.1:{PORT}/v1/detect", picture.read_bytes(), {"Content-Type": "image/jpeg"}
            )
            lines = json.load(client.open(upload, timeout=WAIT_S))["lines"]
            expect(any(line.get("text") for line in lines), "it finds and reads the lines of an upload")
            page = client.open(f"http://127.0.0.1:{PORT}/", timeout=WAIT_S).read()
            expect(b"<html" in page, "it serves the page")
        finally:
            for child in Path(f"/proc/{strace.pid}/task/{strace.pid}/children").read_text().split():
                os.kill(int(child), signal.SIGTERM)
            output = strace.communicate(timeout=WAIT_S)[0]
            say(output.rstrip())
    expect(strace.returncode == 0, "it stops cleanly")


def check(archive: Path, device: Device) -> None:
    expect(not run("ip", "route").strip(), "there is no network")
    probe = "import socket; socket.socket().connect_ex(('127.0.0.1', 9))"
    device.do("a probe connects to loopback on purpose", SYSTEM_PYTHON, "-c", probe)
    expect(device.attempts(), "the trace catches that")

    run("tar", "-xf", archive, "-C", device.folder)
    bundle = device.folder / archive.stem
    device.install("the bundle installs", bundle)
    first = device.current()
    device.do("the demo runs", device.program, "demo")
    units = sorted(device.root.glob("etc/systemd/system/edge-reader*.service"))
    expect(
        len(units) == 2 and list(device.root.glob("etc/systemd/system/*.wants/*")), "the units are in place"
    )
    expect((first / "system/screen.py").is_file(), "so is the program that the screen's unit starts")

    picture = Path(shutil.copy(next(first.rglob("edge_reader/demo/sign.jpg")), device.folder))
    device.settings.write_text(f'[server]\nport = {PORT}\n[journal]\npath = "{device.journal}"\n')
    device.do("it reads into a journal", device.program, "detect", picture, "--journal", device.journal)
    kept = device.settings.read_bytes(), device.journal.read_bytes()

    device.install("it installs a second time", bundle)
    expect(device.current() == first, "the release is the same")
    device.install("a newer release installs", another_release(bundle, "98.0"))
    second = device.current()
    expect(second != first and first.is_dir(), "it is the current one, and the older is kept")
    broken = another_release(bundle, "99.0", without=".onnx")
    device.install("a release with no models fails its self-test", broken, status=1, saying="self_test.py")
    expect(device.current() == second, "the working release is still the current one")
    expect(
        (device.settings.read_bytes(), device.journal.read_bytes()) == kept, "settings and journal are intact"
    )
    device.do("the journal lists", device.program, "journal", device.journal, saying="sign.jpg")
    check_service(device, picture)

    attempts = device.attempts()
    expect(not attempts, "nothing tried to connect anywhere", "\n".join(attempts))


def main() -> None:
    if len(sys.argv) == 1:
        archive = str(build_bundle("x86_64"))
        unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        os.chdir(PROJECT)
        os.execvp("unshare", [*unshare, sys.executable, "-m", "deploy.bundle_check", archive])
    run("ip", "link", "set", "lo", "up")
    with tempfile.TemporaryDirectory(prefix="edge-reader-") as folder:
        check(Path(sys.argv[1]), Device(Path(folder)))


if __name__ == "__main__":
    main()
