"""What to train, and for how long."""

from __future__ import annotations

from dataclasses import dataclass, replace

from edge_reader.finding.fit.terms import Weights
from edge_reader.finding.methods import METHODS, Method

FIRST_SCRIPTS = ("latin", "hangul", "han", "digit")
TUNING_STEPS, LONG_STEPS = 1500, 4000
WAY_BACK = 0.5
"""After a long tuning, the ranker and the verifier go this share of the way back to their start."""
SCRIPT_ODDS = {"digit": 2.0, "kana": 2.0}
"""Public photos have no kana and few numbers alone, so in a photo the verifier underrates those."""


@dataclass(frozen=True, slots=True)
class Recipe:
    scripts: tuple[str, ...] = (*FIRST_SCRIPTS, "kana", "other")
    method: Method = METHODS["default"]
    groups: tuple[str, ...] = ("geometry", "colour", "hog", "layout", "context")
    parts_are_text: bool = True
    limit: int | None = None
    """Pictures of each folder. With a limit, none gets altered copies."""
    rows: int = 300_000
    """Blobs that the trees learn from."""
    gate_trees: int = 8
    """With none, every blob is described in full."""
    trees: int = 32
    leaves: int = 200
    ranker: bool = True
    steps: int = 56_000
    """Of the verifier. With none, the model has no verifier."""
    signs: int = 600
    """Synthetic signs that are mixed in when training goes on from a model."""
    start: Weights = Weights((0.4,), classifier=0.02, share=0.4, evidence=0.07)  # noqa: RUF009
    """Where the search for the energy's weights begins, with one geometry for every script."""
    fitted: tuple[str, ...] = (
        "share",
        "line",
        "classifier",
        "geometry",
        "evidence",
        "script",
        "stiffness",
        "inset",
        "least_mass",
        "share",
    )
    seed: int = 0
    jobs: int = 1

    @property
    def is_long(self) -> bool:
        """Whether a tuning has the steps to learn new kinds of sign, at a rate that would forget old ones."""
        return self.steps >= LONG_STEPS

    def starting_weights(self) -> Weights:
        return replace(self.start, geometry=self.start.geometry * len(self.scripts))


RECIPES = {
    "default": Recipe(),
    "paper": Recipe(
        scripts=FIRST_SCRIPTS,
        method=METHODS["paper"],
        groups=("histogram", "hog", "gabor", "geometry"),
        parts_are_text=False,
        limit=900,
        rows=200_000,
        gate_trees=0,
        ranker=False,
        steps=0,
        start=Weights(
            (6.0,), classifier=0.3, line=10.0, share=0, evidence=0, script=0.5, least_mass=1, stiffness=0
        ),
        fitted=("line", "classifier", "inset", "script", "geometry", "line"),
    ),
}
