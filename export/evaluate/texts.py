"""The measure from photo to text. docs/benchmarks.md gives its rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from edge_reader.text import letters, shared_runs

from ..labels import Label
from ..scoring import Outline

TOUCHING = 0.3  # of the smaller region's area


@dataclass(frozen=True, slots=True)
class TextTally:
    """Add the tallies of pictures to get that of a folder."""

    labels: Counter[str] = field(default_factory=Counter)
    """By script, as `right` is."""
    right: Counter[str] = field(default_factory=Counter)
    characters: Counter[str] = field(default_factory=Counter)
    """`wanted`, `matched`, and `spare` ones that were read where no label has them."""

    def __add__(self, other: TextTally) -> TextTally:
        return TextTally(
            self.labels + other.labels, self.right + other.right, self.characters + other.characters
        )

    def figures(self) -> dict:
        matched, wanted, spare = (self.characters[name] for name in ("matched", "wanted", "spare"))
        return {
            "exact": self.right.total() / max(self.labels.total(), 1),
            "character_recall": matched / max(wanted, 1),
            "character_precision": matched / max(matched + spare, 1),
            "exact_by_script": {
                script: self.right[script] / count for script, count in sorted(self.labels.items())
            },
        }


def touch(a: Outline, b: Outline) -> bool:
    return a.overlap(b) >= TOUCHING * min(a.area, b.area)


def compare_texts(
    labels: Sequence[Label], quads: Sequence[ArrayLike], texts: Sequence[str | None]
) -> TextTally:
    """A label is read exactly if its whole text is in the lines that lie on it, however they are split."""
    tally, outlines, said = TextTally(), [Outline(quad) for quad in quads], [letters(text) for text in texts]
    spare = [dict(enumerate(text)) for text in said]
    for label in labels:
        region = Outline(label.quad)
        over = [k for k, outline in enumerate(outlines) if touch(region, outline)]
        if label.ignored or not (wanted := letters(label.text)):
            continue
        axis = np.ptp(label.quad, axis=0).argmax()
        over.sort(key=lambda k: outlines[k].corners[:, axis].mean())
        tally.labels[label.script or "mixed"] += 1
        tally.right[label.script or "mixed"] += wanted in "".join(said[k] for k in over)
        places = [(k, place) for k in over for place in spare[k]]
        for start, _, size in shared_runs("".join(spare[k][place] for k, place in places), wanted):
            tally.characters["matched"] += size
            for k, place in places[start : start + size]:
                del spare[k][place]
        tally.characters["wanted"] += len(wanted)
    unknown = [Outline(label.quad) for label in labels if label.ignored or not letters(label.text)]
    for outline, left in zip(outlines, spare, strict=True):
        tally.characters["spare"] += 0 if any(touch(outline, region) for region in unknown) else len(left)
    return tally
