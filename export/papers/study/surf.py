"""Speeded-up robust features (Bay, Ess, Tuytelaars and Van Gool 2008). No OpenCV wheel has them."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

OCTAVES = 3
FILTERS_PER_OCTAVE = 4
SCALE_PER_LOBE = 0.4  # the 9x9 filter, with lobes of 3 pixels, stands for a Gaussian of sigma 1.2
DXY_WEIGHT = 0.9
WEAKEST_RESPONSE = 25.0  # grey levels squared
SECTOR = np.pi / 3
SECTOR_STEPS = 72
GRID, SAMPLES = 4, 5  # squares along the descriptor's side, and samples along a square's
DESCRIPTOR_SIZE = GRID * GRID * 4
BORDER = 200  # pixels: more than the turned descriptor of the largest scale reaches


@dataclass(frozen=True, slots=True)
class Keypoints:
    """The interest points of one picture, strongest first."""

    points: np.ndarray
    """(n, 2): x and y."""
    scales: np.ndarray
    """(n,): sigma, in pixels."""
    angles: np.ndarray
    """(n,): radians, from the x axis towards the y axis."""
    descriptors: np.ndarray
    """(n, 64) float32, each of unit length."""


class Integral:
    """Sums over boxes in four look-ups. The picture's edge is repeated, so a box may hang over it."""

    def __init__(self, grey: np.ndarray) -> None:
        self.height, self.width = grey.shape
        self.sums = cv2.integral(cv2.copyMakeBorder(grey, *[BORDER] * 4, cv2.BORDER_REPLICATE))

    def boxes(self, left: int, top: int, width: int, height: int, step: int) -> np.ndarray:
        """The sum over a box at this offset from every `step`th pixel."""

        def corner(x: int, y: int) -> np.ndarray:
            return self.sums[BORDER + y :, BORDER + x :][: self.height : step, : self.width : step]

        right, bottom = left + width, top + height
        return corner(right, bottom) - corner(left, bottom) - corner(right, top) + corner(left, top)

    def haar(self, at: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """Wavelets of side 2 x `reach`. Positions come in as x + iy, and responses go out as dx + i dy."""
        stride = self.sums.shape[1]
        centre = (at.imag + BORDER + 1).astype(np.intp) * stride + (at.real + BORDER + 1).astype(np.intp)
        across = np.maximum(np.rint(reach), 1).astype(np.intp)
        down = across * stride
        nw, n, ne, w, e, sw, s, se = (
            self.sums.take(centre + (y * down + x * across)) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y
        )
        return (se - ne + sw - nw - 2 * (s - n)) + 1j * (se - sw + ne - nw - 2 * (e - w))


def hessian(integral: Integral, lobe: int, step: int) -> np.ndarray:
    """The determinant of the Hessian by box filters of side 3 x `lobe`, at every `step`th pixel."""
    side, breadth, box = 3 * lobe, 2 * lobe - 1, integral.boxes
    outer, inner, flank = -(side // 2), -(lobe // 2), 1 - lobe
    dxx = box(outer, flank, side, breadth, step) - 3 * box(inner, flank, lobe, breadth, step)
    dyy = box(flank, outer, breadth, side, step) - 3 * box(flank, inner, breadth, lobe, step)
    dxy = box(1, 1, lobe, lobe, step) + box(-lobe, -lobe, lobe, lobe, step)
    dxy -= box(1, -lobe, lobe, lobe, step) + box(-lobe, 1, lobe, lobe, step)
    xx, yy, xy = (response.astype(np.float32) / side**2 for response in (dxx, dyy, dxy))
    return xx * yy - (DXY_WEIGHT * xy) ** 2


def peaks(integral: Integral, octave: int) -> np.ndarray:
    """Rows of x, y, scale and response: the maxima over 3x3x3 neighbours, placed between the samples."""
    step, lobe_step = 1 << octave, 2 << octave
    lobes = 1 + lobe_step * np.arange(1, FILTERS_PER_OCTAVE + 1)
    stack = np.stack([hessian(integral, int(lobe), step) for lobe in lobes])
    nearby = np.stack([cv2.dilate(layer, None) for layer in stack])
    highest = np.maximum(np.maximum(nearby[:-2], nearby[1:-1]), nearby[2:])
    is_peak = stack[1:-1] >= np.maximum(highest, WEAKEST_RESPONSE)
    at = np.argwhere(is_peak[:, 1:-1, 1:-1]) + 1
    response = stack[tuple(at.T)]
    before, after = (stack[tuple((at[:, None] + way * np.eye(3, dtype=int)).T)].T for way in (-1, 1))
    bend = np.maximum(2 * response[:, None] - before - after, 1e-6)
    layer, y, x = (at + (after - before) / (2 * bend)).T
    return np.stack([x * step, y * step, SCALE_PER_LOBE * (lobes[0] + layer * lobe_step), response], axis=1)


def lattice(side: int) -> np.ndarray:
    """(side, side) positions x + iy, one apart and centred on zero."""
    steps = np.arange(side) - (side - 1) / 2
    return steps + 1j * steps[:, None]


def gaussian(at: np.ndarray, sigma: float) -> np.ndarray:
    return np.exp(-(np.abs(at) ** 2) / (2 * sigma**2))


DISC = lattice(13)[np.abs(lattice(13)) < 6]
DISC_WEIGHTS = gaussian(DISC, 2.0)
SQUARE = lattice(GRID * SAMPLES).ravel()
SQUARE_WEIGHTS = gaussian(SQUARE, 3.3)
_STEPS = np.arange(SECTOR_STEPS)
IN_SECTOR = (_STEPS[:, None] - _STEPS) % SECTOR_STEPS < round(SECTOR_STEPS * SECTOR / (2 * np.pi))


def orient(integral: Integral, centres: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The direction of the longest sum of wavelet responses that lie in one sliding sector."""
    responses = integral.haar(centres[:, None] + scales[:, None] * DISC, 2 * scales[:, None]) * DISC_WEIGHTS
    steps = np.floor(np.angle(responses) * (SECTOR_STEPS / (2 * np.pi))).astype(np.intp) % SECTOR_STEPS
    each = np.arange(len(centres))
    by_step = np.zeros((len(centres), SECTOR_STEPS), complex)
    np.add.at(by_step, (each[:, None], steps), responses)
    sums = by_step @ IN_SECTOR
    return np.angle(sums[each, np.abs(sums).argmax(axis=1)])


def describe(integral: Integral, centres: np.ndarray, scales: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """The sums of dx, dy, |dx| and |dy| in each square of a grid that is turned with the point."""
    turn = np.exp(1j * angles)[:, None]
    responses = integral.haar(centres[:, None] + scales[:, None] * turn * SQUARE, scales[:, None])
    responses *= turn.conj() * SQUARE_WEIGHTS
    parts = np.stack([responses.real, responses.imag, abs(responses.real), abs(responses.imag)], axis=1)
    rows = parts.reshape(-1, 4, GRID, SAMPLES, GRID * SAMPLES).sum(axis=3)
    sums = rows.reshape(-1, DESCRIPTOR_SIZE, SAMPLES).sum(axis=2)
    return (sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)).astype(np.float32)


def surf(grey: np.ndarray, most: int) -> Keypoints:
    """Find and describe the `most` strongest interest points of a uint8 picture of up to 6 megapixels."""
    integral = Integral(grey)
    found = np.concatenate([peaks(integral, octave) for octave in range(OCTAVES)])
    found = found[np.argsort(-found[:, 3], kind="stable")[:most]]
    centres, scales = found[:, 0] + 1j * found[:, 1], found[:, 2]
    angles = orient(integral, centres, scales)
    return Keypoints(found[:, :2], scales, angles, describe(integral, centres, scales, angles))
