"""Works out what a person changed in one row of an export. A row that is wrong raises `ValueError`."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ..formats.spreadsheet import values_of
from ..scripts import SCRIPTS, Script, script_of_label, script_of_text
from ..sheets import Value, has_lost_letters, tidy
from ..text import fold
from .conversions import is_convertible, is_garbled, may_be_converted
from .edits import NEW, Target
from .entry import Entry, language_tag
from .listings import LISTINGS, entry_record
from .stamps import Stamp, checksum, unmarked

YES, NO = {"x", "1", "y", "yes", "true", "delete"}, {"", "0", "n", "no", "false"}
FORMULA_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|N/A|DIV/0!|NUM!|ERROR!)|Err:\d+")
EDITABLE = LISTINGS["line"].editable
FIXED = frozenset(LISTINGS["line"].columns) - {*EDITABLE, "id", "time", "source", "exported"}
OF_ITS_SIGN = ("sign", "row")
"""These change when a line is moved."""
LANGUAGE_OF: dict[str, str] = {Script.HANGUL: "ko", Script.KANA: "ja"}
LEAST_EDIT = 1e-5
"""A smaller change to a number is a spreadsheet's rounding. In degrees, it is a metre."""
SAVE_AS = 'save the file as .xlsx or "CSV UTF-8"'


class EditedRow:
    """A cell counts as edited if it differs both from the journal and from what was exported.

    So an older export undoes no correction that has been made since. `codec` is that of a CSV file, and
    None for a workbook.
    """

    def __init__(self, entry: Entry, cells: dict[str, str], stamp: Stamp | None, codec: str | None) -> None:
        self._entry, self._cells, self._codec = entry, cells, codec
        self._read = read = entry.as_read
        self._stamp = stamp or Stamp(read.script, checksum(read.text or ""), None, "")
        self.is_text_converted = False
        """Set by `corrections` if it left the text alone, because a spreadsheet may have made the change."""
        if not (self._is_kept(entry.source, cells["source"]) and self._has_its_time()):
            raise ValueError(
                f"line {entry.id} of this journal has another source or time. Those cannot be corrected, so "
                "the file is from another journal, was sorted by one column alone, or lost letters in saving"
            )

    def is_deleted(self) -> bool:
        if (mark := fold(self._cells.get("delete"))) not in YES | NO:
            raise ValueError(f"the delete column holds {mark!r}; put an x there, or nothing")
        return mark in YES

    def check_fixed_columns(self) -> None:
        """Refuse an edit that would not be taken. A cell may be from before or after a correction."""
        now = values_of(entry_record(self._entry))
        for name in FIXED.intersection(self._cells):
            if self._is_kept(now.get(name), cell := self._cells[name]):
                continue
            if name in OF_ITS_SIGN and self._stamp.sign not in (None, self._entry.sign_id):
                continue
            if not any(self._is_kept(other.get(name), cell) for other in self._other_states()):
                raise ValueError(
                    f"{name} was changed to {str(cell)!r}, but only {', '.join(EDITABLE)} can be edited; "
                    "put it back, or drop that column"
                )

    def corrections(self) -> dict[str, str | None]:
        """Return the line's columns for its corrections, or nothing if they stay as they are."""
        line, read = self._entry.line, self._read
        text, script, language = line.text, line.script, line.language
        if (typed := self._typed_text()) is not None:
            if typed == unmarked(read.text or ""):
                text, script, language = read.text, read.script, read.language
            else:
                text, script = typed, script_of_text(typed) or read.script
                language = language if script == line.script and language else LANGUAGE_OF.get(script)
        if (named := fold(self._cells.get("script"))) not in ("", self._stamp.script):
            script = read.script if named == read.script else _script(named)
        exported = [self._stamp.language] if self._stamp.sign else [read.language or "", line.language or ""]
        if (named := fold(self._cells.get("language", exported[0]))) not in exported:
            language = language_tag(named) if named else None
        if (text, script, language) == (line.text, line.script, line.language):
            return {}
        implied_language = read.language if text == read.text else None
        return {
            "corrected_text": None if text == read.text else text,
            "corrected_script": None if script == read.script else str(script),
            "corrected_language": None if language == implied_language else language or "",
        }

    def target(self, is_pinned: Callable[[], bool]) -> Target | None:
        """Return the sign that the line is to move to, if any."""
        if "sign_id" not in self._cells:
            return None
        target, exported = _target(self._cells["sign_id"]), self._stamp.sign
        if target in (self._entry.sign_id, exported):
            return None
        if exported is None:
            raise ValueError(
                f"line {self._entry.id} is on sign {self._entry.sign_id}, and its row names another; "
                "to move it, export again and keep the column `exported`, and otherwise drop sign_id"
            )
        if target is None:
            raise ValueError(f"sign_id is empty; write a sign's id there, or `{NEW}`")
        is_done = isinstance(target, str) and exported != self._entry.sign_id and is_pinned()
        return None if is_done else target

    def _typed_text(self) -> str | None:
        cell, shown = self._cells["text"], unmarked(self._entry.line.text or "")
        typed = unmarked(cell)
        if typed in (shown, self._as_saved(shown)) or checksum(typed) == self._stamp.checksum:
            return None
        _check_text(typed, shown)
        if self._as_saved(shown) != shown:
            raise ValueError(f"{self._codec} cannot hold {shown!r}, which has become {typed!r}; {SAVE_AS}")
        self.is_text_converted = isinstance(cell, Value) or (
            self._codec is not None and not cell.startswith("'") and may_be_converted(shown, typed)
        )
        return None if self.is_text_converted else typed

    def _has_its_time(self) -> bool:
        cell = self._cells["time"]
        with suppress(ValueError):
            if (time := datetime.fromisoformat(cell)).tzinfo:
                return abs((time - self._entry.local_time).total_seconds()) < 1
        # A spreadsheet may write the time in its own way, but not in a workbook's text cell.
        return self._codec is not None or isinstance(cell, Value)

    def _is_kept(self, value: object, cell: str) -> bool:
        """Say whether a cell holds this value, or what saving may have made of it."""
        if (text := "" if value is None else str(value)) == cell:
            return True
        if isinstance(value, int | float):
            with suppress(ValueError):
                return abs(float(cell.replace(",", ".")) - value) <= LEAST_EDIT
        text, typed = unmarked(text), unmarked(cell)
        if isinstance(cell, Value):
            return is_convertible(text)
        return typed == text or self._as_saved(text) != text or may_be_converted(text, typed)

    def _other_states(self) -> list[dict[str, object]]:
        """Return the line's cells as they are without a correction, and with one."""
        corrected = replace(self._read, text_score=1, romanized=None, meaning=None)
        states = (self._read, None), (corrected, self._read)
        return [values_of(entry_record(replace(self._entry, line=a, original=b))) for a, b in states]

    def _as_saved(self, text: str) -> str:
        return tidy(text.encode(self._codec, "replace").decode(self._codec)) if self._codec else text


def added_line(cells: dict[str, str]) -> tuple[Target, str, Script, str | None]:
    """Return the sign, text, script and language that the row of a new line gives."""
    if isinstance(cells["text"], Value):
        raise ValueError("the spreadsheet took the text for a number or a date; format its cell as text")
    if not (text := unmarked(cells["text"])):
        raise ValueError("a new line needs a text")
    _check_text(text, "")
    script = _script(cells["script"]) if cells.get("script") else script_of_text(text) or Script.OTHER
    language = language_tag(cells["language"]) if cells.get("language") else LANGUAGE_OF.get(script)
    return _target(cells.get("sign_id", "")) or NEW, text, script, language


def whole_number(cell: str) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"(\d{1,18})([.,]0+)?", cell)) else None


def _target(cell: str) -> Target | None:
    if fold(cell).startswith(NEW):
        return fold(cell)
    if cell and not whole_number(cell):
        raise ValueError(f"sign_id holds {str(cell)!r}; write a sign's id there, or `{NEW}`")
    return whole_number(cell)


def _script(name: str) -> Script:
    if not (script := script_of_label(fold(name))):
        raise ValueError(f"unknown script {name!r}; the scripts are {', '.join(SCRIPTS)}")
    return script


def _check_text(typed: str, shown: str) -> None:
    if FORMULA_ERROR.fullmatch(typed):
        raise ValueError(f"the text is {typed}; start it with an apostrophe, so that it is not a formula")
    has_new_marks = any(typed.count(mark) > shown.count(mark) for mark in "?\ufffd")
    lacks_letters = not all(letter.isascii() or letter in typed for letter in shown)
    if has_new_marks and (lacks_letters or has_lost_letters(typed)):
        raise ValueError(f"{shown!r} has become {typed!r}; {SAVE_AS}, and write a real question mark as ？")
    if is_garbled(shown, typed):
        raise ValueError(f"{shown!r} has become {typed!r}, so the file was opened in the wrong encoding")
