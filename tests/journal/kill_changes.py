"""Kills a migration, and then an import, at random moments, and prints the state that each kill left.

A program of its own, since forking is cheap but is not safe inside pytest and its threads.
"""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from edge_reader.journal import read_entries, read_signs
from edge_reader.journal.corrections import import_corrections
from edge_reader.journal.database import transaction


def spill_early(*args, connect=sqlite3.connect, **options):
    """With a tiny cache, a small change reaches the file before its commit, as a large one does."""
    database = connect(*args, **options)
    database.execute("PRAGMA cache_size = 2")
    return database


def migrate(path):
    with transaction(path):
        pass


def state_of(path):
    lines = [(entry.id, entry.line.text, len(entry.crop or "")) for entry in read_entries(path, crops=True)]
    signs = [(sign.id, sign.sightings) for sign in read_signs(path)]
    with closing(sqlite3.connect(path)) as database:
        checks = database.execute("SELECT * FROM pragma_integrity_check, pragma_user_version").fetchall()
    return lines, signs, checks


def kill_often(change, path, kills, rng):
    """Leaves the change done."""
    start = shutil.copyfile(path, path.with_name("start.db"))
    before, began = state_of(path), time.monotonic()
    change(path)
    seconds, after = time.monotonic() - began, state_of(path)
    counts = {"changes": before != after, "cut_off": 0, "neither": 0}
    for _ in range(kills):
        Path(f"{path}-journal").unlink(missing_ok=True)
        shutil.copyfile(start, path)
        if (child := os.fork()) == 0:
            try:
                change(path)
            finally:
                os._exit(0)
        time.sleep(rng.uniform(0, 1.3 * seconds))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        counts["cut_off"] += Path(f"{path}-journal").exists()
        counts["neither"] += state_of(path) not in (before, after)
    change(path)
    return counts | {"finished": state_of(path) == after}


if __name__ == "__main__":
    sqlite3.connect = spill_early
    changes = migrate, lambda path: import_corrections(path, Path(sys.argv[2]))
    print(
        json.dumps(
            [kill_often(each, Path(sys.argv[1]), int(sys.argv[3]), random.Random(0)) for each in changes]
        )
    )
