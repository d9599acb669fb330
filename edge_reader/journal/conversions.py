"""Tells what a spreadsheet did to a cell of a CSV file from what a person typed there.

No list of a spreadsheet's habits is complete, so a change from one number or date to another counts as the
spreadsheet's unless it is plainly a person's.
"""

from __future__ import annotations

import re
from decimal import Decimal
from itertools import permutations

from ..sheets import WIDER_CODECS
from ..text import fold

KEPT_DIGITS = 15  # of a number in a spreadsheet
TRUTH_VALUES = ("true", "false")
CODECS = sorted({"utf-8", "cp1252", *WIDER_CODECS.values()})
MONTHS = "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
DATE_WORDS = rf"{MONTHS}|(nov|dec)(ember)?|[ap]m?|오전|오후|午前|午後|上午|下午|[년월일시분초年月日時时分秒]"
NUMBER_OR_DATE = re.compile(rf"(?=.*\d)(?:[\d.,:/%$€£¥₩()+-]|(?<=\d)e(?=[+-]?\d)|{DATE_WORDS})++")
SURVIVING_INTEGER = re.compile(r"0|[1-9]\d{0,10}")
"""Longer ones are shown with an exponent."""
NOT_OF_THE_AMOUNT = re.compile(r",(?=\d{3}\b)|[%$€£¥₩)]")
AMOUNT = re.compile(r"[+-]?(\d{1,99}\.?\d{0,99}|\.\d{1,99})(e[+-]?\d{1,3})?")


def may_be_converted(old: str, new: str) -> bool:
    """Say whether a spreadsheet may make `new` of `old`: 7 of 007, 5:30 of 05:30, or 30-May of 5-30."""
    old, new = fold(old), fold(new)
    if not (is_convertible(old) and is_convertible(new)):
        return is_convertible(old) and set(new) == {"#"}  # A column too narrow for its number shows this.
    if old in TRUTH_VALUES:
        return new == old
    before, after = _amount(old), _amount(new)
    if before is not None and after is not None:
        return _is_rounded(before, after) and not _differ_in_unit(old, new)
    if SURVIVING_INTEGER.fullmatch(old):
        return False
    return old == new or re.sub(r"\d", "0", old) != re.sub(r"\d", "0", new)


def is_convertible(text: str) -> bool:
    """Say whether a spreadsheet may take a text for a number, a date or a truth value."""
    return fold(text) in TRUTH_VALUES or bool(NUMBER_OR_DATE.fullmatch(fold(text)))


def is_garbled(old: str, new: str) -> bool:
    """Say whether `new` is `old` saved in one encoding and opened in another."""
    return not old.isascii() and any(
        new == old.encode(saved, "replace").decode(opened, "replace")
        for saved, opened in permutations(CODECS, 2)
    )


def _amount(text: str) -> Decimal | None:
    number = NOT_OF_THE_AMOUNT.sub("", text).replace("(", "-").replace(",", ".")
    return Decimal(number) if AMOUNT.fullmatch(number) else None


def _is_rounded(before: Decimal, after: Decimal) -> bool:
    """Say whether the two agree in as many digits as `after` shows and a spreadsheet keeps."""
    shown = int(after.as_tuple().exponent)
    last_kept = before.adjusted() + 1 - KEPT_DIGITS
    if last_kept > 0 and shown == 0:
        return abs(before - after) < 10**last_kept and int(after) % 10**last_kept == 0
    return abs(before - after) <= Decimal(5).scaleb(shown - 1)


def _differ_in_unit(old: str, new: str) -> bool:
    """A spreadsheet may drop a currency sign, but it adds none."""
    return bool(set(new) & set("%$€£¥₩") - set(old))
