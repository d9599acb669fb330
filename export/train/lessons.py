"""An endless supply of strips for the verifier, drawn most often from the proposals that it gets wrong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge_reader.finding import stages
from edge_reader.finding.bands import ANGLE, HEIGHT, LENGTH, X, Y
from edge_reader.finding.verify.strips import (
    COLUMNS_PER_HEIGHT,
    ROWS,
    STRIDE,
    UPRIGHT_LEVEL,
    count_columns,
    sample,
)

from .classifier import draw
from .column_targets import TEXT, WEIGHT, column_targets
from .ranker import promise
from .truth import centres, inside
from .views import View

BATCH_COLUMNS = 3072
VIEWS_AT_ONCE = 48
# Strips from one view: its labels, proposals that show a line, and proposals that do not.
DRAWN = 4, 3, 6
LEAST_TROUBLE = 0.15, 0.1, 0.004
ON_TEXT = 0.25  # A false line on top of a true one matters less, since the energy drops it.
LONGEST = 10  # heights
TURNED_SHARE, TIPPED_SHARE = 0.08, 0.06  # Half of the strips that are turned over are also tipped.


@dataclass(frozen=True, slots=True)
class Lesson:
    strip: np.ndarray
    targets: np.ndarray
    view: int
    band: int


@dataclass(frozen=True, slots=True)
class Stock:
    """The bands of one view: its labels, then its proposals."""

    bands: np.ndarray
    kinds: tuple[np.ndarray, np.ndarray, np.ndarray]
    """The indices of the labels, the hits and the misses."""
    importance: np.ndarray
    trouble: np.ndarray
    """How wrong the verifier was when it last saw each. It changes as training goes on."""

    @classmethod
    def of(cls, view: View, made: stages.Proposals) -> Stock:
        labels, is_hit = view.truth.bands, promise(made.bands, view.truth) > 0.1
        kinds = (
            np.arange(len(labels)),
            len(labels) + np.flatnonzero(is_hit),
            len(labels) + np.flatnonzero(~is_hit),
        )
        importance = np.where(inside(centres(made.bands), labels).any(1), ON_TEXT, 1)
        ones = np.ones(len(labels))
        return cls(
            np.concatenate([labels, made.bands]),
            kinds,
            np.append(ones, importance),
            np.append(ones, made.ranks),
        )


class Lessons:
    def __init__(self, views: Sequence[View], proposals: Sequence[stages.Proposals], seed: int) -> None:
        self._views, self._rng = views, np.random.default_rng(seed)
        self._stocks = [Stock.of(view, made) for view, made in zip(views, proposals, strict=True)]
        self._shares = np.array([view.weight for view in views]) / sum(view.weight for view in views)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray, list[Lesson]]]:
        """Batches: strips (ROWS, STRIDE * BATCH_COLUMNS, 2), targets (7, BATCH_COLUMNS), lessons."""
        batch: list[Lesson] = []
        columns = 0
        while True:
            chosen = self._rng.choice(len(self._views), VIEWS_AT_ONCE, p=self._shares)
            lessons = [lesson for view in chosen for lesson in self._lessons_of(view)]
            for index in self._rng.permutation(len(lessons)):
                batch.append(lessons[index])
                columns += batch[-1].targets.shape[1]
                if columns >= BATCH_COLUMNS:
                    strips = np.concatenate([lesson.strip for lesson in batch], 1)
                    targets = np.concatenate([lesson.targets for lesson in batch], 1)
                    yield strips[:, : STRIDE * BATCH_COLUMNS].copy(), targets[:, :BATCH_COLUMNS], batch
                    batch, columns = [], 0

    def review(self, batch: list[Lesson], targets: np.ndarray, said: np.ndarray) -> None:
        """`said` is the verifier's probability of text for each column of a batch."""
        starts = np.cumsum([0, *(lesson.targets.shape[1] for lesson in batch[:-1])])
        text = np.add.reduceat(targets[TEXT], starts)
        missed = np.add.reduceat(targets[TEXT] * (1 - said), starts) / (text + 1e-3)
        false_alarm = np.maximum.reduceat(said * (targets[TEXT] == 0) * (targets[WEIGHT] > 0), starts)
        error = np.where(text > 0, missed, false_alarm)
        # What stays utterly wrong is more often a wrong label than a hard picture.
        for lesson, trouble in zip(batch, error * (1.2 - error) * 3, strict=True):
            self._stocks[lesson.view].trouble[lesson.band] = trouble

    def _lessons_of(self, index: int) -> list[Lesson]:
        view, stock, rng = self._views[index], self._stocks[index], self._rng
        origins = np.concatenate(
            [
                rows[draw(stock.importance[rows] * (stock.trouble[rows] + least), count, rng)]
                for rows, count, least in zip(stock.kinds, DRAWN, LEAST_TROUBLE, strict=True)
            ]
        )
        if not (count := len(origins)):
            return []
        is_label = origins < len(view.truth.bands)
        bands = self._jitter(stock.bands[origins], np.where(is_label, 1.0, 0.5))
        columns = count_columns(
            bands, np.where(is_label, rng.uniform(1, 3.2, count), rng.uniform(0.8, 1.8, count))
        )
        strips = sample(view.pyramid.planes, bands, columns)
        stretched = np.round((columns - 1) * np.exp(rng.normal(0, 0.12, count))).astype(int) + 1
        targets = column_targets(
            bands, stretched, (columns - 1) / (stretched - 1) / COLUMNS_PER_HEIGHT, view.truth
        )
        starts, places = ([0, *ends.cumsum().tolist()] for ends in (STRIDE * columns, stretched))
        is_empty = ~np.logical_or.reduceat(targets[TEXT] > 0, places[:-1])
        lessons = []
        chances = rng.random((count, 9))
        chances[np.cos(bands[:, ANGLE] - stock.bands[origins, ANGLE]) < 0, -1] *= 2 * TIPPED_SHARE
        for i, dice in enumerate(chances.tolist()):
            strip, wanted = (
                strips[:, starts[i] : starts[i + 1] - STRIDE],
                targets[:, places[i] : places[i + 1]],
            )
            lessons.append(
                Lesson(_distort(strip, wanted.shape[1], is_empty[i], dice), wanted, index, origins[i])
            )
        return lessons

    def _jitter(self, bands: np.ndarray, amount: np.ndarray) -> np.ndarray:
        """Frame each band a little wrongly. Of a long one, keep a part, most often an end."""
        noise = self._rng.normal(size=(5, len(bands))) * amount
        length = np.minimum(bands[:, LENGTH], LONGEST * bands[:, HEIGHT])
        along = (
            np.clip(noise[0] * 2, -1, 1) * (bands[:, LENGTH] - length) / 2 + 0.3 * noise[1] * bands[:, HEIGHT]
        )
        move = (along + 0.08j * noise[2] * bands[:, HEIGHT]) * np.exp(1j * bands[:, ANGLE])
        bands[:, X] += move.real
        bands[:, Y] += move.imag
        bands[:, ANGLE] += noise[3] * np.minimum(0.2 * bands[:, HEIGHT] / length, 0.1)
        bands[:, ANGLE] += np.pi * (self._rng.random(len(bands)) < TURNED_SHARE)
        bands[:, LENGTH] = length
        bands[:, HEIGHT] *= np.exp(0.15 * noise[4])
        return bands


def _distort(strip: np.ndarray, columns: int, may_mirror: bool, dice: list[float]) -> np.ndarray:
    """Stretch a strip to `columns`, and by chance slant, blur, mirror, invert, bleach or tip it."""
    slant, blur, coarseness, mirror, gain, invert, bleach, invert_colour, tip = dice
    luma, colour = np.ascontiguousarray(strip[..., 0]), np.ascontiguousarray(strip[::2, ::2, 1])
    if blur < 0.2:
        luma = cv2.resize(luma, None, fx=0.45 + 0.4 * coarseness, fy=0.45 + 0.4 * coarseness)
    if may_mirror and mirror < 0.4:
        luma, colour = cv2.flip(luma, 0), cv2.flip(colour, 0)
    width, shear, gain = STRIDE * (columns - 1), 2.4 * (slant - 0.5) ** 3, 0.75 + 0.45 * gain
    colour_gain = 0 if bleach < 0.1 else -gain if invert_colour < 0.1 else gain
    result = np.zeros((ROWS, STRIDE * columns, 2), np.uint8)
    result[:, :width, 0] = _redraw(luma, width, ROWS, shear, -gain if invert < 0.08 else gain)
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
