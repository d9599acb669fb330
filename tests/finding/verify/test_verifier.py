from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge_reader.finding.bands import NO_BANDS, make_bands
from edge_reader.finding.budget import Meter
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.propose.proposals import Proposals
from edge_reader.finding.scaling import build_pyramid
from edge_reader.finding.tables import PROPERTIES
from edge_reader.finding.verify import strips
from edge_reader.finding.verify._agenda import Agenda
from edge_reader.finding.verify.search import Search, verify
from edge_reader.finding.verify.verifier import COLUMN_THRESHOLD, Findings, Verifier

BLANK = build_pyramid(np.zeros((200, 900), np.uint8), (900, 200))


def cut(pixels, band):
    bands = make_bands([band])
    pyramid = build_pyramid(pixels, pixels.shape[1::-1])
    return strips.sample(pyramid.planes, bands, strips.count_columns(bands, 1.0)).transpose(2, 0, 1)


@pytest.mark.parametrize("angle", [0, 0.5, np.pi / 2, 3])
def test_a_strip_is_the_band_straightened(angle):
    pixels = cv2.resize(np.random.default_rng(0).integers(0, 256, (40, 40), np.uint8), (200, 200))
    strip = cut(pixels, [100, 90, angle, 64, 18, 0])[0, :, : -strips.STRIDE]
    row, column = np.indices(strip.shape) + 0.5 - np.reshape(strip.shape, (2, 1, 1)) / 2
    points = 99.5 + 89.5j + np.exp(1j * angle) * (column * 18 / strips.PIXELS_PER_HEIGHT + 1j * row)
    expected = cv2.remap(pixels, np.float32(points.real), np.float32(points.imag), cv2.INTER_LINEAR)
    assert abs(np.corrcoef(strip.ravel(), expected.ravel())[0, 1]) > 0.995


@pytest.mark.parametrize(
    ("ground", "ink", "channel"),
    [((230,) * 3, (40,) * 3, 0), ((20,) * 3, (60,) * 3, 0), ((0, 130, 0), (0, 0, 255), 1)],
)
def test_ink_comes_out_bright_whatever_its_polarity_contrast_or_colour(ground, ink, channel):
    pixels = np.full((100, 200, 3), ground, np.uint8)
    pixels[40:60, 60:100] = ink
    strip = cut(pixels, [100, 50, 0, 80, 20, 0]).astype(int)
    assert strip[channel, 16, 30] - strip[channel, 16, 70] > 50


@pytest.mark.parametrize("shape", [(1, 1), (2, 50), (17, 17, 3)])
def test_a_band_far_outside_a_tiny_picture_is_flat(shape):
    strip = cut(np.full(shape, 90, np.uint8), [-500, 9000, 1, 300, 700, 0])
    assert np.ptp(strip[:, ::2, : -strips.STRIDE]) <= 1
    assert not strip[:, :, -strips.STRIDE :].any()


def saying(text, top=-0.5, base=0.5, pose=strips.UPRIGHT):
    verdict = np.zeros((1, strips.FIRST_SCRIPT + 2, 1, len(text)), np.float32)
    verdict[0, :3, 0] = np.broadcast_arrays(np.where(text, 9, -9), top, base)
    verdict[0, [strips.FIRST_POSE + pose, -1]] = 9
    return lambda _: verdict


def seen(verifier, angle=0, taper_gain=1):
    asked = Findings.unseen(make_bands([[300, 100, angle, 160, 20, 0]]), np.ones(1), 2)
    return Verifier(verifier, taper_gain, BLANK.planes).look(asked, np.int32([41]))


def test_the_verdict_splits_a_band_and_corrects_its_edges():
    column = np.arange(41)
    found = seen(saying((column >= 4) & (column < 16) | (column >= 24) & (column < 36), -0.25, 1.25))
    length = 5 * (12 + 1 - 2 * COLUMN_THRESHOLD)  # Each end lies where the probability crosses the threshold.
    expected = [[250, 110, length, 30], [350, 110, length, 30]]
    np.testing.assert_allclose(found.bands[["x", "y", "length", "height"]].tolist(), expected, atol=0.01)
    assert found.scripts.argmax(1).tolist() == [1, 1]


@pytest.mark.parametrize("gain", [1, 2])
def test_edges_that_converge_give_a_taper_times_the_models_gain(gain):
    half = np.linspace(0.6, 0.4, 41)
    (band,) = seen(saying(np.ones(41), -half, half), taper_gain=gain).bands
    assert band["taper"] == pytest.approx(-0.04 * gain, abs=0.005)


def test_a_line_that_reads_upwards_is_turned_and_only_a_steep_one_is_a_column():
    assert np.sin(
        seen(saying(np.ones(41), pose=strips.UPSIDE_DOWN), np.pi / 2).bands["angle"][0]
    ) == pytest.approx(-1)
    stacked = saying(np.ones(41), pose=strips.STACKED)
    assert (seen(stacked, np.pi / 2).vertical[0], seen(stacked, 0).vertical[0]) == (True, False)


def test_the_search_spends_no_more_than_allowed_and_nothing_on_repeats():
    bands = make_bands([[100 + 200 * (i // 3) + i % 3, 100, 0, 100, 20, 0] for i in range(12)])
    waiting = Findings.unseen(bands, np.linspace(1, 0.5, 12), 2)

    def verifier(pixels):
        return saying(np.zeros(pixels.shape[2] // strips.STRIDE))(pixels)

    search = Search(Verifier(verifier, 1, BLANK.planes), waiting, Agenda(waiting.bands, 0, 1))
    assert search.advance(70, is_last=True)
    assert 0 < search.spent <= 70
    assert search.agenda.is_starved
    search.advance(1000, is_last=True)
    assert search.agenda.is_done
    assert np.concatenate(search.shortlist)["x"].tolist() == [100, 300, 500, 700]


def seeing(text):
    """A verifier that says the same of every column."""
    return lambda pixels: saying(np.full(pixels.shape[2] // strips.STRIDE, text))(pixels)


def test_a_proposal_that_is_only_put_off_does_not_starve_the_search():
    waiting = Findings.unseen(
        make_bands([[200, 100, 0, 300, 40, 0], [150, 100, 0, 60, 15, 0]]), np.ones(2), 2
    )
    search = Search(Verifier(seeing(False), 1, BLANK.planes), waiting, Agenda(waiting.bands, 0, 1))
    search.advance(1000, is_last=True)
    assert (search.agenda.is_done, search.agenda.is_starved) == (False, False)


class Allowing(Meter):
    def __init__(self, *allowances):
        super().__init__()
        self.allowances = list(allowances)

    def allow(self, stage, wanted):
        return self.allowances.pop(0)


NO_BLOBS = SimpleNamespace(blobs=SimpleNamespace(properties=np.empty(0, PROPERTIES)), text=np.empty(0))


def run_search(meter, prior=NO_BANDS):
    """Each look says that the line goes on past both ends of its strip."""
    model = SimpleNamespace(verifier=seeing(True), taper_gain=1, scripts="ab")
    proposals = Proposals(make_bands([200, 100, 0, 100, 20, 0]), np.ones(1), None)
    return verify(proposals, prior, NO_BLOBS, BLANK, model, EFFORTS["fast"], meter)


def test_open_ends_are_closed_only_when_the_budget_stopped_the_search():
    starved, ample = Allowing(100, 0), Allowing(1000, 1000)
    assert (run_search(starved).lines.measures["open_end"].tolist(), starved.cut_short) == ([0], True)
    assert (run_search(ample).lines.measures["open_end"].tolist(), ample.cut_short) == ([1], False)
    shrunk = Allowing(1000, 1000)
    shrunk.cut_short = True
    assert run_search(shrunk).lines.measures["open_end"].tolist() == [1]


def test_expected_lines_are_verified_before_any_proposal():
    prior = make_bands([600, 50, 0, 100, 20, 0])
    assert run_search(Allowing(45, 0), prior).shortlist[0].tolist() == prior.tolist()


def test_a_line_inherits_from_its_strip_and_one_in_the_margin_does_not():
    asked = Findings.unseen(make_bands([[300, 100, 0, 60, 20, 0]]), np.float32([0.7]), 2)
    asked.measures["looks"], asked.measures["logit"], asked.scripts[0, 0] = 2, 3, 1
    column = np.arange(41)
    network = saying((column >= 14) & (column < 26) | (column >= 34) & (column < 39))
    found = Verifier(network, 1, BLANK.planes).look(asked, np.int32([41]))
    known = found.measures[["looks", "earlier_logit", "rank"]].tolist()
    np.testing.assert_allclose(known, [(3, 3, 0.7), (1, 0, 0)])
    np.testing.assert_allclose(found.scripts, [(0.35, 0.65), (0, 1)], atol=1e-3)
