"""The lists in decoding, on made-up evidence whose odds are known exactly, and once with the real reader."""

import math
from itertools import count, groupby, product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader import Detector, demo
from edge_reader.deadline import Deadline
from edge_reader.meaning import Explainer
from edge_reader.meaning.decoding import NOVEL, ListDecoder, Vocabulary
from edge_reader.meaning.glossary import Glossary, WordList
from edge_reader.meaning.index import pack
from edge_reader.meaning.numbers import chance_of_numbers
from edge_reader.reading import Text
from edge_reader.reading._columns import Columns, View
from edge_reader.result import Line, Script

QUAD = ((0, 0), (9, 0), (9, 3), (0, 3))
NAMES = "ko,en\n신촌,Sinchon\n을지로3가,Euljiro 3-ga\n아산,Asan\n"


def evidence_of(*places):
    """Each place in the line gives its letters' chances, the likeliest first. An empty letter is a blank."""
    places = [place if isinstance(place, dict) else {place: 1.0} for place in places]
    alphabet = "".join({letter for place in places for letter in place})
    columns = [column for place in places for column in (place, {"": 1.0})]
    zeros, index = np.zeros((len(columns), 2), "f"), {letter: k for k, letter in enumerate(alphabet)}
    table = Columns(zeros[:, 0].copy(), zeros, zeros, 4, index)
    table.blank[:], table.chances[:] = np.log([column.get("", 1e-13) for column in columns]), -30
    for row, column in enumerate(columns):
        for rank, letter in enumerate(filter(None, column)):
            table.classes[row, rank], table.chances[row, rank] = index[letter], math.log(column[letter])
    texts = {"": 1.0}
    for place in places:
        texts = {
            text + letter: so_far * chance
            for text, so_far in texts.items()
            for letter, chance in place.items()
        }
    return SimpleNamespace(
        views=[View(table, 0, len(columns), {next(iter(texts)): 0})],
        recogniser=SimpleNamespace(alphabet=alphabet, language=SimpleNamespace(prior=lambda _: 0)),
        pool=SimpleNamespace(unknown=0),
        best=Text(*next(iter(texts.items()))),
        log_likelihood=lambda text: math.log(texts.get(text, 1e-13)),
    )


@pytest.fixture
def decode(tmp_path):
    def decode(*places, names=NAMES):
        (path := tmp_path / "names.csv").write_text(names, "utf-8")
        evidence = evidence_of(*places)
        return ListDecoder(Glossary(path)).decode(evidence) or evidence.best

    return decode


def test_a_close_call_goes_to_the_listed_name_also_within_a_phrase(decode):
    close = {"춘": 0.6, "촌": 0.4}
    assert decode("신", close).text == "신촌" and decode("신", close).score > 0.6
    assert decode("신", close, *"역 2번 출구").text == "신촌역 2번 출구"
    assert decode("출", {"규": 0.6, "구": 0.4}).text == "출구"


@pytest.mark.parametrize(
    ("places", "text"),
    [
        (["신", {"천": 0.75, "촌": 0.25}], "신천"),
        (["신", {"천": 0.4, "춘": 0.3, "찬": 0.2999, "촌": 0.0001}], "신천"),
        ([*"을지로", {"4": 0.55, "3": 0.45}, "가"], "을지로4가"),
        ([{"온": 0.6, "": 0.4}, *"아산"], "온아산"),
        (["신", {"춘": 0.6, "촌": 0.4}, "동"], "신춘동"),
    ],
)
def test_an_unlisted_name_is_not_turned_into_a_listed_one(places, text, decode):
    assert decode(*places).text == text


@pytest.mark.parametrize(
    ("places", "chance"),
    [
        (["2"], 1),
        ([{"2": 0.58, "7": 0.42}], 0.58),
        (["1", {"": 0.6, "-": 0.4}, "2"], 0.6),
        ([{"8": 0.55, "B": 0.45}], 0.55),
        ([{"₩": 0.55, "": 0.45}, "5"], 0.55),
        (["5", {"": 0.55, "%": 0.45}], 0.55),
        ([{"①": 0.55, "②": 0.45}], 0.55),
        (["1", {"": 0.55, "/": 0.45}, "2"], 0.55),
        ([{"1": 0.8, "7": 0.2}, {"3": 0.7, "8": 0.2, "5": 0.1}], 0.56),
    ],
)
def test_a_listed_text_is_only_as_probable_as_its_numbers(places, chance, decode):
    read = decode("신", {"촌": 0.3, "춘": 0.25, "쵼": 0.23, "츈": 0.22}, *"역 ", *places)
    assert read.text.startswith("신촌역") and read.score == pytest.approx(chance, abs=0.02)


@given(st.lists(st.lists(st.floats(0.05, 1), min_size=3, max_size=3), min_size=1, max_size=3))
def test_the_chance_of_a_number_is_that_of_brute_force(columns):
    chances = np.sort(columns)[:, ::-1] / np.sum(columns, 1, keepdims=True)
    digits = [
        dict(zip(own, row, strict=True)) for own, row in zip(("123", "456", "789"), chances, strict=False)
    ]
    evidence = evidence_of({"출": 0.6, "춘": 0.4}, "구", *digits)
    assert chance_of_numbers(evidence, evidence.best.text) == pytest.approx(chances[:, 0].prod(), abs=1e-4)


def test_a_listed_word_among_hopeless_numbers_is_not_put_forward():
    decoder, digit = ListDecoder(Glossary()), {"1": 0.34, "4": 0.33, "7": 0.33}
    few, many = (decoder.decode(evidence_of("출", {"규": 0.6, "구": 0.4}, *[digit] * n)) for n in (1, 5))
    assert few.text == "출구1" and many is None


def test_a_search_stops_when_its_time_is_up_and_then_decides_nothing():
    decoder, evidence = ListDecoder(Glossary()), evidence_of("출", {"규": 0.6, "구": 0.4})

    def decode_within(ticks):
        clock = count()
        return decoder.decode(evidence, Deadline(ticks, clock=clock.__next__)), next(clock)

    whole, needed = decode_within(math.inf)
    assert whole.text == "출구" and needed > 5
    for ticks in range(-1, needed - 1):
        assert decode_within(ticks) == (None, ticks + 2)


@pytest.mark.parametrize("budget_ms", [None, 1e4])
def test_a_pictures_budget_reaches_the_search(budget_ms, monkeypatch):
    left = []
    monkeypatch.setattr(ListDecoder, "decode", lambda _, __, deadline: left.append(deadline.left))
    Detector(read=True, budget_ms=budget_ms).detect(demo.SAMPLE)
    assert max(left) < 5 if budget_ms else min(left) == math.inf


def test_two_listed_names_leave_each_other_doubtful(decode):
    read = decode("신", {"촌": 0.45, "천": 0.44, "춘": 0.11}, names=NAMES + "신천,Sincheon\n")
    assert read.text == "신촌" and read.score < 0.5


@given(st.lists(st.lists(st.floats(0.05, 1), min_size=3, max_size=3), min_size=1, max_size=5))
def test_the_sum_over_all_names_is_that_of_brute_force(columns):
    chances = np.array(columns) / np.sum(columns, 1, keepdims=True)
    classes = np.tile([0, 1], (len(columns), 1))
    view = SimpleNamespace(table=(np.log(chances[:, 2]), classes, np.log(chances[:, :2])))
    vocabulary = Vocabulary(WordList(pack([{"ko": "신촌"}])), 0)
    odds, total = (vocabulary.odds["신"], NOVEL, 1), 0
    for path in product(range(3), repeat=len(columns)):
        total += chances[range(len(path)), path].prod() * math.prod(odds[k] for k, _ in groupby(path))
    assert vocabulary.likelihood_of_any(view, "신가") == pytest.approx(math.log(total))


def test_a_doubtful_text_has_no_meaning():
    lines = [Line(QUAD, Script.HANGUL, 1, text="약국", text_score=score) for score in (0.49, 0.5)]
    assert [bool(line.meaning) for line in Explainer().explain(lines)[0]] == [False, True]


def test_a_name_made_of_the_lists_own_letters_may_be_one_that_it_lacks(decode):
    letters = [chr(0xAC00 + k) for k in range(9)]
    names = NAMES + "".join(f"{letter}천,x\n신{letter},x\n" for letter in letters)
    assert decode("신", {"천": 0.6, "촌": 0.06, "": 0.34}, names=names).text == "신천"
    assert decode("신", {"쳔": 0.6, "촌": 0.06, "": 0.34}, names=names).text == "신촌"


def test_the_detector_reads_explains_and_romanises_the_bundled_signs():
    detector = Detector(glossary=demo.NAMES, romanize=True)
    first = detector.detect(demo.PICTURE).lines[0]
    assert (first.meaning["en"], first.romanized) == ("Hanbit Central", "hanbit jungangyeok")
    result = detector.detect(demo.SAMPLE)
    assert [result.lines[sign.lines[0]].meaning["en"] for sign in result.signs] == ["Transfer", "Toilets"]
    backwards = detector.read(demo.SAMPLE, [line.quad for line in result.lines[::-1]])
    assert [line.quad for line in backwards.lines] == [line.quad for line in result.lines[::-1]]
    assert [sign.lines for sign in backwards.signs] == [(0, 1), (2, 3)]
