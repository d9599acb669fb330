from dataclasses import replace

import numpy as np
import pytest

from edge_reader.finding.trace import Stage
from edge_reader.formats import fonts
from edge_reader.formats.overlay import NO_SCRIPT, colour_of, draw_overlay, draw_stage
from edge_reader.result import Script


def drawn_with(result, text):
    line = replace(result.lines[0], text=text, meaning=None)
    return draw_overlay(np.zeros((300, 400), np.uint8), replace(result, lines=(line,)))


@pytest.mark.parametrize("scale", [1, 3])
def test_outlines_lie_on_their_lines_at_any_scale(scale, result):
    pixels = np.zeros((300 * scale, 400 * scale, 3), np.uint8)
    overlay = draw_overlay(pixels, result)
    for line in result.lines:
        x, y = (np.mean(line.quad[2:], axis=0) * scale).astype(int)
        assert np.abs(overlay[y, x] - np.array(colour_of(line.script))).max() < 40
    assert not pixels.any()


def test_arrows_are_outlined_and_the_cells_of_a_row_joined(menu):
    overlay = draw_overlay(np.zeros((300, 400), np.uint8), menu)
    assert np.abs(overlay[70, 25] - np.array(NO_SCRIPT)).max() < 40
    assert overlay[135, 200].min() > 200 and not overlay[100, 200].any()


def test_each_script_has_its_own_colour():
    assert len({colour_of(script) for script in [*Script, Script("thai")]}) == 7


def test_a_caption_larger_than_the_picture_is_cut_to_fit(result):
    assert draw_overlay(np.zeros((3, 4), np.uint8), result).shape == (3, 4, 3)


@pytest.mark.parametrize(("one", "other"), [("출구", "입국"), ("出口", "指示")])
def test_hangul_and_han_are_not_drawn_as_empty_boxes(one, other, result):
    if not fonts.font_for(one + other, 12):
        pytest.skip("no font with Hangul and Han is installed")
    assert not np.array_equal(drawn_with(result, one), drawn_with(result, other))


def test_without_a_font_the_text_is_left_off_and_the_user_is_told(result, monkeypatch, caplog):
    monkeypatch.setattr(fonts, "system_font", lambda file, size: fonts.plain_font(size))
    fonts.warn_once.cache_clear()
    assert not np.array_equal(drawn_with(result, "Exit"), drawn_with(result, None))
    assert not caplog.text
    assert np.array_equal(drawn_with(result, "출구"), drawn_with(result, None))
    assert "apt install fonts-noto-cjk" in caplog.text


def test_a_stage_draws_likelier_regions_brighter(result):
    pixels, quads = np.zeros((300, 400), np.uint8), np.array([line.quad for line in result.lines[:2]])
    drawing = draw_stage(pixels, result, "blobs", Stage(quads, np.array([1.0, 0.0])))
    assert 0 < drawing[160, 100].max() < drawing[90, 100].max() / 2 <= max(NO_SCRIPT)
    assert not draw_stage(pixels, result, "blobs", Stage(quads[:0], np.zeros(0)))[30:].any()
