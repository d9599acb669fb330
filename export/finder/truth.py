"""Labels as bands. Data sets disagree on where a line ends, so words and characters are chained."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_reader.finding.bands import bands_of, make_bands, quads_of
from edge_reader.finding.tables import BAND, points_of
from edge_reader.finding.verify.strips import STACKED, UPRIGHT
from edge_reader.scripts import SCRIPTS

from ..labels import Label

UNKNOWN = -1
COLUMN_ASPECT = 1.5  # A label of several characters that is this much taller than wide runs downwards.
STACKING_SCRIPTS = {name for name, row in SCRIPTS.items() if row.square}
# In heights.
WORD_GAP, NUMBER_GAP, MIXED_GAP, STACK_GAP = 1.0, 0.6, 0.4, 0.5
NARROWS = 0.08  # heights, from one end to the other
NARROWING_SHARE = 0.1  # of a folder's labels
PHRASE_SHARE = 0.05  # In a folder that has a box for each word, fewer Latin labels than this have a space.
MOST_HEIGHT_RATIO = 1.7
ALIGNED = 0.97  # the cosine of the angle between two labels of one line
MOST_STEP = 0.25  # of the lower label's height, by which it may stick out of the other
MAIN_SCRIPT = 0.8  # of a chain's length


@dataclass(frozen=True, slots=True)
class Truth:
    bands: np.ndarray
    scripts: np.ndarray
    """Indices into the model's scripts, or UNKNOWN."""
    poses: np.ndarray
    ignored: np.ndarray
    """Bands that count neither way."""
    is_exact: bool
    """The labels follow the text in perspective, and are not rectangles drawn round it."""


@dataclass(slots=True)
class Piece:
    band: np.void
    script: str | None
    pose: int
    is_character: bool


def truth_of(labels: Sequence[Label], scripts: Sequence[str], is_exact: bool = False) -> Truth:
    """Exact labels are taken for whole lines: where two stand close, a rule or a jump in size parts them."""
    pieces = [_piece_of(label) for label in labels if not label.ignored]
    pieces = pieces if is_exact else _chain(pieces)
    lone = [piece for piece in pieces if piece.is_character and piece.script in STACKING_SCRIPTS]
    stacks = _groups([_turned(piece) for piece in lone], STACK_GAP) if not is_exact else []
    for stack in (group for group in stacks if len(group) > 1):
        pieces = [piece for piece in pieces if all(piece is not lone[i] for i in stack)]
        pieces.append(_join([_turned(lone[i]) for i in stack]))
    return Truth(
        _bands_of(pieces),
        np.array(
            [scripts.index(piece.script) if piece.script in scripts else UNKNOWN for piece in pieces], int
        ),
        np.array([piece.pose for piece in pieces], int),
        bands_of(np.array([label.quad for label in labels if label.ignored]).reshape(-1, 4, 2)),
        is_exact,
    )


def are_exact(labels: Sequence[Label]) -> bool:
    """Whether a folder's labels are lines, enough of which narrow to show that they follow the text.

    The box of a single word narrows by chance, with a capital at one end or a corner set a pixel off.
    """
    labels = [label for label in labels if not label.ignored]
    is_phrase = [" " in label.text for label in labels if label.script == "latin" and label.text]
    if sum(is_phrase) < PHRASE_SHARE * len(is_phrase):
        return False
    bands = bands_of(np.array([label.quad for label in labels]).reshape(-1, 4, 2))
    return bool(is_narrowing(bands).sum() > NARROWING_SHARE * len(bands))


def is_narrowing(bands: np.ndarray) -> np.ndarray:
    return abs(bands["taper"]) * bands["length"] > NARROWS * bands["height"]


def offsets(points: np.ndarray, bands: np.ndarray) -> np.ndarray:
    """(points, bands) complex: along + i * across of each complex point, in each band's frame."""
    return (points[:, None] - points_of(bands)) * np.exp(-1j * bands["angle"])


def inside(points: np.ndarray, bands: np.ndarray) -> np.ndarray:
    where = offsets(points, bands)
    return (2 * abs(where.real) < bands["length"]) & (2 * abs(where.imag) < bands["height"])


def _bands_of(pieces: Sequence[Piece]) -> np.ndarray:
    return np.array([piece.band for piece in pieces], BAND)


def _piece_of(label: Label) -> Piece:
    band, is_character = bands_of(label.quad[None])[0], len(label.text.strip()) == 1
    if is_character or band["height"] < COLUMN_ASPECT * band["length"]:
        return Piece(band, label.script, UPRIGHT, is_character)
    # Tall Latin is usually on its side, and the label does not say which.
    pose = STACKED if label.script in STACKING_SCRIPTS else UNKNOWN
    return Piece(bands_of(np.roll(label.quad, -1, 0)[None])[0], label.script, pose, False)


def _turned(piece: Piece) -> Piece:
    return Piece(bands_of(np.roll(quads_of(_bands_of([piece])), -1, 1))[0], piece.script, STACKED, False)


def _chain(pieces: list[Piece]) -> list[Piece]:
    return [_join([pieces[i] for i in group]) for group in _groups(pieces, WORD_GAP)]


def _groups(pieces: list[Piece], gap: float) -> list[list[int]]:
    if not pieces:
        return []
    bands = _bands_of(pieces)
    where, heights, lengths = offsets(points_of(bands), bands), bands["height"], bands["length"]
    taller, shorter = np.maximum.outer(heights, heights), np.minimum.outer(heights, heights)
    names = np.array([str(piece.script) for piece in pieces])
    has_number = np.logical_or.outer(names == "digit", names == "digit")
    widest = np.select([has_number, names[:, None] == names], [NUMBER_GAP, gap], MIXED_GAP)
    linked = (
        (np.cos(np.subtract.outer(bands["angle"], bands["angle"])) > ALIGNED)
        & (taller < MOST_HEIGHT_RATIO * shorter)
        & (abs(where.imag) < (taller - shorter) / 2 + MOST_STEP * shorter)
        & (abs(where.real) - np.add.outer(lengths, lengths) / 2 < widest * taller)
    )
    group = np.arange(len(pieces))
    for a, b in zip(*linked.nonzero(), strict=True):
        group[group == group[a]] = group[b]
    return [np.flatnonzero(group == name).tolist() for name in np.unique(group)]


def _join(pieces: list[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    longest = max(pieces, key=lambda piece: piece.band["length"])
    direction = np.exp(1j * longest.band["angle"])
    corners = quads_of(_bands_of(pieces)) @ np.array([1, 1j]) / direction
    low, high = (
        complex(corners.real.min(), corners.imag.min()),
        complex(corners.real.max(), corners.imag.max()),
    )
    centre, extent = (low + high) / 2 * direction, high - low
    lengths: Counter[str | None] = Counter()
    for piece in pieces:
        lengths[piece.script] += piece.band["length"]
    if len(lengths) > 1:  # A line with a word and a number is in the word's script.
        del lengths["digit"]
    if "kana" in lengths:
        lengths["kana"] += lengths.pop("han", 0)
    script, length = lengths.most_common(1)[0]
    (band,) = make_bands([centre.real, centre.imag, longest.band["angle"], extent.real, extent.imag, 0])
    return Piece(band, script if length >= MAIN_SCRIPT * lengths.total() else None, longest.pose, False)
