import ast
import csv
import io
import json
from dataclasses import replace
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from pycocotools.coco import COCO

from edge_reader.errors import OutputError
from edge_reader.formats.atomic import atomic_writer, write_picture
from edge_reader.formats.catalogue import FORMATS
from edge_reader.formats.report import Failure, Report
from edge_reader.formats.table import format_table
from edge_reader.result import Result
from edge_reader_export.labels import read_folder

HOSTILE = '=a"; bbox 1 1 2 2 <i>&\x1b[2J\n\udcff 100%.jpg'


def saying(result, text):
    return replace(result, lines=(replace(result.lines[0], text=text),), signs=())


def test_the_table(result):
    assert format_table(result, "sign.jpg").splitlines() == [
        "sign.jpg: 4 lines, 400x300, 8 ms, cut short by the budget",
        "  #  sign  track  script  score   centre    size     angle  text         romanized  meaning",
        "  1     1         hangul   0.97   120,65  160x50         0  출구         chulgu     Exit",
        '  2     1         latin    0.80  119,145  244x30         0  =1+1, "<b>&',
        "  3     2         han      0.70  300,130  40x140  vertical  出口 (?)",
        "  4     3      7  kana     0.60   365,90  140x30        90",
    ]
    assert format_table(Result((), 4, 3)) == "no lines, 4x3"


def test_a_name_or_a_sign_cannot_steer_the_terminal(result):
    rows = format_table(saying(result, HOSTILE), HOSTILE).split("\n")
    assert len(rows) == 3 and all(row.isprintable() for row in rows)


def test_csv_keeps_commas_and_quotes_and_disarms_formulas(result, written):
    text = written("csv", [Report("@a,b.tif", result, 2), Failure("c.jpg", "empty")])
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["text"] for row in rows] == ["출구", "'=1+1, \"<b>&", "出口", ""]
    assert [row["script"] for row in rows] == ["hangul", "latin", "han", "kana"]
    assert [rows[1][name] for name in ("source", "page", "line", "x1")] == ["'@a,b.tif", "2", "2", "-3.4"]
    assert [row["sign"] for row in rows] == ["1", "1", "2", "3"]
    assert [rows[0][name] for name in ("romanized", "meaning_en", "meaning_ja")] == [
        "chulgu",
        "Exit",
        "'=出口",
    ]


@pytest.mark.parametrize("text", ["=A1", "+1", "-1+1", "@SUM(1)", " =A1", "\t1", "＝A1"])
def test_no_cell_starts_a_formula(text, result, written):
    (row,) = csv.DictReader(io.StringIO(written("csv", [Report(text, saying(result, text))])))
    assert row["text"] == row["source"] == "'" + text


def test_a_csv_file_tells_a_spreadsheet_its_encoding(result, tmp_path):
    FORMATS["csv"].save([Report("a.jpg", result)], tmp_path / "lines.csv")
    assert (tmp_path / "lines.csv").read_bytes().startswith(b"\xef\xbb\xbfsource,")


@pytest.mark.parametrize(
    ("name", "file"), [("icdar", "a.txt"), ("labelme", "a.json"), ("paddle", "Label.txt")]
)
def test_training_reads_back_what_was_written(name, file, result, tmp_path):
    write_picture(picture := tmp_path / "a.png", np.zeros((300, 400), np.uint8))
    FORMATS[name].save([Report(str(picture), result)], tmp_path / file)
    (sample,) = read_folder(tmp_path)
    assert sample.picture.samefile(picture)
    for label, line in zip(sample.labels, result.lines, strict=True):
        assert (label.text, label.ignored) == (line.text or "", False)
        assert np.abs(label.quad.clip(0) - np.clip(line.quad, 0, None)).max() <= 0.5
    assert [sample.labels[index].script for index in (0, 2, 3)] == ["hangul", "han", "kana"]


@pytest.mark.parametrize(("text", "label"), [("###", ""), ("two\r\nrows", "two rows")])
def test_a_signs_text_cannot_change_what_an_icdar_row_means(text, label, result, written):
    row = written("icdar", [Report("a.jpg", saying(result, text))])
    assert row == f"40,40,200,40,200,90,40,90,Korean,{label}\n"


def test_ppocrlabel_finds_no_word_to_capitalise_in_a_transcript(result, written):
    row = written("paddle", [Report("a.jpg", saying(result, text := 'come true, "annulled" \\false'))])
    as_it_loads = row.split("\t")[1].replace("false", "False").replace("true", "True").replace("null", "None")
    (box,) = ast.literal_eval(as_it_loads)
    assert (box["transcription"], box["difficult"]) == (text, False)
    assert json.loads(row.split("\t")[1]) == [box]


def test_paths_start_where_each_tool_looks(result, tmp_path):
    reports = [Report(str(tmp_path / "photos/a.jpg"), result)]
    FORMATS["labelme"].save(reports, labelme := tmp_path / "labels/a.json")
    FORMATS["paddle"].save(reports, paddle := tmp_path / "photos/Label.txt")
    assert json.loads(labelme.read_bytes())["imagePath"] == "../photos/a.jpg"
    assert paddle.read_bytes().startswith(b"photos/a.jpg\t[")


def test_pycocotools_reads_coco(result, tmp_path):
    names = [str(tmp_path / name) for name in ("empty.jpg", "cut.jpg", "표지.jpg", "again.jpg")]
    reports = [Report(names[0], Result((), 5, 5)), Failure(names[1], "cut")]
    FORMATS["coco"].save(reports + [Report(name, result) for name in names[2:]], tmp_path / "coco.json")
    coco = COCO(tmp_path / "coco.json")
    assert [image["file_name"] for image in coco.imgs.values()] == ["empty.jpg", "표지.jpg", "again.jpg"]
    found = coco.loadAnns(coco.getAnnIds(imgIds=2))
    assert len(coco.anns) == 8
    assert [coco.cats[each["category_id"]]["name"] for each in found] == ["hangul", "latin", "han", "kana"]
    assert found[0]["bbox"] == [40, 40, 160, 50] and found[0]["attributes"]["text"] == "출구"
    assert [coco.annToMask(each).sum() for each in found] == [each["area"] for each in found]


def test_hocr_keeps_names_and_text_as_text(result, written):
    root = ElementTree.fromstring(written("hocr", [Report(HOSTILE, result, 2)]).encode())
    (page,) = root.iterfind(".//*[@class='ocr_page']")
    box, number, image = page.get("title").split("; ")
    assert (box, number) == ("bbox 0 0 400 300", "ppageno 0")
    assert unquote(image, errors="surrogateescape") == f'image "{HOSTILE}"'
    words = page.findall(".//*[@class='ocrx_word']")
    assert [word.text for word in words] == [line.text for line in result.lines[:3]]
    assert words[1].get("title") == "bbox 0 130 241 160; x_wconf 50"
    unread = page.findall(".//*[@class='ocr_line']")[3]
    assert unread.get("title").endswith("textangle 270") and unread.get("data-script") == "kana"


def test_hocr_has_an_area_for_each_sign(result, written):
    root = ElementTree.fromstring(written("hocr", [Report("a.jpg", result)]).encode())
    areas = root.findall(".//*[@class='ocr_carea']")
    assert [[par.get("lang") for par in area] for area in areas] == [
        ["ko", "und-Latn"],
        ["und-Hani"],
        ["und-Jpan"],
    ]
    assert areas[0][0][0].get("data-meaning-en") == "Exit"


def test_rows_and_directions_reach_the_table_csv_and_hocr(menu, written):
    assert format_table(menu).splitlines()[1:4] == [
        "  #  row  script  score   centre   size  angle  arrow  text",
        "  1    1  latin    0.90   100,55  80x30      0  ↖      Tea",
        "  2    1  digit    0.90   280,55  40x30      0  ↖      $2",
    ]
    wanted = [("1", "up-left"), ("1", "up-left"), ("2", ""), ("2", "")]
    rows = csv.DictReader(io.StringIO(written("csv", [Report("a.jpg", menu)])))
    assert [(row["row"], row["direction"]) for row in rows] == wanted
    lines = ElementTree.fromstring(written("hocr", [Report("a.jpg", menu)]).encode()).iterfind(
        ".//*[@data-row]"
    )
    assert [(line.get("data-row"), line.get("data-direction", "")) for line in lines] == wanted


def test_documents_with_no_picture_are_still_whole(written):
    assert json.loads(written("coco", []))["images"] == []
    assert ElementTree.fromstring(written("hocr", []).encode()).tag.endswith("html")


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "labels.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_writer(path, "utf-8") as file:
        file.write("half")
        file.flush()
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match=r"cannot write .*a\.png"):
        write_picture(tmp_path / "file/a.png", np.zeros((2, 2), np.uint8))


def test_hocr_numbers_its_pages_through_all_pictures(result, written):
    document = written("hocr", [Report("a.jpg", result), Report("b.tif", result, 1), Report("c.jpg", result)])
    pages = ElementTree.fromstring(document.encode()).iterfind(".//*[@class='ocr_page']")
    assert [page.get("title").split("; ")[1] for page in pages] == ["ppageno 0", "ppageno 1", "ppageno 2"]
