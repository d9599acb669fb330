import shutil
import time
from pathlib import Path

import pytest

from edge_reader import EdgeReaderError
from edge_reader.journal import read_entries

RELEASED_JOURNAL = Path(__file__).parents[1] / "released/format-1/journal.db"


def test_only_a_server_that_has_started_migrates_the_journal(serve, until, tmp_path, monkeypatch):
    """An installer puts back the old release when the new one does not start."""

    def fail_slowly(*_):
        time.sleep(0.5)
        raise EdgeReaderError("no outbox")

    path = Path(shutil.copy(RELEASED_JOURNAL, tmp_path))
    monkeypatch.setattr("edge_reader.kiosk.service.Publisher", fail_slowly)
    with pytest.raises(EdgeReaderError, match="no outbox"):
        serve(journal__path=path, journal__keep_rows=1, mqtt__host="127.0.0.1")
    assert path.read_bytes() == RELEASED_JOURNAL.read_bytes()
    before = len(list(read_entries(path)))
    serve(journal__path=path, journal__keep_rows=1)
    until(lambda: len(list(read_entries(path))) < before)
