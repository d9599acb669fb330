"""Groups the blobs of each chosen line into characters (paper, 8.2).

A line holds the same text in several layers of blobs, so the best layer is taken alone. Dynamic
programming then cuts its ink, which joins the parts of a Hangul syllable and divides letters that touch.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...scripts import info_of
from ..blobs.table import Blobs
from ..classify.cascade import Likely
from ..tables import ranges, take
from .members import Members
from .terms import Candidates

CLEAR_HEIGHT = 30  # pixels. In a layer where a line is lower than this, its characters begin to run together.
COARSENESS = 0.7  # the power by which that counts against the layer
FAINTEST = 0.55  # of the contrast of the layer's text; a fainter blob is dirt
MOST_OVERHANG = 0.4  # heights
KEPT_WHOLE = 0.8  # A blob with this share of its ink in one character is all in that one.
SLIVER = 0.03  # heights squared. To cut less than this off a blob costs less in proportion.
SMALLEST = 0.35  # heights. Anything smaller both ways is a speck or a full stop.
MOST_PIECES = 24  # in one character
STRETCHES = np.linspace(-0.5, 0.5, 7)  # The logarithms of how much wider than usual a typeface may be.


@dataclass(frozen=True, slots=True)
class Costs:
    """What the cutting of a line minimises. Distances are in heights of the line."""

    usual_width: float
    character: float
    narrow: float
    """For each squared logarithm by which a character is narrower than the typeface's width."""
    wide: float
    stretch: float
    """Likewise for the typeface's width against the usual one, once a line."""
    gap: float
    """For blank space inside a character."""
    sever: float
    """For each blob that a cut divides."""
    ink: float
    """For the length of a cut through ink."""


SQUARE = Costs(usual_width=0.65, character=0.03, narrow=0.4, wide=5, stretch=1, gap=2, sever=0.15, ink=1)
NARROW = Costs(usual_width=0.41, character=0.01, narrow=0.05, wide=1.5, stretch=2, gap=6, sever=0.3, ink=1)


def find_characters(
    lines: Candidates, scripts: Sequence[str], blobs: Blobs, likely: Likely
) -> list[np.ndarray]:
    """For each line, (characters, 4, 2) quads in reading order, with corners as in `quads_of`.

    The `likely` blobs choose the layer. Then all of its `blobs`
    count, because a dot or a bar does not look like text by itself.
    """
    voters, members = (
        Members.of(lines.bands, likely.blobs.properties),
        Members.of(lines.bands, blobs.properties),
    )
    heights = lines.bands["height"][voters.line] / 2.0 ** likely.blobs.components["level"][voters.blob]
    fit = 1 - abs(voters.rows["above"]) - abs(voters.rows["below"])
    votes = likely.text[voters.blob] * voters.rows["width"] * fit.clip(0.01)
    votes *= np.minimum(heights / CLEAR_HEIGHT, 1) ** COARSENESS
    overhangs = -np.minimum(members.rows["above"], members.rows["below"])
    characters = []
    for index, band in enumerate(lines.bands):
        own, held = voters.line == index, (members.line == index) & (overhangs < MOST_OVERHANG)
        ink = _best_layer(blobs.take(members.blob[held]), likely.blobs.take(voters.blob[own]), votes[own])
        costs = SQUARE if lines.vertical[index] or info_of(scripts[index]).square else NARROW
        characters.append(_characters_of(ink, band, costs) if len(ink) else np.empty((0, 4, 2)))
    return characters


def _best_layer(blobs: Blobs, voters: Blobs, votes: np.ndarray) -> Blobs:
    if not len(voters):
        return voters
    layers, theirs = blobs.layers, voters.layers
    best = np.bincount(theirs, votes).argmax()
    contrast = np.average(voters.properties["contrast"][theirs == best], weights=votes[theirs == best])
    return blobs.take((layers == best) & (blobs.properties["contrast"] >= FAINTEST * contrast))


def _pixels_of(blobs: Blobs) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's centre, as x + iy at its own level, and its blob."""
    counts = blobs.components["runs"]
    runs = take(blobs.runs, ranges(blobs.components["first_run"], counts))
    rows, starts, stops = runs["y"], runs["start"], runs["stop"]
    owners = np.arange(len(blobs)).repeat(counts).repeat(stops - starts)
    return ranges(starts, stops - starts) + 1j * rows.repeat(stops - starts) + (0.5 + 0.5j), owners


def _characters_of(ink: Blobs, band: np.ndarray, costs: Costs) -> np.ndarray:
    """Works in the band's frame, and in the pixels of the ink's level."""
    pixel = 2 ** int(ink.components["level"][0])
    centre, direction = complex(band["x"], band["y"]) / pixel, np.exp(1j * band["angle"])
    points, owners = _pixels_of(ink)
    points = (points - centre) / direction

    def height_at(along: np.ndarray) -> np.ndarray:
        return np.maximum(band["height"] / pixel + band["taper"] * along, band["height"] / pixel / 4)

    start = points.real.min() - 0.5
    columns = (points.real - start).astype(np.intp)
    profiles = _tabulate(owners, columns)
    cuts = cut_up(profiles, height_at(start + np.arange(profiles.shape[1] + 1)), costs)
    cells = cuts.searchsorted(columns, "right") - 1
    shares = _tabulate(owners, cells)
    is_whole = shares.max(1) >= KEPT_WHOLE * shares.sum(1)
    cells = np.where(is_whole[owners], shares.argmax(1)[owners], cells)

    order = cells.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    along, heights = points.real[order], height_at(points.real[order])
    across = points.imag[order] / heights
    left, top = np.minimum.reduceat([along - 0.5, across - 0.5 / heights], firsts, 1)
    right, base = np.maximum.reduceat([along + 0.5, across + 0.5 / heights], firsts, 1)
    along, across = np.stack([left, right, right, left], 1), np.stack([top, top, base, base], 1)
    corners = pixel * (centre + direction * (along + 1j * across * height_at(along)))
    is_character = np.maximum((right - left) / height_at(left), base - top) >= SMALLEST
    return np.stack([corners.real, corners.imag], 2)[is_character]


def _tabulate(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """How often each pair occurs."""
    shape = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def cut_up(profiles: np.ndarray, heights: np.ndarray, costs: Costs) -> np.ndarray:
    """The columns at which characters begin, and last the number of columns.

    `profiles` is (blobs, columns): the pixels of ink, of which the first and last column have some. `heights`
    is the line's height at each of the columns' edges.
    """
    places, tolls = _places_to_cut(profiles, heights, costs)
    # A character that ends at a place began at one of those before it.
    begins = np.maximum(np.arange(1, len(places))[:, None] - np.arange(1, MOST_PIECES + 1), 0)
    inked = np.flatnonzero(profiles.any(0))
    inked_before = inked.searchsorted(places)
    first, last = inked_before[begins], inked_before[1:, None] - 1
    width, height = inked[last] + 1 - inked[first], heights[places[1:], None]
    excess = np.log(width / height / costs.usual_width)[..., None] - STRETCHES
    plain = costs.character + tolls[1:, None] + costs.gap * (width - (last + 1 - first)) / height
    steps = plain[..., None] + np.where(excess > 0, costs.wide, costs.narrow) * excess**2
    return places[cheapest_path(steps, begins, costs.stretch * STRETCHES**2)]


def _places_to_cut(profiles: np.ndarray, heights: np.ndarray, costs: Costs) -> tuple[np.ndarray, np.ndarray]:
    """Both ends and each edge where a cut is cheaper than beside it, with what a cut there costs."""
    before, heights = profiles.cumsum(1), heights[1:-1]
    lesser = np.minimum(before, before[:, -1:] - before)[:, :-1] / heights**2
    through = np.minimum(profiles[:, :-1], profiles[:, 1:]) / heights
    tolls = (np.minimum(lesser / SLIVER, 1) * (costs.sever + costs.ink * through)).sum(0)
    tolls = np.concatenate([[0], tolls, [0]])
    inner = np.flatnonzero((tolls[1:-1] < tolls[:-2]) & (tolls[1:-1] <= tolls[2:])) + 1
    places = np.concatenate([[0], inner, [len(tolls) - 1]])
    return places, tolls[places]


def cheapest_path(steps: np.ndarray, origins: np.ndarray, entry: np.ndarray) -> list[int]:
    """The nodes on the cheapest way from the first to the last, keeping to one of several tariffs.

    To reach node n + 1 from node `origins[n, k]` costs `steps[n, k, tariff]`, and a tariff costs its `entry`.
    """
    totals = np.empty((len(steps) + 1, len(entry)))
    totals[0] = entry
    for node, (step, origin) in enumerate(zip(steps, origins, strict=True), 1):
        totals[node] = (totals[origin] + step).min(0)
    tariff = totals[-1].argmin()
    came_by = (totals[origins, tariff] + steps[..., tariff]).argmin(1)
    path = [len(steps)]
    while node := path[-1]:
        path.append(int(origins[node - 1, came_by[node - 1]]))
    return path[::-1]
