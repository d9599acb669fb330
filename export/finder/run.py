"""One run of training: from folders of pictures, through the stages and a comparison, to a model folder."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from edge_reader.errors import EdgeReaderError, LabelError, ModelError

from ..labels import Sample, read_folder
from ..pictures import spread
from ..synth.dataset import write_dataset
from ..synth.scripts import SCRIPTS as DRAWABLE
from ..training.checkpoint import Checkpoint
from ..training.destination import check_destination, refuse_if_worse
from .comparison import Standing, losses_of, measure, split_off_tests, table_of
from .folder import Base, write_model
from .recipe import RECIPES, Recipe
from .scripts import check_taught, labelled, rename_unknown, scripts_of, usual_scripts
from .shots import HELD_OUT_EVERY, load_shots
from .stages import train_model, tune_model

log = logging.getLogger(__name__)

SYNTHETIC = "synthetic signs"
SIGNS_FOLDER = ".signs"
"""In the checkpoint. It is hidden, since that may lie among the user's photos and would be read with them."""
SIGNS_SEED = 1_000_000
"""Added to the seed of the signs that are mixed in, so that they are not those that the base learnt from."""


@dataclass(frozen=True, slots=True)
class Run:
    folders: Sequence[Path]
    out: Path
    recipe: Recipe
    scripts: tuple[str, ...] | None = None
    """Those that the user named."""
    base: Path | None = None
    """A model to go on from, and to compare with."""
    verifier_only: bool = False
    """Keep the base's verifier as it is, and train the rest from nothing."""
    even_if_worse: bool = False

    @property
    def is_tuning(self) -> bool:
        return self.base is not None and not self.verifier_only


def train(run: Run) -> None:
    """With a base, it prints a table that compares the two models."""
    check_destination(run.out)
    base = Base.load(run.base) if run.base else None
    samples = [spread(read_folder(folder), run.recipe.limit) for folder in run.folders]
    if max(map(len, samples)) < HELD_OUT_EVERY:
        raise LabelError(f"training needs a folder of {HELD_OUT_EVERY} or more labelled pictures")
    recipe = replace(run.recipe, scripts=_choose_scripts(run, base, samples))
    if base and run.is_tuning:
        recipe = replace(recipe, groups=base.model.groups)
    samples = rename_unknown(samples, recipe.scripts)
    checkpoint = Checkpoint(Path(f"{run.out.resolve()}.checkpoint"), _inputs(run, recipe, base, samples))
    cv2.setNumThreads(1)
    try:
        _train_and_write(replace(run, recipe=recipe), base, samples, checkpoint)
    except EdgeReaderError:
        if not checkpoint.has_work:
            checkpoint.remove()
        raise
    checkpoint.remove()


def _train_and_write(
    run: Run, base: Base | None, samples: list[list[Sample]], checkpoint: Checkpoint
) -> None:
    recipe, names = run.recipe, [folder.resolve().name for folder in run.folders]
    if run.is_tuning and (signs := _draw_signs(checkpoint.folder / SIGNS_FOLDER, recipe)):
        samples, names = [*samples, *rename_unknown([signs], recipe.scripts)], [*names, SYNTHETIC]
    parts = [split_off_tests(found) if base else (found, []) for found in samples]
    taught = [found for found, _ in parts]
    # The base is measured first, so that a broken test picture stops the run before the training.
    before = [measure(base.model, tests) for _, tests in parts] if base else []
    shots = load_shots(taught, recipe.scripts, recipe.seed, recipe.jobs, alter=recipe.limit is None)
    if base and run.is_tuning:
        model, networks = tune_model(shots, recipe, checkpoint, base)
    else:
        model, networks = train_model(shots, recipe, checkpoint, base)
    pictures = [[name, len(found)] for name, found in zip(names, taught, strict=True)]
    provenance: dict[str, object] = {"pictures": pictures, "seed": recipe.seed}
    if base:
        provenance["from"] = base.folder.resolve().name
        standings = [
            Standing(name, before[index], measure(model, tests), index >= len(run.folders))
            for index, (name, (_, tests)) in enumerate(zip(names, parts, strict=True))
            if tests
        ]
        print(table_of(standings))
        if not run.even_if_worse:
            cure = "add pictures" if run.is_tuning else "use --from, which keeps what the model knew"
            refuse_if_worse(losses_of(standings), run.out, base.folder, checkpoint.folder, cure)
    write_model(run.out, model, networks, provenance)


def _choose_scripts(run: Run, base: Base | None, samples: Sequence[Sequence[Sample]]) -> tuple[str, ...]:
    found = scripts_of([sample for folder in samples for sample in folder])
    known = tuple(map(str, base.model.scripts)) if base else ()
    if run.is_tuning:
        further = run.scripts or labelled(RECIPES["default"].scripts, found.keys() - known)
        scripts = tuple(dict.fromkeys(known + further))
        taught = {*labelled(scripts, found), *(DRAWABLE if run.recipe.signs else ())}
        check_taught(scripts[len(known) :], taught)
        if untaught := [name for name in known if name not in taught]:
            log.warning("no picture shows %s, which the model may forget", " or ".join(untaught))
        return scripts
    if base and run.scripts not in (None, known):
        raise ModelError(
            f"{base.folder} has no verifier for the scripts {', '.join(run.scripts or ())}; "
            "--from can add scripts"
        )
    scripts = known or run.scripts or usual_scripts(run.recipe.scripts, found)
    check_taught(scripts, labelled(scripts, found))
    return scripts


def _draw_signs(folder: Path, recipe: Recipe) -> list[Sample]:
    scripts = [name for name in recipe.scripts if name in DRAWABLE]
    if not (recipe.signs and scripts):
        return []
    if not folder.exists():
        draft = folder.with_suffix(".part")
        write_dataset(draft, recipe.signs, SIGNS_SEED + recipe.seed, scripts=scripts, jobs=recipe.jobs)
        draft.replace(folder)
    return read_folder(folder)


def _inputs(
    run: Run, recipe: Recipe, base: Base | None, samples: Sequence[Sequence[Sample]]
) -> Iterator[bytes]:
    """All that the result depends on. The cores may change on the way."""
    settings = [getattr(recipe, name) for name in Recipe.__slots__ if name not in ("method", "jobs")]
    yield repr((settings, recipe.method.model, run.is_tuning, list(map(len, samples)))).encode()
    yield from base.networks.values() if base else ()
    for sample in (sample for folder in samples for sample in folder):
        labels = [(label.quad.tolist(), label.script, label.text, label.ignored) for label in sample.labels]
        yield repr((sample.picture.name, sample.picture.stat().st_size, labels)).encode()
