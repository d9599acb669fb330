"""The stages of detection, each a step from one table to the next. Training runs these too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .bands import ANGLE, HEIGHT, LENGTH
from .blobs.table import AREA, LEVEL, Blobs, most_promising
from .budget import Meter
from .classify.features import cheap, describe
from .effort import Effort, Method
from .fit.members import Members
from .fit.terms import Candidates
from .model import Model
from .network import Network
from .paper.merge import add_merged
from .propose.proposals import propose
from .scaling import Pyramid
from .verify.judge import gather_clues
from .verify.search import Search
from .verify.verifier import STEEP, Findings
from .workers import ALONE, Workers

GOOD_AT_GATE, GOOD_TEXT = 0.4, 0.5  # See most_promising.
MOST_UNVERIFIED = 300  # proposals that go to the energy when there is no verifier


@dataclass(frozen=True, slots=True)
class Likely:
    """The blobs that may be text."""

    blobs: Blobs
    probabilities: np.ndarray
    """(n, scripts + 1); the last column is non-text."""
    features: np.ndarray

    @property
    def text(self) -> np.ndarray:
        return 1 - self.probabilities[:, -1]


@dataclass(frozen=True, slots=True)
class Proposals:
    """The best first."""

    bands: np.ndarray
    ranks: np.ndarray
    summaries: np.ndarray


def afford(meter: Meter, stage: str, present: int, cap: int) -> int:
    """How many of the `present` items a stage takes on."""
    allowed = meter.allow(stage, min(present, cap))
    meter.cut_short |= allowed < min(present, cap)
    return allowed


def measure_blobs(facts: np.ndarray, runs: np.ndarray, pyramid: Pyramid, most: int, merge: bool) -> Blobs:
    if len(facts) > most:  # Specks of noise and foliage at the finest level go first.
        facts = facts[most_promising(facts[:, AREA] << facts[:, LEVEL], most)]
    return Blobs.of(*(add_merged(facts, runs) if merge else (facts, runs)), pyramid)


def pass_gate(
    blobs: Blobs, pyramid: Pyramid, gate: Network | None, groups: Sequence[str], effort: Effort, meter: Meter
) -> Blobs:
    """The blobs that are worth describing in full, or the likeliest of them for which there is time."""
    if gate is None:
        promise, passed = blobs.facts[:, AREA], np.arange(len(blobs))
    else:
        promise = gate(describe(blobs, pyramid, cheap(groups)))[:, 0]
        passed = np.flatnonzero(promise >= effort.least_gate)
    meter.lap("gate", len(blobs))
    most = afford(meter, "classify", len(passed), len(passed))
    return blobs.take(passed[most_promising(promise[passed], most, GOOD_AT_GATE if gate else np.inf)])


def classify(
    blobs: Blobs, pyramid: Pyramid, model: Model, effort: Effort, workers: Workers = ALONE
) -> Likely:
    features = describe(blobs, pyramid, model.groups, workers)
    probabilities = np.concatenate(workers.map(model.classifier, np.array_split(features, workers.count)))
    kept = np.flatnonzero(probabilities[:, -1] <= 1 - effort.least_text)
    return Likely(blobs.take(kept), probabilities[kept], features[kept])


def make_proposals(likely: Likely, ranker: Network | None, effort: Effort, most_blobs: int) -> Proposals:
    """From the `most_blobs` likeliest blobs. Without a ranker, a proposal ranks by its blobs' probability."""
    blobs, text, evidence = (
        likely.blobs,
        likely.text,
        np.concatenate([likely.features, likely.probabilities], 1),
    )
    if len(blobs) > most_blobs:
        kept = most_promising(text, most_blobs, GOOD_TEXT)
        blobs, text, evidence = blobs.take(kept), text[kept], evidence[kept]
    bands, summaries = propose(blobs, text, evidence, effort.least_seed, effort.most_proposals)
    ranks = ranker(summaries)[:, 0] if ranker else 1 - summaries[:, -1]
    order = np.argsort(-ranks, kind="stable")
    return Proposals(bands[order], ranks[order], summaries[order])


def verify(
    proposals: Proposals, prior: np.ndarray, pyramid: Pyramid, model: Model, effort: Effort, meter: Meter
) -> Search:
    assert model.verifier
    count, scripts = np.count_nonzero(proposals.ranks >= effort.least_rank), len(model.scripts)
    waiting = Findings.unseen(proposals.bands[:count], proposals.ranks[:count], scripts)
    expected = Findings.unseen(prior, np.ones(len(prior)), scripts)
    search = Search(model.verifier, pyramid.planes, waiting, expected, effort.second_look)
    for rounds_left in reversed(range(effort.rounds)):
        if search.is_done:
            break
        spent, cap = search.spent, effort.most_columns - search.spent
        allowance = meter.allow("verify", cap)
        moved = search.advance(allowance, is_last=not rounds_left)
        meter.cut_short |= allowance < cap and search.is_starved and not (moved and rounds_left)
        if not moved:
            break
        meter.lap("verify", search.spent - spent)
    if meter.cut_short:
        search.stop_early()
    return search


def judge(search: Search, likely: Likely, pyramid: Pyramid, model: Model) -> tuple[Candidates, Members]:
    assert model.judge
    findings = search.lines
    members = Members.of(findings.bands, likely.blobs.looks)
    quality = model.judge(gather_clues(search, findings, members, likely.text, pyramid.size))[:, 0]
    return Candidates(findings.bands, quality, findings.scripts, findings.vertical), members


def take_on_trust(
    proposals: Proposals, likely: Likely, model: Model, method: Method
) -> tuple[Candidates, Members]:
    """With no verifier, the script comes from the blobs, and a steep line is taken for a column."""
    bands, ranks = proposals.bands[:MOST_UNVERIFIED], proposals.ranks[:MOST_UNVERIFIED]
    scripts = proposals.summaries[:MOST_UNVERIFIED, -1 - len(model.scripts) : -1] + 1e-6
    quality = ranks if model.ranker else np.ones_like(ranks)
    vertical = (np.sin(bands[:, ANGLE]) > STEEP) & (bands[:, LENGTH] > bands[:, HEIGHT])
    lines = Candidates(bands, quality, scripts / scripts.sum(1, keepdims=True), vertical)
    return lines, Members.of(bands, likely.blobs.looks, method.tall)
