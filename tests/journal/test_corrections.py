import csv
import datetime
import io
import unicodedata
from dataclasses import replace

import openpyxl
import pytest

from edge_reader.cli import main
from edge_reader.journal import read_entries, read_photos, read_signs
from edge_reader_export.labels import read_folder


@pytest.fixture
def journal(path, capsys):
    def run(*options, status=0):
        assert main(["journal", str(path), *map(str, options)]) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def sheet(journal, tmp_path):
    """Exports the journal, and gives its rows and a function that saves and imports them."""

    def export(*search):
        rows = list(csv.DictReader(io.StringIO(journal("--format", "csv", *search).out, newline="")))

        def take(saved=lambda text: text.encode(), status=0, options=(), **dialect):
            writer = csv.DictWriter(text := io.StringIO(), rows[0], **dialect)
            writer.writeheader()
            writer.writerows(rows)
            (tmp_path / "edited.csv").write_bytes(saved(text.getvalue()))
            return journal("--import", tmp_path / "edited.csv", *options, status=status).err

        return rows, take

    return export


def texts(path):
    return [entry.line.text for entry in read_entries(path)]


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"delimiter": ";"},
        {"delimiter": "\t", "lineterminator": "\r"},
        {"quoting": csv.QUOTE_ALL, "saved": lambda text: text.encode("utf-8-sig")},
        {"saved": lambda text: f"Survey of May,,\n\n{text.replace('id,time', ' ID ,Time')},,,\n\n".encode()},
        {"saved": lambda text: unicodedata.normalize("NFD", text).encode()},
    ],
)
def test_a_correction_goes_in_however_it_was_saved_and_the_reading_is_kept(path, save, photo, sheet, how):
    save(photo('Bd/=1+1/a, "b"/서울', score=0.4))
    rows, take = sheet()
    rows[0]["text"] = " 명동 "
    rows.reverse()
    assert "corrected: 1," in take(**how)
    first, *others = read_entries(path)
    assert (first.line.text, first.line.script, first.line.text_score) == ("명동", "hangul", 1)
    assert (first.original.text, first.original.script, first.original.text_score) == ("Bd", "latin", 0.4)
    assert [entry.original for entry in others] == [None] * 3
    assert [entry.id for entry in read_entries(path, text="명동", scripts=["hangul"], corrected=True)] == [1]
    assert "corrected: 0," in take(**how)


def test_an_export_that_nobody_edited_changes_nothing(save, sighting, sheet):
    awkward = ["a,\nb", '"a" b', "a\x1bb", "'5", " x ", "-5", "=1+1", "Why??", "", None]
    save(*(replace(sighting(text, source=text or "a"), previous_text=text) for text in awkward))
    _, take = sheet()
    assert take() == "edge-reader: lines corrected: 0, deleted: 0\n"


def test_an_older_export_undoes_no_correction_but_typing_the_reading_again_does(path, save, photo, sheet):
    save(photo("Exlt/出ロ"))
    (mine, take_mine), (yours, take_yours) = sheet(), sheet()
    mine[0]["text"], yours[1]["script"] = "Exit", "Chinese"
    take_mine()
    take_yours()
    assert [(entry.line.text, entry.line.script) for entry in read_entries(path)] == [
        ("Exit", "latin"),
        ("出ロ", "han"),
    ]
    rows, take = sheet()
    rows[0]["text"] = rows[0]["original_text"]
    take()
    assert [entry.id for entry in read_entries(path, corrected=True)] == [2]


@pytest.mark.parametrize(
    ("read", "saved", "expected"),
    [
        ("007", "7", "007"),
        ("1,500", "1500", "1,500"),
        ("5-30", "30-May", "5-30"),
        ("5-30", "5/30/2026", "5-30"),
        ("14:08", "2:08:00 PM", "14:08"),
        ("010123456789", "1.01E+10", "010123456789"),
        ("True", "TRUE", "True"),
        ("-5", "-5", "-5"),
        ("007", "'7", "7"),
        ("424", "423", "423"),
        ("14:08", "14:03", "14:03"),
        ("1408", "14:08", "14:08"),
        ("1234", "123-4", "123-4"),
        ("05:30", "5:30", "05:30"),
        ("9:30am", "9:30 AM", "9:30am"),
        ("14:08", "오후 2:08:00", "14:08"),
        ("5-30", "5月30日", "5-30"),
        ("2026-05-31", "2026/05/31", "2026-05-31"),
        ("1234567890123456", "1234567890123450", "1234567890123456"),
        ("1234567890123456", "1234567890123457", "1234567890123457"),
        ("１２３", "123", "１２３"),
        ("1,50", "1,5", "1,50"),
        ("(5)", "-5", "(5)"),
        ("1E2", "1.00E+02", "1E2"),
        ("5-30", "########", "5-30"),
        ("2400", "2400 Market St", "2400 Market St"),
        ("$150", "$1.50", "$1.50"),
        ("1500", "₩1500", "₩1500"),
        ("$15", "₩15", "₩15"),
        ("어디 가세요", "어디 가세요?", "어디 가세요?"),
    ],
)
def test_what_a_spreadsheet_makes_of_a_number_is_no_correction(
    path, save, photo, sheet, read, saved, expected
):
    save(photo(read))
    rows, take = sheet()
    rows[0]["text"] = saved
    assert ("left alone" in take()) == (expected != saved.lstrip("'"))
    assert texts(path) == [expected]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"text": "??"}, "row 3: '명동' has become '??'; save the file as .xlsx"),
        ({"text": "#NAME?"}, "apostrophe"),
        ({"id": "1"}, "twice"),
        ({"id": ""}, "not the id"),
        ({"source": "IMG_9.jpg"}, "another journal"),
        ({"time": "2020-01-01T00:00:00+00:00"}, "another journal"),
        ({"script": "hangle"}, "the scripts are latin, hangul"),
        ({"delete": "maybe"}, "put an x"),
        ({"text": "명?"}, "has become"),
        ({"text": "명동".encode("cp949").decode("gbk")}, "wrong encoding"),
        ({"latitude": "37.5001"}, "latitude was changed to '37.5001', but only text, script"),
        ({"longitude": ""}, "longitude was changed"),
        ({"meaning_en": "Myeongdong"}, "meaning_en was changed"),
        ({"sign": "2"}, "sign was changed"),
        ({"language": "Korean"}, "no language tag"),
        ({"sign_id": "9"}, "there is no sign 9"),
        ({"sign_id": ""}, "sign_id is empty"),
        ({"sign_id": "new", "exported": ""}, "keep the column `exported`"),
        ({"id": "new", "source": "IMG_9.jpg"}, "the source of a photo"),
        ({"id": "new", "text": ""}, "needs a text"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_imported(path, save, photo, sheet, cells, cause):
    save(photo("Exlt/명동"))
    rows, take = sheet()
    rows[0]["text"] = "Exit"
    rows[1] |= cells
    assert cause in take(status=1)
    assert texts(path) == ["Exlt", "명동"]


def test_a_file_in_another_encoding_or_by_sign_is_refused(save, photo, sheet, journal, tmp_path):
    save(photo("명동"))
    _, take = sheet()
    assert "name its encoding with --encoding" in take(lambda text: text.encode("cp949"), status=1)
    journal("--by", "sign", "-o", tmp_path / "signs.csv")
    assert "exported by line" in journal("--import", tmp_path / "signs.csv", status=1).err


def test_lines_are_deleted_only_on_request_and_do_not_come_back(path, save, photo, sheet, journal):
    save(shot := photo("secret/b", "c", "d/e"))
    rows, take = sheet()
    rows[0]["delete"] = "X"
    del rows[2:4]
    assert "removed from the file: 2;" in take()
    assert texts(path) == list("bcde") and b"secret" not in path.read_bytes()
    assert "deleted: 2" in journal("--delete", "3-4,99").err
    save(shot)
    assert texts(path) == list("be")
    assert [(each.signs, each.lines) for each in read_photos(path)] == [(2, 2)]
    assert "no longer in the journal: 1" in take()


def test_removed_rows_are_deleted_on_request_but_no_line_that_came_after_the_export(path, save, photo, sheet):
    save(photo("a/b/c/d"))
    rows, take = sheet()
    save(photo("later"))
    del rows[3], rows[0]
    assert "removed from the file: 2;" in take() and len(texts(path)) == 5
    assert "deleted: 2" in take(options=["--delete-removed"])
    assert texts(path) == ["b", "c", "later"]


@pytest.mark.parametrize("search", [("--search", "b"), ("--last", 1), ("--after", 1)])
def test_what_a_search_left_out_never_counts_as_removed(path, save, photo, sheet, search):
    save(photo("a/b"))
    _, take = sheet(*search)
    assert "--delete" not in take()
    assert "export of a search" in take(status=1, options=["--delete-removed"])
    assert texts(path) == ["a", "b"]


@pytest.mark.parametrize(("text", "script"), [("Bd", "latin"), ("明洞", "han")])
def test_a_corrected_line_is_changed_only_by_a_cell_that_was_edited(path, save, photo, sheet, text, script):
    save(photo("Bd"))
    rows, take = sheet()
    rows[0]["text"] = "명동"
    take()
    (rows, take), (_, take_unedited) = sheet(), sheet()
    rows[0]["text"] = text
    for step in (take, take, take_unedited):
        step()
        assert [(entry.line.text, entry.line.script) for entry in read_entries(path)] == [(text, script)]


def test_a_file_with_only_the_needed_columns_undoes_no_correction(path, save, photo, sheet):
    save(photo("Exlt/Bamk"))
    (mine, take_mine), (yours, take_yours) = sheet(), sheet()
    mine[0]["text"], yours[1]["text"] = "Exit", "Bank"
    yours[:] = [{name: row[name] for name in ("id", "time", "source", "text")} for row in yours]
    take_mine()
    take_yours()
    assert texts(path) == ["Exit", "Bank"]


def cards(path):
    return [
        ("/".join(entry.line.text for entry in sign.entries), sign.sightings) for sign in read_signs(path)
    ]


@pytest.mark.parametrize(
    ("shots", "edits", "expected"),
    [
        (["Bamk", "Bamk"], {1: "Post office"}, [("Post office", 2)]),
        (["Exit 2", "Exit 2"], {1: "Exit 3"}, [("Exit 3", 2)]),
        (["Exlt/명둥", "Exlt/명둥"], {0: "Exit", 3: "명동"}, [("Exit/명동", 2)]),
        (["Exlt/명둥", "Exlt/명둥"], {0: "Exit", 2: "Exit"}, [("Exit/명둥", 2)]),
        (["Seoul Statlon/East", "Seoul Statlon"], {2: "Seoul Station"}, [("Seoul Station/East", 2)]),
        (["Exit 2", "Exit 2"], {0: "Exit 3", 1: "Exit 4"}, [("Exit 4", 1), ("Exit 3", 1)]),
        (["Exit 3", "Exit 2", "Exit 2"], {2: "Exit 3"}, [("Exit 3", 2), ("Exit 2", 1)]),
        (["Pharmacy", "Rnannaoy"], {1: "Pharmacy"}, [("Pharmacy", 2)]),
        (["Tea/$2/Pie/$2"] * 2, {1: "$7", 3: "$9", 5: "$7", 7: "$9"}, [("Tea/$7/Pie/$9", 2)]),
        (["Tea/$2/Pie/$2"] * 2, {1: "$7", 7: "$9"}, [("Tea/$7/Pie/$9", 2)]),
        (["Seoul Statlon/East", "Seoul/Statlon"], {3: "Station"}, [("Seoul/Station/East", 2)]),
    ],
)
def test_a_correction_holds_for_its_sign_unless_it_names_another(
    path, save, photo, sheet, shots, edits, expected
):
    save(*map(photo, shots))
    rows, take = sheet()
    for index, text in edits.items():
        rows[index]["text"] = text
    take()
    assert cards(path) == expected


@pytest.mark.parametrize(
    ("sure", "unsure", "typed", "expected"),
    [
        ("Gate 1/Town Hall", "Gate 1/Town Hall/Gale", "Gate 2", ["Gate 1/Town Hall/Gate 2"]),
        ("City Hall Station/12:00", "City Hall Station/z", "2", ["City Hall Station/12:00/2"]),
        ("Way out east/Seoul Inn", "Way out east/Seoul/lnn", "Inn", ["Way out east/Seoul Inn"]),
        ("상행선 타는 곳", "허행선 타는 곳", "하행선 타는 곳", ["상행선 타는 곳", "하행선 타는 곳"]),
        ("Platform A", "Platform E", "Platform B", ["Platform A", "Platform B"]),
        ("Platform A", "Platform E", "Platform A", ["Platform A"]),
    ],
)
def test_a_correction_is_shown_and_hides_no_other_line_that_is_sure(
    path, save, photo, sheet, sure, unsure, typed, expected
):
    save(photo(sure), photo(unsure, score=0.2 if "/" in unsure else 0.6))
    assert len(cards(path)) == 1
    rows, take = sheet()
    rows[-1]["text"] = typed
    take()
    assert [text for text, _ in cards(path)] == expected


@pytest.mark.parametrize("named", [(0,), (1,), (0, 1)])
@pytest.mark.parametrize("corrected", [0, 1])
def test_a_text_and_a_language_may_be_corrected_in_different_sightings(
    path, save, photo, sheet, named, corrected
):
    save(photo("Sortle"), photo("Sortle"))
    rows, take = sheet()
    rows[corrected]["text"] = "Sortie"
    for index in named:
        rows[index]["language"] = "fr"
    take()
    assert cards(path) == [("Sortie", 2)]
    assert [sign.languages for sign in read_signs(path)] == [("fr",)]


def test_naming_a_language_changes_no_sign(path, save, photo, sheet):
    save(photo("Sortie", "Sortie"), photo("Sortle", score=0.6))
    rows, take = sheet()
    for named in (rows[2:], rows):
        for row in named:
            row["language"] = "fr"
        take()
        assert cards(path) == [("Sortie", 2), ("Sortie", 1)]


def test_a_correction_finds_its_row_among_like_cells(path, save, photo, sheet):
    save(
        *(
            replace(photo("Tea/$2/Pie/$2/Jam/$2", score=score), rows=((0, 1), (2, 3), (4, 5)))
            for score in (1, 0.6, 0.5)
        )
    )
    rows, take = sheet()
    rows[9]["text"] = rows[15]["text"] = "$7"
    take()
    assert cards(path) == [("Tea/$2/Pie/$7/Jam/$2", 3)]


def test_doubtful_sightings_follow_a_correction_to_the_sign_that_it_names(path, save, photo, sheet):
    save(photo("Pharmacy"), photo("Rnannaoy", score=0.5), photo("Rnannaoy", score=0.5))
    rows, take = sheet()
    rows[1]["text"] = "Pharmacy"
    take()
    assert cards(path) == [("Pharmacy", 3)]


def test_a_cameras_track_goes_where_its_corrected_text_belongs(path, save, sighting, sheet):
    save(*map(sighting, "6666"))
    rows, take = sheet()
    rows[1]["text"] = rows[3]["text"] = "8"
    take()
    assert cards(path) == [("6", 2), ("8", 2)]


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ({1: "2"}, [("Bank", 2), ("Cafe/Noodles", 1), ("Hotel", 1)]),
        ({1: "3"}, [("Bank", 2), ("Noodles", 1), ("Hotel/Cafe", 2)]),
        ({1: "new", 2: "ＮＥＷ", 5: "new"}, [("Bank", 2), ("Cafe/Noodles", 1), ("Hotel", 1)]),
        ({2: "new a", 5: "new a"}, [("Bank/Cafe", 2), ("Noodles/Hotel", 2)]),
        ({3: "new", 4: "new"}, [("Bank/Cafe", 1), ("Noodles", 1), ("Hotel", 1), ("Bank/Cafe", 1)]),
        ({2: "3", 5: "2"}, [("Bank/Cafe", 2), ("Hotel", 1), ("Noodles", 1)]),
    ],
)
def test_a_line_is_moved_to_another_sign_once(path, save, photo, sheet, moves, expected):
    save(photo("Bank/Cafe", "Noodles"), photo("Bank/Cafe", score=0.9), photo("Hotel"))
    rows, take = sheet()
    for index, target in moves.items():
        rows[index]["sign_id"] = target
    assert f"moved: {len(moves)}" in take()
    signs = list(read_signs(path))
    assert "moved" not in take() and list(read_signs(path)) == signs
    assert sorted(cards(path)) == sorted(expected)


@pytest.mark.parametrize(
    ("shots", "expected"),
    [
        ([["Cafeteria/Open daily"], ["Cafe"]], "Cafeteria/Open daily/Cafe"),
        ([["Platform 1/Open daily"], ["Platform 2"]], "Platform 1/Open daily/Platform 2"),
        ([["Bank/Open daily"], ["Bamk/Open daily", "ATM"]], "Bank/Open daily/ATM"),
    ],
)
def test_a_moved_line_is_shown_on_its_new_sign_and_brings_no_slip(path, save, photo, sheet, shots, expected):
    save(photo(*shots[0]), photo(*shots[1], score=0.6))
    rows, take = sheet()
    rows[-1]["sign_id"] = "1"
    take()
    assert cards(path) == [(expected, 2)]


def test_a_file_that_has_grown_adds_only_its_further_lines(path, save, photo, sheet):
    save(photo("Bank"))
    rows, take = sheet()
    for text in ("은행", "ATM", "ATM"):
        rows.insert(1, {"id": "new", "sign_id": "1", "text": text})
        assert "added: 1" in take()
    assert texts(path) == ["Bank", "은행", "ATM", "ATM"]


def test_a_line_is_added_to_a_sign_whose_own_line_moves_away(path, save, photo, sheet):
    save(photo("Bank", "Cafe"))
    rows, take = sheet()
    rows[0]["sign_id"] = "2"
    rows.append({"id": "new", "sign_id": "1", "text": "은행"})
    take()
    assert cards(path) == [("은행", 1), ("Bank/Cafe", 1)]


def test_a_missed_line_is_added_once_to_a_sign_or_a_photo(path, save, photo, sighting, sheet):
    save(photo("Bank"), photo(north=500), sighting("Gate"))
    rows, take = sheet()
    rows += [
        {"id": "new", "sign_id": "1", "text": "은행"},
        {"id": "new", "source": "IMG_2.jpg", "text": "薬局", "language": "ja"},
        {"id": "new", "source": "IMG_2.jpg", "text": "Pharmacy"},
        rows[1] | {"id": "new", "text": "Closed"},
    ]
    assert "added: 4" in take(options=["--delete-removed"])
    assert "added" not in take(options=["--delete-removed"])
    assert cards(path) == [("Bank/은행", 1), ("Gate/Closed", 1), ("薬局/Pharmacy", 1)]
    bank, _, pharmacy = read_signs(path)
    assert (bank.languages, pharmacy.languages) == (("latin", "ko"), ("ja", "latin"))
    assert pharmacy.position == next(read_photos(path, last=1)).position
    _, take = sheet()
    assert "corrected: 0" in take()


def test_a_language_follows_the_text_or_is_named_and_signs_are_listed_by_it(
    path, save, photo, sheet, journal
):
    save(photo("Bd/Exit/2", "出口", "Sortie"))
    (rows, take), (_, take_unedited) = sheet(), sheet()
    rows[0]["text"], rows[1]["language"], rows[3]["language"] = "명동", "ＥＮ", "zh"
    take()
    take_unedited()
    listed = csv.DictReader(journal("--by", "languages", "--format", "csv").out.splitlines())
    assert [row["languages"] for row in listed] == ["en | ko", "zh", "latin"]
    assert [entry.id for entry in read_entries(path, languages=["ko", "zh"])] == [1, 4]


def test_a_text_that_was_blanked_is_no_sign_of_a_script(path, save, photo, sheet):
    save(photo("Exit/뷁쉛"))
    rows, take = sheet()
    rows[1]["text"] = ""
    take()
    assert [sign.scripts for sign in read_signs(path)] == [("latin",)]


def test_a_signs_meaning_does_not_outlast_a_change_to_its_lines(path, save, photo, sheet):
    save(replace(photo("a/b", "c/d", "e/f"), meanings=({"en": "x"},) * 3))
    rows, take = sheet()
    rows[0]["text"], rows[2]["delete"] = "z", "x"
    take()
    assert [sign.meaning for sign in read_signs(path)] == [None, None, {"en": "x"}]


def test_a_named_encoding_is_read_and_what_it_cannot_hold_is_left_alone(path, save, photo, sheet):
    save(photo("명둥/韩光中央车站"))
    rows, take = sheet()
    rows[0]["text"] = "명동"
    as_korean_excel = {
        "saved": lambda text: text.encode("cp949", "replace"),
        "options": ["--encoding", "cp949"],
    }
    take(**as_korean_excel)
    rows[1]["text"] = "韩光东车站"
    assert "save the file as .xlsx" in take(status=1, **as_korean_excel)
    assert texts(path) == ["명동", "韩光中央车站"]


def test_a_workbook_keeps_every_text_and_takes_what_is_typed(path, save, photo, journal, tmp_path):
    read = ["05:30", "007", "14:08", "=1+1", "#N-A", "韩光", "a\x1b_x0041_", "1234567890123456"]
    save(photo("/".join(read)))
    journal("-o", exported := tmp_path / "lines.xlsx")
    assert "corrected: 0," in journal("--import", exported).err
    book = openpyxl.load_workbook(exported)
    cells = book.active["E"][1:]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    assert cells[3].value == "=1+1" and book.active["J2"].value == 37.5
    cells[0].value, cells[1].value, cells[2].value = "5:30", "7", datetime.time(14, 8)
    book.active.append({"A": "new", "C": "IMG_1.jpg", "E": "0042"})
    book.save(exported)
    assert "(ids 3)" in journal("--import", exported).err
    assert texts(path) == ["5:30", "7", *read[2:], "0042"]
    book.active["B2"] = "2027-01-16 09:00"
    book.save(exported)
    assert "another source or time" in journal("--import", exported, status=1).err


def test_corrected_lines_become_a_labelled_folder(save, photo, sheet, journal, tmp_path):
    save(photo("Bd/Exit/noise"))
    rows, take = sheet()
    rows[0]["text"], rows[2]["text"] = "명동, 2번", ""
    take()
    words = "--format", "training", "-o", tmp_path / "lines"
    for _ in range(2):
        journal(*words)
    (sample,) = read_folder(tmp_path / "lines")
    (label,) = sample.labels
    assert (label.text, label.script) == ("명동, 2번", "hangul")
    assert label.quad.tolist() == [[3, 3], [93, 3], [93, 29], [3, 29]]
    sample.picture.with_suffix(".txt").write_text("edited")
    assert "--overwrite" in journal(*words, status=1).err
