from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from edge_reader import Detector
from edge_reader.deadline import NEVER, Deadline
from edge_reader.images import load_picture
from edge_reader.live.crossings import settle_crossings
from edge_reader.live.follower import Follower
from edge_reader.result import Line, Script

WORDS = ["Gate", "Exit", "Taxi"]
COLUMN = Line(((105, 100), (165, 100), (165, 265), (105, 265)), Script.OTHER, 0.6, vertical=True)


@pytest.fixture(scope="module")
def scene():
    """Three rows, and a result in which finding has taken them for a column."""
    detector, image = Detector(read=True), Image.new("RGB", (350, 350), "white")
    for row, word in enumerate(WORDS):
        ImageDraw.Draw(image).text((110, 141 + 58 * row), word, "black", anchor="ls", font_size=44)
    pixels = np.array(image)
    found, scans = detector.finder.detect_with_scans(load_picture(pixels))
    return detector, pixels, replace(found, lines=(COLUMN,)), scans


def settled(scene, known=(), deadline=NEVER):
    detector, pixels, found, scans = scene
    return settle_crossings(
        found, scans, known, load_picture(pixels), detector.finder, detector.reader, deadline
    )


def test_rows_that_read_well_take_the_place_of_a_column_in_video(scene, monkeypatch):
    detector, pixels, found, scans = scene
    monkeypatch.setattr(detector.finder, "detect_with_scans", lambda *_, **__: (found, scans))
    follower = Follower(detector)
    results = [follower.follow(pixels, frame / 10)[0] for frame in range(4)]
    assert [line.text for line in results[-1].lines] == WORDS


def test_a_column_stays_if_its_track_reads_well_or_there_is_no_time(scene):
    assert settled(scene, [replace(COLUMN, text="出入口", text_score=0.99)]).lines == (COLUMN,)
    assert settled(scene, deadline=Deadline(0, 1, lambda: 1)).lines == (COLUMN,)


def test_lines_that_tracks_have_read_are_not_read_again(scene, monkeypatch):
    rows = settled(scene).lines
    assert [(line.vertical, line.text) for line in rows] == [(False, None)] * 3
    known = [replace(line, text="Gate", text_score=0.9) for line in rows]
    monkeypatch.setattr(scene[0].reader, "observe", None)
    assert set(settled(scene, [*known, replace(COLUMN, text="口", text_score=0.01)]).lines) == set(rows)


def test_a_reader_that_fails_leaves_the_lines_as_they_were_found(scene, monkeypatch):
    monkeypatch.setattr(scene[0].reader, "observe", None)
    assert settled(scene).lines == (COLUMN,)
