import random
import unicodedata

import pytest

from edge_reader.errors import JournalError
from edge_reader.journal import query, read_entries


def test_every_mix_of_conditions_agrees_with_brute_force(path, save, sighting, monkeypatch):
    monkeypatch.setattr(query, "PAGE_IDS", 7)
    rng = random.Random(0)
    pick = rng.choice
    seen = [
        sighting(
            pick(["ab", "bc", None]), source=pick("xy"), time=rng.randrange(9), script=pick(["han", "latin"])
        )
        for _ in range(60)
    ]
    save(*seen, keep_rows=50)
    for _ in range(300):
        text, source, scripts = pick([None, "a", "b"]), pick([None, "x"]), pick([None, ["han"]])
        since, before = pick([None, 0, 3]), pick([None, 7])
        after, last = pick([0, 25, 99]), pick([None, 0, 1, 7, 20, 99])
        expected = [
            number
            for number, one in enumerate(seen, 1)
            if number > max(after, 10)
            and (text or "") in (one.line.text or "")
            and (source or "") in one.source
            and (scripts is None or one.line.script in scripts)
            and (since or 0) <= one.time < (before or 99)
        ]
        found = read_entries(
            path,
            text=text,
            source=source,
            scripts=scripts,
            since=since,
            before=before,
            after=after,
            last=last,
        )
        assert [entry.id for entry in found] == expected[::-1][:last][::-1]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("exit 3", "ＥＸＩＴ３"),
        (unicodedata.normalize("NFD", "서울역"), "서울 역"),
        ("%", "50%"),
        ("_", None),
        ("' OR 1 --", None),
    ],
)
def test_a_search_is_plain_text_however_it_was_typed(path, save, sighting, typed, found):
    save(*map(sighting, ["ＥＸＩＴ３", "서울 역", "50%", None]))
    assert [entry.line.text for entry in read_entries(path, text=typed)] == ([found] if found else [])


def test_a_paused_reader_does_not_block_the_writer(path, save, sighting, monkeypatch):
    monkeypatch.setattr(query, "PAGE_IDS", 2)
    save(*[sighting()] * 3)
    entries = read_entries(path)
    next(entries)
    save(sighting())
    assert [entry.id for entry in entries] == [2, 3]


def test_reading_a_missing_journal_does_not_create_it(path):
    with pytest.raises(JournalError, match="no such file"):
        list(read_entries(path))
    assert not path.exists()
