"""The conditions by which a caller chooses from a journal, as SQL and its parameters."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from ..errors import SettingsError
from ..scripts import SCRIPTS
from .entry import language_tag
from .rows import storable
from .schema import LARGEST_INTEGER

Moment = float | datetime | None

LANGUAGE = "nullif(coalesce(corrected_language, iif(corrected_text IS NULL, language, NULL)), '')"
"""A line's language. The one that was read does not outlast a correction of the text."""
LINE_TERMS = {
    "text": "instr(fold(coalesce(corrected_text, text)), fold(:text))",
    "scripts": "coalesce(corrected_script, script) IN (SELECT value FROM json_each(:scripts))",
    "languages": f"{LANGUAGE} IN (SELECT value FROM json_each(:languages))",
    "corrected": "coalesce(corrected_text, corrected_script, corrected_language) IS NOT NULL",
}
EVENT_TEXT_TERM = """EXISTS (
    SELECT 1 FROM (
        SELECT text AS value UNION ALL SELECT value FROM json_each(row)
        UNION ALL SELECT value FROM json_each(previous_row))
    WHERE instr(fold(value), fold(:text)))"""


class Conditions:
    """The arguments are those of `read_entries`. Each property is a term for the rows of one table."""

    def __init__(
        self,
        database: sqlite3.Connection,
        *,
        text: str | None = None,
        source: str | None = None,
        scripts: Collection[str] | None = None,
        languages: Collection[str] | None = None,
        since: Moment = None,
        before: Moment = None,
        corrected: bool = False,
    ) -> None:
        _check_scripts(database, scripts or ())
        self.values: dict[str, Any] = {
            "text": storable(text) if text else None,
            "source": storable(source) if source else None,
            "scripts": None if scripts is None else json.dumps(list(scripts)),
            "languages": None if languages is None else json.dumps(list(map(_language, languages))),
            "corrected": corrected,
        }
        self._line_terms = [term for name, term in LINE_TERMS.items() if self.values[name]]
        # In these, {0} is the table with the source and the time, and {1} the one with the time's offset.
        self._terms = ["instr(fold({0}.source), fold(:source))" if source else "1"]
        for name, comparison, moment in (("since", ">=", since), ("before", "<", before)):
            if moment is None:
                continue
            time = "+{0}.time"
            if isinstance(moment, datetime) and moment.tzinfo is None:
                # A time with no zone is what the clock showed where the line was seen.
                shown = moment.replace(tzinfo=UTC).timestamp()
                time += f" + coalesce({{1}}.utc_offset, {shown - moment.timestamp()})"
                moment = shown
            self.values[name] = moment.timestamp() if isinstance(moment, datetime) else moment
            check_numbers(**{name: self.values[name]})
            self._terms.append(f"{time} {comparison} :{name}")

    @property
    def of_line(self) -> str:
        return " AND ".join(self._line_terms + self._terms).format("sightings", "lines")

    @property
    def of_view(self) -> str:
        return self._of("views", self._any_line("view = views.id"))

    @property
    def of_photo(self) -> str:
        return self._of("photos", self._any_line("view IN (SELECT id FROM views WHERE photo = photos.id)"))

    @property
    def of_event(self) -> str:
        if names := [name for name in LINE_TERMS if name != "text" and self.values[name]]:
            raise SettingsError(f"events are chosen by text, source and time, and not by {names[0]}")
        return self._of("events", EVENT_TEXT_TERM if self.values["text"] else "1")

    def _of(self, table: str, term: str) -> str:
        return " AND ".join([*self._terms, term]).format(table, table)

    def _any_line(self, among: str) -> str:
        terms = " AND ".join([among, *self._line_terms])
        return (
            f"EXISTS (SELECT 1 FROM lines CROSS JOIN sightings USING (id) WHERE {terms})"
            if self._line_terms
            else "1"
        )


def check_numbers(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if not abs(number or 0) <= LARGEST_INTEGER:
            raise SettingsError(f"{name} must be a number within ±{LARGEST_INTEGER}")


def _language(word: str) -> str:
    try:
        return language_tag(word)
    except ValueError as error:
        raise SettingsError(str(error)) from None


def _check_scripts(database: sqlite3.Connection, scripts: Collection[str]) -> None:
    if unknown := set(scripts) - set(SCRIPTS):
        # A model of the user's own may have brought further scripts.
        present = {script for (script,) in database.execute("SELECT DISTINCT script FROM sightings")}
        if unknown := unknown - present:
            names = ", ".join(dict.fromkeys([*SCRIPTS, *sorted(present)]))
            raise SettingsError(f"unknown script {min(unknown)!r}; the scripts are {names}")
