"""Fits the character model's weights, and the probability that a text is right, on lines not trained on."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, astuple, dataclass, fields, replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from edge_reader import Detector
from edge_reader.images import load_picture
from edge_reader.layout import group_lines
from edge_reader.options import Options
from edge_reader.reading import Evidence, Reader
from edge_reader.reading.given import whole_picture
from edge_reader.reading.language import Steering
from edge_reader.reading.recogniser import Recogniser
from edge_reader.reading.score import DEFAULT_WEIGHTS
from edge_reader.text import are_same, key_of, letters

from ..evaluate.texts import touch
from ..labels import Label
from ..pictures import load_named
from ..scoring import Outline

log = logging.getLogger(__name__)

WHOLE = 0.7
"""A line is judged only if it covers this much of each label that it touches. If it then lacks a character
it is wrong, which teaches the score to doubt a line that was cut short."""
DRAWN_WEIGHT = 0.3
"""Beside a line of a photo. Drawn lines stand in for the scripts and the rare words that the photos lack."""
STEERING_RIDGE, SCORE_RIDGE = 60.0, 0.25
"""How strongly each fit is held to its default weights. Few lines have a close rival text, so a free fit of
the character model swings with each change of the finder."""


@dataclass(frozen=True)
class Trial:
    evidence: Evidence
    wanted: tuple[str, ...]
    """The texts of the labels under the line. None at all where there is no text."""
    is_drawn: bool = False

    @property
    def weight(self) -> float:
        return DRAWN_WEIGHT if self.is_drawn else 1

    def is_right(self, text: str) -> bool:
        """Labels of photos often lack marks, so there a mark counts only where the label has some."""
        if self.is_drawn:
            return bool(key_of(text)) and are_same(text, "".join(self.wanted))
        form = letters if all(letters(part) == key_of(part) for part in self.wanted) else key_of
        said, parts = form(text), [form(part) for part in self.wanted]
        return 0 < len(said) == sum(map(len, parts)) and all(part in said for part in parts)


def calibrate(
    folder: Path, held_out: Sequence[tuple[Path, list[Label]]], drawn: Iterable[tuple[np.ndarray, str]]
) -> tuple[Steering, dict[str, float]]:
    """The weights for the manifest of the recogniser in `folder`.

    `drawn` are BGR or grey pictures of one upright row each, with its text, or "" where none should be read.
    The second reader's weights are fitted if RapidOCR is installed, and otherwise keep their defaults.
    """
    reader = Reader(Options(model=folder, reader="rapidocr" if find_spec("rapidocr") else None))
    recogniser, rows = reader.recogniser, list(drawn)
    steering = fit_steering(recogniser, [*photo_trials(reader, held_out), *drawn_trials(reader, rows)])
    # A view keeps the texts and the priors that it was searched with, so the lines are read again.
    recogniser.language = recogniser.grams.steered(steering, recogniser.alphabet)
    trials = [*photo_trials(reader, held_out), *drawn_trials(reader, rows)]
    if real := [t.is_right(t.evidence.best.text) for t in trials if t.wanted and not t.is_drawn]:
        log.info("%d of %d lines of held-out photos are read exactly", sum(real), len(real))
    return steering, fit_score(trials)


def photo_trials(reader: Reader, held_out: Sequence[tuple[Path, list[Label]]]) -> Iterator[Trial]:
    """The lines are the detector's own, framed as they will be in use."""
    detector = Detector()
    for path, labels in held_out:
        picture = load_named(path, full_size=True)
        regions = [(label, Outline(label.quad)) for label in labels]
        lines = detector.finder.detect(picture).lines
        for evidence in reader.observe(picture, lines, group_lines(picture, lines)):
            outline = Outline(evidence.line.quad)
            under = [(label, region) for label, region in regions if touch(region, outline)]
            are_known = all(not label.ignored and letters(label.text) for label, _ in under)
            are_whole = all(region.overlap(outline) >= WHOLE * region.area for _, region in under)
            # Where a photo has some labels, its small print may still have none.
            if are_known and are_whole and (under or not labels):
                yield Trial(evidence, tuple(label.text for label, _ in under))


def drawn_trials(reader: Reader, drawn: Iterable[tuple[np.ndarray, str]]) -> Iterator[Trial]:
    for pixels, text in drawn:
        picture = load_picture(pixels)
        (evidence,) = reader.observe(
            picture, [replace(whole_picture(picture), vertical=False)], are_given=True
        )
        yield Trial(evidence, (text,) if text else (), is_drawn=True)


def fit_steering(recogniser: Recogniser, trials: Sequence[Trial]) -> Steering:
    """Make the right text as likely as can be among a line's candidates.

    The floor for codes is left out, so that priors are linear in the weights.
    """
    rows = np.eye(len(fields(Steering)))
    units = [recogniser.grams.steered(Steering(*row), recogniser.alphabet, np.inf) for row in rows]
    tables = []
    for trial in trials:
        evidence = trial.evidence
        texts = [text for text, _ in evidence.pool.candidates]
        if 0 < (right := np.array([trial.is_right(text) for text in texts])).sum() < len(texts):
            fits = np.array([evidence.log_likelihood(text) - evidence.pool.form_cost(text) for text in texts])
            priors = np.array([[unit.prior(text) for unit in units] for text in texts])
            tables.append((fits, priors, right, trial.weight))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = 0.0, np.zeros_like(weights)
        for fits, priors, right, weight in tables:
            totals = fits + priors @ weights
            every, wanted = logsumexp(totals), logsumexp(totals[right])
            total += weight * (every - wanted)
            slope += weight * (
                np.exp(totals - every) @ priors - np.exp(totals[right] - wanted) @ priors[right]
            )
        return total, slope

    steering = Steering(*_minimise(loss, astuple(Steering()), STEERING_RIDGE))
    log.info("the character model's weights: %s", asdict(steering))
    return steering


def fit_score(trials: Sequence[Trial]) -> dict[str, float]:
    """Logistic regression over every text that the reader scores on its way through the trials.

    The glossary's weights keep their defaults. They are for a user's own list, which the trials do not have.
    """
    rows = [
        ([features.get(name, 0) for name in DEFAULT_WEIGHTS], trial.is_right(text), trial.weight)
        for trial in trials
        for scored in _scored(trial.evidence)
        for text, features in scored.items()
    ]
    if not rows:
        return dict(DEFAULT_WEIGHTS)
    table, right, counts = (np.array(column, float) for column in zip(*rows, strict=True))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = table @ weights
        return counts @ (np.logaddexp(0, odds) - right * odds), (counts * (expit(odds) - right)) @ table

    return dict(zip(DEFAULT_WEIGHTS, _minimise(loss, [*DEFAULT_WEIGHTS.values()], SCORE_RIDGE), strict=True))


def _scored(evidence: Evidence) -> Iterator[dict[str, dict[str, float]]]:
    """The texts and their features after each view, and at last with the second reader."""
    if evidence.is_foreign or not evidence.views:
        return
    for count in range(1, len(evidence.views) + 1):
        yield replace(evidence, views=evidence.views[:count], opinion=None).features()
    if evidence.opinion:
        yield evidence.features()


def _minimise(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]], defaults: Sequence[float], ridge: float
) -> list[float]:
    """The best weights under a ridge penalty about their defaults. `loss` gives its slope too."""
    start = np.array(defaults)

    def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = loss(weights)
        return total + ridge * ((weights - start) ** 2).sum(), slope + 2 * ridge * (weights - start)

    return minimize(penalised, start, jac=True, method="L-BFGS-B").x.round(3).tolist()
