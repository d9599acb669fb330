import json
import shutil
import unicodedata
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_reader import Detector, ModelError, SettingsError
from edge_reader.deadline import Deadline, Pace
from edge_reader.demo import PICTURE
from edge_reader.finding.model import BUNDLED as DETECTORS
from edge_reader.images import Frame, load_picture
from edge_reader.options import Options
from edge_reader.reading import Reader
from edge_reader.reading.framing import FIXED_WORK
from edge_reader.reading.recogniser import BUNDLED, FILES
from edge_reader.reading.score import DEFAULT_WEIGHTS
from edge_reader.reading.views import FurtherView
from edge_reader.result import DOUBTFUL, as_quad


@pytest.fixture(scope="module")
def detector():
    return Detector(read=True)


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("Baggage Claim 12", "latin"),
        ("Café Mozart", "latin"),
        ("-17.5", "digit"),
        ("예약 02-555-0199", "hangul"),
        ("SRT 승강장", "hangul"),
        ("地铁二号线", "han"),
        ("國際機場", "han"),
        ("新宿へようこそ", "kana"),
    ],
)
def test_any_mix_of_scripts_is_read_and_names_the_line(reader, sign, text, script):
    picture, line = sign(text, "latin", ink="gold", board="navy")
    (read,) = reader.read(picture, [line])
    assert (read.text, read.script, read.quad) == (text, script, line.quad)
    assert unicodedata.is_normalized("NFC", read.text)
    assert read.text_score > DOUBTFUL


@pytest.mark.parametrize("degrees", [0, 35, 90, 180, 270])
@pytest.mark.parametrize("start", range(4))
@pytest.mark.parametrize(("text", "vertical"), [("Departures", False), ("地下鉄入口", True)])
def test_the_way_up_is_found_whichever_corner_the_detector_began_at(
    reader, sign, text, vertical, degrees, start
):
    picture, line = sign(text, degrees=degrees, vertical=vertical)
    found = replace(
        line, quad=as_quad(np.roll(line.quad, start, axis=0)), vertical=vertical != bool(start % 2)
    )
    (read,) = reader.read(picture, [found])
    assert (read.text, read.vertical, read.quad) == (text, vertical, line.quad)


def test_a_number_that_reads_both_ways_follows_its_sign(reader, sign):
    (words, first), (number, second) = sign("Passenger Lounge", degrees=180), sign("9066", degrees=180)
    picture = load_picture(np.vstack([words.pixels, number.pixels]))
    quads = np.roll([first.quad, np.add(second.quad, (0, words.height))], 2, axis=1)
    lines = [replace(first, quad=as_quad(quad)) for quad in quads]
    assert [line.text for line in reader.read(picture, lines, [[0, 1]])] == ["Passenger Lounge", "9066"]
    assert reader.read(picture, lines[1:])[0].text == "9906"


def test_a_picture_upside_down_gives_the_same_lines_in_the_same_order(detector):
    upright = cv2.imread(str(PICTURE))
    texts = [
        [line.text for line in detector.detect(image).lines]
        for image in (upright, upright[::-1, ::-1].copy())
    ]
    assert (
        texts[0]
        == texts[1]
        == [row.split(",")[-1] for row in PICTURE.with_suffix(".txt").read_text("utf-8").splitlines()]
    )


def test_a_loose_quad_is_tightened_to_the_ink(reader, sign):
    picture, line = sign("Night buses")
    loose = as_quad(np.add(line.quad, [(-9, -16), (9, -6), (9, 20), (-9, 9)]))
    assert reader.read(picture, [replace(line, quad=loose)])[0].text == "Night buses"


def test_a_loose_quad_that_is_given_keeps_its_space(detector, sign):
    picture, line = sign("Regional trains")
    loose = as_quad(np.add(line.quad, [(-9, -16), (9, -6), (9, 20), (-9, 9)]))
    assert detector.read(picture.pixels, [loose]).lines[0].text == "Regional trains"


@pytest.mark.parametrize("text", ["Colchester", "Dock Road", "Waterloo"])
def test_a_found_line_is_read_beyond_its_ends(reader, sign, text):
    picture, line = sign(text)
    short = as_quad(np.add(line.quad, [(14, 0), (-14, 0), (-14, 0), (14, 0)]))
    assert reader.read(picture, [replace(line, quad=short)])[0].text == text


def test_a_given_quad_is_read_without_the_letter_that_stands_just_beyond_it(detector, sign):
    picture, line = sign("HOTEL")
    short = as_quad(np.add(line.quad, [(0, 0), (-29, 0), (-29, 0), (0, 0)]))
    assert detector.read(picture.pixels, [short]).lines[0].text == "HOTE"


@pytest.mark.parametrize("text", ["EXIT", "TOKYO", "ATM", "TAXI", "METRO", "KOREA"])
def test_capitals_that_cyrillic_shares_are_read_whatever_the_finder_called_them(reader, sign, text):
    picture, line = sign(text, "other")
    assert reader.read(picture, [line])[0].text == text


def test_a_script_that_we_do_not_read_has_no_text(reader, sign):
    picture, line = sign("Железнодорожный")
    (read,) = reader.read(picture, [line])
    assert (read.script, read.text, read.text_score) == ("other", "", 0)
    assert reader.read(picture, [replace(line, script="cyrillic")])[0].script == "cyrillic"
    assert Reader(Options(scripts=["latin"])).read(picture, [line])[0].script == "latin"


@pytest.mark.parametrize("grain", [0, 3, 12])
def test_noise_is_not_given_as_text(detector, grain):
    rng = np.random.default_rng(grain)
    pixels = cv2.resize(
        rng.integers(0, 256, (48 // grain, 240 // grain) if grain else (1, 1), np.uint8), (240, 48)
    )
    (line,) = detector.read(pixels).lines
    assert (line.text, line.text_score) == ("", 0)


def test_blur_lowers_the_score_and_frames_add_up(reader, sign):
    picture, line = sign("Gate 4725")
    sharp = reader.observe(picture, [line])[0]
    blurred = reader.observe(load_picture(cv2.GaussianBlur(picture.pixels, (0, 0), 8)), [line])[0]
    assert blurred.best.score < DOUBTFUL < sharp.best.score
    assert sharp.log_likelihood("Gate 4725") > sharp.log_likelihood("Gate 4726") + 3
    assert (blurred + sharp + sharp + sharp).best.text == "Gate 4725"


def test_given_quads_are_read_in_their_order_and_a_crop_as_a_whole(detector):
    lines = detector.detect(PICTURE).lines
    quads = [line.quad for line in lines[::-1]]
    assert [line.text for line in detector.read(PICTURE, quads).lines] == [line.text for line in lines[::-1]]
    for order in ([0, 3, 2, 1], [0, 1, 3, 2]):
        assert detector.read(PICTURE, [np.array(quads[0])[order]]).lines[0].text == "05:30-23:45"
    assert detector.read(cv2.imread(str(PICTURE))[440:484, 258:540]).lines[0].text == "05:30-23:45"
    assert detector.read(PICTURE, np.array([(258, 440, 540, 484)])).lines[0].text == "05:30-23:45"
    assert detector.read(PICTURE, []).lines == ()


@pytest.mark.parametrize("quad", [[(5, 5)] * 4, [(0, 0), (9e5, 0), (9e5, 1), (0, 1)], np.full((4, 2), -5e4)])
def test_a_quad_with_nothing_in_it_has_no_text(detector, quad):
    assert detector.read(PICTURE, [quad]).lines[0].text == ""


@pytest.mark.parametrize(
    "quads",
    [[[1, 2, 3]], [(258, 440, 282, 44)], ["text"], [np.full((4, 2), np.nan)], [np.full((4, 2), 1e37)], 7],
)
def test_what_is_not_a_quad_is_refused(detector, quads):
    with pytest.raises(SettingsError, match="quad"):
        detector.read(PICTURE, quads)


def test_a_detector_that_does_not_read_says_so():
    with pytest.raises(SettingsError, match="read=True"):
        Detector().read(PICTURE)


def slowed(reader, monkeypatch):
    """A made-up clock, which moves only while the recogniser runs, by 0.2 s for each pixel."""
    now, look = [0.0], reader.recogniser.views_of

    def slow_look(strips, margins):
        strips = list(strips)
        now[0] += 0.2 * sum(strip.shape[1] + FIXED_WORK for strip in strips)
        return look(strips, margins)

    monkeypatch.setattr(reader.recogniser, "views_of", slow_look)
    monkeypatch.setattr(reader, "pace", Pace(0.2))
    return lambda: now[0]


def test_the_largest_lines_are_read_first_and_the_rest_are_left(monkeypatch):
    detector = Detector(read=True, budget_ms=1.4e5)
    detector.clock = slowed(detector.reader, monkeypatch)
    result = detector.detect(PICTURE)
    assert result.cut_short
    by_height = sorted(result.lines, key=lambda line: -Frame.of(line.quad).height)
    assert [line.text is not None for line in by_height] == [True, True, False, False]
    assert detector.clock() <= 140


@pytest.mark.parametrize("until", [0, 150, 400])
def test_small_rows_do_not_take_the_time_that_a_large_turned_line_needs(reader, sign, monkeypatch, until):
    (large, first), (small, second) = sign("Departures", degrees=180), sign("Gate 12")
    picture = load_picture(np.vstack([large.pixels, cv2.resize(small.pixels, None, fx=1, fy=0.7)]))
    lines = [
        replace(second, quad=as_quad(np.multiply(second.quad, (1, 0.7)) + np.array([0, large.height])))
    ] * 30
    deadline = Deadline(until, until, slowed(reader, monkeypatch))
    read = reader.read(
        picture, [*lines, replace(first, quad=as_quad(np.roll(first.quad, 2, axis=0)))], deadline=deadline
    )
    assert (read[-1].text, read[-2].text) == ("Departures", None)


def test_a_model_folder_may_hold_a_detector_or_a_recogniser(tmp_path):
    own = shutil.copytree(BUNDLED, tmp_path / "own")
    manifest = json.loads((own / "reader.json").read_bytes())
    (own / "reader.json").write_text(
        json.dumps(manifest | {"calibration": dict.fromkeys(DEFAULT_WEIGHTS, 0)})
    )
    assert {line.text_score for line in Detector(read=True, model=own).detect(PICTURE).lines} == {0.5}
    assert Detector(read=True, model=DETECTORS / "default").detect(PICTURE).lines[3].text == "05:30-23:45"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["missing", "empty", "halved"])
def test_a_damaged_recogniser_is_named(tmp_path, name, damage):
    part = shutil.copytree(BUNDLED, tmp_path / "own") / name
    content = part.read_bytes()
    part.unlink() if damage == "missing" else part.write_bytes(
        content[: len(content) // 2 * (damage == "halved")]
    )
    with pytest.raises(ModelError, match=f"{name} is missing or damaged"):
        Reader(Options(model=part.parent))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": 1}, "format 1"),
        *((change, "different models") for change in ({"alphabet": " ab"}, {"stride": 2}, {"stride": 8})),
    ],
)
def test_a_recogniser_that_does_not_fit_is_refused(tmp_path, change, words):
    part = shutil.copytree(BUNDLED, tmp_path / "own") / "reader.json"
    part.write_text(json.dumps(json.loads(part.read_bytes()) | change))
    with pytest.raises(ModelError, match=words):
        Reader(Options(model=part.parent))


def test_another_sign_has_a_say_on_the_way_up_of_a_found_line_but_not_of_a_given_one(reader, sign):
    picture, line = sign("HOH", degrees=90)

    def top_left(degrees, are_given):
        beside, other = sign("Departure lounge", degrees=degrees)
        both = load_picture(np.hstack([picture.pixels, beside.pixels]))
        other = replace(other, quad=as_quad(np.add(other.quad, (picture.width, 0))))
        return reader.observe(both, [line, other], are_given=are_given)[0].line.quad[0]

    assert top_left(90, False) != top_left(-90, False)
    assert top_left(90, True) == top_left(-90, True)


def test_a_framing_that_is_listed_twice_counts_once(reader, sign):
    picture, line = sign("Departures")
    always = FurtherView(1.1, 1.1)
    once, twice = (reader.observe(picture, [line], views=[always] * count)[0] for count in (1, 2))
    assert len(once.views) == len(twice.views) == 2
