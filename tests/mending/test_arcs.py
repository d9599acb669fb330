"""Text on an arc comes out as one line, and lines that merely meet do not."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edge_reader import Detector
from edge_reader.deadline import Deadline
from edge_reader.images import load_picture
from edge_reader.mending.arcs import arcs_among, join_arcs
from edge_reader.reading.ppocr import SecondReader
from edge_reader.result import Line, Script, as_quad

FONT = ImageFont.load_default(48)


@pytest.fixture(scope="module")
def detector():
    return Detector(read=True, characters=True)


def arched(text, radius):
    """A sign with the text round a circle. With a negative radius it sags."""
    flat = Image.new("L", (800, 100), 240)
    ImageDraw.Draw(flat).text((400, 50), text, 20, FONT, anchor="mm", stroke_width=1)
    y, x = np.mgrid[:500, :800].astype(np.float32)
    x, y = (x - 400) / radius, 1 - (y - 250 + radius / 4) / radius
    source = 400 + radius * np.arctan2(x, y), 50 + radius * (1 - np.hypot(x, y))
    return cv2.remap(np.array(flat), *source, cv2.INTER_LINEAR, borderValue=240)


def chord(start, end, text="word", height=40):
    across = 0.5j * height * (end - start) / abs(end - start)
    corners = np.array([start - across, end - across, end + across, start + across])
    return Line(as_quad(np.stack([corners.real, corners.imag], 1)), Script.LATIN, 0.9, False, text, 0.9)


@pytest.mark.parametrize("radius", [260, 400, -260, -400])
@pytest.mark.parametrize("text", ["HARBOUR FISH MARKET", "ACCOMMODATIONS"])
def test_an_arc_is_one_line_with_each_character_once(detector, text, radius):
    (line,) = detector.detect(arched(text, radius)).lines
    assert line.text == text
    assert [word.text for word in line.words] == text.split()
    assert abs(len(line.characters) - len(text.replace(" ", ""))) <= 2


def test_a_second_reader_that_has_the_script_reads_the_arc_too(monkeypatch):
    pytest.importorskip("rapidocr")
    detector, read = Detector(reader="rapidocr", reader_scripts=["latin"]), SecondReader.read
    monkeypatch.setattr(
        SecondReader, "read", lambda *given: (said := read(*given))._replace(text=said.text.lower())
    )
    (line,) = detector.detect(arched("HARBOUR FISH MARKET", 260)).lines
    assert line.text == "harbour fish market"


@pytest.mark.parametrize(
    ("start", "end", "is_arc"),
    [
        (305 + 200j, 500 + 280j, True),
        (270 + 190j, 500 + 280j, True),
        (305 + 200j, 500 + 205j, False),  # straight on
        (305 + 200j, 310 + 400j, False),  # round a corner
        (380 + 215j, 560 + 290j, False),  # too far on
        (290 + 260j, 500 + 340j, False),  # in the next row
        (100 + 200j, 300 + 240j, False),  # across the first
    ],
)
def test_only_a_line_that_goes_on_with_a_bend_is_a_further_chord(start, end, is_arc):
    picture, lines = load_picture(np.zeros((500, 800), np.uint8)), [chord(100 + 200j, 300 + 200j)]
    arcs = list(arcs_among(picture, [chord(start, end), *lines]))
    assert [arc.chords for arc in arcs] == [(*lines, chord(start, end))] * is_arc


def test_chords_stay_if_the_arc_reads_worse_or_shorter():
    lines = [chord(100 + 200j, 300 + 200j, "Left"), chord(305 + 200j, 500 + 280j, "luggage")]
    (arc,) = arcs_among(load_picture(np.zeros((500, 800), np.uint8)), lines)
    whole, unsure, short = (
        Line(arc.line.quad, Script.LATIN, 0.9, False, text, score)
        for text, score in (("Left luggage", 0.8), ("Left luggage", 0.2), ("luggage", 0.99))
    )
    assert arc.joined(lines, [whole]) == [whole]
    assert arc.joined(lines, [unsure]) == arc.joined(lines, [short]) == arc.joined(lines, []) == lines


def test_no_arc_is_read_once_the_time_is_up():
    lines = [chord(100 + 200j, 300 + 200j), chord(305 + 200j, 500 + 280j)]
    picture, late = load_picture(np.zeros((500, 800), np.uint8)), Deadline(end=0, budget=1, clock=lambda: 1)
    assert join_arcs(picture, lines, lines, pytest.fail, late) == lines


def test_an_arc_is_straightened_at_the_far_end_of_a_panorama():
    pixels = np.zeros((400, 34000), np.uint8)
    pixels[:, 33000:] = 200
    lines = [chord(33100 + 200j, 33300 + 200j), chord(33305 + 200j, 33500 + 280j)]
    (arc,) = arcs_among(load_picture(pixels), lines)
    assert (arc.straightened.pixels == 200).all()


def test_a_wider_arc_that_reads_badly_leaves_a_narrower_one_its_turn():
    lines = [chord(100 + 200j, 300 + 200j, "Left"), chord(305 + 200j, 500 + 280j, "luggage")]
    seen = [*lines, chord(503 + 283j, 600 + 400j, "###")]

    def read(arc):
        return [Line(arc.line.quad, Script.LATIN, 0.9, False, "Left luggage", 0.9 * (len(arc.chords) == 2))]

    joined = join_arcs(load_picture(np.zeros((500, 800), np.uint8)), lines, seen, read)
    assert [line.text for line in joined] == ["Left luggage"]
