"""Draws a result, or a stage on the way to it, over its picture."""

from __future__ import annotations

import math
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from ..finding.trace import Stage
from ..result import Line, Result
from ..scripts import colour_of
from .fonts import Font, font_for, plain_font
from .text import english, marked_text

Colour = tuple[int, int, int]

NO_SCRIPT: Colour = (66, 228, 240)
WHITE: Colour = (255, 255, 255)
GREY: Colour = (200, 200, 200)
BLACK: Colour = (0, 0, 0)
STAGE_DIMMING = 0.45
FAINTEST = 0.35  # of full brightness, for a region that scores 0


def draw_overlay(pixels: np.ndarray, result: Result) -> np.ndarray:
    """A BGR copy of `pixels` with all that was found drawn on it. `pixels` may be at any scale."""
    canvas = Canvas(pixels, result)
    for board in result.boards:
        canvas.outline(board.quad, NO_SCRIPT, canvas.stroke)
    for sign in result.signs:
        if len(sign.lines) > 1:
            canvas.outline(sign.quad, WHITE, canvas.stroke)
    for line in result.lines:
        for character in line.characters or ():
            canvas.outline(character, colour_of(line.script), 1)
        canvas.outline(line.quad, BLACK, canvas.stroke + 2)
        canvas.outline(line.quad, colour_of(line.script), canvas.stroke)
    for sign in result.signs:
        for before, after in (pair for row in sign.rows for pair in pairwise(row)):
            canvas.join(result.lines[before], result.lines[after])
    for arrow in result.arrows:
        canvas.outline(arrow.quad, BLACK, canvas.stroke + 2)
        canvas.outline(arrow.quad, NO_SCRIPT, canvas.stroke)
        canvas.caption(arrow.quad, render(arrow.direction, plain_font(canvas.type_size), NO_SCRIPT))
    for number, line in enumerate(result.lines, 1):
        canvas.caption_line(line, number if line.track is None else line.track)
    return canvas.pixels


def draw_stage(pixels: np.ndarray, result: Result, name: str, stage: Stage) -> np.ndarray:
    """The regions of one stage over the dimmed picture: the higher the score, the brighter."""
    canvas = Canvas(cv2.convertScaleAbs(pixels, alpha=STAGE_DIMMING), result)
    for index in np.argsort(stage.scores, kind="stable"):
        colour = colour_of(stage.scripts[index]) if stage.scripts else NO_SCRIPT
        blue, green, red = np.multiply(colour, np.interp(stage.scores[index], (0, 1), (FAINTEST, 1)))
        canvas.outline(stage.quads[index], (int(blue), int(green), int(red)), max(canvas.stroke // 2, 1))
    canvas.paste(render(f"{name}: {len(stage.quads)}", plain_font(canvas.type_size), WHITE), 0, 0)
    return canvas.pixels


class Canvas:
    """Takes quads in the result's pixels. Strokes and type grow with the picture."""

    def __init__(self, pixels: np.ndarray, result: Result) -> None:
        self.pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels.copy()
        self.height, self.width = pixels.shape[:2]
        self.scale = (self.width / result.width, self.height / result.height)
        side = min(math.sqrt(self.width * self.height), 1.5 * min(self.width, self.height))
        self.stroke = max(round(side / 400), 1)
        self.type_size = max(round(side / 55), 12)

    def place(self, quad: ArrayLike) -> np.ndarray:
        return np.rint(np.multiply(quad, self.scale)).astype(np.int32)

    def outline(self, quad: ArrayLike, colour: Colour, stroke: int) -> None:
        cv2.polylines(self.pixels, [self.place(quad)], True, colour, stroke, cv2.LINE_AA)

    def join(self, before: Line, after: Line) -> None:
        """A stroke from the end of one cell to the start of the next."""
        end, start = ([2, 3], [0, 1]) if before.vertical else ([1, 2], [0, 3])
        ends = [np.take(before.quad, end, 0).mean(0), np.take(after.quad, start, 0).mean(0)]
        self.outline(ends, WHITE, self.stroke)

    def caption_line(self, line: Line, number: int) -> None:
        words, text = f"{number} {line.script}", marked_text(line)
        if line.direction:
            words += f" ({line.direction})"
        font = font_for(text + english(line), self.type_size) if text else None
        caption = f"{words}: {text}" if font else f"{words} {line.score:.2f}"
        if english(line) and (font or english(line).isascii()):
            caption += f" = {english(line)}"
        colour = GREY if line.is_doubtful else colour_of(line.script)
        self.caption(line.quad, render(caption, font or plain_font(self.type_size), colour))

    def caption(self, quad: ArrayLike, patch: np.ndarray) -> None:
        """Above the quad's first corner, at which a text starts."""
        x, y = self.place(quad)[0]
        self.paste(patch, x - self.stroke, y - len(patch))

    def paste(self, patch: np.ndarray, x: int, y: int) -> None:
        """As near to (x, y) as the picture's edges allow."""
        patch = patch[: self.height, : self.width]
        height, width = patch.shape[:2]
        x, y = min(max(x, 0), self.width - width), min(max(y, 0), self.height - height)
        self.pixels[y : y + height, x : x + width] = patch


def render(text: str, font: Font, colour: Colour) -> np.ndarray:
    """Black type on a patch of colour."""
    left, top, right, bottom = map(round, font.getbbox(text))
    margin = max((bottom - top) // 5, 2)
    patch = Image.new("RGB", (right - left + 2 * margin, bottom - top + 2 * margin), colour)
    ImageDraw.Draw(patch).text((margin - left, margin - top), text, BLACK, font)
    return np.asarray(patch)
