import json
import shutil
import sys
from functools import partial

import pytest

from edge_reader.demo import PICTURE
from edge_reader.errors import EdgeReaderError
from edge_reader_export.bench import instructions
from edge_reader_export.cli import main

needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")


@needs_valgrind
def test_twice_the_work_counts_twice_and_start_up_not_at_all():
    jobs = [partial(sum, range(length)) for length in (0, 50_000, 100_000)]
    nothing, once, twice = instructions.count(partial(list, jobs))
    assert nothing < 50_000 < once
    assert twice / once == pytest.approx(2, rel=0.02)


@needs_valgrind
def test_a_process_that_fails_gives_its_reason_and_no_figure():
    with pytest.raises(EdgeReaderError, match="status 1: no good"):
        instructions.count(partial(sys.exit, "no good"))


def test_counts_are_for_one_photo_and_against_the_first_peer_of_their_task(capsys, monkeypatch):
    counts = {
        ("finding", "fast"): 4,
        ("finding", "PP-OCR 640 px"): 40,
        ("reading", "edge-reader"): 20,
        ("reading", "PP-OCRv6 small"): 100,
        ("reading", "PP-OCRv6 tiny"): 50,
    }
    monkeypatch.setattr(shutil, "which", str)
    monkeypatch.setattr(instructions, "_runners", lambda _: counts)
    monkeypatch.setattr(instructions, "count", lambda _: counts.values())
    assert main(["bench", "--instructions", "--json", str(PICTURE), str(PICTURE)]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["finding"][0] == {"name": "fast", "instructions": 2, "times_fewer": 10}
    assert [row["times_fewer"] for row in record["reading"]] == [5, 1, 2]
    assert instructions.to_text(record).count("times fewer") == 2


def test_a_missing_valgrind_is_named(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["bench", "--instructions"]) == 1
    assert "needs valgrind" in capsys.readouterr().err


def test_a_missing_peer_is_named(capsys, monkeypatch):
    monkeypatch.setattr(shutil, "which", str)
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    assert main(["bench", "--instructions"]) == 1
    assert "rapidocr is not installed" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--effort=fast", "--budget-ms=50"])
def test_options_that_would_spoil_the_count_are_refused(option):
    assert main(["bench", "--instructions", option]) == 2
