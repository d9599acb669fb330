import os
import stat

import pytest

from edge_reader.errors import OutputError
from edge_reader.formats.atomic import atomic_writer


def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    (real := tmp_path / "real.csv").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(real)
    with atomic_writer(link, "utf-8") as file:
        file.write("new")
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o640)


def test_a_named_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OutputError, match="not an ordinary file"), atomic_writer(pipe):
        pass
    assert pipe.is_fifo()
