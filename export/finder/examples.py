"""An endless supply of strips for the verifier, drawn most often from the proposals that it gets wrong."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge_reader.finding.propose.proposals import Proposals
from edge_reader.finding.tables import join, points_of, take
from edge_reader.finding.verify.strips import (
    COLUMNS_PER_HEIGHT,
    ROWS,
    STRIDE,
    UPRIGHT_LEVEL,
    count_columns,
    sample,
)

from .classifier import sample_by_weight
from .column_targets import column_targets
from .ranker import promise
from .shots import Shot
from .truth import inside

BATCH_COLUMNS = 3072
SHOTS_AT_ONCE = 48
# Strips from one shot: its labels, proposals that show a line, and proposals that do not.
DRAWN = 4, 3, 6
LEAST_ERROR = 0.15, 0.1, 0.004
ON_TEXT = 0.25  # A false line on top of a true one matters less, since the energy drops it.
LONGEST = 10  # heights
TURNED_SHARE, TIPPED_SHARE = 0.08, 0.06  # Half of the strips that are turned over are also tipped.
LEAST_PROMISE = 0.1  # of a proposal that shows a line
HOPELESS, ERROR_GAIN = 1.2, 3  # An error of half of HOPELESS is drawn most often.
LABEL_MARGINS, PROPOSAL_MARGINS = (1, 3.2), (0.8, 1.8)  # the range of the room at each end, in heights

# The standard deviations of how wrongly a label is framed. A proposal is wrong already, and gets less.
SLIDE, LIFT, TILT = 0.3, 0.08, 0.2  # heights: along, across, and from one end to the other
MOST_TILT = 0.1  # radians
RESCALE, STRETCH = 0.15, 0.12  # the logarithms of the height and of the width
TOWARDS_END = 2  # half lengths, of where a long line's part is taken
PROPOSAL_JITTER = 0.5

UNIFORM_DRAWS = 9  # the random numbers that `_distort` takes
BLURRED_SHARE, MIRRORED_SHARE, BLEACHED_SHARE = 0.2, 0.4, 0.1
INVERTED_SHARE, INVERTED_COLOUR_SHARE = 0.08, 0.1
BLURRED_SCALE, BLURRED_SCALE_RANGE = 0.45, 0.4
LEAST_GAIN, GAIN_RANGE = 0.75, 0.45  # of the contrast
SLANT = 2.4  # The shear is this times the cube of a number from -0.5 to 0.5.


@dataclass(frozen=True, slots=True)
class Example:
    strip: np.ndarray
    targets: np.ndarray
    shot: int
    band: int


@dataclass(frozen=True, slots=True)
class Pool:
    """The bands of one shot: its labels, then its proposals."""

    bands: np.ndarray
    kinds: tuple[np.ndarray, np.ndarray, np.ndarray]
    """The inuniforms of the labels, the hits and the misses."""
    importance: np.ndarray
    errors: np.ndarray
    """How wrong the verifier was when it last saw each. It changes as training goes on."""

    @classmethod
    def of(cls, shot: Shot, made: Proposals) -> Pool:
        labels, is_hit = shot.truth.bands, promise(made.bands, shot.truth) > LEAST_PROMISE
        kinds = (
            np.arange(len(labels)),
            len(labels) + np.flatnonzero(is_hit),
            len(labels) + np.flatnonzero(~is_hit),
        )
        importance = np.where(inside(points_of(made.bands), labels).any(1), ON_TEXT, 1)
        ones = np.ones(len(labels))
        return cls(
            join(labels, made.bands),
            kinds,
            np.append(ones, importance),
            np.append(ones, made.ranks),
        )


class Examples:
    def __init__(self, shots: Sequence[Shot], proposals: Sequence[Proposals]) -> None:
        self._shots = shots
        self._pools = [Pool.of(shot, made) for shot, made in zip(shots, proposals, strict=True)]
        self._shares = np.array([shot.weight for shot in shots]) / sum(shot.weight for shot in shots)

    def state_dict(self) -> dict[str, bytes]:
        """What reviews have taught, in the manner of torch's modules."""
        return {"errors": np.concatenate([pool.errors for pool in self._pools]).tobytes()}

    def load_state_dict(self, state: Mapping[str, bytes]) -> None:
        errors, ends = np.frombuffer(state["errors"]), np.cumsum([len(pool.errors) for pool in self._pools])
        if len(errors) != ends[-1]:  # Another kind of processor can make other proposals.
            return
        for pool, saved in zip(self._pools, np.split(errors, ends[:-1]), strict=True):
            pool.errors[:] = saved

    def batches(self, *seeds: int) -> Iterator[tuple[np.ndarray, np.ndarray, list[Example]]]:
        """Strips (ROWS, STRIDE * BATCH_COLUMNS, 2), their targets, and the examples."""
        rng = np.random.default_rng(seeds)
        batch: list[Example] = []
        columns = 0
        while True:
            chosen = rng.choice(len(self._shots), SHOTS_AT_ONCE, p=self._shares)
            examples = [example for shot in chosen for example in self._examples_of(shot, rng)]
            for index in rng.permutation(len(examples)):
                batch.append(examples[index])
                columns += len(batch[-1].targets)
                if columns >= BATCH_COLUMNS:
                    strips = np.concatenate([example.strip for example in batch], 1)
                    targets = join(*(example.targets for example in batch))
                    yield strips[:, : STRIDE * BATCH_COLUMNS].copy(), targets[:BATCH_COLUMNS], batch
                    batch, columns = [], 0

    def review(self, batch: list[Example], targets: np.ndarray, said: np.ndarray) -> None:
        """`said` is the verifier's probability of text for each column of a batch."""
        starts = np.cumsum([0, *(len(example.targets) for example in batch[:-1])])
        text = np.add.reduceat(targets["text"], starts)
        missed = np.add.reduceat(targets["text"] * (1 - said), starts) / (text + 1e-3)
        false_alarm = np.maximum.reduceat(said * (targets["text"] == 0) * (targets["weight"] > 0), starts)
        error = np.where(text > 0, missed, false_alarm)
        # What stays utterly wrong is more often a wrong label than a hard picture.
        for example, hardness in zip(batch, error * (HOPELESS - error) * ERROR_GAIN, strict=True):
            self._pools[example.shot].errors[example.band] = hardness

    def _examples_of(self, index: int, rng: np.random.Generator) -> list[Example]:
        shot, pool = self._shots[index], self._pools[index]
        origins = np.concatenate(
            [
                rows[sample_by_weight(pool.importance[rows] * (pool.errors[rows] + least), count, rng)]
                for rows, count, least in zip(pool.kinds, DRAWN, LEAST_ERROR, strict=True)
            ]
        )
        if not (count := len(origins)):
            return []
        is_label = origins < len(shot.truth.bands)
        bands = self._jitter(take(pool.bands, origins), np.where(is_label, 1.0, PROPOSAL_JITTER), rng)
        columns = count_columns(
            bands,
            np.where(is_label, rng.uniform(*LABEL_MARGINS, count), rng.uniform(*PROPOSAL_MARGINS, count)),
        )
        strips = sample(shot.pyramid.planes, bands, columns)
        stretched = np.round((columns - 1) * np.exp(rng.normal(0, STRETCH, count))).astype(int) + 1
        targets = column_targets(
            bands, stretched, (columns - 1) / (stretched - 1) / COLUMNS_PER_HEIGHT, shot.truth
        )
        starts, places = ([0, *ends.cumsum().tolist()] for ends in (STRIDE * columns, stretched))
        is_empty = ~np.logical_or.reduceat(targets["text"] > 0, places[:-1])
        examples = []
        chances = rng.random((count, UNIFORM_DRAWS))
        chances[np.cos(bands["angle"] - pool.bands["angle"][origins]) < 0, -1] *= 2 * TIPPED_SHARE
        for i, uniform in enumerate(chances.tolist()):
            strip, wanted = (
                strips[:, starts[i] : starts[i + 1] - STRIDE],
                targets[places[i] : places[i + 1]],
            )
            examples.append(
                Example(_distort(strip, len(wanted), is_empty[i], uniform), wanted, index, origins[i])
            )
        return examples

    @staticmethod
    def _jitter(bands: np.ndarray, amount: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Frame each band a little wrongly. Of a long one, keep a part, most often an end."""
        noise = rng.normal(size=(5, len(bands))) * amount
        length = np.minimum(bands["length"], LONGEST * bands["height"])
        along = (
            np.clip(noise[0] * TOWARDS_END, -1, 1) * (bands["length"] - length) / 2
            + SLIDE * noise[1] * bands["height"]
        )
        move = (along + 1j * LIFT * noise[2] * bands["height"]) * np.exp(1j * bands["angle"])
        bands["x"] += move.real
        bands["y"] += move.imag
        bands["angle"] += noise[3] * np.minimum(TILT * bands["height"] / length, MOST_TILT)
        bands["angle"] += np.pi * (rng.random(len(bands)) < TURNED_SHARE)
        bands["length"] = length
        bands["height"] *= np.exp(RESCALE * noise[4])
        return bands


def _distort(strip: np.ndarray, columns: int, may_mirror: bool, uniform: list[float]) -> np.ndarray:
    """Stretch a strip to `columns`, and by chance slant, blur, mirror, invert, bleach or tip it."""
    slant, blur, coarseness, mirror, gain, invert, bleach, invert_colour, tip = uniform
    luma, colour = np.ascontiguousarray(strip[..., 0]), np.ascontiguousarray(strip[::2, ::2, 1])
    if blur < BLURRED_SHARE:
        scale = BLURRED_SCALE + BLURRED_SCALE_RANGE * coarseness
        luma = cv2.resize(luma, None, fx=scale, fy=scale)
    if may_mirror and mirror < MIRRORED_SHARE:
        luma, colour = cv2.flip(luma, 0), cv2.flip(colour, 0)
    width, shear, gain = STRIDE * (columns - 1), SLANT * (slant - 0.5) ** 3, LEAST_GAIN + GAIN_RANGE * gain
    colour_gain = 0 if bleach < BLEACHED_SHARE else -gain if invert_colour < INVERTED_COLOUR_SHARE else gain
    result = np.zeros((ROWS, STRIDE * columns, 2), np.uint8)
    result[:, :width, 0] = _redraw(luma, width, ROWS, shear, -gain if invert < INVERTED_SHARE else gain)
    result[::2, :width, 1] = _redraw(colour, width // 2, ROWS // 2, shear, colour_gain).repeat(2, 1)
    result[1::2, :width, 1] = UPRIGHT_LEVEL if tip < TIPPED_SHARE else strip[1, 0, 1]
    return result


def _redraw(plane: np.ndarray, width: int, height: int, shear: float, gain: float) -> np.ndarray:
    across, down = plane.shape[1] / width, plane.shape[0] / height
    warp = [
        [across, shear * across, across * (0.5 - shear * (height - 1) / 2) - 0.5],
        [0, down, down / 2 - 0.5],
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    plane = cv2.warpAffine(
        plane, np.array(warp), (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.addWeighted(plane, gain, plane, 0, 128 * (1 - gain))
