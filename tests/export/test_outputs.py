import pytest

from edge_reader.demo import PICTURE
from edge_reader_export.cli import main

FOLDER = str(PICTURE.parent)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["evaluate", FOLDER, "--sheet"], "mine.png"),
        (["ablate", FOLDER, "--study", "--train", FOLDER, "--gate"], "mine.onnx"),
        (["bench", FOLDER, "--frontier", "--plot"], "mine.svg"),
    ],
)
def test_a_file_that_exists_is_refused_before_the_work(words, name, tmp_path, capsys):
    (path := tmp_path / name).write_text("mine")
    assert main([*words, str(path)]) == 2
    out, err = capsys.readouterr()
    assert (out, path.read_text()) == ("", "mine") and "--overwrite" in err
