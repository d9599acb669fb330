import csv
import io
import unicodedata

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
        ({"text": "??"}, "row 3: '명동' has become '??'; save the file as CSV UTF-8"),
        ({"text": "#NAME?"}, "apostrophe"),
        ({"id": "1"}, "twice"),
        ({"id": ""}, "not the id"),
        ({"source": "IMG_9.jpg"}, "another journal"),
        ({"time": "2020-01-01T00:00:00+00:00"}, "another journal"),
        ({"script": "hangle"}, "the scripts are latin, hangul"),
        ({"delete": "maybe"}, "put an x"),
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
    assert "save it as CSV UTF-8" in take(lambda text: text.encode("cp949"), status=1)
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


def test_a_correction_joins_two_signs_or_parts_one(path, save, photo, sheet):
    save(photo("Exit 2"), photo("Exit 2"), photo("Pharmacy"), photo("Rnannaoy"))
    assert [sign.sightings for sign in read_signs(path)] == [2, 1, 1]
    rows, take = sheet()
    rows[1]["text"], rows[3]["text"] = "Exit 3", "Pharmacy"
    take()
    signs = {sign.entries[0].line.text: sign.sightings for sign in read_signs(path)}
    assert signs == {"Exit 2": 1, "Exit 3": 1, "Pharmacy": 2}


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
