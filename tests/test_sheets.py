import datetime
import zipfile

import openpyxl
import pytest

from edge_reader import sheets
from edge_reader.sheets import SheetError, Value, has_lost_letters, open_sheet


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


def read(path, encoding=None):
    with open_sheet(path, {"name": "name", "note": "note"}.get, encoding) as sheet:
        return list(sheet.rows)


def save_workbook(path, **tables):
    book = openpyxl.Workbook()
    for title, rows in tables.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


@pytest.mark.parametrize(
    ("text", "saved_as", "named"),
    [
        ("똠방각하", "cp949", "EUC-KR"),
        ("①番線", "cp932", "Shift-JIS"),
        ("韩光車站", "gbk", "gb2312"),
        ("恒春", "cp950", "big5"),
        ("서울", "utf-8-sig", "utf-8"),
        ("서울", "utf-8-sig", "gbk"),
        ("서울", "utf-16", "cp949"),
    ],
)
def test_a_named_encoding_covers_all_that_windows_saves_under_that_name(path, text, saved_as, named):
    path.write_bytes(f"name;note\r\n{text};\r\n".encode(saved_as))
    assert read(path, named) == [(2, {"name": text, "note": ""})]


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        ("name\n서울".encode("cp949"), None, "not UTF-8.*--encoding"),
        (b"name\n", "korean excel", "no encoding"),
        (b"name\n", "hex", "no encoding"),
        (b'name,note\na,"b', None, "row 2: a quotation mark is never closed"),
        (b'name,note\na,"b\nc,"d\n', None, "row 2: a quotation mark is never closed"),
        (b'name,note\na,"b' + b"\nc" * 99_999, None, "row 2: .*never closed"),
        (b"x" * 2_000_000, None, "more than 1,000,000 characters"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", None, r"\.xls file"),
        (b"PK\x03\x04", None, "not a whole workbook"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(path, content, encoding, cause):
    path.write_bytes(content)
    with pytest.raises(SheetError, match=cause):
        read(path, encoding)


def test_a_workbook_gives_its_text_as_typed_and_marks_what_is_not_text(path):
    rows = [
        ["May"],
        [],
        [None, "name", "note"],
        [1, "05:30", " a_x000D_\nb "],
        [],
        [2, datetime.time(5, 30), 7],
    ]
    save_workbook(path, cover=[["name"]], survey=rows)
    (_, typed), (number, converted) = read(path)
    assert (typed, number, converted) == (
        {"name": "05:30", "note": "a b"},
        6,
        {"name": "05:30:00", "note": "7"},
    )
    assert [isinstance(cell, Value) for cell in (*typed.values(), *converted.values())] == [0, 0, 1, 1]


def test_no_sheet_of_a_workbook_is_passed_over_in_silence(path):
    save_workbook(path, north=[["name"], ["a"]], south=[["name"], ["b"]])
    with pytest.raises(SheetError, match="'north' and 'south'"):
        read(path)


def test_a_workbook_that_is_cut_off_or_too_large_is_refused(path, monkeypatch):
    save_workbook(path, survey=[["name"], *[["a"]] * 2000])
    with monkeypatch.context() as patch, pytest.raises(SheetError, match="unpacks to more"):
        patch.setattr(sheets, "MOST_UNPACKED_BYTES", 1000)
        read(path)
    with zipfile.ZipFile(path) as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    with zipfile.ZipFile(path, "w") as cut:
        for name, part in parts.items():
            cut.writestr(name, part[:-500] if name.endswith("sheet2.xml") else part)
    with pytest.raises(SheetError, match="not a whole workbook"):
        read(path)


def test_lost_letters_are_told_from_questions():
    assert all(map(has_lost_letters, ["?光中央?站", "中央火?", "ソウル?", "??", "2? ??", "KTX ???"]))
    assert all(map(has_lost_letters, ["S?o Paulo", "\ufffd"]))
    assert not any(map(has_lost_letters, ["Lost? Ask here", "어디 가세요?", "去哪里？", "?", "Really??"]))
