from itertools import combinations

import cv2
import numpy as np
import pytest

from edge_reader.finding.blobs.ink import find_ink
from edge_reader.finding.blobs.table import Blobs, find_components
from edge_reader.finding.scaling import build_pyramid
from edge_reader.images import load_picture
from edge_reader.layout._arrows import beside_lines, cut_patches, plain_blobs
from edge_reader.layout._cells import find_columns, find_following
from edge_reader.layout._outlines import Outlines
from edge_reader.layout._panels import lines_on_panel
from edge_reader.result import Line, Script


def outlines_of(quads):
    return Outlines([Line(tuple(map(tuple, quad)), Script.DIGIT, 1) for quad in quads])


@pytest.mark.parametrize("angle", [0, 0.6, 1.57, 3])
def test_the_index_finds_every_pair_in_a_column(angle):
    rng = np.random.default_rng(0)
    starts, lengths = rng.uniform(0, 900, (150, 2)) @ (1, 1j), rng.uniform(20, 200, 150)
    corners = (starts[:, None] + np.outer(lengths, (0, 1, 1, 0)) + (0, 0, 20j, 20j)) * np.exp(1j * angle)
    wanted = {
        (a, b)
        for a, b in combinations(range(150), 2)
        if -lengths[a] < (starts[a] - starts[b]).real < lengths[b]
        and abs((starts[a] - starts[b]).imag) <= 100
    }
    found = find_columns(outlines_of(np.stack([corners.real, corners.imag], 2)), range(150))
    assert {pair[:2] for pair in found} == wanted and len(wanted) > 100


@pytest.mark.parametrize(("ground", "ink"), [(30, 220), (200, 40)])
def test_a_patch_is_its_blob_with_a_margin_and_with_bright_ink(ground, ink):
    pixels = np.full((128, 128), ground, np.uint8)
    pixels[48:54, 48:80] = pixels[48:80, 48:54] = ink
    pyramid = build_pyramid(pixels, (128, 128))
    blobs = Blobs.of(*find_components(find_ink(pyramid).layers), pyramid)
    blobs = blobs.take(plain_blobs(blobs.components, blobs.properties)[:1])
    patches, quads = cut_patches(pyramid.planes, blobs.components, blobs.properties, np.ones(1, complex))
    assert np.abs(quads[0] - [(48, 48), (80, 48), (80, 80), (48, 80)]).max() < 0.5
    wanted = np.interp(cv2.resize(pixels[40:88, 40:88], (24, 24)) == ink, (0, 1), (64, 192))
    assert np.abs(patches[0, 0] - wanted).mean() < 4


@pytest.mark.parametrize("seed", range(5))
def test_no_quad_is_too_odd_for_the_kernels(seed):
    rng = np.random.default_rng(seed)
    quads = rng.choice(
        [0, 1, 7, 30, 31, -1e9, 1e300, np.nan, np.inf], (40, 4, 2), p=[0.19] * 5 + [0.0125] * 4
    )
    lines, picture = outlines_of(quads), load_picture(np.zeros((40, 40), np.uint8))
    following = [other for other in find_following(lines) if other >= 0]
    assert len(following) == len(set(following))
    assert set(beside_lines(lines, quads)[0]) <= set(range(40))
    assert all(0 <= place[0] < 40 for quad in quads for place in lines_on_panel(lines, picture, quad))
