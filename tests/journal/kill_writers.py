"""Kills one writer after another at a random moment, and prints how often a write was cut off.

A program of its own, since forking is cheap but is not safe inside pytest and its threads.
"""

import itertools
import json
import os
import random
import signal
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from edge_reader import Line, Script
from edge_reader.journal import Journal, read_entries
from edge_reader.sightings import Sighting

CROP = np.random.default_rng(0).integers(0, 256, (32, 96, 3), np.uint8)


def write_for_ever(path, source, pipe):
    journal = Journal(path)
    for number in itertools.count(1):
        journal.add(Sighting(source, 0, Line(((0, 0),) * 4, Script.DIGIT, 1, text=str(number)), CROP))
        if number % 3 == 0:
            journal.flush()
            os.write(pipe, b"%d\n" % journal.saved)


def kill_one(path, source, rng):
    """How many sightings the writer had reported as saved."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            write_for_ever(path, source, writing)
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading) as reports:
        # One in five dies while it opens the file. The rest get going first, however loaded the machine.
        said = "" if rng.random() < 0.2 else reports.readline()
        time.sleep(rng.uniform(0, 0.01))
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        return max(map(int, (said + reports.read()).split()), default=0)


def main(path, kills):
    rng, reported, cut_off = random.Random(0), {}, 0
    for source in map(str, range(kills)):
        reported[source] = kill_one(path, source, rng)
        cut_off += Path(f"{path}-journal").exists()
        # Readers and writers take turns at being the first to meet what a kill left behind.
        if rng.random() < 0.5 and path.exists():
            list(read_entries(path, last=1))
    with closing(sqlite3.connect(path)) as database:
        (integrity,) = database.execute("PRAGMA integrity_check").fetchone()
    print(json.dumps({"reported": reported, "cut_off": cut_off, "integrity": integrity}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
