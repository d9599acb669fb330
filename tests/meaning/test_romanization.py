import subprocess
import sys

import pytest

from edge_reader import SettingsError
from edge_reader.meaning import romanize

SAID = {
    "ko": {"나가는 곳": "naganeun got", "왕십리": "wangsimni", "선릉": "seolleung", "같이": "gachi",
           "묵호": "mukho", "닫히다": "dachida", "KTX 2번": "KTX 2beon", "서울驛": None,
           "월요일": "woryoil", "목요일": "mogyoil", "학여울": "hangnyeoul", "율곡로": "yulgok-ro",
           "삼죽면": "samjuk-myeon", "종로": "jongno", "등산로": "deungsanno",
           "충정로": "chungjeongno", "대학로": "daehangno", "광안리": "gwangalli"},
    "zh": {"银行": "yín háng", "銀行": "yín háng", "人行道": "rén xíng dào", "重慶": "chóng qìng",
           "2号线": "2 hào xiàn", "长椿街": "cháng chūn jiē", "站长": "zhàn zhǎng",
           "苏宁": "sū níng", "什麼": "shén me", "蚌埠站": "bèng bù zhàn", "番禺区2号": "pān yú qū 2 hào"},
    "ja": {"きっぷ": "kippu", "まっちゃ": "matcha", "しんおおくぼ": "shin'ōkubo", "コーヒー": "kōhī",
           "パーティー": "pātī", "ｷｯﾌﾟ": "kippu", "きゅうこう": "kyūkō", "きっぷうりば": "kippu uriba",
           "じんぐう": "jingū",
           "東京駅": "tōkyō eki", "お手洗い": "otearai", "天王寺方面": "tennōji hōmen",
           "まるのうち": "marunouchi", "ほりのうち": "horinouchi", "井上": "inoue", "齋藤": None,
           "出口ではありません": "deguchi dewa arimasen", "トイレは右へ": "toire wa migi e"},
}  # fmt: skip


@pytest.mark.parametrize("language", SAID)
def test_each_language_is_spelt_as_it_sounds(language):
    assert {text: romanize(text, language) for text in SAID[language]} == SAID[language]


def test_an_unknown_language_is_an_error():
    with pytest.raises(SettingsError, match="ko, zh, ja"):
        romanize("a", "fr")


@pytest.fixture
def said(explained):
    return lambda *signs, **options: [line.romanized for line in explained(*signs, **options)[0]]


def test_kanji_never_get_pinyin(said):
    assert said(["出口"]) == said(["酒店"]) == said(["新宿"]) == [None]
    assert said(["出口", "のりかえ", "新宿"]) == ["deguchi", "norikae", "shinjuku"]
    assert said(["出口", "渋谷駅"]) == ["deguchi", "shibuya eki"]
    assert said(["出口", "换乘", "のりかえ"]) == ["deguchi", "huàn chéng", "norikae"]
    assert said(["出口"], han_language="ja") == ["deguchi"]


@pytest.mark.parametrize(
    ("kanji", "chinese"), [("改札口", "检票口"), ("東口", "东口"), ("新橋", "新桥"), ("国会", "國會說明")]
)
def test_kanji_beside_their_chinese_translation_get_no_pinyin(kanji, chinese, said):
    first, second = said([kanji, chinese])
    assert first in (None, romanize(kanji, "ja")) and second == romanize(chinese, "zh")


def test_a_line_that_is_not_all_in_one_language_is_not_said_as_one(said):
    assert said(["改札口 检票口"]) == said(["出口 50m"]) == [None]


def test_a_chinese_word_loses_its_meaning_where_it_means_something_else_in_japan(explained):
    assert explained(["酒店"])[0][0].meaning["en"] == "Hotel"
    assert explained(["酒店", "ようこそ"])[0][0].meaning is None
    assert explained(["横浜飯店"], han_language="ja")[0][0].meaning is None
    assert explained(["洗手間", "お手洗い"])[0][0].meaning["en"] == "Toilets"


def test_chinese_forms_or_the_setting_give_pinyin(said):
    assert said(["出口", "换乘"], ["入口", "のりかえ"]) == ["chū kǒu", "huàn chéng", "iriguchi", "norikae"]
    assert said(["出口", "のりかえ"], han_language="zh") == ["chū kǒu", "norikae"]
    assert said(["藥局"]) == ["yào jú"]


def test_han_alone_takes_its_language_from_the_whole_picture(said):
    assert said(["大盛"], ["水餃"], ["滷肉飯"], ["山本の店"])[:2] == ["dà shèng", "shuǐ jiǎo"]
    assert said(["大盛"], ["定食"], ["ラーメン"])[:2] == ["ōmori", "teishoku"]
    assert said(["出口"], [("のりかえ", 0.4)])[0] is None


def test_a_listed_phrase_is_said_with_its_spaces(said):
    assert said(["갈아타는곳"]) == ["garataneun got"]
    assert said(["출구 나가는 곳"]) == ["chulgu naganeun got"]


def test_an_operators_list_gives_the_reading_of_kanji(tmp_path, said):
    (path := tmp_path / "names.csv").write_text("ja,ja-Kana,en\n放出,ハナテン,Hanaten\n", "utf-8")
    assert said(["放出駅"], glossary=path) == ["hanaten eki"]


def test_no_library_is_loaded_until_it_is_needed_and_pinyin_needs_none():
    code = "import sys, edge_reader.meaning as m; m.romanize('역', 'ko'); m.romanize('銀行', 'zh')\n"
    code += "print(*{'koroman', 'pypinyin', 'opencc', 'jaconv'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "koroman\n"
