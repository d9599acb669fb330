"""Fits the character model's weights, and the probability that a text is right, on lines not trained on."""

from __future__ import annotations

import logging
import re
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
from edge_reader.meaning.decoding import ListDecoder
from edge_reader.meaning.glossary import Glossary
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
from .alphabet import language_of

log = logging.getLogger(__name__)

WHOLE = 0.7
"""A line is judged only if it covers this much of each label that it touches. If it then lacks a character
it is wrong, which teaches the score to doubt a line that was cut short."""
DRAWN_WEIGHT = 0.3
"""Beside a line of a photo. Drawn lines stand in for the scripts and the rare words that the photos lack."""
STEERING_RIDGE, SCORE_RIDGE = 60.0, 0.25
"""How strongly each fit is held to its default weights. Few lines have a close rival text, so a free fit of
the character model swings with each change of the finder."""
WORD = re.compile(r"[^\W\d_]{2,}")

Features = dict[str, dict[str, float]]
"""Those of each text of one line."""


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
    folder: Path,
    held_out: Sequence[tuple[Path, list[Label]]],
    drawn: Iterable[tuple[np.ndarray, str]],
    numbered: Iterable[tuple[np.ndarray, str]] = (),
) -> tuple[Steering, dict[str, float]]:
    """The weights for the manifest of the recogniser in `folder`.

    `drawn` are BGR or grey pictures of one upright row each, with its text, or "" where none should be read.
    `numbered` are more of them, each a word and a number. They serve only to fit a glossary's weights.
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
    recogniser.calibration = fit_score(trials)
    trials += drawn_trials(reader, numbered, consult=False)
    return steering, fit_listed(trials, recogniser.calibration)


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


def drawn_trials(
    reader: Reader, drawn: Iterable[tuple[np.ndarray, str]], consult: bool = True
) -> Iterator[Trial]:
    for pixels, text in drawn:
        picture = load_picture(pixels)
        (evidence,) = reader.observe(
            picture, [replace(whole_picture(picture), vertical=False)], are_given=True, consult=consult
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
    """Logistic regression over every text that the reader scores on its way through the trials."""
    scored = [(trial, texts) for trial in trials for texts in _scored(trial.evidence)]
    return _regress(scored, held={})


def fit_listed(trials: Sequence[Trial], weights: dict[str, float]) -> dict[str, float]:
    """The same for a glossary's weights, with the bundled list, and with one of the words of half the trials.

    The other weights are held, so that a made-up list has no say in the score of an unlisted line.
    """
    # The evidence is scored anew, by the weights that have just been fitted.
    seen = [(trial, replace(trial.evidence, opinion=None)) for trial in trials if trial.evidence.views]
    words = {word for trial in trials[::2] for text in trial.wanted for word in WORD.findall(text)}
    entries = [{language_of(word): word} for word in sorted(words)]
    decoders = ListDecoder(Glossary()), ListDecoder(Glossary(entries=entries))
    scored = [
        (trial, evidence.features(listed))
        for decoder in decoders
        for trial, evidence in seen
        if not evidence.is_foreign and (listed := decoder.decode(evidence))
    ]
    log.info("a glossary has a text for %d unsure lines", len(scored))
    return _regress(scored, {name: each for name, each in weights.items() if not name.startswith("listed")})


def _regress(scored: Sequence[tuple[Trial, Features]], held: dict[str, float]) -> dict[str, float]:
    """The weights that are `held`, and the others fitted near their defaults."""
    free = {name: default for name, default in DEFAULT_WEIGHTS.items() if name not in held}
    rows = [
        ([features.get(name, 0) for name in (*free, *held)], trial.is_right(text), trial.weight)
        for trial, texts in scored
        for text, features in texts.items()
    ]
    if not rows:
        return held | free
    table, right, counts = (np.array(column, float) for column in zip(*rows, strict=True))
    table, offsets = table[:, : len(free)], table[:, len(free) :] @ [*held.values()]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offsets + table @ weights
        return counts @ (np.logaddexp(0, odds) - right * odds), (counts * (expit(odds) - right)) @ table

    return held | dict(zip(free, _minimise(loss, [*free.values()], SCORE_RIDGE), strict=True))


def _scored(evidence: Evidence) -> Iterator[Features]:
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
