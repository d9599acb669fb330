import io

import pytest

from edge_reader.formats.catalogue import FORMATS
from edge_reader.layout import make_signs
from edge_reader.result import Arrow, Board, Direction, Line, Result, Script, as_quad


def box(left, top, right, bottom):
    return as_quad([(left, top), (right, top), (right, bottom), (left, bottom)])


@pytest.fixture
def result():
    """Uses every field, a fifth script, awkward text, a turned line and one that leaves the picture."""
    characters = box(40, 40, 120, 90), box(120, 40, 200, 90)
    said = {"language": "ko", "romanized": "chulgu", "meaning": {"ko": "출구", "en": "Exit", "ja": "=出口"}}
    sideways = as_quad([(380, 20), (380, 160), (350, 160), (350, 20)])
    lines = (
        Line(
            box(40, 40, 200, 90),
            Script.HANGUL,
            0.97,
            text="출구",
            text_score=0.9,
            characters=characters,
            **said,
        ),
        Line(box(-3.4, 130, 240.6, 160), Script.LATIN, 0.8, text='=1+1, "<b>&', text_score=0.5),
        Line(box(280, 60, 320, 200), Script.HAN, 0.7, vertical=True, text="出口", text_score=0.25),
        Line(sideways, Script("kana"), 0.6, track=7),
    )
    boards, signs = (Board(box(20, 20, 260, 180), (0, 1)),), make_signs(lines, [[0, 1], [2], [3]])
    return Result(lines, 400, 300, {"blobs": 2.0, "total": 8.125}, True, boards, signs)


@pytest.fixture
def menu():
    """Two rows of a name and a price, of which the first has an arrow."""
    lines = tuple(
        Line(box(left, top, right, top + 30), script, 0.9, text=text, direction=direction)
        for top, direction, texts in ((40, Direction.UP_LEFT, ("Tea", "$2")), (120, None, ("Cake", "$4")))
        for left, right, script, text in zip(
            (60, 260), (140, 300), (Script.LATIN, Script.DIGIT), texts, strict=True
        )
    )
    arrows = (Arrow(box(10, 40, 40, 70), Direction.UP_LEFT, 0.99),)
    return Result(lines, 400, 300, signs=make_signs(lines, [range(4)]), arrows=arrows)


@pytest.fixture
def written():
    def written(name, reports):
        out = io.StringIO()
        FORMATS[name].write(reports, out)
        return out.getvalue()

    return written
