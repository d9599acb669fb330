"""The installer's decisions, with stand-ins for pip and systemd. `make bundle-check` runs the real thing."""

import json
import platform
import shutil
from pathlib import Path

import pytest

from edge_reader.kiosk.settings_file import load_settings

SYSTEM = Path(__file__).parents[2] / "deploy/system"


@pytest.fixture
def device(deploy_module, tmp_path, monkeypatch):
    installer = deploy_module("install")

    class Device:
        error = installer.InstallError
        system = installer.System(tmp_path / "root")

        def __init__(self):
            self.system.booted = True
            self.failing_test, self.failing_start, self.running = set(), set(), None
            self.tested_with, self.on_screen, self.after_failure = (), None, lambda: None
            self.enabled = self.system.root / "etc/systemd/system/multi-user.target.wants" / installer.SERVICE

        def bundle(self, release, **fields):
            folder = tmp_path / release
            shutil.copytree(SYSTEM, folder / "system", dirs_exist_ok=True)
            (folder / "system/edge-reader.service").write_text(release)
            (folder / "wheels").mkdir(exist_ok=True)
            for name in ("wheels/pip-1.whl", "self_test.py"):
                (folder / name).write_text("content")
            manifest = {"version": 1, "release": release, "architecture": platform.machine()}
            manifest |= {"wheels": {installer.PYTHON: ["pip-1.whl"]}} | fields
            (folder / "manifest.json").write_text(json.dumps(manifest))
            deploy_module("bundle").write_checksums(folder)
            return folder

        def install(self, release):
            return installer.install(
                release if isinstance(release, Path) else self.bundle(release), self.system
            )

        def releases(self):
            return sorted(folder.name.split("-")[0] for folder in self.system.home.glob("releases/*"))

        def unit(self):
            return (self.system.root / "etc/systemd/system/edge-reader.service").read_text()

        def run(self, program, *words, cwd=None):
            if cwd:
                self.tested_with = words[2:]
            if installer.SCREEN in words:
                self.on_screen = self.on_screen and self.running
                return
            if cwd and {(name := words[1].parent.name), name.split("-")[0]} & self.failing_test:
                raise self.error("the self-test failed")
            if "enable" in words:
                self.enabled.parent.mkdir(exist_ok=True)
                self.enabled.unlink(missing_ok=True)
                self.enabled.symlink_to("unit")
            if "restart" in words or ("try-restart" in words and self.running):
                self.running = self.system.release("current").name.split("-")[0]
                if self.running in self.failing_start:
                    self.running = None
                    self.after_failure()
                    raise self.error("the service failed")

    device = Device()
    monkeypatch.setattr(installer, "run", device.run)
    monkeypatch.setattr(installer.os, "sync", lambda: None)
    return device


def test_upgrades_keep_the_settings_and_one_older_release(device):
    device.install("1")
    assert device.system.settings.stat().st_mode & 0o777 == 0o640
    device.system.settings.write_text("mine")
    for release in "2233":
        device.install(release)
    assert (device.running, device.unit(), device.releases()) == ("3", "3", ["2", "3"])
    assert device.system.settings.read_text() == "mine"


def test_a_release_that_fails_its_self_test_changes_nothing(device):
    device.install("1")
    device.failing_test.add("2")
    with pytest.raises(device.error, match="stays"):
        device.install("2")
    assert (device.running, device.unit(), device.releases()) == ("1", "1", ["1"])


def test_a_release_that_does_not_start_gives_way_to_the_old_one(device):
    device.install("1")
    device.failing_start.add("2")
    with pytest.raises(device.error, match="is back"):
        device.install("2")
    assert (device.running, device.unit()) == ("1", "1")


def test_an_old_release_that_can_no_longer_start_is_not_left_in_place(device):
    device.install("1")
    device.failing_start = {"1", "2"}
    with pytest.raises(device.error, match="Neither"):
        device.install("2")
    assert (device.unit(), device.releases()) == ("2", ["1", "2"])
    assert device.system.release("previous").name.startswith("1-")


def test_a_release_that_starts_late_and_migrates_the_journal_stays(device):
    device.install("1")
    device.failing_start = {"2"}
    device.after_failure = lambda: setattr(device, "failing_start", {"1"})
    device.install("2")
    assert (device.running, device.unit(), device.releases()) == ("2", "2", ["1", "2"])


def test_a_screen_that_is_on_is_tested_and_shows_the_new_release(device):
    device.install("1")
    assert (device.tested_with, device.on_screen) == ((device.system.settings,), None)
    device.enabled.with_name("edge-reader-screen.service").symlink_to("unit")
    device.on_screen = "1"
    device.install("2")
    assert (device.tested_with[1:], device.on_screen) == ((device.system.screen_settings,), "2")


def test_a_first_start_that_failed_can_be_tried_again(device):
    device.failing_start.add("1")
    with pytest.raises(device.error):
        device.install("1")
    device.failing_start.clear()
    device.install("1")
    assert device.running == "1"


def test_installing_again_repairs_a_damaged_release(device):
    device.failing_test.add(device.install("1"))
    repaired = device.install("1")
    assert repaired not in device.failing_test
    assert device.install("1") == repaired == device.system.release("current").name


def test_a_service_that_the_user_turned_off_stays_off(device):
    device.install("1")
    device.enabled.unlink()
    device.running = None
    device.install("2")
    assert (device.running, device.enabled.is_symlink()) == (None, False)


@pytest.mark.parametrize("file", ["wheels/pip-1.whl", "manifest.json", "system/users.conf", "SHA256SUMS"])
def test_a_copy_that_was_cut_short_is_refused(device, file):
    bundle = device.bundle("1")
    (bundle / file).write_text("")
    with pytest.raises(device.error, match="missing or damaged"):
        device.install(bundle)
    assert not device.system.root.exists()


@pytest.mark.parametrize(
    ("fields", "cause"), [({"architecture": "riscv64"}, "riscv64"), ({"wheels": {"3.0": []}}, "Python 3.0")]
)
def test_a_bundle_for_another_system_says_so(device, fields, cause):
    with pytest.raises(device.error, match=cause):
        device.install(device.bundle("1", **fields))


def test_the_first_settings_are_the_defaults_and_each_suggestion_is_valid(tmp_path):
    assert load_settings(SYSTEM / "settings.toml") == load_settings()
    rows = (SYSTEM / "settings.toml").read_text().splitlines()
    (tmp_path / "all.toml").write_text(
        "\n".join(row.removeprefix("# ") if " = " in row else row for row in rows)
    )
    assert load_settings(tmp_path / "all.toml").camera.source == "picamera"
