import cv2
import numpy as np

from edge_reader.finding.blobs.ink import DARK, LIGHT
from edge_reader.finding.paper.signboard import find_ink, fitting
from edge_reader.finding.paper.signboard._regions import row_ends
from edge_reader.finding.paper.signboard._threshold import departures
from edge_reader.finding.paper.signboard.threshold import otsu
from edge_reader.finding.scaling import build_pyramid


def ink_of(pixels):
    return find_ink(build_pyramid(pixels.astype(np.uint8), pixels.shape[1::-1]))


def strokes(top):
    mask = np.zeros((480, 640), bool)
    mask[top : top + 16, 200:440] = np.arange(240) % 12 < 3
    return mask


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def two_boards():
    lab = np.random.default_rng(0).normal(128, 2, (3, 60, 80)).astype(np.float32)
    lab[0] += np.linspace(-60, 60, 80)
    lab[1, 30:] += 30
    return lab


def test_a_board_that_is_lit_from_one_side_is_one_model():
    fit = fitting.fit_picture(two_boards())
    assert len(fit.models.planes) == 2
    assert (fit.labels[:30] == fit.labels[0, 0]).mean() > 0.99
    assert (fit.labels[30:] == 1 - fit.labels[0, 0]).mean() > 0.99
    np.testing.assert_allclose(fit.models.planes[:, 0, 0], 120 / 79, rtol=0.02)


def test_refitting_lowers_the_energy(monkeypatch):
    lab = two_boards()
    lab[0] += 40 * np.sin(np.arange(80) / 9)
    refitted = fitting.fit_picture(lab)
    monkeypatch.setattr(fitting, "ROUNDS", 1)
    assert refitted.energy < fitting.fit_picture(lab).energy


def test_a_board_in_perspective_comes_back_as_its_quad():
    quad = np.array([[100, 120], [520, 170], [530, 300], [90, 380]])
    pixels = cv2.fillConvexPoly(np.full((480, 640, 3), 170, np.uint8), quad, (140, 60, 20))
    pixels[strokes(230)] = 255
    assert min(np.abs(board - quad).max() for board in ink_of(pixels).boards) < 15


def test_each_board_has_its_own_threshold_and_polarity():
    pixels = np.full((480, 640, 3), 230)
    pixels[240:] = (120, 60, 20)
    pixels[strokes(100)], pixels[strokes(350)] = 190, 255
    ink = ink_of(pixels).layers[0].ink
    assert overlap(ink[:220] == DARK, strokes(100)[:220]) > 0.9
    assert overlap(ink[260:] == LIGHT, strokes(350)[260:]) > 0.9


def test_text_that_differs_only_in_colour_has_one_polarity():
    lab = np.full((480, 640, 3), (140, 100, 150), np.uint8)
    lab[strokes(200)] = (140, 170, 150)
    lab[..., 0] += np.random.default_rng(0).integers(0, 5, (480, 640), np.uint8)
    assert overlap(ink_of(cv2.cvtColor(lab, cv2.COLOR_Lab2BGR)).layers[0].ink == DARK, strokes(200)) > 0.9


def test_departures_equal_numpy():
    rng = np.random.default_rng(0)
    lab, planes = rng.integers(0, 256, (9, 80, 3), np.uint8), rng.normal(0, 1, (3, 3, 3)).astype(np.float32)
    planes[:, 2] += 128
    owners = rng.integers(0, 3, (9, 4), np.uint8).repeat(20, axis=1)
    y, x = np.mgrid[:9, :80] + 0.5
    misses = lab - np.einsum("pyx,yxpc->yxc", [x, y, np.ones_like(x)], planes[owners])
    distances, is_lighter, histograms = departures(lab, owners, planes)
    np.testing.assert_allclose(distances, np.minimum(np.linalg.norm(misses, axis=2), 255), atol=1.01)
    np.testing.assert_array_equal(is_lighter, 4 * misses[..., 0] > np.linalg.norm(misses[..., 1:], axis=2))
    np.testing.assert_array_equal(
        histograms, [np.bincount(distances[owners == i], None, 256) for i in range(3)]
    )


def test_otsu_equals_opencvs():
    pictures = np.random.default_rng(0).gamma([[1], [3], [6]], 15, (3, 5000)).clip(0, 255).astype(np.uint8)
    expected = [cv2.threshold(picture, 0, 1, cv2.THRESH_OTSU)[0] for picture in pictures]
    assert otsu(np.stack([np.bincount(picture, None, 256) for picture in pictures])).tolist() == expected


def test_row_ends_skip_labels_that_were_not_asked_for():
    labels = np.array([[0, 1, 0, 5], [1, 1, -1, 1]], np.intc)
    assert row_ends(labels, 2).tolist() == [[[0, 2], [-1, -1]], [[1, 1], [0, 3]]]
