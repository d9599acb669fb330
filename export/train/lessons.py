"""An endless supply of strips for the verifier, drawn most often from the proposals that it gets wrong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge_reader import stages
from edge_reader.lines.bands import ANGLE, HEIGHT, LENGTH, X, Y
from edge_reader.lines.strips import COLUMNS_PER_HEIGHT, ROWS, STRIDE, count_columns, sample

from .classifier import draw
from .column_targets import column_targets
from .ranker import promise
from .views import View

BATCH_COLUMNS = 3072
VIEWS_AT_ONCE = 48
# Strips from one view: its labels, proposals that show a line, and proposals that do not.
LABELS, HITS, MISSES = 4, 3, 6
LONGEST = 10  # heights
TURNED_SHARE = 0.08
LEAST_PRIORITY = 0.004


@dataclass(frozen=True, slots=True)
class Lesson:
    strip: np.ndarray
    targets: np.ndarray
    view: int
    proposal: int
    """The index of the proposal, if it shows no line; otherwise -1."""


class Lessons:
    def __init__(self, views: Sequence[View], proposals: Sequence[stages.Proposals], seed: int) -> None:
        self._views, self._rng = views, np.random.default_rng(seed)
        self._bands = [made.bands for made in proposals]
        self._hits = [
            promise(made.bands, view.truth) > 0.1 for view, made in zip(views, proposals, strict=True)
        ]
        self._priorities = [made.ranks + LEAST_PRIORITY for made in proposals]
        self._shares = np.array([view.weight for view in views]) / sum(view.weight for view in views)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray, list[Lesson]]]:
        """Batches: strips (2, ROWS, STRIDE * BATCH_COLUMNS), targets (6, BATCH_COLUMNS), lessons."""
        batch: list[Lesson] = []
        columns = 0
        while True:
            chosen = self._rng.choice(len(self._views), VIEWS_AT_ONCE, p=self._shares)
            lessons = [lesson for view in chosen for lesson in self._lessons_of(view)]
            for index in self._rng.permutation(len(lessons)):
                batch.append(lessons[index])
                columns += batch[-1].targets.shape[1]
                if columns >= BATCH_COLUMNS:
                    strips = np.concatenate([lesson.strip for lesson in batch], 2)[
                        ..., : STRIDE * BATCH_COLUMNS
                    ]
                    yield (
                        strips,
                        np.concatenate([lesson.targets for lesson in batch], 1)[:, :BATCH_COLUMNS],
                        batch,
                    )
                    batch, columns = [], 0

    def review(self, batch: list[Lesson], false_alarms: np.ndarray) -> None:
        """`false_alarms` is, for each column, the probability of text where there is none."""
        starts = np.cumsum([0, *(lesson.targets.shape[1] for lesson in batch[:-1])])
        for lesson, worst in zip(batch, np.maximum.reduceat(false_alarms, starts), strict=True):
            if lesson.proposal >= 0:
                self._priorities[lesson.view][lesson.proposal] = worst + LEAST_PRIORITY

    def _lessons_of(self, index: int) -> list[Lesson]:
        view, rng, priorities = self._views[index], self._rng, self._priorities[index]
        hits, misses = (
            rows[draw(priorities[rows], count, rng)]
            for rows, count in (
                (np.flatnonzero(self._hits[index]), HITS),
                (np.flatnonzero(~self._hits[index]), MISSES),
            )
        )
        labels = view.truth.bands[rng.permutation(len(view.truth.bands))[:LABELS]]
        bands = np.concatenate([labels, self._bands[index][hits], self._bands[index][misses]])
        if not (count := len(bands)):
            return []
        is_label = np.arange(count) < len(labels)
        bands = self._jitter(bands, np.where(is_label, 1.0, 0.5))
        columns = count_columns(
            bands, np.where(is_label, rng.uniform(1, 3.2, count), rng.uniform(0.8, 1.8, count))
        )
        strips = np.split(sample(view.pyramid.planes, bands, columns), STRIDE * columns.cumsum()[:-1], 2)
        stretched = np.round((columns - 1) * np.exp(rng.normal(0, 0.1, count))).astype(int) + 1
        spacing = (columns - 1) / (stretched - 1) / COLUMNS_PER_HEIGHT
        targets = np.split(column_targets(bands, stretched, spacing, view.truth), stretched.cumsum()[:-1], 1)
        origins = [-1] * (count - len(misses)) + misses.tolist()
        chances = rng.random((count, 7)).tolist()
        return [
            Lesson(_distort(strip, wanted.shape[1], dice), wanted, index, origin)
            for strip, wanted, origin, dice in zip(strips, targets, origins, chances, strict=True)
        ]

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


def _distort(strip: np.ndarray, columns: int, dice: list[float]) -> np.ndarray:
    """Stretch a strip to `columns`, and by chance slant, blur, invert or bleach it."""
    slant, blur, coarseness, gain, invert, bleach, invert_colour = dice
    pixels = cv2.merge([strip[0, :, :-STRIDE], strip[1, :, :-STRIDE]])
    width = STRIDE * (columns - 1)
    if blur < 0.2:
        scale = 0.45 + 0.4 * coarseness
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale)
    x_step, y_step, shear = pixels.shape[1] / width, pixels.shape[0] / ROWS, 2.4 * (slant - 0.5) ** 3
    warp = np.array(
        [
            [x_step, shear * x_step, x_step * (0.5 - shear * (ROWS - 1) / 2) - 0.5],
            [0, y_step, y_step / 2 - 0.5],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpAffine(pixels, warp, (width, ROWS), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    result = np.zeros((2, ROWS, STRIDE * columns), np.uint8)
    gains = (-1 if invert < 0.08 else 1, 0 if bleach < 0.1 else -1 if invert_colour < 0.1 else 1)
    for channel, sign in enumerate(gains):
        slope = sign * (0.75 + 0.45 * gain)
        plane = np.ascontiguousarray(pixels[..., channel])
        result[channel, :, :width] = np.maximum(cv2.addWeighted(plane, slope, plane, 0, 128 * (1 - slope)), 1)
    return result
