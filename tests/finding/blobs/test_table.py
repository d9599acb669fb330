import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.finding.blobs import table
from edge_reader.finding.blobs._components import label
from edge_reader.finding.blobs._threshold import mark
from edge_reader.finding.blobs.ink import DARK, LIGHT, Layer, find_ink
from edge_reader.finding.blobs.table import Blobs, find_components, most_promising
from edge_reader.finding.paper.stages import add_merged
from edge_reader.finding.scaling import build_pyramid

seeds = st.integers(0, 2**32 - 1)


def random_ink(seed, height=50, width=70):
    return np.random.default_rng(seed).choice(
        np.uint8([0, DARK, LIGHT]), (height, width), p=[0.35, 0.35, 0.3]
    )


def pixels_of(component, runs):
    own = runs[component["first_run"] :][: component["runs"]]
    return frozenset((y, x) for y, start, stop in own.tolist() for x in range(start, stop))


def expected_components(ink):
    """In the order of their first pixels: box, area, links, shared, polarity and pixels."""
    rows = []
    for polarity in (DARK, LIGHT):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(np.uint8(ink == polarity), connectivity=8)
        for index, (x, y, w, h, area) in enumerate(stats[1:].tolist(), 1):
            pixels = frozenset(map(tuple, np.argwhere(labels == index).tolist()))
            start = {}
            for v, u in sorted(pixels):
                start[v, u] = start.get((v, u - 1), (v, u))
            links = {(start[v, u], start.get((v - 1, u + step))) for v, u in pixels for step in (-1, 0, 1)}
            touching = sum(above is not None for _, above in links)
            shared = sum((v - 1, u) in pixels for v, u in pixels)
            rows.append((x, y, x + w, y + h, area, touching, shared, polarity, pixels))
    return sorted(rows, key=lambda row: min(row[-1]))


def rows_of(components, runs):
    return [(*each.item()[:7], each["polarity"], pixels_of(each, runs)) for each in components]


widths = st.integers(1, 150) | st.sampled_from([63, 64, 65, 127, 128, 129])


@given(seeds, st.integers(1, 30), widths, st.sampled_from([1, 2, 7, 64, 70]))
def test_components_are_those_of_opencv_for_each_polarity(seed, height, width, stretch):
    ink = random_ink(seed, height, width).repeat(stretch, 1)[:, :width].copy()
    assert rows_of(*label(ink, 0, 0, 0, 0, width + height, width + height)) == expected_components(ink)


@given(seeds, st.integers(1, 70), widths)
def test_only_components_of_a_fitting_size_are_kept(seed, height, width):
    def fits(left, top, right, bottom, area, *_):
        shorter, longer = sorted([right - left, bottom - top])
        return (
            area >= table.LEAST_AREA
            and table.SHORTEST <= longer <= table.LONGEST
            and shorter <= table.THICKEST
        )

    ink = random_ink(seed, height, width)
    components, runs = find_components([Layer(ink, 0)])
    assert rows_of(components, runs) == [row for row in expected_components(ink) if fits(*row)]
    assert components["runs"].sum() == len(runs)


@given(seeds, st.integers(0, 2))
def test_reach_is_the_farthest_corner_of_any_pixel(seed, level):
    pyramid = build_pyramid(np.zeros((200, 280), np.uint8), (280, 200))
    blobs = Blobs.of(*find_components([Layer(random_ink(seed), level)]), pyramid)
    directions = np.exp(2j * np.pi * np.arange(16) / 16)
    for component, measured in zip(blobs.components[:5], blobs.properties, strict=False):
        corners = np.array(
            [x + 1j * y + c for y, x in pixels_of(component, blobs.runs) for c in (0, 1, 1j, 1 + 1j)]
        )
        offsets = corners * 2**level - complex(measured["x"], measured["y"])
        np.testing.assert_allclose(measured["reach"], (offsets[:, None] / directions).real.max(0), atol=1e-3)


@given(seeds, st.integers(1, 60), st.integers(1, 100))
def test_the_threshold_agrees_with_opencv_but_for_rounding(seed, height, width):
    rng = np.random.default_rng(seed)
    plane, other = (
        cv2.resize(rng.integers(0, 256, (9, 9, 2), np.uint8), (width, height)).transpose(2, 0, 1).copy()
    )
    ink, spread = mark(plane, 5, other // 4)
    step = plane - cv2.blur(np.float32(plane), (21, 21), borderType=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(
        spread, cv2.blur(abs(step), (21, 21), borderType=cv2.BORDER_REPLICATE), atol=1.5
    )
    margin = np.maximum(spread / 3, 5)
    expected = np.select([step < -margin, step > margin], [DARK, LIGHT]) * (1.5 * spread >= other // 4)
    assert (ink == expected)[abs(abs(step) - margin) > 2].all()


@pytest.mark.parametrize(
    ("ground", "ink"), [((200,) * 3, (30,) * 3), ((30,) * 3, (200,) * 3), ((0, 130, 0), (0, 0, 255))]
)
def test_a_stroke_is_found_dark_light_or_in_colour_alone(ground, ink):
    pixels = np.full((120, 160, 3), ground, np.uint8)
    pixels[40:80, 72:80] = ink
    pyramid = build_pyramid(pixels, (160, 120))
    blobs = Blobs.of(*find_components(find_ink(pyramid).layers), pyramid)
    assert [[72, 40], [80, 40], [80, 80], [72, 80]] in blobs.quads.tolist()


def test_a_cap_keeps_the_most_promising_blobs_but_the_first_good_ones_of_a_page():
    promise = np.array([0.6, 0.1, 0.7, 0.3, 0.9, 0.2])
    assert most_promising(promise, 4, 0.5).tolist() == [0, 2, 3, 4]
    assert most_promising(promise, 2, 0.5).tolist() == [0, 2]


def test_parts_of_a_syllable_are_merged_and_distant_or_whole_characters_are_not():
    ink = np.zeros((60, 200), np.uint8)
    ink[10:24, 10:26] = ink[10:26, 30:40] = ink[29:40, 12:40] = DARK
    ink[10:40, 100:130] = ink[10:40, 133:163] = DARK
    components, runs = add_merged(*find_components([Layer(ink, 0)]))
    merged = {tuple(component.item()[:4]): pixels_of(component, runs) for component in components[5:]}
    assert merged[10, 10, 40, 40] == frozenset(map(tuple, np.argwhere(ink[:, :50]).tolist()))
    assert all(right <= 40 for _, _, right, _ in merged)
