"""The labels of a drawn picture, and which of them a reader could not make out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from edge_reader.images import Frame

from ..labels import IGNORED, Label, write_icdar

SMALLEST = 6
"""Pixels of height below which a line is illegible."""
LEAST_LIKENESS = 0.35
"""The correlation between a line's ink and its pixels, below which the line is lost."""
LEAST_CONTRAST = 7
"""Grey levels between ink and ground, in the best of the three channels."""
PARTS = 3
"""A long line is judged in parts, and is lost if one of them is."""
STRIP_HEIGHT = 24


def save(picture: Path, jpeg: bytes, lines: Iterable[Label]) -> None:
    """The labels go first, so that a run that is stopped leaves no picture without them."""
    rounded = (replace(line, quad=line.quad.round().astype(int)) for line in lines)
    write_icdar(picture.with_suffix(".txt"), rounded)
    picture.write_bytes(jpeg)


def judged(lines: Iterable[Label], pixels: np.ndarray, ink: np.ndarray) -> list[Label]:
    """The lines that show in the picture, with the text of those that are cut off or illegible hidden."""
    size, layers = np.array(pixels.shape[1::-1]), np.dstack([pixels, ink])
    kept = []
    for line in lines:
        clipped = np.clip(line.quad, 0, size)
        if cv2.contourArea(clipped.astype(np.float32)) < 1:
            continue
        is_clear = np.abs(clipped - line.quad).max() <= 1 and _legible(line.quad, layers)
        kept.append(replace(line, quad=clipped) if is_clear else replace(line, text=IGNORED, ignored=True))
    return kept


def _legible(quad: np.ndarray, layers: np.ndarray) -> bool:
    if (height := Frame.of(quad).thickness) < SMALLEST:
        return False
    # The margin gives a solid character, such as a bare 1, some ground to differ from.
    scale, margin = min(1, STRIP_HEIGHT / height), 2
    across, down = (np.linalg.norm(quad[[1, 3]] - quad[0], axis=1) * scale).round().astype(int) + margin
    corners = np.array([(margin, margin), (across, margin), (across, down), (margin, down)], np.float32)
    view = cv2.getPerspectiveTransform(quad.astype(np.float32), corners)
    size = across + margin, down + margin
    strip = cv2.warpPerspective(layers, view, size, borderMode=cv2.BORDER_REPLICATE)
    # Detail alone counts: noise is finer than strokes, and a shadow or a glare is coarser.
    strip = cv2.GaussianBlur(strip.astype(np.float32), (3, 3), 0)
    detail = strip - cv2.blur(strip, (round(height * scale),) * 2)
    parts = np.array_split(detail, PARTS if max(size) > 2 * min(size) else 1, axis=int(across > down))
    inked = (part for part in parts if part[..., 3].std() >= detail[..., 3].std() / 2)
    return all(_shows(part.reshape(-1, 4)) for part in inked)


def _shows(detail: np.ndarray) -> bool:
    """Whether the ink, in the last of four columns, can be seen in any of the other three."""
    products = detail.T @ detail + 1e-3
    shared, seen, drawn = np.abs(products[3, :3]), products.diagonal()[:3], products[3, 3]
    likeness, contrast = shared / np.sqrt(seen * drawn), 255 * shared / drawn
    return bool(np.any((likeness >= LEAST_LIKENESS) & (contrast >= LEAST_CONTRAST)))
