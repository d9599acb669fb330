"""Tells Korean, Japanese and Chinese apart.

Han characters alone often do not say which they are. Each way of writing them gets a cost, from how usual
the characters are in it and from how well its words cover the text. The rest of the picture adds to that.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from functools import cache, lru_cache
from itertools import groupby

from .parsing import REMEMBERED_TEXTS, Language, Parser
from .tokens import HAN, HANGUL, KANA, entry_key

Costs = tuple[float, ...]
"""One for each of `FORMS`, on the scale of a word's cost. The least is 0."""

FORMS = ("ja", "zh-Hans", "zh-Hant")
# Each character set, and the codes between which its everyday characters lie.
CHARSETS = (("euc_jis_2004", b"\xb0", b"\xd0"), ("gb2312", b"\xb0", b"\xd8"), ("big5", b"\xa4", b"\xc6\xa1"))
RARE_COST, ABSENT_COST = 1.0, 8.0
LISTED_GAIN = 3.0
"""For a form in which the lists spell the whole text, where they do not spell it so in all."""
MARGIN = 1.0
"""By which a language must lead."""
VOTE, KANA_VOTE = 2.5, 5.0
"""The most that one line says of the others. Japan's signs repeat themselves in Chinese, so kana say more."""
SIGN_VOTES = 3
"""A line on the same sign counts this many times."""
MOST_CONTEXT = 4.0
"""No picture outweighs a character that a form lacks."""
NO_COSTS: Costs = (0.0, 0.0, 0.0)
KOREAN, JAPANESE, OTHER = Language("ko", "ko"), Language("ja", "ja"), Language()


class Languages:
    """Names the language of each line of a picture.

    Args:
        han_language: That of Han characters that could be either.
    """

    def __init__(self, parser: Parser, han_language: str | None = None) -> None:
        self._parser, self._han_language = parser, han_language
        self._costs = lru_cache(REMEMBERED_TEXTS)(self._own_costs)

    def of_picture(
        self, texts: Sequence[str], signs: Iterable[Sequence[int]] = (), doubtful: Container[int] = ()
    ) -> list[Language]:
        """`signs` and `doubtful` hold indices of texts. A doubtful one says nothing of the others."""
        shown = [_shown_by(text) for text in texts]
        if None not in shown:
            return [language or OTHER for language in shown]
        votes = [
            NO_COSTS if index in doubtful else self._vote(text, shown[index])
            for index, text in enumerate(texts)
        ]
        in_picture, languages = _total(votes), [language or OTHER for language in shown]
        sign_of = {index: sign for sign in signs for index in sign}
        for sign, members in groupby(range(len(texts)), lambda index: sign_of.get(index, (index,))):
            if not (in_han := [index for index in members if shown[index] is None]):
                continue
            around = _total([in_picture, *[votes[index] for index in sign] * (SIGN_VOTES - 1)])
            for index in in_han:
                without_own = _total([around, tuple([-SIGN_VOTES * vote for vote in votes[index]])])
                languages[index] = self._of_han(texts[index], without_own)
        return languages

    def _vote(self, text: str, shown: Language | None) -> Costs:
        if shown is None:
            return tuple(min(cost, VOTE) for cost in self._costs(text))
        # Shops in Taiwan like a の in their names, and a stroke or two is easily misread as a katakana.
        return (0.0, KANA_VOTE, KANA_VOTE) if shown is JAPANESE and len(KANA.findall(text)) > 1 else NO_COSTS

    def _of_han(self, text: str, context: Costs) -> Language:
        costs = zip(self._costs(text), context, strict=True)
        japanese, simplified, traditional = (own + min(others, MOST_CONTEXT) for own, others in costs)
        lead = japanese - min(simplified, traditional)
        if self._han_language:
            by_letters = _letter_costs(text)
            proof = by_letters[0] - min(by_letters[1:])
            lead = proof if abs(proof) > MOST_CONTEXT else MARGIN if self._han_language == "zh" else -MARGIN
        elif lead >= MARGIN and self._has_japanese_word(text):
            lead = 0
        if abs(lead) < MARGIN:
            return Language(None, "zh" if lead >= 0 else "ja")
        return _chinese(simplified - traditional) if lead > 0 else JAPANESE

    def _own_costs(self, text: str) -> Costs:
        costs = _letter_costs(text)
        if abs(costs[0] - min(costs[1:])) >= ABSENT_COST:
            return costs
        japanese, chinese = (self._parser.split(text, language) for language in ("ja", "zh"))
        is_japanese, listed = self._is_listed_as_japanese(text), NO_COSTS
        # The lists lack many a Japanese word that is spelt like a Chinese one, as 酒店 is, and the reverse.
        if is_japanese and not chinese.is_one_word:
            listed = 0.0, LISTED_GAIN, LISTED_GAIN
        elif is_japanese is False and not japanese.is_one_word:
            listed = LISTED_GAIN, 0.0, 0.0
        return _total([costs, (japanese.cost, chinese.cost, chinese.cost), listed])

    def _is_listed_as_japanese(self, text: str) -> bool | None:
        """None if the lists have the text in both languages or in neither."""
        step = self._parser.glossary.step(entry_key(text), None)
        tags = {tag[:2] for tag in step.gloss.written_in} & {"ja", "zh"} if step and step.gloss else set()
        return "ja" in tags if len(tags) == 1 else None

    def _has_japanese_word(self, text: str) -> bool:
        """Whether a line of Chinese also holds kanji, as "改札口 检票口" does."""
        return " " in text and any(map(self._is_listed_as_japanese, text.split()))


def _chinese(traditional_lead: float) -> Language:
    is_shown = abs(traditional_lead) >= MARGIN
    return Language("zh", "zh", FORMS[1 + (traditional_lead > 0)] if is_shown else None)


def given(tag: str, text: str) -> Language:
    """The language that a caller names. Where that is just `zh`, the text may show its form."""
    if not tag.startswith("zh"):
        return Language(tag[:2], tag[:2])
    _, simplified, traditional = _letter_costs(text)
    return Language("zh", "zh", tag) if tag in FORMS else _chinese(simplified - traditional)


def _shown_by(text: str) -> Language | None:
    """None for a text whose only East Asian letters are Han."""
    if HANGUL.search(text):
        return KOREAN
    if KANA.search(text):
        return JAPANESE
    return None if HAN.search(text) else OTHER


def _total(costs: Iterable[Costs]) -> Costs:
    japanese = simplified = traditional = 0.0
    for first, second, third in costs:
        japanese, simplified, traditional = japanese + first, simplified + second, traditional + third
    least = min(japanese, simplified, traditional)
    return japanese - least, simplified - least, traditional - least


def _letter_costs(text: str) -> Costs:
    return _total(map(_costs_of_letter, HAN.findall(text)))


@cache
def _costs_of_letter(letter: str) -> Costs:
    if letter == "々":
        return 0.0, ABSENT_COST, ABSENT_COST
    codes = ((letter.encode(charset, "ignore"), first, last) for charset, first, last in CHARSETS)
    return tuple(
        0.0 if first <= code < last else RARE_COST if code else ABSENT_COST for code, first, last in codes
    )
