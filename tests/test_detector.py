import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw, ImageFont

from edge_reader import Detector, Line, Script, SettingsError
from edge_reader.demo import PICTURE
from edge_reader.finding.bands import bands_of
from edge_reader.finding.calibration import small_print
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.pipeline import Finder
from edge_reader.finding.verify.strips import count_columns

SCRIPTS = {"Latin": "latin", "Korean": "hangul", "Chinese": "han", "Digit": "digit"}
ROWS = [row.split(",") for row in PICTURE.with_suffix(".txt").read_text(encoding="utf-8").splitlines()]
QUADS = np.float32([row[:8] for row in ROWS]).reshape(-1, 4, 2)
SIGN = cv2.imread(str(PICTURE))


@pytest.fixture(scope="module")
def detector():
    return Detector()


def assert_is_the_sign(result, quads=QUADS):
    """The right scripts in the right order, with each corner in its place."""
    assert [line.script for line in result.lines] == [SCRIPTS[row[8]] for row in ROWS]
    for line, quad in zip(result.lines, quads, strict=True):
        assert np.hypot(*(line.quad - quad).T).max() < 0.6 * np.hypot(*(quad[3] - quad[0]))


@pytest.mark.parametrize("effort", EFFORTS)
def test_each_effort_finds_the_sign_and_times_its_stages(effort):
    result = Detector(effort).detect(PICTURE)
    assert_is_the_sign(result)
    assert (result.width, result.height, result.cut_short) == (960, 720, False)
    total = result.timing_ms.pop("total")
    assert " ".join(result.timing_ms) == "scale blobs gate classify propose verify fit group"
    assert sum(result.timing_ms.values()) == pytest.approx(total)


@pytest.mark.parametrize("degrees", [-90, -35, 20, 90])
def test_corners_and_order_turn_with_the_sign(detector, degrees):
    turn = cv2.getRotationMatrix2D((480, 360), degrees, 0.75)
    plain = SIGN.copy()
    plain[255:415, 105:215] = SIGN[335, 230]  # On its side, the train can pass for two letters.
    pixels = cv2.warpAffine(plain, turn, (960, 720), borderMode=cv2.BORDER_REPLICATE)
    assert_is_the_sign(detector.detect(pixels), cv2.transform(QUADS, turn))


def test_grey_inverted_and_sliced_arrays_give_the_same_lines(detector):
    for pixels in (SIGN[..., 1], 255 - SIGN, SIGN[..., ::-1], np.asfortranarray(SIGN)):
        assert_is_the_sign(detector.detect(pixels))


def test_text_survives_in_a_very_long_picture(detector):
    page = np.full((9000, 500), 255, np.uint8)
    for row in range(12):
        cv2.putText(page, "Platform Information", (40, 350 + 750 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 0, 2)
    assert [line.quad[0][1] // 750 for line in detector.detect(page).lines] == list(range(12))


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000, 3), (3000, 2), (15, 15, 3), (16, 17, 3), (300, 400, 3)])
def test_noise_of_any_shape_has_no_lines(detector, shape):
    assert detector.detect(np.random.default_rng(0).integers(0, 256, shape, np.uint8)).lines == ()


def test_threads_and_sharing_change_nothing(detector, monkeypatch):
    for module in ("classify.cascade", "propose.proposals"):
        monkeypatch.setattr(f"edge_reader.finding.{module}.LEAST_SHARED", 20)
    pictures = [SIGN, small_print(320, 120).pixels, SIGN[::2, ::2]] * 2
    alone = [detector.detect(picture) for picture in pictures]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(Detector(threads=3).detect, pictures)) == alone


def test_lines_from_the_last_frame_are_checked_and_not_believed(detector):
    lines = detector.detect(SIGN).lines
    assert_is_the_sign(detector.detect(np.roll(SIGN, 6, 0), prior=lines), QUADS + np.array([0, 6]))
    assert detector.detect(np.zeros_like(SIGN), prior=lines).lines == ()


@pytest.mark.parametrize(
    "value", [1e37, -1e37, 1e300, 10**400, float("inf"), float("nan"), None, "far"], ids=repr
)
def test_a_prior_with_an_absurd_coordinate_is_an_error(detector, value):
    for quad in (((0, 0), (value, 0), (90, 20), (0, 20)), ((value, value),) * 4):
        with pytest.raises(SettingsError, match="prior"):
            detector.detect(SIGN, prior=[Line(quad, Script.LATIN, 1)])


def test_a_prior_that_holds_no_lines_and_a_spent_time_that_is_no_number_are_errors(detector):
    for prior in ([QUADS[0]], [Line(((0, 0), (9, 9)), Script.LATIN, 1)]):
        with pytest.raises(SettingsError, match="four"):
            detector.detect(SIGN, prior=prior)
    with pytest.raises(SettingsError, match="spent_ms"):
        detector.detect(SIGN, spent_ms=float("nan"))


@settings(max_examples=40)
@given(arrays(float, (3, 4, 2), elements=st.floats(0, 200) | st.floats(-1e7, 1e7)), st.booleans())
def test_a_prior_of_any_shape_within_the_limit_is_harmless(detector, quads, vertical):
    prior = [Line(quad, Script.LATIN, 1, vertical) for quad in quads]
    assert detector.detect(np.full((150, 200), 90, np.uint8), prior=prior).lines == ()


def test_a_pickled_detector_is_built_again_from_its_options():
    detector = Detector("fast", 1e4, scripts=["hangul", "latin"], threads=2, characters=True, read=True)
    copied = pickle.loads(pickle.dumps(detector))
    assert copied.options == detector.options and copied.reader
    assert pickle.loads(pickle.dumps(copied.detect(SIGN))) == detector.detect(SIGN)


def test_a_used_detector_works_after_a_fork_and_lets_the_child_end():
    program = """
import gc, os, signal, sys
from edge_reader import Detector, demo
detector = Detector(threads=2, read=True)
result = detector.detect(demo.PICTURE)
if os.fork() == 0:
    signal.alarm(30)
    assert detector.detect(demo.PICTURE) == result
    del detector
    gc.collect()
    sys.exit(0)
assert os.wait()[1] == 0 and detector.detect(demo.PICTURE) == result
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_picture_outside_the_budget_gets_the_whole_effort(detector):
    assert Detector(budget_ms=0.01).detect(SIGN, budgeted=False) == detector.detect(SIGN)


def test_only_the_named_scripts_are_given():
    lines = Detector(scripts=["hangul", "latin"]).detect(SIGN).lines
    assert {line.script for line in lines} == {Script.HANGUL, Script.LATIN}


def test_a_budget_cuts_short_only_when_it_must(detector):
    assert Detector(budget_ms=1e7).detect(SIGN) == detector.detect(SIGN)
    assert Detector(budget_ms=0.01).detect(SIGN).cut_short


def test_a_page_of_small_print_comes_out_whole(detector):
    lines = detector.detect(small_print(560, 420)).lines
    assert {int(np.mean(line.quad, 0)[1] // 18) for line in lines} == set(range(23))


def test_each_cap_holds_and_still_leaves_some_lines():
    effort = replace(EFFORTS["fast"], most_blobs=500, most_proposals=100, most_columns=1500)
    stages = Finder(effort=effort).trace(small_print(560, 420)).stages
    assert (len(stages["blobs"].quads), len(stages["proposed"].quads)) == (500, 100)
    assert count_columns(bands_of(stages["shortlisted"].quads), 1).sum() <= 1500
    assert len(stages["chosen"].quads) >= 3


def test_a_script_that_the_model_lacks_is_named():
    with pytest.raises(SettingsError, match=r"'korean'.*hangul"):
        Detector(scripts=["latin", "korean"])


def test_detection_imports_nothing_of_the_workstation_and_turns_telemetry_off():
    program = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY', None); import edge_reader, edge_reader.demo;"
        "edge_reader.Detector().detect(edge_reader.demo.PICTURE);"
        "unwanted = {'sklearn', 'torch', 'edge_reader_export'} & {*sys.modules};"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], *unwanted)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["1"]


def test_the_long_lines_of_a_soft_page_come_out_whole():
    page, font = Image.new("L", (800, 600), 235), ImageFont.load_default(14)
    words = [
        "station",
        "platform",
        "exit",
        "tickets",
        "north",
        "south",
        "train",
        "waiting",
        "room",
        "lift",
        "stairs",
        "open",
        "closed",
    ]
    rng = np.random.default_rng(0)
    for y in range(4, 590, 20):
        ImageDraw.Draw(page).text((10, y), " ".join(rng.choice(words, 24)), 25, font)
    pixels = np.array(page)
    pixels[:, -10:] = 235
    lines = Detector().detect(cv2.GaussianBlur(pixels, (0, 0), 0.7)).lines
    assert sum(line.quad[1][0] - line.quad[0][0] > 740 for line in lines) >= 26


@pytest.mark.parametrize("effort", ["fast", "balanced"])
def test_a_small_crop_of_text_that_differs_only_in_colour_has_its_line(effort):
    crop = Image.new("RGB", (240, 80), (0, 150, 0))
    ImageDraw.Draw(crop).text(
        (120, 40), "EXIT", (230, 28, 28), ImageFont.load_default(60), "mm", stroke_width=2
    )
    assert len(Detector(effort=effort).detect(crop).lines) == 1
