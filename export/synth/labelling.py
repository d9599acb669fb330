"""The labels of a drawn picture, and which of them a reader could not make out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from ..labels import IGNORED
from .camera import thickness

SMALLEST = 6
"""Pixels of height below which a line is illegible."""
LEAST_LIKENESS = 0.35
"""The correlation between a line's ink and its pixels, below which the line is lost."""
LEAST_CONTRAST = 7
"""Grey levels between ink and ground, in the best of the three channels."""
PARTS = 3
"""A long line is judged in parts, and is lost if one of them is."""
STRIP_HEIGHT = 24


@dataclass(frozen=True)
class DrawnLine:
    quad: np.ndarray
    """(4, 2), clockwise from the text's own top-left."""
    script: str
    text: str


def label_rows(lines: Iterable[DrawnLine]) -> str:
    """The contents of a label file, in the ICDAR MLT form."""
    rows = ((*line.quad.round().astype(int).ravel(), line.script, line.text) for line in lines)
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def judged(lines: Iterable[DrawnLine], pixels: np.ndarray, ink: np.ndarray) -> list[DrawnLine]:
    """The lines that show in the picture, with the text of those that are cut off or illegible hidden."""
    size = np.array(pixels.shape[1::-1])
    kept = []
    for line in lines:
        clipped = np.clip(line.quad, 0, size)
        if cv2.contourArea(clipped.astype(np.float32)) < 1:
            continue
        if np.abs(clipped - line.quad).max() > 1 or not _legible(line.quad, pixels, ink):
            kept.append(DrawnLine(line.quad, line.script, IGNORED))
        else:
            kept.append(DrawnLine(clipped, line.script, line.text))
    return kept


def _legible(quad: np.ndarray, pixels: np.ndarray, ink: np.ndarray) -> bool:
    if (height := thickness(quad)) < SMALLEST:
        return False
    # The margin gives a solid character, such as a bare 1, some ground to differ from.
    scale, margin = min(1, STRIP_HEIGHT / height), 2
    across, down = (np.linalg.norm(quad[[1, 3]] - quad[0], axis=1) * scale).round().astype(int) + margin
    corners = np.array([(margin, margin), (across, margin), (across, down), (margin, down)], np.float32)
    view = cv2.getPerspectiveTransform(quad.astype(np.float32), corners)
    size = across + margin, down + margin
    strips = [
        cv2.warpPerspective(part, view, size, borderMode=cv2.BORDER_REPLICATE) for part in (pixels, ink)
    ]
    # Detail alone counts: noise is finer than strokes, and a shadow or a glare is coarser.
    strip = cv2.GaussianBlur(np.dstack(strips).astype(np.float32), (3, 3), 0)
    detail = strip - cv2.blur(strip, (round(height * scale),) * 2)
    parts = np.array_split(detail, PARTS if max(size) > 2 * min(size) else 1, axis=int(across > down))
    return all(
        _shows(part.reshape(-1, 4)) for part in parts if part[..., 3].std() >= detail[..., 3].std() / 2
    )


def _shows(detail: np.ndarray) -> bool:
    """Whether the ink, in the last of four columns, can be seen in any of the other three."""
    products = detail.T @ detail + 1e-3
    shared, seen, drawn = np.abs(products[3, :3]), products.diagonal()[:3], products[3, 3]
    likeness, contrast = shared / np.sqrt(seen * drawn), 255 * shared / drawn
    return bool(np.any((likeness >= LEAST_LIKENESS) & (contrast >= LEAST_CONTRAST)))
