import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edge_reader_export.cli import main
from edge_reader_export.labelling import folder
from edge_reader_export.labels import read_folder, read_icdar


def label(*words):
    return main(["label", *map(str, words)])


@pytest.fixture
def sign(font_config):
    font = ImageFont.truetype(font_config.with_name("fonts") / "NotoSansCJK-Bold.ttc", 48)
    image = Image.new("RGB", (640, 400), "white")
    draw = ImageDraw.Draw(image)
    draw.text((40, 20), "牛肉麵", "black", font)
    draw.text((40, 150), "화장실 200", "black", font)
    draw.text((-12, 290), "HOTEL", "black", font)
    draw.multiline_text((500, 60), "中\n央\n公\n園", "black", font, spacing=-4)
    return image


@pytest.mark.parametrize("orientation", [6, 1], ids=["the file says so", "only the text shows it"])
def test_a_sideways_photo_is_saved_upright_with_its_rows_and_columns(
    sign, tmp_path, monkeypatch, orientation
):
    monkeypatch.setattr(folder, "KEPT_AREA", 320 * 200)
    exif = Image.Exif()
    exif[0x0112] = orientation
    sign.rotate(90, expand=True).save(tmp_path / "sign.jpg", exif=exif)
    assert label(tmp_path / "sign.jpg", "--out", tmp_path / "out") == 0

    (sample,) = read_folder(tmp_path / "out")
    assert cv2.imread(str(sample.picture)).shape == (200, 320, 3)
    labels = {each.text.replace(" ", ""): each for each in sample.labels}
    scripts = {text: each.script for text, each in labels.items()}
    assert scripts == {"牛肉麵": "han", "화장실200": "hangul", "中央公園": "han", "###": None}
    column = labels["中央公園"].quad
    assert np.abs(column - [(250, 36), (274, 36), (274, 140), (250, 140)]).max() < 10
    assert labels["###"].quad[:, 1].min() > 140  # The picture's edge cuts HOTEL.


def test_a_line_that_is_upside_down_among_upright_ones_is_ignored(sign, tmp_path):
    box = 20, 140, 340, 230
    sign.paste(sign.crop(box).rotate(180), box)
    sign.save(tmp_path / "sign.png")
    assert label(tmp_path / "sign.png", "--out", tmp_path / "out") == 0
    (sample,) = read_folder(tmp_path / "out")
    assert {each.text for each in sample.labels} == {"牛肉麵", "中央公園", "###"}


def test_a_second_run_keeps_corrections_and_goes_on_past_a_bad_file(sign, tmp_path, caplog):
    out = tmp_path / "labelled"
    sign.save(tmp_path / "photo.png")
    assert label(tmp_path, "--out", out) == 0
    (corrected,) = out.glob("*.txt")
    corrected.write_text("1,1,9,1,9,9,1,9,Latin,mine\n")

    (tmp_path / "broken.jpg").write_text("not a picture")
    (tmp_path / "later").mkdir()
    Image.new("L", (200, 100), 128).save(tmp_path / "later" / "photo.png")
    assert label(tmp_path, "--out", out) == 1
    assert "broken.jpg" in caplog.text
    assert sorted([each.text for each in sample.labels] for sample in read_folder(out)) == [[], ["mine"]]


@pytest.fixture
def drawn(tmp_path):
    """The options for sheets of three unsure lines, which are numbered from the top."""
    out = tmp_path / "out"
    out.mkdir()
    pixels = np.zeros((300, 300, 3), np.uint8)
    pixels[:80] = (0, 0, 255)
    cv2.imwrite(str(out / "a.png"), pixels)
    spans = [(100, 140, "###"), (10, 70, "###"), (150, 170, "###"), (200, 205, "###"), (220, 280, "sure")]
    (out / "a.txt").write_text("".join(f"9,{a},200,{a},200,{b},9,{b},None,{text}\n" for a, b, text in spans))
    options = "--out", out, "--sheets", tmp_path / "sheets"
    assert label(*options) == 0
    return options


def test_transcripts_go_to_their_crops_unless_those_were_corrected_since(drawn, tmp_path, caplog):
    sheet = cv2.imread(str(tmp_path / "sheets" / "sheet-001.png"))
    assert sheet[40, 150].tolist() == [0, 0, 255]
    path, typed = tmp_path / "out" / "a.txt", tmp_path / "typed.txt"
    path.write_text(path.read_text().replace("140,None,###", "140,Latin,mine"))
    typed.write_bytes("\ufeff1\t김밥, 라면\r\n\r\n2 other\r\n3\r\n".encode())
    assert label(*drawn, "--transcripts", typed) == 0
    labels = read_icdar(path)
    assert [each.text for each in labels] == ["mine", "김밥, 라면", "###", "###", "sure"]
    assert labels[1].script == "hangul"
    assert "left out 2," in caplog.text


@pytest.mark.parametrize("row", ["4 beyond", "0 before", "no number", "1 twice"])
def test_a_wrong_row_of_transcripts_is_named_and_changes_nothing(drawn, tmp_path, capsys, row):
    before = (tmp_path / "out" / "a.txt").read_text()
    (tmp_path / "typed.txt").write_text(f"1 fine\n{row}\n")
    assert label(*drawn, "--transcripts", tmp_path / "typed.txt") == 1
    assert "typed.txt, row 2" in capsys.readouterr().err
    assert (tmp_path / "out" / "a.txt").read_text() == before


def test_sheets_that_someone_may_be_transcribing_are_not_drawn_again(drawn, capsys):
    assert label(*drawn) == 2
    assert "has sheets already" in capsys.readouterr().err


def test_a_damaged_index_of_the_sheets_is_named(drawn, tmp_path, capsys):
    (tmp_path / "sheets" / "crops.json").write_text('{"format": 1}')
    (tmp_path / "typed.txt").write_text("1 exit")
    assert label(*drawn, "--transcripts", tmp_path / "typed.txt") == 1
    assert "crops.json: the field 'crops' is missing" in capsys.readouterr().err
