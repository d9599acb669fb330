"""What the verifier should say of each column of a strip."""

from __future__ import annotations

import numpy as np

from edge_reader.finding.tables import points_of
from edge_reader.finding.verify.strips import STACKED, UPRIGHT, UPSIDE_DOWN

from .truth import UNKNOWN, Truth, inside, offsets

TARGET = np.dtype(
    [(name, np.float32) for name in ("text", "weight", "top", "base", "is_exact", "pose", "script")]
)
"""One column: the share of it that is text and how much that counts, the line's edges in heights from the
middle, whether they follow the text exactly, and the indices of its pose and script or UNKNOWN."""

# A strip shows a line if they differ by less than the first of each pair, and misses it past the second.
TURN = np.cos(np.radians([25, 38]))
SMALLER, LARGER = (0.56, 0.46), (1.9, 2.6)  # the line's height over the strip's
OFFSET = (0.38, 0.52)  # of the greater height
IGNORED = 0.3, 4  # An ignored region hides a strip if its height over the strip's is in this range.
END_WEIGHT = 2.0  # for columns within a height of a line's end


def column_targets(bands: np.ndarray, columns: np.ndarray, spacing: np.ndarray, truth: Truth) -> np.ndarray:
    """A TARGET for each column, for strips whose columns lie `spacing` heights apart."""
    strip = np.repeat(np.arange(len(bands)), columns)
    place = np.arange(len(strip)) - (columns.cumsum() - columns)[strip]
    height, pitch, angle = bands["height"][strip], (spacing * bands["height"])[strip], bands["angle"][strip]
    points = points_of(bands)[strip] + np.exp(1j * angle) * pitch * (place - (columns[strip] - 2) / 2)
    targets = np.zeros(len(strip), TARGET)
    targets["weight"], targets["pose"], targets["script"] = 1, UNKNOWN, UNKNOWN
    if len(truth.ignored):
        ratio = np.minimum(truth.ignored["length"], truth.ignored["height"]) / height[:, None]
        targets["weight"] = ~(
            inside(points, truth.ignored) & (ratio > IGNORED[0]) & (ratio < IGNORED[1])
        ).any(1)
    if len(truth.bands):
        _mark_lines(targets, points, angle, height[:, None], pitch, truth)
    is_blank = place == columns[strip] - 1
    targets["text"][is_blank] = targets["weight"][is_blank] = 0
    return targets


def _mark_lines(
    targets: np.ndarray,
    points: np.ndarray,
    angle: np.ndarray,
    height: np.ndarray,
    pitch: np.ndarray,
    truth: Truth,
) -> None:
    where, lines = offsets(points, truth.bands), truth.bands
    cosine = np.cos(angle[:, None] - lines["angle"])
    beyond = abs(where.real) - lines["length"] / 2
    local = np.maximum(lines["height"] + lines["taper"] * where.real, 1e-3)
    ratio, offset = local / height, abs(where.imag) / np.maximum(local, height)
    shown, near = (
        (abs(cosine) > TURN[i]) & (ratio > SMALLER[i]) & (ratio < LARGER[i]) & (offset < OFFSET[i])
        for i in (0, 1)
    )
    covered = np.clip(0.5 - beyond / pitch[:, None], 0, 1)
    misfit = np.where(shown & (covered > 0), offset + abs(np.log(ratio)) + 1 - covered, np.inf)
    best = np.arange(len(points)), misfit.argmin(1)
    is_text = np.isfinite(misfit[best])

    targets["weight"][(near & (covered > 0)).any(1)] = 0
    targets["weight"][is_text] = 1
    targets["weight"][(shown & (abs(beyond) < local)).any(1)] *= END_WEIGHT
    targets["text"] = is_text * covered[best]
    unit = height[:, 0] * np.maximum(abs(cosine[best]), TURN[0])
    middle = -np.sign(cosine[best]) * where.imag[best]
    targets["top"], targets["base"] = is_text * (middle + np.array([[-0.5], [0.5]]) * local[best]) / unit
    targets["is_exact"] = truth.is_exact
    pose, backwards = truth.poses[best[1]], cosine[best] < 0
    pose = np.select(
        [backwards & (pose == UPRIGHT), backwards & (pose == STACKED)], [UPSIDE_DOWN, UNKNOWN], pose
    )
    targets["pose"], targets["script"] = np.where(is_text, [pose, truth.scripts[best[1]]], UNKNOWN)
