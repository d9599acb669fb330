"""Runs a detector over labelled pictures and keeps what the report needs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from edge_reader import Detector, Line

from ..labels import Label, Sample
from ..pictures import load_named
from ..scoring import Outline, Tally, compare
from .stages import survivors
from .texts import TextTally, compare_texts


@dataclass(frozen=True, slots=True)
class Miss:
    """A label that no line answers."""

    picture: Path
    label: Label
    lines: tuple[Line, ...]
    """All that were found in the picture."""
    last_stage: str | None
    """The last stage at which it was within reach."""
    prominence: float
    """The share of the picture that it covers."""


@dataclass(slots=True)
class Evaluation:
    name: str
    tally: Tally = field(default_factory=Tally)
    surviving: Counter[str] = field(default_factory=Counter)
    """Labels within reach after each stage."""
    misses: list[Miss] = field(default_factory=list)
    texts: TextTally = field(default_factory=TextTally)


def evaluate(name: str, samples: Iterable[Sample], detector: Detector) -> Evaluation:
    evaluation = Evaluation(name)
    for sample in samples:
        trace = detector.trace(load_named(sample.picture, full_size=detector.reader is not None))
        result, labels = trace.result, sample.labels
        lines = result.lines
        comparison = compare(labels, [line.quad for line in lines], [line.script for line in lines])
        alive = survivors(labels, trace)
        evaluation.tally += comparison.tally
        evaluation.surviving.update({stage: len(indices) for stage, indices in alive.items()})
        for index in comparison.missed:
            last_stage = next((stage for stage in reversed(alive) if index in alive[stage]), None)
            prominence = Outline(labels[index].quad).area / (result.width * result.height)
            evaluation.misses.append(Miss(sample.picture, labels[index], lines, last_stage, prominence))
        if detector.reader:
            evaluation.texts += compare_texts(
                labels, [line.quad for line in lines], [line.text for line in lines]
            )
    return evaluation
