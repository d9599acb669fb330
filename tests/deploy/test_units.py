import re
import shutil
import subprocess
from pathlib import Path

import pytest

SYSTEM = Path(__file__).parents[2] / "deploy/system"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_has_nothing_to_say_against_the_units(tmp_path):
    # systemd-analyze insists that each program exists, and these may exist only on a device.
    for unit in SYSTEM.glob("*.service"):
        text = re.sub("/usr/local/bin/edge-reader|/usr/bin/python3", shutil.which("true"), unit.read_text())
        (tmp_path / unit.name).write_text(text)
    command = ["systemd-analyze", "verify", "--recursive-errors=no", *tmp_path.iterdir()]
    done = subprocess.run(command, capture_output=True, text=True)
    complaints = [row for row in done.stderr.splitlines() if "edge-reader" in row]
    assert (done.returncode, complaints) == (0, [])


def test_the_hardening_leaves_the_camera_visible():
    rows = (SYSTEM / "edge-reader.service").read_text().splitlines()
    assert not [row for row in rows if row.startswith(("PrivateDevices", "PrivateUsers", "PrivateNetwork"))]
    assert {"DeviceAllow=char-video4linux rw", "SupplementaryGroups=video"} <= set(rows)
