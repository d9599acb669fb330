from collections import Counter
from random import Random

import cv2
import numpy as np
import pytest

from edge_reader_export.labels import Label
from edge_reader_export.synth import boards, layouts
from edge_reader_export.synth.labelling import judged
from edge_reader_export.synth.scenes import Scene, draw_scene, seen_from
from edge_reader_export.synth.writer import Writer


def mounted(seed, scripts, painter=boards.printed, roll=0, yaw=0):
    rng = Random(seed)
    design = layouts.stacked(rng, Writer(rng, scripts, plain=True)).padded(0.5, 0.5, 0.5, 0.5)
    corners = seen_from(design, roll, yaw, 0, 1.5)
    corners = (corners - corners.min(axis=0)) * 900 / np.ptp(corners, axis=0).max() + 20
    scene = Scene(np.zeros((940, 940, 3), np.uint8))
    board = painter(rng, design, 60)
    sides = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    enlargement = (sides / np.tile(board.ink.shape[::-1], 2)).max()
    scene.mount(design, board, corners)
    return scene, scene.lines, enlargement


@pytest.mark.parametrize("painter", [boards.printed, boards.led_display])
@pytest.mark.parametrize(("roll", "yaw"), [(0, 0), (45, 0), (90, 0), (-90, 10), (-20, 60)])
def test_quads_hold_all_the_ink_and_touch_it_on_every_side(painter, roll, yaw, scripts):
    """The text depends on the fonts at hand, and a short one is enlarged up to six times. That spreads its
    ink by half a pixel of the board, so the slack is in those pixels.
    """
    for seed in range(3):
        scene, lines, enlargement = mounted(seed, scripts, painter, roll, yaw)
        ink = np.argwhere(scene.ink > 40)[:, ::-1] + 0.5
        held = np.zeros(len(ink), bool)
        for line in lines:
            sides = np.roll(line.quad, -1, axis=0) - line.quad
            inward = sides[:, ::-1] * (-1, 1) / np.linalg.norm(sides, axis=1, keepdims=True)
            depths = ((ink[:, None] - line.quad) * inward).sum(axis=2)
            within = (depths > -1 - enlargement / 2).all(axis=1)
            assert depths[within].min(axis=0).max() < 1 + 2 * enlargement
            held |= within
        assert held.all()


@pytest.mark.parametrize("roll", [0, 30, 90, -90])
def test_a_quad_starts_at_the_texts_own_top_left(roll, scripts):
    for line in mounted(0, scripts, roll=roll)[1]:
        x, y = line.quad[1] - line.quad[0]
        assert np.degrees(np.arctan2(y, x)) == pytest.approx(roll, abs=0.1)


def test_quads_narrow_with_distance(scripts):
    for line in mounted(0, scripts, yaw=-50)[1]:
        near, far = np.linalg.norm(line.quad[[3, 2]] - line.quad[:2], axis=1)
        assert far < 0.97 * near


def test_pictures_are_full_balanced_and_mostly_legible(scripts):
    """A table has dozens of cells, so the scripts are balanced by the pictures that show them."""
    pictures = [draw_scene(Random(seed), scripts)[1] for seed in range(60)]
    lines = [line for picture in pictures for line in picture]
    shown = Counter(script for picture in pictures for script in {line.script for line in picture})
    counts = Counter(line.script for line in lines if line.text != "###")
    assert 6 < np.median([len(picture) for picture in pictures]) < 14
    assert counts.total() > 0.88 * len(lines)
    assert len(counts) == 6
    assert min(shown.values()) > 0.25 * max(shown.values())
    assert all(cv2.contourArea(line.quad.astype(np.float32), oriented=True) > 0 for line in lines)


@pytest.mark.parametrize("turns", range(4))
def test_a_quad_follows_its_text_through_a_crop_and_the_cameras_turns(turns):
    ink, sizes = np.zeros((60, 200), np.uint8), set()
    ink[20:30, 50:120], ink[20, 50] = 100, 255
    line = Label(np.array([(50, 20), (120, 20), (120, 30), (50, 30)], float), "latin", "bar")
    for seed in range(8):
        scene = Scene(ink)
        scene.ink, scene.lines = ink, [line]
        scene.crop(Random(seed))
        sizes.add(scene.pixels.shape)
        for _ in range(turns):
            scene.turn()
        pixels, (moved,) = scene.pixels, scene.lines
        assert np.array_equal(pixels, scene.ink)
        (left, top), (right, bottom) = moved.quad.min(0).astype(int), moved.quad.max(0).astype(int)
        assert pixels[top:bottom, left:right].sum() == ink.sum()
        assert np.abs(np.argwhere(pixels == 255)[0, ::-1] + 0.5 - moved.quad[0]).max() == 0.5
    assert (10, 70) in sizes
    assert len(sizes) > 2


def verdict(*, height=20, left=20, colour=(255, 255, 255), wiped=0):
    """What becomes of the label of a row of bars on grey."""
    ink = np.zeros((60, 200), np.uint8)
    for x in range(left, left + 150, 12):
        cv2.rectangle(ink, (x, 20, 5, height), 255, cv2.FILLED)
    pixels = np.where(ink[..., None], colour, 100).astype(np.uint8)
    pixels[:, :wiped] = 100
    quad = np.array([(0, 0), (149, 0), (149, height), (0, height)], float) + np.array([left, 20])
    return [line.text for line in judged([Label(quad, "latin", "bars")], pixels, ink)]


@pytest.mark.parametrize("case", [{}, {"height": 7}, {"colour": (100, 60, 178)}, {"colour": (80, 80, 80)}])
def test_small_faint_or_equal_luma_text_keeps_its_label(case):
    assert verdict(**case) == ["bars"]


@pytest.mark.parametrize("case", [{"height": 5}, {"left": 90}, {"colour": (103, 103, 103)}, {"wiped": 80}])
def test_text_that_is_too_small_cut_off_or_lost_is_ignored(case):
    assert verdict(**case) == ["###"]


def test_a_line_outside_the_picture_has_no_row():
    assert verdict(left=210) == []


def test_embossed_letters_are_fainter_than_printed_ones_and_have_a_lit_and_a_shaded_rim(scripts, monkeypatch):
    def shades(seed, share):
        """Of the letters' faces against the ground, and of the lightest and darkest rims against them."""
        monkeypatch.setattr(boards, "EMBOSSED_SHARE", share)
        design = Writer(Random(seed), scripts, plain=True).line(scripts[1]).padded(0.5, 0.5, 0.5, 0.5)
        board = boards.printed(Random(seed), design, 100)
        grey = cv2.cvtColor(board.pixels, cv2.COLOR_BGRA2GRAY).astype(float)
        face, rims = np.median(grey[board.ink == 255]), grey[cv2.dilate(board.ink, np.ones((5, 5))) > 0]
        return abs(face - np.median(grey)), min(rims.max() - face, face - rims.min())

    printed, embossed = (np.median([shades(seed, share) for seed in range(15)], 0) for share in (0, 1))
    assert embossed[0] < printed[0] / 2
    assert embossed[1] > 10 + printed[1]
