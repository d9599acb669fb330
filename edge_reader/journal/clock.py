"""The journal's own clock, by which lines age.

It follows the device's clock, but stands still through a leap. So neither a photo's date nor a start with
a wrong clock makes a line old.
"""

from __future__ import annotations

import sqlite3
import time

DAY_S = 86_400
LONGEST_STEP_S = 7 * DAY_S
"""A device may be switched off for this long. A longer step cannot be told from a wrong clock."""


def elapsed(before: float | None, now: float) -> float:
    return 0 if before is None or abs(now - before) > LONGEST_STEP_S else now - before


def advance(database: sqlite3.Connection) -> float:
    """Bring the clock up to date, and give its reading in seconds."""
    age, before = database.execute("SELECT age, time FROM clock").fetchone()
    now = time.time()
    age += elapsed(before, now)
    database.execute("UPDATE clock SET age = ?, time = ?", (age, now))
    return float(age)
