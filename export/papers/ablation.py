"""Takes the detector apart: each row changes one thing, and is measured beside the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from time import process_time
from typing import Any

import numpy as np
from tqdm import tqdm

from edge_reader.finding.blobs.ink import Ink
from edge_reader.finding.classify.features import GROUPS
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.methods import METHODS, SOURCES
from edge_reader.finding.model import Model
from edge_reader.finding.paper.stages import add_merged, fuse_one_by_one
from edge_reader.finding.pipeline import Finder
from edge_reader.finding.scaling import Pyramid

from ..labels import Sample
from ..pictures import load_named
from ..scoring import Tally, match, mean_f
from .damage import Damage
from .greedy import choose_greedily
from .variants import Variants

DEFAULT, RETRAINED = "default", "retrained"
EFFORT, METHOD = EFFORTS["balanced"], METHODS["default"]


@dataclass(frozen=True, slots=True)
class Row:
    change: str
    build: Callable[[Variants], Finder]
    baseline: str = DEFAULT
    """The row that this one differs from."""
    trains: bool = False


def ink_with_boards(pyramid: Pyramid) -> Ink:
    """The default source's ink and the signboards' together."""
    return Ink([layer for name in ("pyramid", "signboard") for layer in SOURCES[name](pyramid).layers])


def list_rows(model: Model) -> dict[str, Row]:
    """Rows that switch a part go the other way from the default, whichever that is."""

    def setting(change: str, **changed: Any) -> Row:
        return Row(change, lambda _: Finder(model=model, method=replace(METHOD, **changed)))

    def weights(change: str, **changed: Any) -> Row:
        reweighted = replace(model, weights=replace(model.weights, **changed))
        return Row(change, lambda _: Finder(model=reweighted))

    def retrained(change: str, **changed: Any) -> Row:
        return Row(change, lambda variants: variants.retrained(**changed), RETRAINED, trains=True)

    def switch(is_on: bool) -> str:
        return "Without" if is_on else "With"

    rows = {DEFAULT: setting("The default")}
    rows |= {
        name: setting(f"`{name}` blobs", find_ink=source)
        for name, source in SOURCES.items()
        if source is not METHOD.find_ink
    }
    thorough, with_boards = EFFORTS["thorough"], replace(METHOD, find_ink=ink_with_boards)
    refits = replace(EFFORT, refits=int(not EFFORT.refits))
    rows |= {
        "thorough": Row("The `thorough` effort", lambda _: Finder(effort=thorough, model=model)),
        "both": Row(
            "That, with `pyramid` and `signboard` blobs together",
            lambda _: Finder(effort=thorough, method=with_boards, model=model),
            "thorough",
        ),
        "script-cost": weights("Without the script cost", script=0),
        "geometric-error": weights("Without the geometric error", geometry=(0,) * len(model.scripts)),
        "refit": Row(f"{switch(EFFORT.refits > 0)} the refit", lambda _: Finder(effort=refits, model=model)),
        "one-by-one": setting("Fusion of one line at a time", choose=fuse_one_by_one),
        "greedy": setting("Greedy choice in place of fusion", choose=choose_greedily),
        "verifier": Row("Without the verifier", Variants.unverified, trains=True),
        "paper": Row("The method as published", lambda _: Finder(method=METHODS["paper"])),
        RETRAINED: replace(retrained("Retrained on the reduced recipe"), baseline=DEFAULT),
        "seed": retrained("The same with another seed", seed=1),
    }
    for name in GROUPS:
        groups = tuple(group for group in GROUPS if (group in model.groups) != (group == name))
        if groups:
            rows[name] = retrained(f"{switch(name in model.groups)} `{name}` features", groups=groups)
    merging = replace(METHOD, regroup=None if METHOD.regroup else add_merged)
    rows["merged"] = retrained(f"{switch(bool(METHOD.regroup))} merged blobs", method=merging)
    rows["gate"] = retrained("Without the cascade's first trees", gate_trees=0)
    rows["parts"] = retrained("Parts of characters as non-text", parts_are_text=False)
    return rows


def with_baselines(names: Iterable[str], rows: Mapping[str, Row]) -> dict[str, Row]:
    wanted = {DEFAULT, *names, *(rows[name].baseline for name in names)}
    return {name: row for name, row in rows.items() if name in wanted}


@dataclass(slots=True)
class Figures:
    tallies: list[Tally]
    """One a folder."""
    seconds: float = 0


def measure(
    finders: Mapping[str, Finder], folders: Sequence[Sequence[Sample]], damage: Damage | None = None
) -> dict[str, Figures]:
    """The finders take each picture in turn, so that a busy machine slows them all alike."""
    figures = {name: Figures([Tally()] * len(folders)) for name in finders}
    work = [(folder, sample) for folder, samples in enumerate(folders) for sample in samples]
    names, rng = list(finders), np.random.default_rng(0)
    for folder, sample in tqdm(work, "measuring", leave=False, disable=None):
        picture = load_named(sample.picture)
        if damage:
            colour = picture.pixels if picture.pixels.ndim == 3 else np.dstack([picture.pixels] * 3)
            picture = replace(picture, pixels=damage(colour, rng))
        names.append(names.pop(0))  # Whichever goes first finds the caches cold.
        for name in names:
            start = process_time()
            lines = finders[name].detect(picture).lines
            figures[name].seconds += process_time() - start
            figures[name].tallies[folder] += match(sample.labels, lines)
    return figures


def to_markdown(
    rows: Mapping[str, Row],
    figures: Mapping[str, Figures],
    folders: Sequence[str],
    damaged: Mapping[str, Mapping[str, Figures]],
) -> str:
    """`damaged` has the figures under each kind of damage, of which the mean F is shown."""
    has_text = [tally.labels > 0 for tally in figures[DEFAULT].tallies]
    titles = [name if text else f"{name}: false lines" for name, text in zip(folders, has_text, strict=True)]
    table = [["Row", "Change", *titles, "Mean F", "Gain", *damaged, "Script recall", "Time"]]
    table.append(["---", "---", *["---:"] * (len(table[0]) - 2)])
    for name, row in rows.items():
        tallies = figures[name].tallies
        f, baseline = (mean_f(figures[each].tallies) or 0 for each in (name, row.baseline))
        cells = [f"{t.f:.3f}" if t.labels else f"{t.false_lines_per_picture:.2f}" for t in tallies]
        cells += [f"{f:.3f}", "" if name == DEFAULT else f"{f - baseline:+z.3f}"]
        cells += [f"{mean_f(each[name].tallies) or 0:.3f}" for each in damaged.values()]
        cells += [f"{sum(tallies, Tally()).script_recall:.3f}"]
        cells += [f"{figures[name].seconds / figures[DEFAULT].seconds:.2f}"]
        table.append([f"`{name}`", row.change, *cells])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)
