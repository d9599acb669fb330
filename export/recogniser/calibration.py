"""Fits the character model's weights, and the probability that a text is right, on lines not trained on."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, dataclass, fields, replace
from pathlib import Path
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from edge_reader import Detector
from edge_reader.images import Picture
from edge_reader.reading import Evidence, Reader
from edge_reader.reading.given import whole_picture
from edge_reader.reading.language import Steering
from edge_reader.reading.reader import RETAKES
from edge_reader.reading.strips import Kind
from edge_reader.text import letters

from ..evaluate.texts import touch
from ..labels import Label
from ..pictures import load_named
from ..scoring import Outline
from .batches import Batches

log = logging.getLogger(__name__)

WHOLE = 0.7
"""A line is judged only if it covers this much of each label that it touches."""
DRAWN_WEIGHT = 0.3
"""Beside a line of a photo. Drawn lines stand in for the scripts and the rare words that the photos lack."""
CAUTION = 60.0
"""How strongly the character model's weights are held to their defaults. Few lines have a close rival text,
so a free fit swings with each change of the finder."""


@dataclass(frozen=True)
class Trial:
    evidence: Evidence
    wanted: tuple[str, ...]
    """The plain texts of the labels under the line. None at all where there is no text."""
    weight: float = 1

    def is_right(self, text: str) -> bool:
        said = letters(text)
        return 0 < len(said) == sum(map(len, self.wanted)) and all(part in said for part in self.wanted)


def photo_trials(reader: Reader, held_out: Sequence[tuple[Path, list[Label]]]) -> Iterator[Trial]:
    """The lines are the detector's own, framed as they will be in use."""
    detector = Detector()
    for path, labels in held_out:
        picture = load_named(path, full_size=True)
        regions = [(label, Outline(label.quad)) for label in labels]
        for evidence in reader.observe(picture, detector.detect(picture).lines):
            outline = Outline(evidence.line.quad)
            under = [(label, region) for label, region in regions if touch(region, outline)]
            are_known = all(not label.ignored and letters(label.text) for label, _ in under)
            are_whole = all(region.overlap(outline) >= WHOLE * region.area for _, region in under)
            # Where a photo has some labels, its small print may still have none.
            if are_known and are_whole and (under or not labels):
                yield Trial(evidence, tuple(letters(label.text) for label, _ in under))


def drawn_trials(reader: Reader, batches: Batches, count: int) -> Iterator[Trial]:
    rng = Random("calibration")
    for example in (batches.example(rng) for _ in range(count)):
        if example.kind == Kind.NOT_TEXT or (example.kind == Kind.ROW and example.centres is not None):
            picture = Picture(example.strip, *example.strip.shape[::-1])
            line = whole_picture(picture)
            (evidence,) = reader.observe(picture, [replace(line, vertical=False)], are_given=True)
            yield Trial(evidence, tuple(filter(None, [letters(example.text)])), DRAWN_WEIGHT)


def fit_steering(reader: Reader, trials: Sequence[Trial]) -> Steering:
    """Make the right text as likely as can be among a line's candidates. Priors are linear."""
    recogniser, count = reader.recogniser, len(fields(Steering))
    units = [
        recogniser.grams.steered(Steering(*row), recogniser.alphabet.index(" ")) for row in np.eye(count)
    ]
    tables = []
    for trial in trials:
        texts = [text for text, _ in trial.evidence.candidates]
        if (right := np.array([trial.is_right(text) for text in texts])).any():
            priors = np.array([[unit.prior(recogniser.classes_of(text)) for unit in units] for text in texts])
            tables.append(
                (np.array([*map(trial.evidence.log_likelihood, texts)]), priors, right, trial.weight)
            )
    start = np.array(astuple(Steering()))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = CAUTION * ((weights - start) ** 2).sum(), 2 * CAUTION * (weights - start)
        for likelihoods, priors, right, weight in tables:
            totals = likelihoods + priors @ weights
            every, wanted = logsumexp(totals), logsumexp(totals[right])
            total += weight * (every - wanted)
            slope += weight * (
                np.exp(totals - every) @ priors - np.exp(totals[right] - wanted) @ priors[right]
            )
        return total, slope

    steering = Steering(*minimize(loss, start, jac=True, method="L-BFGS-B").x.round(3).tolist())
    log.info("the character model's weights: %s", asdict(steering))
    return steering


def fit_calibration(reader: Reader, trials: Sequence[Trial]) -> dict[str, float]:
    """Logistic regression. `trials` have every view, and are cut back to those that the reader would take."""
    stages = [
        (
            trial,
            [
                replace(trial.evidence, sights=trial.evidence.sights[:n])
                for n in range(1, len(trial.evidence.sights) + 1)
            ],
        )
        for trial in trials
    ]
    weights: dict[str, float] = {}
    for _ in range(2):
        rows = []
        for trial, evidences in stages:
            for evidence, retake in zip(evidences, (*RETAKES, None), strict=False):
                if letters(text := evidence.candidates[0][0]):
                    rows.append((evidence.predictors, trial.is_right(text), trial.weight))
                    if retake and not retake.is_wanted(text, evidence.score_by(weights)):
                        break
        if len({right for _, right, _ in rows}) < 2:
            log.warning("too few texts were read rightly, or wrongly, to calibrate their scores")
            return {"constant": 3.0 if rows and rows[0][1] else -3.0}
        predictors, right, counts = zip(*rows, strict=True)
        model = LogisticRegression(fit_intercept=False, max_iter=1000)
        model.fit([list(row.values()) for row in predictors], right, counts)
        weights = dict(zip(predictors[0], model.coef_[0].round(3).tolist(), strict=True))
    real = [
        trial.is_right(trial.evidence.best.text) for trial in trials if trial.weight == 1 and trial.wanted
    ]
    if real:
        log.info("%d of %d lines of held-out photos are read exactly", sum(real), len(real))
    return weights
