import json
import platform
import shutil
import sys
from itertools import count
from pathlib import Path

import pytest

from edge_reader.demo import PICTURE
from edge_reader.errors import EdgeReaderError
from edge_reader_export.bench import instructions
from edge_reader_export.bench.emulation import run_counted
from edge_reader_export.cli import main

EMULATED = f"qemu-{platform.machine()}", Path(sys.executable).resolve(), "-S"
needs_qemu = pytest.mark.skipif(not shutil.which(EMULATED[0]), reason="needs qemu-user")
SUMS = """
result = []
for length in arguments:
    start = count()
    sum(range(length))
    result.append(count() - start)
"""


@needs_qemu
def test_twice_the_work_counts_twice_and_start_up_not_at_all():
    nothing, once, twice = run_counted(EMULATED, SUMS, 0, 50_000, 100_000)
    assert nothing < 50_000 < once
    assert twice / once == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize(
    ("code", "reason"),
    [("sys.exit('no good')", "status 1: no good"), ("result = 1", "does not run under qemu")],
)
def test_a_process_that_fails_or_is_not_emulated_gives_no_figure(code, reason):
    with pytest.raises(EdgeReaderError, match=reason):
        run_counted([sys.executable, "-S"], code)


def test_the_stages_add_up_to_the_count_from_the_file_to_the_result():
    *stages, (last, total) = instructions.count_ours(
        count(0, 100).__next__, [PICTURE], {"read": True}
    ).items()
    assert {"load", "blobs", "verify", "read"} <= dict(stages).keys()
    assert (last, total) == ("total", sum(dict(stages).values()))


def test_each_peer_is_held_against_our_count_on_each_processor(capsys, monkeypatch, tmp_path):
    def emulate(python, code, pictures, setting):
        if "count_peer" in code:
            return setting, {"small": 120, "tiny": 60}[setting]
        return {"total": {"cortex-a72": 30, "cortex-a76": 20}[python[0].name]}

    for processor in instructions.PROCESSORS:
        (tmp_path / processor).touch()
    monkeypatch.setattr(instructions, "run_counted", emulate)
    assert main(["bench", "--instructions", "--json", "--arm-python", str(tmp_path)]) == 0
    record = json.loads(capsys.readouterr().out)
    assert [list(peer["times_ours"].values()) for peer in record["peers"]] == [[4, 6], [2, 3]]
    assert "(6.0x)" in instructions.to_text(record)


def test_missing_emulated_pythons_are_named(capsys, tmp_path):
    assert main(["bench", "--instructions", "--arm-python", str(tmp_path)]) == 1
    assert "make arm-python" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words", ["--instructions --threads=2", "--instructions --budget-ms=50", "--no-peers"]
)
def test_options_that_would_spoil_the_count_or_mean_nothing_are_refused(words):
    assert main(["bench", *words.split()]) == 2
