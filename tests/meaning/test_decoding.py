"""The lists in decoding, on made-up evidence whose odds are known exactly, and once with the real reader."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from edge_reader import Detector, demo
from edge_reader.meaning import Explainer
from edge_reader.meaning.decoding import ListDecoder
from edge_reader.meaning.glossary import Glossary
from edge_reader.reading.evidence import Text
from edge_reader.result import Line, Script

QUAD = ((0, 0), (9, 0), (9, 3), (0, 3))
NAMES = "ko,en\n신촌,Sinchon\n을지로3가,Euljiro 3-ga\n아산,Asan\n"


def evidence_of(*places):
    """Each place in the line gives its letters' chances, the likeliest first. An empty letter is a blank."""
    places = [place if isinstance(place, dict) else {place: 1.0} for place in places]
    alphabet = "".join({letter for place in places for letter in place})
    columns = [column for place in places for column in (place, {"": 1.0})]
    classes, chances = np.full((len(columns), 4), -1), np.full((len(columns), 4), -30.0)
    for row, column in enumerate(columns):
        for rank, letter in enumerate(filter(None, column)):
            classes[row, rank], chances[row, rank] = alphabet.index(letter), math.log(column[letter])
    view = SimpleNamespace(
        blank=np.log([column.get("", 1e-13) for column in columns]), classes=classes, chances=chances
    )
    texts = {"": 1.0}
    for place in places:
        texts = {
            text + letter: so_far * chance
            for text, so_far in texts.items()
            for letter, chance in place.items()
        }
    return SimpleNamespace(
        sights=[SimpleNamespace(view=view)],
        recogniser=SimpleNamespace(alphabet=alphabet),
        best=Text(*next(iter(texts.items()))),
        log_likelihood=lambda text: math.log(texts[text]),
    )


@pytest.fixture
def decode(tmp_path):
    def decode(*places, names=NAMES):
        (path := tmp_path / "names.csv").write_text(names, "utf-8")
        evidence = evidence_of(*places)
        line = Line(QUAD, Script.HANGUL, 1, text=evidence.best.text, text_score=evidence.best.score)
        return ListDecoder(Glossary(path)).improve(line, evidence)

    return decode


def test_a_close_call_goes_to_the_listed_name_also_within_a_phrase(decode):
    close = {"춘": 0.6, "촌": 0.4}
    assert decode("신", close).text == "신촌" and decode("신", close).text_score > 0.9
    assert decode("신", close, *"역 2번 출구").text == "신촌역 2번 출구"
    assert decode("출", {"규": 0.6, "구": 0.4}).text == "출구"


@pytest.mark.parametrize(
    ("places", "text"),
    [
        (["신", {"천": 0.85, "춘": 0.14, "촌": 0.01}], "신천"),
        ([*"을지로", {"4": 0.55, "3": 0.45}, "가"], "을지로4가"),
        ([{"온": 0.6, "": 0.4}, *"아산"], "온아산"),
        (["신", {"춘": 0.6, "촌": 0.4}, "동"], "신춘동"),
    ],
)
def test_an_unlisted_name_is_not_turned_into_a_listed_one(places, text, decode):
    assert decode(*places).text == text


def test_two_listed_names_leave_each_other_doubtful(decode):
    line = decode("신", {"촌": 0.45, "천": 0.44, "춘": 0.11}, names=NAMES + "신천,Sincheon\n")
    assert line.text == "신촌" and line.text_score == pytest.approx(0.5, abs=0.02)


def test_a_doubtful_text_has_no_meaning():
    lines = [Line(QUAD, Script.HANGUL, 1, text="약국", text_score=score) for score in (0.49, 0.5)]
    assert [bool(line.meaning) for line in Explainer().explain(lines)] == [False, True]


def test_a_list_that_holds_nearly_every_name_decides_nothing(decode):
    every = "".join(f"{chr(0xAC00 + a)}{chr(0xAC00 + b)},x\n" for a in range(100) for b in range(100))
    assert decode("신", {"춘": 0.6, "촌": 0.4}, names=NAMES + every).text == "신춘"


def test_the_detector_reads_explains_and_romanises_the_bundled_signs():
    detector = Detector(glossary=demo.NAMES, romanize=True)
    first = detector.detect(demo.PICTURE).lines[0]
    assert (first.meaning["en"], first.romanized) == ("Hanbit Central", "hanbit jungangyeok")
    result = detector.detect(demo.SAMPLE)
    assert [result.lines[sign.lines[0]].meaning["en"] for sign in result.signs] == ["Transfer", "Toilets"]
    backwards = detector.read(demo.SAMPLE, [line.quad for line in result.lines[::-1]])
    assert [line.quad for line in backwards.lines] == [line.quad for line in result.lines[::-1]]
    assert [sign.lines for sign in backwards.signs] == [(0, 1), (2, 3)]
