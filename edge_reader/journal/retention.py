"""The only code that deletes from a journal."""

from __future__ import annotations

import sqlite3
import time

from ..errors import SettingsError

DAY_S = 86_400
# SQLite needs free space for a copy of all that one transaction deletes.
ROWS_AT_ONCE = 1000


class Retention:
    """Keep the last `days` days, the newest `rows` rows, or what is within both. None sets no limit."""

    def __init__(self, days: float | None, rows: int | None) -> None:
        for name, value in (("keep_days", days), ("keep_rows", rows)):
            if value is not None and not 0 < value < 2**63:
                raise SettingsError(f"the journal's {name} must be a number above 0, not {value}")
        self.days, self.rows = days, rows
        self._clock_offset = time.time() - time.monotonic()

    def __bool__(self) -> bool:
        return self.days is not None or self.rows is not None

    def apply(self, database: sqlite3.Connection) -> bool:
        """Delete some of what has expired, and say whether there may be more."""
        newest = database.execute("SELECT max(id) FROM sightings").fetchone()[0] or 0
        limits = []
        if self.rows is not None:
            limits.append(("id", newest - self.rows))
        if self.days is not None:
            # A clock that leaps ahead, as a Pi's does when it first meets a network, ages nothing.
            now = min(time.time(), self._clock_offset + time.monotonic())
            limits.append(("time", now - self.days * DAY_S))
        delete = "DELETE FROM sightings WHERE id IN (SELECT id FROM sightings WHERE {} <= ? LIMIT ?)"
        counts = [
            database.execute(delete.format(column), (limit, ROWS_AT_ONCE)).rowcount
            for column, limit in limits
        ]
        return ROWS_AT_ONCE in counts
