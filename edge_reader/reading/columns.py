"""Sets a column of upright characters as a row, which is all that readers know."""

from __future__ import annotations

import math

import cv2
import numpy as np

from .crops import MARGIN
from .ink import find_ink

# Distances are in widths of the column's ink.
USUAL_PITCH, LEAST_PITCH, MOST_PITCH = 1.15, 0.55, 2.4
ODD_PITCH_COST = 0.6  # for a pitch e times the usual one, in shares of ink under a cut
SLACK = 0.3  # pitches by which a cut may move to find a gap
GAP = 0.15


def unstack(column: np.ndarray) -> np.ndarray | None:
    """A grey crop, dark on light, with the column's characters side by side. None if it is blank."""
    lying = find_ink(np.ascontiguousarray(column.swapaxes(0, 1)))
    if lying is None:
        return None
    ink = lying.T
    characters = []
    for cell in np.split(ink, _cuts(ink)):
        left, top, width, height = cv2.boundingRect((cell > 127).astype(np.uint8))
        if width:
            characters.append(cell[top : top + height, left : left + width])
    tallest = max(map(len, characters))
    side = math.ceil(GAP * tallest / 2)
    spare = [tallest - len(character) for character in characters]
    tiles = [np.pad(c, ((s // 2, s - s // 2), (side, side))) for c, s in zip(characters, spare, strict=True)]
    return 255 - np.pad(np.hstack(tiles), math.ceil(MARGIN * tallest))


def _cuts(ink: np.ndarray) -> list[int]:
    """The rows between characters. A gap alone does not tell: there are gaps inside 三 and 고 too.

    So try each number of evenly spaced characters, and keep the one whose cuts cross the least ink.
    """
    length, width = ink.shape
    inked = ink.mean(axis=1) / max(ink.mean(), 1)
    room = cv2.distanceTransform((inked < 0.05).astype(np.uint8)[None], cv2.DIST_L1, 3)[0]
    badness = inked - 0.01 * np.minimum(room / width, 1)  # among gaps, the middle of the widest

    def cut(count: int) -> tuple[float, list[int]]:
        pitch = length / count
        spans = [(round((k - SLACK) * pitch), round((k + SLACK) * pitch) + 1) for k in range(1, count)]
        rows = [start + int(badness[start:end].argmin()) for start, end in spans]
        crossed = inked[rows].mean() if rows else 0
        return crossed + ODD_PITCH_COST * math.log(pitch / width / USUAL_PITCH) ** 2, rows

    fewest = math.ceil(length / width / MOST_PITCH)
    most = max(int(length / max(width * LEAST_PITCH, 4)), fewest)
    return min(map(cut, range(fewest, most + 1)))[1]
