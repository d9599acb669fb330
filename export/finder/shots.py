"""The training pictures at working size, with altered copies that make up for a small folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from tqdm import tqdm

from edge_reader.finding.bands import bands_of
from edge_reader.finding.effort import Effort
from edge_reader.finding.scaling import Pyramid, build_pyramid
from edge_reader.images.sizes import shrink, working_size

from ..labels import Label, Sample
from ..pictures import load_named
from .truth import Truth, are_exact, truth_of

HELD_OUT_EVERY = 10
SHOT_AREA = 640 * 480  # pixels
FULL_FOLDER = 2500  # pictures. A folder counts by the root of its size, up to this.
COPIED_FOLDER = 1800  # A folder of this size gets one altered copy of each picture, and a smaller one more.
MOST_COPIES = 4
HELD_OUT_COPIES = 2  # more, so that calibration has blobs enough
SMALLEST_TEXT = 4.5  # pixels

# How a copy is altered. The first three are standard deviations.
TURN = 9  # degrees
SKEW = 0.05  # of the shorter side, at each corner
GAMMA = 0.3  # its logarithm
SMALLEST_SCALE, LEAST_CONTRAST = 0.3, 0.5
RECOLOURED_SHARE, CROPPED_SHARE = 0.3, 0.2
CROPPED_SIDES = 0.4  # of the sides of a cropped copy


@dataclass(frozen=True, slots=True)
class Shot:
    pyramid: Pyramid
    labels: list[Label]
    truth: Truth
    folder: int
    weight: float
    """This shot's share of the training."""
    held_out: bool
    """Kept from the trees, ranker and verifier, so that what is fitted on their output is not fooled."""
    sample: Sample | None
    """The labelled picture, unless this is an altered copy of it."""

    def as_in_use(self, effort: Effort, scripts: Sequence[str]) -> Shot:
        """At that effort's size, and with the finer detail, which is too large to keep in memory."""
        assert self.sample
        pixels, size, labels = _load(self.sample, effort.area)
        truth = truth_of(labels, scripts, self.truth.is_exact)
        return replace(self, pyramid=build_pyramid(pixels, size), labels=labels, truth=truth)


def originals(shots: Sequence[Shot]) -> list[Shot]:
    """Each picture once, with the weight of all its copies."""
    counts = Counter(shot.folder for shot in shots if shot.sample)
    weights = np.bincount([shot.folder for shot in shots], [shot.weight for shot in shots])
    return [replace(shot, weight=weights[shot.folder] / counts[shot.folder]) for shot in shots if shot.sample]


def load_shots(
    folders: Sequence[Sequence[Sample]], scripts: Sequence[str], seed: int, jobs: int, alter: bool = True
) -> list[Shot]:
    work = [(folder, index) for folder, samples in enumerate(folders) for index in range(len(samples))]
    exact = [are_exact([label for sample in samples for label in sample.labels]) for samples in folders]
    with ThreadPoolExecutor(jobs) as pool:
        loaded = pool.map(partial(_shots_of, folders, exact, scripts, seed, alter), work)
        return [shot for shots in tqdm(loaded, "pictures", len(work), disable=None) for shot in shots]


def _shots_of(
    folders: Sequence[Sequence[Sample]],
    exact: Sequence[bool],
    scripts: Sequence[str],
    seed: int,
    alter: bool,
    job: tuple[int, int],
) -> list[Shot]:
    folder, index = job
    count, sample = len(folders[folder]), folders[folder][index]
    rng = np.random.default_rng([seed, folder, index])
    pixels, size, labels = _load(sample, SHOT_AREA)
    pixels = shrink(pixels, size)
    copies = min(int(np.sqrt(COPIED_FOLDER / count) + rng.random()), MOST_COPIES) if alter else 0
    held_out = index % HELD_OUT_EVERY == 1
    copies += HELD_OUT_COPIES * (held_out and alter and count < FULL_FOLDER)
    weight = np.sqrt(min(count, FULL_FOLDER)) / count / (1 + copies)
    shots: list[Shot] = []
    for shown, marked in [(pixels, labels), *(_altered(pixels, labels, rng) for _ in range(copies))]:
        pyramid = build_pyramid(shown, shown.shape[1::-1])
        # Only the signboard source reads the colour picture, and it would treble the memory.
        pyramid = replace(pyramid, source=pyramid.detail)
        truth = truth_of(marked, scripts, exact[folder])
        shots.append(Shot(pyramid, marked, truth, folder, weight, held_out, None if shots else sample))
    return shots


def _load(sample: Sample, area: int) -> tuple[np.ndarray, tuple[int, int], list[Label]]:
    """The decoded pixels, the working size, and the labels at that size."""
    picture = load_named(sample.picture)
    size = working_size(picture.pixels.shape[1], picture.pixels.shape[0], area)
    scale = np.divide(size, (picture.width, picture.height))
    return (
        picture.pixels,
        size,
        [_moved(label, (label.quad * scale).astype(np.float32)) for label in sample.labels],
    )


def _altered(
    pixels: np.ndarray, labels: list[Label], rng: np.random.Generator
) -> tuple[np.ndarray, list[Label]]:
    """As if from further off, from another angle, in other light."""
    height, width = pixels.shape[:2]
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, TURN), 1)
    moved = cv2.transform(corners[None], turn)[0] + rng.normal(0, SKEW * min(width, height), (4, 2))
    warp = cv2.getPerspectiveTransform(corners, np.float32(moved))
    pixels = cv2.warpPerspective(pixels, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    size = np.maximum(np.exp(rng.uniform(np.log(SMALLEST_SCALE), 0)) * np.array([width, height]), 1).astype(
        int
    )
    pixels = shrink(pixels, (int(size[0]), int(size[1])))
    curve = 255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, GAMMA))
    pixels = cv2.LUT(pixels, np.uint8(128 + (curve - 128) * rng.uniform(LEAST_CONTRAST, 1)))
    if pixels.ndim == 3 and rng.random() < RECOLOURED_SHARE:
        pixels = np.ascontiguousarray(pixels[..., rng.permutation(3)])

    quads = [cv2.perspectiveTransform(label.quad[None], warp)[0] * size / (width, height) for label in labels]
    if quads and rng.random() < CROPPED_SHARE:  # So that some text touches the picture's edge.
        touching = quads[rng.integers(len(quads))]
        start = np.where(rng.random(2) < CROPPED_SIDES, touching.min(0).clip(0, size - 1), 0).astype(int)
        end = np.where(rng.random(2) < CROPPED_SIDES, touching.max(0).clip(start + 1, size), size).astype(int)
        pixels, size = pixels[start[1] : end[1], start[0] : end[0]], end - start
        quads = [quad - start for quad in quads]

    altered = []
    for label, quad in zip(labels, np.array(quads, np.float32), strict=True):
        slack = _thickness(quad) / 2
        altered.append(_moved(label, quad, is_cut=(quad < -slack).any() or (quad > size + slack).any()))
    return pixels, altered


def _moved(label: Label, quad: np.ndarray, is_cut: bool = False) -> Label:
    """Text that has become too small to see, as in a large photo at working size, teaches nothing."""
    return replace(
        label, quad=quad, ignored=bool(label.ignored or is_cut or _thickness(quad) < SMALLEST_TEXT)
    )


def _thickness(quad: np.ndarray) -> float:
    band = bands_of(quad[None])[0]
    return min(band["length"], band["height"])
