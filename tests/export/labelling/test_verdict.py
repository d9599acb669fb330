import pytest

from edge_reader_export.labelling.verdict import Reading, sure_text


def views(*texts, score=0.95):
    return [Reading(text, score) for text in texts]


@pytest.mark.parametrize(
    ("teacher", "own", "is_korean", "wanted"),
    [
        (("今日冇位", 0.99), views("今日有位", "今日有位"), False, "今日冇位"),
        (("今日冇位", 0.8), views("今日有位", "今日有位"), False, None),
        (("牛肉 麵", 0.8), views("牛肉麵", "牛肉麵"), False, "牛肉 麵"),
        (("牛肉麵", 0.8), views("牛肉麵", "午肉麵"), False, None),
        (("香煎鱈魚排佐檸檬奶油醬", 0.94), views("香煎", "香煎"), False, None),
        (("7", 0.99), views("", "1"), False, None),
        (("7", 0.99), views("7", "7"), False, "7"),
        (("125", 0.99), views("25", "25"), False, None),
        (("---", 0.99), views("---", "---"), False, None),
        (("3", 0.99), views("3번 출구", "3번출구"), False, "3번 출구"),
        (("3000", 0.99), views("3000", "3000원"), False, None),
        (("号子", 0.99), views("출구", "출구", score=0.6), False, None),
        (("号子", 0.99), views("", "吕子"), True, None),
        (("EXIT", 0.99), views("EXIT", "EXIT"), True, "EXIT"),
    ],
)
def test_only_a_sure_reading_becomes_a_label(teacher, own, is_korean, wanted):
    assert sure_text(Reading(*teacher), own, is_korean=is_korean) == wanted
