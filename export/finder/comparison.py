"""Compares a new model with the one that it came from, on pictures that no stage of training saw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from tqdm import tqdm

from edge_reader.finding.model import Model
from edge_reader.finding.pipeline import Finder

from ..labels import Sample
from ..pictures import load_named, spread
from ..scoring import Tally, match, mean_f

TEST_EVERY, MOST_TESTS = 4, 60  # pictures of each folder
# By how much the new model may fall behind. Two runs that differ only in their seeds differ a little too.
F_SLACK, DRAWN_F_SLACK, SCRIPT_SLACK = 0.005, 0.02, 0.02
RIVAL_SLACK = 0.05  # in place of SCRIPT_SLACK, since a further script takes a few lines from its like
FALSE_LINE_SLACK = 0.05  # lines a picture


@dataclass(frozen=True, slots=True)
class Standing:
    """Both models on the test pictures of one folder."""

    name: str
    old: Tally
    new: Tally
    is_drawn: bool = False


def split_off_tests(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """The pictures to train on, and those to test on."""
    tested = spread(range(TEST_EVERY - 1, len(samples), TEST_EVERY), MOST_TESTS)
    return [sample for i, sample in enumerate(samples) if i not in tested], [samples[i] for i in tested]


def measure(model: Model, samples: Sequence[Sample]) -> Tally:
    finder, bar = Finder(model=model), tqdm(samples, "comparing", leave=False, disable=None)
    return sum((match(each.labels, finder.detect(load_named(each.picture)).lines) for each in bar), Tally())


def losses_of(standings: Sequence[Standing]) -> Iterator[str]:
    """Each way in which the new model is worse."""
    own = [each for each in standings if not each.is_drawn]
    drawn = [each for each in standings if each.is_drawn]
    for group, name, slack in ((own, "your pictures", F_SLACK), (drawn, "synthetic signs", DRAWN_F_SLACK)):
        old, new = mean_f(each.old for each in group) or 0, mean_f(each.new for each in group) or 0
        if new < old - slack:
            yield f"F on {name} fell from {old:.3f} to {new:.3f}"
    # A gain in a script that the old model lacked must not hide a loss in those that it knew.
    before, after = _script_recalls(standings)
    if shared := [script for script in after if before.get(script)]:
        old, new = (fmean(recalls[script] for script in shared) for recalls in (before, after))
        if new < old - (SCRIPT_SLACK if len(shared) == len(after) else RIVAL_SLACK):
            yield f"recall of the scripts that it knew fell from {old:.3f} to {new:.3f}"
    for each in own:
        old, new = each.old.false_lines_per_picture, each.new.false_lines_per_picture
        if not each.old.labels and new > old + FALSE_LINE_SLACK:
            yield f"false lines a picture in {each.name} rose from {old:.2f} to {new:.2f}"


def table_of(standings: Sequence[Standing]) -> str:
    rows = [["Old -> new", "Pictures", "Labels", "F", "Recall", "Script recall", "False lines"]]
    for each in standings:
        old, new = each.old, each.new
        shares = (
            f"{getattr(old, name):.3f} -> {getattr(new, name):.3f}"
            for name in ("f", "recall", "script_recall")
        )
        rows.append(
            [
                each.name,
                str(old.pictures),
                str(old.labels),
                *shares,
                f"{old.false_lines} -> {new.false_lines}",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    before, after = _script_recalls(standings)
    recalls = ", ".join(f"{name} {before.get(name, 0):.2f} -> {recall:.2f}" for name, recall in after.items())
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, f"Recall of each script: {recalls or 'no line was found'}"])


def _script_recalls(standings: Sequence[Standing]) -> tuple[dict[str, float], dict[str, float]]:
    """The old model's and the new one's, over all folders."""
    old, new = sum((each.old for each in standings), Tally()), sum((each.new for each in standings), Tally())
    return old.script_recalls, new.script_recalls
