from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from edge_reader.errors import ReaderError, SettingsError
from edge_reader.options import Options
from edge_reader.reading import Reader
from edge_reader.reading import opinion as opinion_module
from edge_reader.reading.ppocr import SecondReader
from edge_reader.result import DOUBTFUL


@pytest.fixture(scope="module")
def models():
    if (spec := find_spec("rapidocr")) is None:
        pytest.skip("needs the recogniser in the RapidOCR wheel")
    return Path(spec.origin).with_name("models")


@pytest.fixture(scope="module")
def recogniser(models):
    return Reader(Options(reader="rapidocr", reader_scripts=["latin", "han"]))


def write_model(folder, path, classes, width="width"):
    """A recogniser that gives the classes in `path`, whatever it sees."""
    onnx = pytest.importorskip("onnx")
    chances = np.full((1, len(path), classes), 0.01, np.float32)
    chances[0, range(len(path)), path] = 0.9
    tensor, real = onnx.helper.make_tensor_value_info, onnx.TensorProto.FLOAT
    node = onnx.helper.make_node("Constant", [], ["y"], value=onnx.numpy_helper.from_array(chances))
    ends = [tensor("x", real, ["n", 3, 32, width])], [tensor("y", real, chances.shape)]
    graph = onnx.helper.make_graph([node], "rec", *ends)
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 15)])
    onnx.save(model, folder / "inference.onnx")


@pytest.mark.parametrize(
    ("text", "script", "vertical"),
    [("Coffee 100", "latin", False), ("地铁出口", "han", False), ("地铁出口", "han", True)],
)
def test_the_recogniser_in_the_rapidocr_wheel_reads(recogniser, sign, text, script, vertical):
    picture, line = sign(text, script, ink="yellow", board="navy", vertical=vertical)
    (evidence,) = recogniser.observe(picture, [line])
    read = recogniser.conclude(evidence)
    assert evidence.opinion.text == text
    assert read.text == text
    assert read.text_score > 0.8


def test_only_unsure_lines_that_its_dictionary_covers_get_a_second_opinion(models, sign, monkeypatch):
    reader = Reader(Options(reader=models))

    def opinion(text):
        picture, line = sign(text)
        return reader.observe(picture, [line])[0].opinion

    assert opinion("Tickets") is None
    monkeypatch.setattr(opinion_module, "UNSURE", 2)
    assert opinion("Tickets").text == "Tickets"
    assert opinion("KTX 서울역") is None


def test_a_mixed_line_is_not_handed_to_a_reader_that_lacks_a_part_of_it(recogniser, sign):
    picture, line = sign("Seoul Station 서울역")
    assert recogniser.read(picture, [line])[0].text == "Seoul Station 서울역"


@pytest.mark.parametrize(
    ("letters", "script", "text"),
    [("абвгдежзиклмнопрстуф", "cyrillic", "да"), ("abcdefghijklmnopqrst", "other", "")],
)
def test_a_script_that_we_lack_goes_to_a_reader_that_has_it(tmp_path, sign, letters, script, text):
    write_model(tmp_path, [5, 0, 1], classes=22)
    (tmp_path / "keys.txt").write_text("\n".join(letters), "utf-8")
    picture, line = sign("Железнодорожный")
    (read,) = Reader(Options(reader=tmp_path)).read(picture, [line])
    assert (read.script, read.text) == (script, text)
    assert (read.text_score > DOUBTFUL) == bool(text)


def test_naming_a_script_outside_the_dictionary_is_refused(models):
    with pytest.raises(SettingsError, match="cannot read hangul"):
        Reader(Options(reader=models, reader_scripts=["hangul"]))


@pytest.mark.parametrize("width", ["width", 100])
@pytest.mark.parametrize("dictionary", ["a\nb\n", "\ufeffa\r\nb\r\n\r\n", "a\nb"])
def test_repeats_collapse_unless_a_blank_parts_them(tmp_path, dictionary, width):
    write_model(tmp_path, [1, 1, 0, 1, 3, 2, 2, 0], classes=4, width=width)
    (tmp_path / "keys.txt").write_bytes(dictionary.encode())
    text = SecondReader(tmp_path).read(np.zeros((32, 900), np.uint8))
    assert text == ("aa b", pytest.approx(0.9**3))


def test_another_models_dictionary_is_refused(tmp_path):
    write_model(tmp_path, [1], classes=9)
    with pytest.raises(ReaderError, match="one dictionary"):
        SecondReader(tmp_path)
    (tmp_path / "keys.txt").write_text("a\nb\n")
    with pytest.raises(ReaderError, match="9 classes, but its dictionary has 2"):
        SecondReader(tmp_path)


def test_a_folder_without_a_recogniser_says_so(tmp_path, models):
    with pytest.raises(ReaderError, match="does not exist"):
        SecondReader(tmp_path / "gone")
    with pytest.raises(ReaderError, match="has none"):
        SecondReader(tmp_path)
    (tmp_path / "rec.onnx").write_text("<html>")
    for path in (tmp_path, *models.glob("*det*.onnx"), *models.glob("*cls*.onnx")):
        with pytest.raises(ReaderError, match="is not a recogniser"):
            SecondReader(path)
