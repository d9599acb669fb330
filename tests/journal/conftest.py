import numpy as np
import pytest

from edge_reader import Line, Script
from edge_reader.journal import Journal
from edge_reader.sightings import Sighting

QUAD = ((1.0, 2.0), (90.5, 2.0), (90.5, 30.0), (1.0, 30.0))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "seen #1 100%?.db"


@pytest.fixture
def sighting():
    noise = np.random.default_rng(0).integers(0, 256, (32, 96, 3), np.uint8)

    def make(text="Exit", *, source="gate", time=1.8e9, script="latin", crop=noise, position=None, **fields):
        return Sighting(source, time, Line(QUAD, Script(script), 0.9, text=text, **fields), crop, position)

    return make


@pytest.fixture
def save(path):
    def save(*sightings, **retention):
        with Journal(path, **retention) as journal:
            for one in sightings:
                journal.add(one)

    return save
