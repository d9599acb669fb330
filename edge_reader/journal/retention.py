"""Deletes what has been kept for as long as the user asked."""

from __future__ import annotations

import sqlite3

from ..errors import SettingsError
from .clock import DAY_S
from .rows import delete_lines

# SQLite needs free space for a copy of all that one transaction deletes.
ROWS_AT_ONCE = 1000


class Retention:
    """Keep what was saved in the last `days` days, the newest `rows` lines, or what is within both."""

    def __init__(self, days: float | None, rows: int | None) -> None:
        for name, value in (("keep_days", days), ("keep_rows", rows)):
            if value is not None and not 0 < value < 2**63:
                raise SettingsError(f"the journal's {name} must be a number above 0, not {value}")
        self.days, self.rows = days, rows

    def __bool__(self) -> bool:
        return self.days is not None or self.rows is not None

    def apply(self, database: sqlite3.Connection, now: float) -> bool:
        """Delete some of what has expired by the journal's clock, and say whether there may be more."""
        limits: list[tuple[str, str, float]] = []
        if self.rows is not None:
            newest = database.execute("SELECT max(id) FROM lines").fetchone()[0] or 0
            limits.append(("id", "last_line", newest - self.rows))
        if self.days is not None:
            limits.append(("saved", "saved", now - self.days * DAY_S))
        for of_line, of_photo, limit in limits:
            expired = f"SELECT id FROM {{}} WHERE {{}} <= ? LIMIT {ROWS_AT_ONCE}"
            lines = [line for (line,) in database.execute(expired.format("lines", of_line), (limit,))]
            delete_lines(database, lines)
            # A photo goes only when its lines have gone.
            photos = f"DELETE FROM photos WHERE id IN ({expired.format('photos', of_photo)})"
            if len(lines) == ROWS_AT_ONCE or database.execute(photos, (limit,)).rowcount == ROWS_AT_ONCE:
                return True
        return False
