from dataclasses import replace

import pytest

from edge_reader import Line, Result, Script
from edge_reader.layout import make_signs
from edge_reader.result import Direction, Word
from edge_reader.snap.telling import framing_advice, tell


def line(text, box=(100, 100, 300, 140), script=Script.HANGUL, **more):
    left, top, right, bottom = box
    quad = (left, top), (right, top), (right, bottom), (left, bottom)
    return Line(quad, script, 0.9, text=text, **{"text_score": 0.9} | more)


def said(*lines, meaning=None):
    (sign,) = make_signs(lines, [range(len(lines))])
    return tell(Result(lines, 640, 480, signs=(replace(sign, meaning=meaning),)))[0].sentence


def test_a_sign_is_told_by_its_whole_meaning_and_its_arrow():
    lines = line("비상구", direction=Direction.UP_LEFT), line("아님")
    assert (
        said(*lines, meaning={"en": "Not an emergency exit"}) == "Not an emergency exit. Arrow up and left."
    )


def test_each_way_is_told_with_its_own_arrow_and_once():
    assert (
        said(
            line("출구", meaning={"en": "Exit"}, direction=Direction.LEFT),
            line("Exit", script=Script.LATIN, direction=Direction.LEFT),
            line("화장실", meaning={"en": "Toilets"}, direction=Direction.RIGHT),
            meaning={"en": "Exit, toilets"},
        )
        == "Exit. Arrow left. Toilets. Arrow right."
    )


def test_what_is_not_sure_is_not_told_as_a_meaning():
    quad = line("").quad
    words = Word("한빛", quad, 0.9, romanized="hanbit"), Word("차량", quad, 0.9, "vehicles")
    assert said(line("한빛차량", words=words)) == "Word by word: hanbit, vehicles."
    assert said(line("한빛", romanized="hanbit", text_score=0.2)) == "Not sure: It reads hanbit."
    assert said(line("출구", text_score=0.2), meaning={"en": "Exit"}) == "Not sure: Exit."


def test_the_largest_sign_comes_first_and_an_unread_one_not_at_all():
    lines = line("a", (0, 0, 50, 10)), line("", (0, 0, 600, 90)), line("b", (0, 0, 300, 60))
    result = Result(lines, 640, 480, signs=make_signs(lines, [[0], [1], [2]]))
    assert [sign.text for sign in tell(result)] == ["b", "a"]


@pytest.mark.parametrize(
    ("box", "vertical", "advice"),
    [
        ((30, 8, 600, 48), False, None),
        ((10, 100, 300, 140), False, "Move the camera left."),
        ((300, 440, 630, 480), False, "Move the camera right and down."),
        ((8, 10, 48, 300), True, "Move the camera up."),
        ((5, 100, 635, 140), False, "Step back."),
    ],
)
def test_text_that_runs_off_the_picture_says_which_way_to_move(box, vertical, advice):
    given = framing_advice(Result((line("출구", box, vertical=vertical),), 640, 480))
    assert (given and given.split(". ")[1]) == advice
