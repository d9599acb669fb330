import re
from collections import Counter

import pytest

from edge_reader.meaning.dictionary import dictionary, simplified, unpack
from edge_reader.meaning.inflection import stems_of
from edge_reader.meaning.kinds import Kind
from edge_reader.meaning.lexicon import FOLDER, LANGUAGES, lexicon, own_words
from edge_reader.meaning.tokens import HAN, entry_key

OWN_SENSE = {Kind.SUFFIX, Kind.GENERIC, Kind.COUNTER, Kind.PARTICLE, Kind.ENDING, Kind.VERB}
MAY_LACK_A_GLOSS = {Kind.PARTICLE, Kind.SUFFIX, Kind.GENERIC, Kind.VERB, Kind.WORD}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_word_is_listed_once_with_a_short_gloss(language):
    words, folded = list(own_words(language)), lexicon(language).folded
    uses = Counter((folded(word), Kind(kind) in OWN_SENSE and kind) for word, _, kind, _ in words)
    assert [word for (word, _), count in uses.items() if count > 1 or not word] == []
    for word, gloss, kind, reading in words:
        assert word == entry_key(word)
        assert re.fullmatch(r"[ -~À-ū]{1,40}", gloss) if gloss else kind in MAY_LACK_A_GLOSS, word
        assert (
            re.fullmatch("[ぁ-ゖー ]+", reading) if reading else not (language == "ja" and HAN.search(word))
        ), word


def test_each_file_says_who_wrote_it():
    for path in FOLDER.iterdir():
        assert path.name[:2] in LANGUAGES and "Model-written" in path.read_text("utf-8").partition("\n")[0]


@pytest.mark.parametrize(
    ("verb", "stems"),
    [
        ("버리다", "버리 버려 버립 버린 버릴 버렸"),
        ("열다", "열 여 엽 연"),
        ("누르다", "누르 눌러"),
        ("맵다", "맵 매운 매워"),
        ("걷다", "걷 걸"),
        ("하다", "하 해 합 했"),
        ("走る", "走ら 走り 走っ"),
        ("閉める", "閉め"),
        ("並ぶ", "並ば 並び 並ん"),
        ("する", "し"),
    ],
)
def test_a_verb_has_the_stems_that_its_endings_need(verb, stems):
    assert set(stems.split()) <= set(stems_of(verb))


def test_the_build_has_indexed_the_public_dictionaries():
    assert len(dictionary("zh")) > 70_000 and len(dictionary("ja")) > 100_000
    assert unpack(*dictionary("ja")["図書館"]) == ("c", "としょかん", "library")
    assert unpack(dictionary("zh")["圖書館".translate(simplified())][0])[1:] == ("", "library")
