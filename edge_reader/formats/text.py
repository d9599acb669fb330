"""Shows a file's name or a sign's text so that it is never taken for anything but text."""

from __future__ import annotations

import re

from ..result import Line
from ..text import are_same

# Control codes, line separators, the marks that reorder text, undecodable bytes, and what XML forbids.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One row that is safe in a terminal or XML. Anything else is spelled out, as in `\\x1b`."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def spreadsheet_cell(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if is_formula else text


def marked_text(line: Line) -> str:
    """A line's text for a person, with a mark if it is doubtful."""
    return printable(line.text or "") + (" (?)" if line.is_doubtful else "")


def english(line: Line) -> str:
    """A line's meaning in English, unless that only repeats its text."""
    meaning = (line.meaning or {}).get("en", "")
    return "" if are_same(meaning, line.text) else printable(meaning)
