"""Deletes what has been kept for as long as the user asked."""

from __future__ import annotations

import sqlite3
from itertools import starmap

from ..errors import SettingsError
from .clock import DAY_S
from .rows import delete_lines
from .schema import LARGEST_INTEGER

# SQLite needs free space for a copy of all that one transaction deletes.
ROWS_AT_ONCE = 1000


class Retention:
    """Keep what was saved in the last `days` days, the newest `rows` lines and events, or both."""

    def __init__(self, days: float | None, rows: int | None) -> None:
        for name, value in (("keep_days", days), ("keep_rows", rows)):
            if value is not None and not 0 < value <= LARGEST_INTEGER:
                raise SettingsError(f"the journal's {name} must be a number above 0, not {value}")
        self.days, self.rows = days, rows

    def __bool__(self) -> bool:
        return self.days is not None or self.rows is not None

    def apply(self, database: sqlite3.Connection, now: float) -> bool:
        """Delete some of what has expired by the journal's clock, and say whether there may be more."""
        expired = f"SELECT id FROM {{}} WHERE {{}} <= ? LIMIT {ROWS_AT_ONCE}"

        def delete(table: str, column: str, limit: float) -> bool:
            ids = [number for (number,) in database.execute(expired.format(table, column), (limit,))]
            if table == "lines":
                delete_lines(database, ids)
            else:
                database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))
            return len(ids) == ROWS_AT_ONCE

        # Photos come after lines, since a photo goes only when its lines have gone.
        limits: list[tuple[str, str, float]] = []
        if self.rows is not None:
            line, event = (
                database.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0] - self.rows
                for table in ("lines", "events")
            )
            limits += [("lines", "id", line), ("photos", "last_line", line), ("events", "id", event)]
        if self.days is not None:
            limits += [(table, "saved", now - self.days * DAY_S) for table in ("lines", "photos", "events")]
        return any(starmap(delete, limits))
