"""The lines of a sign are read together, and none is given the opposite of what the sign says."""

from itertools import product

import pytest

from edge_reader.meaning.glossary import bundled_entries
from edge_reader.meaning.kinds import NEGATIVE


def english(each):
    return each.meaning and each.meaning["en"]


@pytest.mark.parametrize(
    ("texts", "whole", "of_lines"),
    [
        (["비상구", "아님"], "Not the emergency exit", [None, None]),
        (["出口", "ではありません"], "Not the exit", [None, None]),
        (["严禁", "拍照"], "No photography", [None, None]),
        (["엘리베이터", "고장"], "Elevator: out of order", [None, None]),
        (["배달차량", "진입금지"], "No entry for delivery vehicles", [None, "No entry"]),
        (["거주자 외", "주차", "금지"], "No parking except for residents", [None, None, None]),
        (["매주 월요일", "휴무"], "Closed every Monday", [None, None]),
        (["서울역", "방면"], "To Seoul Station", ["Seoul Station", None]),
        (["비상구", "Exit"], "Emergency exit", ["Emergency exit", "Exit"]),
        (["화장실", "Restroom", "洗手间"], "Toilets", ["Toilets", "Restroom", "Toilets"]),
        (["2번 출구", "Exit 2", "2号出口"], "Exit 2", ["Exit 2"] * 3),
        (
            ["2호선 Line 2", "서울역", "Seoul Station"],
            "Line 2 · Seoul Station",
            ["Line 2", *["Seoul Station"] * 2],
        ),
        (["入口", "出口"], "Entrance · Exit", ["Entrance", "Exit"]),
        (["출구", "Exit", "폐쇄"], "Exit: closed off", [None, None, None]),
        (["NOT AN", "EXIT"], "Not an exit", [None, None]),
        (["위험", "출입금지"], "Danger · No entry", ["Danger", "No entry"]),
        (["화장실", "금연"], "Toilets · No smoking", ["Toilets", "No smoking"]),
        (["약국", "GS25", "2층"], "Pharmacy · GS25 · Floor 2", ["Pharmacy", None, "Floor 2"]),
        (["금연", "Do not smoke here"], "No smoking · Do not smoke here", ["No smoking", None]),
        (["Platform", "05:30"], "Platform · 05:30", ["Platform", None]),
        (["販売中", "準備中"], None, [None, "Closed"]),
        (["약국", "한빛가람"], None, ["Pharmacy", None]),
        (["출구", "여기가 아니라 저쪽"], None, [None, None]),
        (["주차금지", "해제"], None, [None, None]),
        (["직진", "불가"], None, [None, "Not possible"]),
        (["화장실", "엘리베이터", "없음"], None, [None, None, None]),
        (["자전거", "오토바이", "택시", "진입금지"], None, [None, None, None, "No entry"]),
        (["禁止", "吸烟", "拍照", "饮食"], None, [None, None, None, None]),
        (["촬영", "흡연 금지"], None, [None, "No smoking"]),
        (["화장실", "휴진"], None, [None, "Clinic closed"]),
        (["약국", ""], "Pharmacy", ["Pharmacy", None]),
        (["출구", ("아남", 0.3)], None, [None, None]),
        (["출구", (None, None)], None, [None, None]),
        (["출구", "X"], None, [None, None]),
        (["흡연 ×"], None, [None]),
        (["撮影", "NG"], None, [None, None]),
        (["출구", "아닐걸요 아닙죠"], None, [None, None]),
        (["入口", "ではなく", "出口"], None, [None, None, None]),
        (["此处不是", "本楼的", "出口"], None, [None, None, None]),
        (["흡연", "한빛가람"], None, [None, None]),
        (["주차장", "한빛가람"], None, ["Parking", None]),
        (["吸烟", "罚款"], None, [None, "Penalty"]),
        (["위험", "없음"], None, [None, None]),
        (["非机动车", "禁止停车"], "No parking for bicycles and mopeds", [None, "No parking"]),
        (["请勿拍照 吸烟"], "No photography, smoking", ["No photography, smoking"]),
        (["시청·서울역 방면"], "To City Hall, Seoul Station", ["To City Hall, Seoul Station"]),
        (["3割引"], "3 tenths off", ["3 tenths off"]),
        (["SUBWAY"], None, [None]),
        (["지하철", "SUBWAY"], "Subway", ["Subway", "Subway"]),
    ],
)
def test_a_sign_is_read_as_a_whole(texts, whole, of_lines, explained):
    lines, (sign,) = explained(texts)
    assert (english(sign), [english(line) for line in lines]) == (whole, of_lines)


@pytest.mark.parametrize(
    ("things", "negations"),
    [
        (
            ["출구", "화장실", "주차", "낚시"],
            ["없음", "아닙니다", "금지", "사용불가", "폐쇄", "이용 못함", "안됩니다"],
        ),
        (
            ["非常口", "トイレ", "駐輪場"],
            ["はありません", "ではございません", "閉鎖中", "は使えません", "ご遠慮下さい"],
        ),
        (["洗手间", "电梯", "停車"], ["禁止", "此处不是", "已关闭", "暫停使用", "不对外", "没有"]),
        (["Exit", "Parking"], ["No", "closed", "is not here"]),
    ],
)
def test_a_negation_above_or_below_never_leaves_the_plain_meaning(things, negations, explained):
    signs = [pair[::step] for pair in product(things, negations) for step in (1, -1)]
    lines, signs = explained(*signs)
    said = {english(each) for each in lines + signs} - {None}
    assert said and [text for text in said if not NEGATIVE.search(text)] == []


def test_a_sign_that_says_one_thing_in_three_languages_says_it_once(explained):
    entries = [entry for entry in bundled_entries() if "{" not in entry["en"]]
    signs = [[entry[tag].partition("|")[0] for tag in ("ko", "en", "zh-Hans")] for entry in entries]
    said = [(english(sign) or "").casefold() for sign in explained(*signs)[1]]
    assert said == [texts[1].casefold() for texts in signs]


def test_a_sign_is_given_in_the_languages_that_all_its_parts_have(explained):
    _, (closed, vans) = explained(["화장실", "폐쇄"], ["택배 차량", "진입금지"])
    assert closed.meaning["ja"] == "お手洗い閉鎖中" and closed.meaning["zh-Hant"].endswith("已關閉")
    assert vans.meaning == {"ko": "택배 차량 진입금지", "en": "No entry for parcel delivery vehicles"}


@pytest.mark.parametrize(("text", "unit"), [("50元", ""), ("50元/份", " per portion")])
def test_a_price_is_in_the_money_of_its_country(text, unit, explained):
    prices = [english(explained([text], *others)[0][0]) for others in ([["欢迎光临"]], [["歡迎光臨"]], [])]
    assert prices == [f"50 yuan{unit}", f"50 dollars{unit}", None]


def test_a_bare_negation_on_a_band_of_its_own_counts_only_if_it_is_near(explained):
    near, far = (explained(["禁止"], ["停车"], ["出口"], apart=apart) for apart in (40, 100))
    assert [english(each) for each in near[0] + near[1]] == [None, None, "Exit", *["No parking"] * 2, "Exit"]
    assert [english(line) for line in far[0]] == ["Prohibited", "Parking", "Exit"]
