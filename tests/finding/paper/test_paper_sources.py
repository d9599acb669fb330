import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.finding.blobs.ink import DARK, LIGHT
from edge_reader.finding.methods import SOURCES
from edge_reader.finding.paper import thresholds
from edge_reader.finding.paper.thresholds import WINDOW, mean_and_deviation
from edge_reader.finding.scaling import build_pyramid
from edge_reader_export.labels import read_icdar
from edge_reader_export.scoring import match

NAMES = ["sobel", "niblack", "sauvola", "signboard"]
NOISE = np.random.default_rng(0).integers(0, 256, (40, 50), np.uint8)


def windows(grey, side):
    every = sliding_window_view(np.pad(grey.astype(float), side // 2, mode="reflect"), (side, side))
    return every.mean(axis=(2, 3)), every.std(axis=(2, 3))


def ink_of(name, pixels):
    return SOURCES[name](build_pyramid(pixels, pixels.shape[1::-1]))


@pytest.mark.parametrize("side", [3, 25, 61])
def test_window_statistics_equal_brute_force(side):
    np.testing.assert_allclose(mean_and_deviation(NOISE, side), windows(NOISE, side), atol=0.01)


def test_niblack_follows_its_equation_both_ways():
    mean, deviation = windows(NOISE, WINDOW)
    ink = thresholds.niblack(NOISE)
    np.testing.assert_array_equal(ink == DARK, mean - thresholds.NIBLACK_K * deviation > NOISE)
    np.testing.assert_array_equal(ink == LIGHT, mean + thresholds.NIBLACK_K * deviation < NOISE)


@pytest.mark.parametrize(("polarity", "grey"), [(DARK, NOISE), (LIGHT, 255 - NOISE)])
def test_sauvola_finds_light_text_in_the_inverted_picture(polarity, grey):
    mean, deviation = windows(grey, WINDOW)
    expected = grey < mean * (1 - thresholds.SAUVOLA_K * (1 - deviation / thresholds.SAUVOLA_R))
    np.testing.assert_array_equal(thresholds.sauvola(NOISE) == polarity, expected)


def test_sobel_marks_both_sides_of_a_strong_edge_and_no_weak_one():
    grey = np.tile(np.repeat(np.uint8([50, 200, 205]), 10), (8, 1))
    assert thresholds.sobel(grey)[4].tolist() == [0] * 9 + [DARK, LIGHT] + [0] * 19


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("polarity", [DARK, LIGHT])
def test_strokes_become_ink_of_their_own_polarity(name, polarity):
    strokes = np.zeros((240, 320), bool)
    strokes[100:116, 60:260] = np.arange(200) % 8 < 2
    grey = np.where(strokes == (polarity == DARK), 40, 210).astype(np.uint8)
    found = ink_of(name, grey).layers[0].ink == polarity
    assert (found & strokes).sum() > 0.9 * (found | strokes).sum()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_wall_has_no_ink(name, level):
    assert not any(layer.ink.any() for layer in ink_of(name, np.full((120, 160, 3), level, np.uint8)).layers)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 300, 3), (300, 2), (33, 47, 3), (241, 323, 3), (20, 6000)])
def test_layers_fit_the_pyramid_at_awkward_sizes(name, shape):
    pixels = cv2.blur(np.random.default_rng(1).integers(0, 256, shape, np.uint8), (3, 3))
    pyramid = build_pyramid(pixels, shape[1::-1])
    for layer in SOURCES[name](pyramid).layers:
        assert layer.ink.shape == pyramid.levels[layer.level][0].shape
        assert layer.ink.dtype == np.uint8 and layer.ink.max() <= LIGHT


@pytest.mark.parametrize("name", NAMES)
def test_each_source_finds_most_of_the_demos_lines(name):
    tally = match(read_icdar(PICTURE.with_suffix(".txt")), Detector(blobs=name).detect(PICTURE).lines)
    assert tally.f > 0.6


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(1, 1), (9, 700, 3), (480, 640, 3)])
def test_noise_passes_through_the_detector(name, shape):
    noise = np.random.default_rng(2).integers(0, 256, shape, np.uint8)
    assert not Detector(blobs=name).detect(noise).lines
