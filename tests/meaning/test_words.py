from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_reader import Detector, demo
from edge_reader.meaning import Explainer, explain
from edge_reader.meaning.kinds import Kind
from edge_reader.meaning.lexicon import lexicon
from edge_reader.meaning.tokens import Tokens
from edge_reader.meaning.words import UNKNOWN_COST, UNKNOWN_LETTER_COST, split_words
from edge_reader.result import Line, Script


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ko", "배달차량", {"배달": "delivery", "차량": "vehicles"}),
        ("ko", "손으로 만든 두부", {"손": "hand", "으로": "to", "만든": "make", "두부": "tofu"}),
        ("ko", "벨을 눌러 주세요", {"벨을": None, "눌러 주세요": "please press"}),
        ("ko", "뛰지마세요", {"뛰지마세요": "no running"}),
        ("ko", "박수진약 국", {"박수진": None, "약 국": "pharmacy"}),
        ("ko", "둔산점 3층", {"둔산": None, "점": "branch", "3": None, "층": "floor"}),
        ("ja", "窓を開けないで", {"窓": "window", "を": None, "開けないで": "do not open"}),
        ("ja", "図鑑を読みます", {"図鑑": "pictorial book", "を": None, "読みます": "read"}),
        ("ja", "テンプラうどん", {"テンプラ": "tempura", "うどん": "udon noodles"}),
        ("ja", "ヨドバシ", {"ヨドバシ": None}),
        ("zh", "蒜泥茄子", {"蒜泥": "garlic", "茄子": "aubergine"}),
        ("zh", "烤鴨, VIP", {"烤鴨": "roast duck", "VIP": None}),
        ("zh", "长椿街", {"长椿": None, "街": "street"}),
        ("zh", "佰勿缘", {"佰": "hundred", "勿": "do not", "缘": "cause"}),
    ],
)
def test_a_text_is_split_into_glossed_words(language, text, words):
    assert {word.text: word.gloss for word in explain(text, language).words} == words


@pytest.mark.parametrize(
    ("language", "text", "meaning"),
    [
        ("ko", "제한구역", "Restricted area"),
        ("ko", "주차금지구역", "No parking in this area"),
        ("ko", "담배꽁초를 버리지 마세요", "Do not throw away cigarette ends"),
        ("ko", "기대지 마시오", "Do not lean"),
        ("ko", "삼겹살 12,000원", "Pork belly 12,000 won"),
        ("ko", "1만원", "10,000 won"),
        ("ko", "삼겹살 2만 원", "Pork belly 20,000 won"),
        ("ko", "1.5만원", "1.5 × 10,000 won"),
        ("ko", "11만원", "11 × 10,000 won"),
        ("zh", "8折", "20% off"),
        ("zh", "8.5折", "15% off"),
        ("zh", "85折", "15% off"),
        ("zh", "6.8折", None),
        ("zh", "7-8折", None),
        ("ko", "오전 9시부터 오후 6시까지", "9 am to 6 pm"),
        ("ko", "공휴일 제외", "Except public holidays"),
        ("ko", "자전거·오토바이 진입금지", "No entry for bicycle, motorcycle"),
        ("zh", "禁止攀爬、游泳", None),
        ("ko", "우리 은행", None),
        ("ko", "금연 해제", None),
        ("ja", "天王寺方面", "To Tennōji"),
        ("ja", "出口 ①", "Exit 1"),
        ("ja", "①②番線", "Platform 1, 2"),
        (
            "ja",
            "人身事故のため運転を見合わせています",
            "Service suspended because of accident involving a person",
        ),
        ("ja", "110番", "Police: dial 110"),
        ("ja", "図鑑", None),
        ("zh", "请随手关门", "Close the door behind you"),
        ("zh", "请勿堆放物品", "Do not pile up items"),
        ("zh", "车库出入口禁止停车", "No parking by the garage entrance and exit"),
    ],
)
def test_only_words_chosen_for_signs_make_a_sure_meaning(language, text, meaning):
    assert (explain(text, language).meaning or {}).get("en") == meaning


@settings(max_examples=60, derandomize=True)
@given(st.text("주차장소방문전기고", min_size=1, max_size=7))
def test_no_split_into_free_words_and_names_is_cheaper(text):
    free = {Kind.THING, Kind.WHO, Kind.PLACE, Kind.NAME, Kind.WHEN, Kind.WORD}

    def least(rest):
        costs = [0.0] * (not rest)
        for end in range(1, len(rest) + 1):
            words = [sense.cost for sense in lexicon("ko").senses_of(rest[:end]) if sense.kind in free]
            costs.append(min([*words, UNKNOWN_COST + end * UNKNOWN_LETTER_COST]) + least(rest[end:]))
        return min(costs)

    assert split_words(Tokens(text), lexicon("ko"), None)[1] <= least(text) + 1e-9


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text("출구없음를지마出口禁止はをないー々①12A%,:-{}n \n", max_size=14),
    st.sampled_from(["ko", "ja", "zh"]),
)
def test_the_words_of_any_text_hold_each_of_its_letters_once_and_in_order(text, language):
    words = explain(text, language).words
    assert [*filter(str.isalnum, "".join(word.text for word in words))] == [*filter(str.isalnum, text)]


@pytest.mark.parametrize("text", ["출구" * 60, "주차 " * 60, "禁止" * 60, "출구" * 5000])
def test_a_long_text_is_answered(text):
    assert "".join(word.text for word in explain(text, "ko" if "구" in text else "zh").words)


def test_words_lie_where_the_reader_saw_them():
    (line,) = (
        line for line in Detector(read=True).detect(demo.PICTURE).lines if line.text.startswith("Hanbit")
    )
    assert [word.text for word in line.words] == line.text.split()
    lefts, rights = ([word.quad[corner][0] for word in line.words] for corner in (0, 1))
    assert (lefts[0], rights[-1]) == (line.quad[0][0], line.quad[1][0])
    assert all(np.diff(np.ravel([lefts, rights], "F")) > 0) and all(word.score > 0.5 for word in line.words)


def test_without_the_reader_words_share_out_their_line():
    row = Line(((0, 0), (80, 0), (80, 20), (0, 20)), Script.HANGUL, 1, text="배달차량", text_score=0.81)
    column = replace(row, quad=((0, 0), (20, 0), (20, 80), (0, 80)), vertical=True)
    lines, _ = Explainer().explain([row, column])
    assert [(line.words[1].quad, line.words[1].score) for line in lines] == [
        (((40, 0), (80, 0), (80, 20), (40, 20)), 0.9),
        (((0, 40), (20, 40), (20, 80), (0, 80)), 0.9),
    ]


def test_rubbish_is_neither_glossed_nor_romanised(explained):
    (likely, rubbish), _ = explained([("배달차량", 0.4)], [("배달차량", 0.1)])
    assert (likely.romanized, likely.words[0].gloss) == ("baedal charyang", "delivery")
    assert (rubbish.romanized, rubbish.words[0].gloss, rubbish.words[0].romanized) == (None, None, None)
