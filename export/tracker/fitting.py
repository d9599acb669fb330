"""Runs the tracker over simulated clips, and fits its score to the contests that arise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from edge_reader import Detector
from edge_reader.live.follower import Follower
from edge_reader.live.tracking.contest import LIKELY, Contest, chance_by
from edge_reader.live.tracking.tracker import Tracker

from .clips import RATE, simulate

UNREAD_EVERY = 4  # clips, of which one is followed without reading
PENALTY = 0.05  # on the squares of the weights


@dataclass(frozen=True)
class Example:
    """All the contests of one clip that have the same true answer."""

    features: list[dict[str, float]]
    has_changed: bool


def collect(seeds: Sequence[int], reading: Detector, unread: Detector) -> Iterator[Example]:
    for seed in seeds:
        yield from _examples_of(seed, reading if seed % UNREAD_EVERY else unread)


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Return a weight for each feature. A contest that drags on counts for little more than a short one."""
    rows = [
        (list(features.values()), example.has_changed, len(example.features) ** -0.5)
        for example in examples
        for features in example.features
    ]
    values, answers, counts = map(np.array, zip(*rows, strict=True))
    model = LogisticRegression(C=1 / PENALTY, fit_intercept=False, max_iter=2000).fit(values, answers, counts)
    return dict(zip(examples[0].features[0], model.coef_[0].round(2).tolist(), strict=True))


def share_declared(examples: Sequence[Example], weights: dict[str, float], has_changed: bool) -> float:
    """Return the share of the examples with that answer that would at some point be declared a change."""
    chosen = [example.features for example in examples if example.has_changed == has_changed]
    return sum(
        any(not each["unsteady"] and chance_by(weights, each) > LIKELY for each in features)
        for features in chosen
    ) / max(len(chosen), 1)


def _examples_of(seed: int, detector: Detector) -> list[Example]:
    """The tracker is told the truth, so that each contest starts from tracks that are right."""
    clip, seen = simulate(Random(seed)), [Example([], False), Example([], True)]

    def truth(contest: Contest) -> float:
        has_changed = contest.old.same_at < clip.changes_at <= contest.clock
        seen[has_changed].features.append(contest.features())
        return has_changed or (0 if contest.is_steady else LIKELY)

    follower = Follower(detector, tracker=Tracker(truth))
    for number, pixels in enumerate(clip.frames):
        follower.follow(pixels, number / RATE)
    return [example for example in seen if example.features]
