"""Finds the places that deserve a window. Distances are in pixels of the working picture."""

from __future__ import annotations

import cv2
import numpy as np

from ...images.sizes import halve, shrink
from ...workers import Workers
from ..bands import NO_BANDS, make_bands, quads_of
from ..budget import Meter
from ..effort import Effort
from ..model import Model
from ..scaling import Pyramid
from ..tables import join, take
from ..trace import Scan
from ..verify.strips import count_columns
from ..verify.verifier import Findings, Verifier

SMALL = 12  # A line that is higher than this needs no window.
LEAST_QUALITY = 0.2  # of a small candidate that is a lead

FINENESS = 1.5  # Strokes are counted at this many times the working size,
CELL = 4  # in square cells of so many of those pixels.
SPOT, SURROUND, APART = (5, 2), 3, (5, 11)  # cells: a word's width and height; to its ground; between spots
LEAST_STROKES, CLEAR_STROKES = 1.5, 3.0  # grey levels a pixel, above the ground's

UNPROBED = 1  # The best spots are leads whatever the verifier says, since it misses the smallest text.
PROBE_LENGTH, PROBE_HEIGHT = 10, 5
PROBE_MARGIN = 1.0  # heights
LEAST_PROMISE = 1.5  # the verifier's logit, summed over a line's length in heights


def find_leads(
    scan: Scan, model: Model, effort: Effort, meter: Meter, workers: Workers
) -> tuple[np.ndarray, float]:
    """Quads in the user's pixels, the best first: small lines that are expected, probed or candidates.

    Also the height of the lowest that is more than a faint spot, or else infinity.
    """
    candidates, pyramid = scan.candidates, scan.pyramid
    order = np.argsort(-candidates.quality, kind="stable")
    doubted = take(candidates.bands, order[candidates.quality[order] >= LEAST_QUALITY])
    # Counting strokes costs less than finding blobs does.
    has_time = meter.has_time_for(pyramid.size[0] * pyramid.size[1])
    spots, strokes = find_spots(pyramid) if has_time else (NO_BANDS, 0)
    probed = _probe(spots[: effort.most_probes], pyramid, model, meter, workers)
    seen = join(scan.expected, probed, doubted)
    seen = take(seen, seen["height"] < SMALL)
    lowest = seen["height"].min(initial=PROBE_HEIGHT if strokes >= CLEAR_STROKES else np.inf)
    return scan.place.quads(quads_of(join(seen, spots[:UNPROBED]))), float(lowest)


def find_spots(pyramid: Pyramid) -> tuple[np.ndarray, float]:
    """Level bands where thin upright strokes crowd, with fewer above and below. The most crowded first.

    Text this small has run together and gives no blobs, but it still has that texture. The number is the
    first spot's strokes.
    """
    width, height = (round(FINENESS * side) for side in pyramid.size)
    if min(width, height) < 2 * CELL:
        return NO_BANDS, 0
    grey = shrink(pyramid.detail, (width, height))
    left, middle, right = grey[:, :-2], grey[:, 1:-1], grey[:, 2:]
    # How far a pixel is brighter, or darker, than both of its neighbours. An edge has none of this.
    strokes = cv2.add(cv2.subtract(middle, cv2.max(left, right)), cv2.subtract(cv2.min(left, right), middle))
    crowding = cv2.blur(halve(halve(strokes)).astype(np.float32), SPOT)
    padded = np.pad(crowding, ((SURROUND, SURROUND), (0, 0)))
    crowding -= (padded[: -2 * SURROUND] + padded[2 * SURROUND :]) / 2
    is_peak = (crowding >= cv2.dilate(crowding, np.ones(APART, np.uint8))) & (crowding > LEAST_STROKES)
    rows, columns = np.divmod(np.flatnonzero(is_peak), crowding.shape[1])
    order = np.argsort(-crowding[rows, columns], kind="stable")
    spots = make_bands(np.tile([0, 0, 0, PROBE_LENGTH, PROBE_HEIGHT, 0], (len(order), 1)))
    # A spot is two cells high, so its middle is the upper edge of its own cell.
    spots["x"], spots["y"] = (CELL * (columns[order] + 0.5) + 1) / FINENESS, CELL * rows[order] / FINENESS
    return spots, float(crowding[rows, columns].max(initial=0))


def _probe(spots: np.ndarray, pyramid: Pyramid, model: Model, meter: Meter, workers: Workers) -> np.ndarray:
    """The lines that the verifier sees at those spots. It tells text from foliage and brickwork."""
    assert model.verifier
    columns = count_columns(spots, PROBE_MARGIN)
    count = np.count_nonzero(columns.cumsum() <= meter.afford("verify", int(columns.sum())))
    if not count:
        return NO_BANDS
    asked = Findings.unseen(spots[:count], np.zeros(count), len(model.scripts))
    seen = Verifier(model.verifier, model.taper_gain, pyramid.planes, workers).look(asked, columns[:count])
    promise = seen.measures["logit"] * seen.bands["length"] / seen.bands["height"]
    order = np.argsort(-promise, kind="stable")
    return take(seen.bands, order[promise[order] >= LEAST_PROMISE])
