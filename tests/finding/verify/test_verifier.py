import cv2
import numpy as np
import pytest

from edge_reader.finding.bands import ANGLE, HEIGHT, LENGTH, TAPER, X, Y
from edge_reader.finding.scaling import build_pyramid
from edge_reader.finding.verify import strips
from edge_reader.finding.verify.search import Search
from edge_reader.finding.verify.verifier import COLUMN_THRESHOLD, Findings, look

BLANK = build_pyramid(np.zeros((200, 900), np.uint8), (900, 200))


def cut(pixels, band):
    bands = np.float32([band])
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


def seen(verifier, angle=0):
    asked = Findings.unseen(np.float32([[300, 100, angle, 160, 20, 0]]), np.ones(1), 2)
    return look(verifier, BLANK.planes, asked, np.int32([41]))


def test_the_verdict_splits_a_band_and_corrects_its_edges():
    column = np.arange(41)
    found = seen(saying((column >= 4) & (column < 16) | (column >= 24) & (column < 36), -0.25, 1.25))
    length = 5 * (12 + 1 - 2 * COLUMN_THRESHOLD)  # Each end lies where the probability crosses the threshold.
    expected = [[250, 110, length, 30], [350, 110, length, 30]]
    np.testing.assert_allclose(found.bands[:, [X, Y, LENGTH, HEIGHT]], expected, atol=0.01)
    assert found.scripts.argmax(1).tolist() == [1, 1]


def test_edges_that_converge_give_a_taper():
    half = np.linspace(0.6, 0.4, 41)
    assert seen(saying(np.ones(41), -half, half)).bands[0, TAPER] == pytest.approx(-0.08, abs=0.005)


def test_a_line_that_reads_upwards_is_turned_and_only_a_steep_one_is_a_column():
    assert np.sin(
        seen(saying(np.ones(41), pose=strips.UPSIDE_DOWN), np.pi / 2).bands[0, ANGLE]
    ) == pytest.approx(-1)
    stacked = saying(np.ones(41), pose=strips.STACKED)
    assert (seen(stacked, np.pi / 2).vertical[0], seen(stacked, 0).vertical[0]) == (True, False)


def test_the_search_spends_no_more_than_allowed_and_nothing_on_repeats():
    bands = np.float32([[100 + 200 * (i // 3) + i % 3, 100, 0, 100, 20, 0] for i in range(12)])
    waiting = Findings.unseen(bands, np.linspace(1, 0.5, 12), 2)

    def verifier(pixels):
        return saying(np.zeros(pixels.shape[2] // strips.STRIDE))(pixels)

    search = Search(verifier, BLANK.planes, waiting, waiting[np.empty(0, int)], second_look=True)
    assert search.advance(70, is_last=True)
    assert 0 < search.spent <= 70
    assert search.is_starved
    search.advance(1000, is_last=True)
    assert search.is_done
    assert np.concatenate(search.shortlist)[:, X].tolist() == [100, 300, 500, 700]
