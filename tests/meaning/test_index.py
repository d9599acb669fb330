import os

import pytest

from edge_reader.meaning import index
from edge_reader.meaning.decoding import Vocabulary
from edge_reader.meaning.glossary import Glossary

NAMES = "ko,en\n한빛,Hanbit\n{n}번 매표기,Ticket machine {n}\n"


@pytest.fixture
def names(tmp_path, monkeypatch):
    """A list that counts as large."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(index, "LEAST_BYTES", len(NAMES.encode()))
    (path := tmp_path / "names.csv").write_text(NAMES, "utf-8")
    return path


def kept(names):
    return list(names.parent.glob("cache/edge-reader/glossaries/*"))


def english(names, encoding=None):
    return Glossary(names, encoding).look_up("한빛").words["en"]


def test_a_second_start_gives_the_same_without_reading_the_rows(names, monkeypatch):
    def answers():
        glossary = Glossary(names)
        vocabulary = Vocabulary(glossary.own, 0)
        keys = ("한", "한빛", "hanbit", "번매표기", "없음")
        steps = [(glossary.step(key, None), vocabulary.step(key)) for key in keys]
        return vocabulary.odds, steps, glossary.look_up("{n}번매표기").words["en"]

    with monkeypatch.context() as small:
        small.setattr(index, "LEAST_BYTES", 1000)
        from_memory = answers()
    assert not (names.parent / "cache").exists()
    assert answers() == from_memory
    monkeypatch.delattr(index, "entries_in")
    assert answers() == from_memory
    (file,) = kept(names)
    assert [each.stat().st_mode & 0o077 for each in (file, file.parent)] == [0, 0]


def test_an_edit_that_keeps_the_size_and_time_replaces_the_index(names):
    running, before = Glossary(names), names.stat()
    names.write_text(NAMES.replace("Hanbit", "Hanbat"), "utf-8")
    os.utime(names, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (english(names), len(kept(names))) == ("Hanbat", 1)
    assert running.look_up("한빛").words["en"] == "Hanbit"


def test_a_list_that_is_edited_while_it_is_packed_leaves_no_index(names, monkeypatch):
    def edit_and_read(*arguments, read=index.entries_in):
        names.write_text(NAMES.replace("Hanbit", "Hanbat"), "utf-8")
        return read(*arguments)

    monkeypatch.setattr(index, "entries_in", edit_and_read)
    assert (english(names), kept(names)) == ("Hanbat", [])


def test_another_encoding_is_read_anew(names):
    assert english(names) == "Hanbit"
    assert Glossary(names, "latin-1").own.look_up("한빛") is None


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[:-9], lambda data: data.replace(b"Hanbit", b"Hanbat")]
)
def test_a_damaged_index_is_built_again(names, damage):
    english(names)
    (file,) = kept(names)
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert english(names) == "Hanbit"
    assert file.read_bytes() != damaged


def test_a_list_works_where_no_cache_can_be_made(names):
    (names.parent / "cache").touch()
    assert english(names) == "Hanbit"


def test_the_indexes_of_renamed_lists_do_not_pile_up(names):
    for day in range(index.MOST_KEPT + 2):
        english(names := names.rename(names.with_stem(f"names-{day}")))
    assert len(kept(names)) == index.MOST_KEPT
