import os
import subprocess
import sys

import pytest

from edge_reader.cli import cores, main


@pytest.fixture
def device(monkeypatch):
    def have(count, memory=8 * 10**9):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(count)), raising=False)
        monkeypatch.setattr(cores, "available_bytes", lambda: memory)

    return have


@pytest.mark.parametrize(
    ("count", "memory", "pictures", "expected"),
    [
        (4, 8 * 10**9, 1, (1, 4)),
        (4, 8 * 10**9, 2, (2, 2)),
        (4, 8 * 10**9, 900, (4, 1)),
        (4, None, 900, (4, 1)),
        (4, 9 * 10**8, 900, (2, 2)),
        (4, 10**8, 900, (1, 4)),
        (1, 8 * 10**9, 900, (1, 1)),
        (96, 8 * 10**9, 0, (1, cores.MOST_THREADS)),
    ],
)
def test_the_cores_that_may_be_used_are_shared_out_once(device, count, memory, pictures, expected):
    device(count, memory)
    assert cores.share_cores(pictures, None, None) == expected


def test_a_user_who_gives_jobs_or_threads_gets_no_more(device):
    device(8)
    given = [(1, None), (3, None), (None, 1), (None, 2), (2, 3)]
    assert [cores.share_cores(900, *each) for each in given] == [(1, 1), (3, 1), (1, 1), (1, 2), (2, 3)]


def test_the_kiosk_takes_the_cores_unless_its_settings_say_otherwise(device, tmp_path, capsys):
    device(3)
    for settings, threads in (("", 3), ("detector.threads = 1", 1)):
        (path := tmp_path / "kiosk.toml").write_text(settings)
        assert main(["serve", "--check", "--no-read", "--config", str(path)]) == 0
        assert f"detector.threads = {threads}\n" in capsys.readouterr().out


def test_numpy_is_not_loaded_before_a_command_can_keep_its_threads_from_spinning():
    program = "import sys, edge_reader.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
