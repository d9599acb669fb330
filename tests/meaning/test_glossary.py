import re
from collections import Counter

import pytest

from edge_reader import Detector
from edge_reader.errors import GlossaryError
from edge_reader.meaning.glossary import Glossary, bundled, bundled_entries
from edge_reader.meaning.lists import KIND, READING, read_list
from edge_reader.meaning.phrases import Chart
from edge_reader.meaning.tokens import HAN, Tokens, as_read

LANGUAGES = {"en", "ko", "ja", "zh-Hans", "zh-Hant"}
CLEAN = 'ko,en\n강남,Gangnam\n시청,"City Hall, Seoul"\n'
NAMES = [{"ko": "강남", "en": "Gangnam"}, {"ko": "시청", "en": "City Hall, Seoul"}]


def explained(text, glossary=None):
    return Chart(glossary or Glossary(), Tokens(as_read(text))).meaning()


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (path := tmp_path / "names.csv").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    return saved


@pytest.mark.parametrize(
    ("text", "tag", "meaning"),
    [
        ("2번 출구", "en", "Exit 2"),
        ("2번출구", "ko", "2번 출구"),
        ("나가는곳", "ko", "나가는 곳"),
        ("EXIT 12", "ja", "12番出口"),
        ("Ａ３出口", "en", "Exit A3"),
        ("1,2호선 갈아타는 곳", "en", "Line 1,2 Transfer"),
        ("← 출구 Exit 出口", "en", "← Exit"),
        ("출구(Exit)", "zh-Hant", "出口"),
        ("서울역 방면", "en", "To Seoul Station"),
        ("영업시간 09:00-18:00", "en", "Opening hours 09:00-18:00"),
        ("Floor -1", "ko", "-1층"),
        ("화장실 · 엘리베이터", "en", "Toilets · Elevator"),
        ("2번 출구 방면", "en", "To Exit 2"),
        ("To Exit 2", "ko", "2번 출구 방면"),
        ("공항행", "en", "Bound for Airport"),
        ("1, 2번 출구", "en", "Exit 1, 2"),
        ("3 ~ 5番線", "en", "Platform 3 ~ 5"),
        ("소화기내과", "en", "Gastroenterology"),
        ("Shuttle bus stop", "ko", "셔틀버스 정류장"),
        ("First aid station", "ko", "응급처치"),
        ("推", "en", "Push"),
        ("推 PUSH", "ko", "미세요"),
        ("轉乘", "zh-Hans", "换乘"),
    ],
)
def test_entries_and_numbers_make_a_meaning(text, tag, meaning):
    assert explained(text).meaning[tag] == meaning


@pytest.mark.parametrize(
    "text",
    [
        "",
        "05:30",
        "출구 없어짐",
        "한빛역",
        "약 5분",
        "Barbank",
        "南大",
        "환승 경로",
        "Exit closed for good",
        "출구" * 500,
    ],
)
def test_a_text_with_anything_left_over_has_none(text):
    assert explained(text) is None


@pytest.mark.parametrize("text", ["機車行", "水果行", "Pull to open", "금연역"])
def test_a_word_that_is_no_place_fills_no_pattern(text):
    assert explained(text) is None


def test_the_bundled_list_is_whole_and_no_spelling_has_two_meanings():
    entries = bundled_entries()
    assert len(entries) >= 500
    for entry in entries:
        assert entry.keys() >= LANGUAGES | {KIND}, entry
        assert (
            len(
                {
                    tuple(sorted(re.findall(r"{\w+}", form)))
                    for tag in LANGUAGES
                    for form in entry[tag].split("|")
                }
            )
            == 1
        )
        assert entry.get(READING, "").count("|") <= entry["ja"].count("|") and not HAN.search(
            entry.get(READING, "")
        )
    shared = {key for key, rows in Counter(bundled().trie.keys()).items() if rows > 1}
    assert shared == {"{n}元", "{n}元份", "每份{n}元"}  # The country decides between yuan and dollars.


def test_an_operators_names_come_first_and_join_the_patterns(saved):
    glossary = Glossary(
        saved("ko,en\n강남,Gangnam\n약국,Yakguk\n시청,City Hall\n을지로3가,Euljiro 3-ga\n총신대(이수),Isu\n")
    )
    assert explained("강남역 2번 출구", glossary).meaning == {
        "ko": "강남역 2번 출구",
        "en": "Gangnam Station Exit 2",
    }
    assert explained("약국", glossary).meaning == {"ko": "약국", "en": "Yakguk"}
    assert explained("시청", glossary).meaning["ja"] == "市役所"
    assert explained("총신대 (이수)", glossary).meaning["en"] == "Isu"
    assert explained("을지로 3가", glossary).meaning["en"] == "Euljiro 3-ga"
    assert explained("을지로4가", glossary) is None


def test_two_places_with_one_spelling_give_only_what_holds_for_both(saved):
    glossary = Glossary(
        saved("ja,en,ko,zh-TW\n日本橋,Nihombashi,니혼바시,日本橋\n日本橋,Nippombashi,,日本橋\n")
    )
    assert explained("日本橋", glossary).meaning == {"ja": "日本橋", "zh-Hant": "日本橋"}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("강남", "\u200b강남\0"),
        "sep=;\nko;en\n강남;Gangnam\n시청;City Hall, Seoul",
        "ko\ten\n강남\tGangnam\n시청\tCity Hall, Seoul\n".encode("utf-16"),
        'Stops, 27;;\n;;\n;KO ;en_US\n; 강남\u00a0;Gangnam\n;;\n;KO ;en_US\n;시청;"City Hall,\nSeoul";;\n',
        'No,ko,line,en,ja\n1,강남,2,Gangnam,-\n2,시청,1, "City Hall, Seoul",#N/A\n',
        CLEAN.replace("강", "\u1100\u1161\u11bc"),
    ],
)
def test_a_list_reads_alike_however_it_was_saved(content, saved):
    assert read_list(saved(content)) == NAMES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "header of language tags"),
        ("Korean,English\n강남,Gangnam\n", "header of language tags"),
        ("ko,en\n", "no names"),
        ("kr,en\n강남,Gangnam\n", "its language is ko"),
        ("ko,en,EN\n강남,a,b\n", "two columns for en"),
        ("ko,en\n시청,City Hall, Seoul\n", "row 2: it has more cells"),
        ('ko,en\n강남,"Gangnam\n시청,City Hall\n', "never closed"),
        ("ko,en\n??,Gangnam\n", "row 2: letters of .* were lost"),
        ("zh,en\n?光中央?站,Hanbit\n", "were lost"),
        ("zh,en\n中央火?,Central\n", "were lost"),
        (CLEAN.encode("cp949"), "CSV UTF-8.*--glossary-encoding"),
        (b"PK\x03\x04\x14\x00\xff\xfe", "CSV UTF-8"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(content, cause, saved):
    with pytest.raises(GlossaryError, match=rf"names\.csv.*{cause}"):
        read_list(saved(content))


def test_a_list_in_another_encoding_is_read_when_that_is_named(saved):
    detector = Detector(glossary=saved(CLEAN.encode("cp949")), glossary_encoding="euc-kr")
    assert explained("시청", detector.explainer.glossary).meaning["en"] == "City Hall, Seoul"


def test_a_missing_list_stops_the_detector_at_once(tmp_path):
    with pytest.raises(GlossaryError, match="No such file"):
        Detector(glossary=tmp_path / "none.csv")
