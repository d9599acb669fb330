"""A line's frames, aligned and averaged: what follows the line, notices a change in it, and is read.

A stack has a canvas, on which the line lies along x and is HEIGHT pixels high. Its `pose` takes the canvas
to the frame. Frames are compared on a *plane*: one channel of the line and its rim, at half that size.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...images.crops import SQUARE
from .geometry import heading, moved, shift
from .motion import ALIKE, Scene, best_match, clearest_channel

# In pixels of the canvas.
HEIGHT, LONGEST = 32, 3200
MARGIN = np.array([32, 12])
RIM = np.array([20, 4])
"""The part of the margin that is compared. It shows a further character, but not the next row."""
_LINE = np.s_[MARGIN[1] : -MARGIN[1], MARGIN[0] : -MARGIN[0]]

# In pixels of the plane.
SEARCH = 5
"""How far a line may lie from where it is expected."""
CHARACTER = 8
"""The narrowest stretch whose change must be noticed."""
NUDGE = 0.4
"""After a longer step than this, the frame is cut and fitted again."""

CERTAIN = 0.85  # correlation, above which all that was sought is there, and no other place is tried
# Misfits are mean squared differences over a character, in variances of the line.
LEAST_MISFIT, MOST_MISFIT = 0.02, 0.6
ABOVE_USUAL = 2.5
DEPTH = 12  # frames' worth of weight, past which older ones fade
SHARP_FRAMES = 6  # the power of its sharpness by which a frame is weighted
LENS_BLUR = 0.8  # pixels of the frame: about what a lens, a sensor and compression take from sharp text
CLOSEUP = 2  # times the canvas, which makes a line as high as the journal keeps one
STIFFNESS = 0.02  # keeps a fit from bending a line whose few strokes cannot tell it how


@dataclass(frozen=True, slots=True)
class Fit:
    """How one frame compares with a stack."""

    pose: np.ndarray
    correlation: float
    misfit: float
    """That of the character that fits worst, once light, blur and perspective are allowed for."""
    median_misfit: float
    """That of a typical character, which shows the noise, since a change seldom touches most of them."""
    is_complete: bool
    """The frame shows all that the stack does."""
    sharpness: float
    """The energy of its edges. It grows with focus, and with size until the line is as high as the plane."""
    crispness: float
    """Sharpness for each unit of contrast."""


class Template:
    """A plane, and the ways in which it may differ and still be the same text."""

    def __init__(self, plane: np.ndarray) -> None:
        self.plane = plane = _smoothed(plane)
        self.plane -= plane.mean()
        self.variance = max(float(plane.var()), 1.0)
        self._strokes = _strokes(plane)

    @cached_property
    def basis(self) -> np.ndarray:
        """(10, rows, columns): gain, brightness, blur each way, and the six terms of an affine motion."""
        plane = self.plane
        dx, dy, dxx, dyy = (
            cv2.Sobel(plane, -1, *order, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)
            for order in ((1, 0), (0, 1), (2, 0), (0, 2))
        )
        y, x = (np.linspace(-1, 1, count, dtype=np.float32) for count in plane.shape)
        y = y[:, None]
        return np.array([plane, np.ones_like(plane), dxx, dyy, dx * x, dx * y, dx, dy * x, dy * y, dy])

    def locate(self, around: np.ndarray, span: slice) -> tuple[float, Sequence[int], slice] | None:
        """Seek `span` in a picture with a margin. Return the correlation, the corner and the part found.

        That is all of it, or one end where something hides the rest.
        """
        length, strokes = span.stop - span.start, _strokes(_smoothed(around))

        def search(part: slice) -> tuple[float, Sequence[int], slice]:
            wanted = self._strokes[:, span][:, part]
            if cv2.meanStdDev(wanted)[1] < cv2.meanStdDev(self._strokes)[1] / 2:  # It is blank.
                return 0, (0, 0), part
            return *best_match(wanted, strokes[:, part.start : part.stop + 2 * SEARCH]), part

        whole, end = search(slice(0, length)), max(length // 3, 4 * CHARACTER)
        if whole[0] < CERTAIN and length > 1.5 * end:
            best = max(search(slice(0, end)), search(slice(length - end, length)), key=lambda found: found[0])
            if best[0] > max(CERTAIN, whole[0] + 0.15):
                return max(whole[0], ALIKE), best[1], best[2]
        return whole if whole[0] >= ALIKE else None

    def explain(self, plane: np.ndarray, span: slice, part: slice) -> tuple[np.ndarray, np.ndarray]:
        """Return the motion from `plane` to this one, by least squares over `part`, and the residual.

        This is one Lucas-Kanade step. The residual is in standard deviations of the line.
        """
        basis = self.basis[:, :, span]
        fitted = basis[:, :, part].reshape(len(basis), -1)
        normal = (fitted @ fitted.T).astype(np.float64)
        # One end says how the line has shifted, but not how it has stretched or turned.
        bending = STIFFNESS if fitted.size == basis.size else 1e3
        stiffness = np.full(len(basis), 1e-3)
        stiffness[4:] += (normal[6, 6] + normal[9, 9]) * np.tile([bending, 4 * bending, STIFFNESS / 10], 2)
        terms = np.linalg.solve(normal + np.diag(stiffness), fitted @ plane[:, part].ravel())
        gain = max(terms[0], 0.05)
        residual = plane - (terms.astype(np.float32) @ basis.reshape(len(basis), -1)).reshape(plane.shape)
        return (terms[4:] / gain).reshape(2, 3).clip(-1, 1), residual / (gain * math.sqrt(self.variance))


class Stack:
    def __init__(self, quad: np.ndarray) -> None:
        """`quad` is in the frame, with a long side first. The stack is empty until `add`."""
        turn = shift(angle=heading(quad))
        along, across = moved(quad, turn.T).T
        scale = max(np.ptp(across) / HEIGHT, np.ptp(along) / LONGEST, 1 / HEIGHT)
        self.size = np.array([2 * max(round(np.ptp(along) / scale / 2), 1), HEIGHT]) + 2 * MARGIN
        self.pose = turn @ shift(along.min(), across.min(), scale) @ shift(*-MARGIN)
        self.pixels = np.zeros((0, 0, 3), np.float32)
        self.frames = 0
        self.sharpness = self.crispness = 0.0
        self.unread = 0.0
        """The share of `pixels` that has come since `mark_read`."""
        self._usual: float | None = None
        self._weight = 0.0
        self._channel = 0
        self._span = slice(0)
        self._template: Template | None = None
        self._plane_size = (self.size // 2 - MARGIN + RIM).tolist()
        self._corners = self.size * SQUARE.astype(np.float64)

    @property
    def scale(self) -> float:
        """Pixels of the frame for each one of the canvas, along the line."""
        return math.hypot(self.pose[0, 0], self.pose[1, 0])

    def fit(self, scene: Scene, pose: np.ndarray) -> Fit | None:
        """Find the line near `pose`. None if it is not there."""
        shown = self._span_in(scene, pose)
        span = slice(max(shown.start, self._span.start), min(shown.stop, self._span.stop))
        length, full_length = span.stop - span.start, self._span.stop - self._span.start
        if length < max(min(2 * CHARACTER, full_length), 2):
            return None
        if self._template is None:
            (left, top), (right, bottom) = MARGIN - RIM, self.size - MARGIN + RIM
            inner = self.pixels[top:bottom, left:right, self._channel]
            self._template = Template(cv2.resize(inner, self._plane_size, interpolation=cv2.INTER_AREA))
        template, (columns, rows) = self._template, self._plane_size

        around = self._cut_plane(scene, pose, SEARCH)[:, span.start : span.stop + 2 * SEARCH]
        if not (found := template.locate(around, span)):
            return None
        correlation, (x, y), part = found
        plane = around[y : y + rows, x : x + length]
        if (deviation := cv2.meanStdDev(plane)[1].item()) < 1:
            return None
        pose = pose @ shift(2 * (x - SEARCH), 2 * (y - SEARCH))
        # From the canvas to the coordinates of the template's basis, which run from -1 to 1.
        to_basis = np.diag([1 / columns, 1 / rows, 1]) @ shift(*(-self.size / 2))
        for is_last in (False, True):
            step, residual = template.explain(_smoothed(plane), span, part)
            pose = pose @ (np.eye(3) - 2 * np.vstack([step @ to_basis, np.zeros(3)]))
            if is_last or np.abs(step).sum(1).max() < NUDGE:
                break
            plane = self._cut_plane(scene, pose)[:, span]

        misfits = cv2.blur(np.square(residual).mean(0, keepdims=True), (CHARACTER, 1))[0]
        worst, median = np.sort(misfits)[[-1, length // 2]].tolist()
        is_complete, sharpness = length >= full_length - 1, _sharpness(plane)
        return Fit(pose, correlation, worst, median, is_complete, sharpness, sharpness / deviation**2)

    def agrees_with(self, fit: Fit) -> bool:
        return fit.misfit < self.tolerance(fit)

    def tolerance(self, fit: Fit) -> float:
        """Return the misfit that noise and shake explain, by past frames or else by the rest of this one."""
        usual = ABOVE_USUAL * fit.median_misfit if self._usual is None else self._usual
        return min(LEAST_MISFIT + ABOVE_USUAL * usual, MOST_MISFIT)

    def cover(self, scene: Scene, pose: np.ndarray) -> float:
        """Return how much the worst column differs in nearly all rows, in standard deviations of the line.

        What stands in front hides the board above, below and between the strokes. New text does not, and a
        board that has changed its colour, to highlight new text, differs as much all along the line.
        """
        now = scene.cut(pose, self.size.tolist()).astype(np.float32)
        differences = cv2.transform(np.abs(cv2.blur(now - self.pixels, (5, 3))), np.ones((1, 3)) / 3)
        least, median = np.sort(differences, axis=0)[[len(now) // 5, len(now) // 2]]
        throughout = cv2.blur(median[None, _LINE[1]], (HEIGHT, 1)).min()
        return float((least.max() - throughout) / max(self.pixels[_LINE][:, :, self._channel].std(), 1))

    def mark_read(self) -> None:
        self.unread = 0.0

    def expect(self, fit: Fit) -> None:
        """Learn from a frame that is known to show the same text."""
        misfit = min(fit.misfit, MOST_MISFIT)
        self._usual = misfit if self._usual is None else self._usual + 0.3 * (misfit - self._usual)

    def begin(self, scene: Scene) -> None:
        self.pixels = self._cut_canvas(scene)
        self._channel = clearest_channel(self.pixels[_LINE])
        self._span = self._span_in(scene, self.pose)
        plane = self._cut_plane(scene, self.pose)
        self.sharpness = _sharpness(plane)
        self.crispness = self.sharpness / max(float(plane.var()), 1.0)
        self.frames, self.unread, self._weight = 1, 1.0, 1.0

    def add(self, scene: Scene, fit: Fit) -> None:
        """Average in the frame. A sharper one counts for more, so a line that comes near soon looks it."""
        weight = min(max(fit.sharpness / self.sharpness, 0.3), 2) ** SHARP_FRAMES
        share = weight / (self._weight + weight)
        cv2.accumulateWeighted(self._cut_canvas(scene), self.pixels, share)
        before = self.sharpness
        self.sharpness += share * (fit.sharpness - self.sharpness)
        self.crispness += share * (fit.crispness - self.crispness)
        self._weight = min((self._weight + weight) * (before / self.sharpness) ** SHARP_FRAMES, DEPTH)
        self.unread += share * (1 - self.unread)
        self.frames += 1
        self._template = None

    def picture(self, sharpening: float = 0) -> np.ndarray:
        """Return the canvas as uint8. Sharpening raises noise, so it grows as frames average that away."""
        pixels, amount = self.pixels, sharpening * (1 - 1 / math.sqrt(self.frames))
        soft = cv2.GaussianBlur(pixels, (0, 0), min(LENS_BLUR / self.scale, HEIGHT / 8)) if amount else pixels
        return cv2.addWeighted(pixels, 1 + amount, soft, -amount, 0, dtype=cv2.CV_8U)

    def closeup(self, scene: Scene) -> np.ndarray:
        """The canvas as this frame alone shows it, at CLOSEUP times the size."""
        return scene.cut(self.pose @ shift(0, 0, 1 / CLOSEUP), (CLOSEUP * self.size).tolist())

    def _span_in(self, scene: Scene, pose: np.ndarray) -> slice:
        """The plane's columns in which the frame shows the line from top to bottom, or nearly."""
        corners = moved(self._corners, pose)
        if corners.min() >= 0 and (corners <= scene.size).all():
            return slice(0, self._plane_size[0])
        x = 2 * np.arange(self._plane_size[0]) + 1 + (MARGIN - RIM)[0]
        y = np.array([MARGIN[1] + RIM[1], MARGIN[1] + HEIGHT - RIM[1]])[:, None]
        inside = np.ones(len(x), bool)
        for (a, b, c), limit in zip(pose[:2].tolist(), scene.size, strict=True):
            inside &= (np.abs(a * x + (b * y + c - limit / 2)) <= limit / 2).all(0)
        columns = inside.nonzero()[0]
        return slice(int(columns[0]), int(columns[-1]) + 1) if len(columns) else slice(0, 0)

    def _cut_canvas(self, scene: Scene) -> np.ndarray:
        return scene.cut(self.pose, self.size.tolist(), cubic=self.scale < 0.7).astype(np.float32)

    def _cut_plane(self, scene: Scene, pose: np.ndarray, margin: int = 0) -> np.ndarray:
        size = [side + 2 * margin for side in self._plane_size]
        left, top = MARGIN - RIM - 2 * margin
        colour = scene.cut(pose @ shift(left, top, 2), size)
        return colour[:, :, self._channel].astype(np.float32)


def _smoothed(plane: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(plane, (3, 3), 0, borderType=cv2.BORDER_REPLICATE)


def _strokes(plane: np.ndarray) -> np.ndarray:
    """Take out what is broader than a stroke. A shadow's edge would otherwise carry a track off."""
    return plane - cv2.blur(plane, (2 * SEARCH + 1,) * 2, borderType=cv2.BORDER_REPLICATE)


def _sharpness(plane: np.ndarray) -> float:
    """Multiply the edges' energy along and across, since a sweep blurs in one direction only."""
    return max(cv2.norm(plane[1:], plane[:-1]) * cv2.norm(plane[:, 1:], plane[:, :-1]) / plane.size, 1e-3)
