"""Settles which scripts a model is to know, and says what becomes of the labels in any other."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from edge_reader.errors import LabelError
from edge_reader.scripts import SCRIPTS, Script, script_of_text

from ..labels import Label, Sample
from .recipe import FIRST_SCRIPTS

log = logging.getLogger(__name__)


def scripts_of(samples: Sequence[Sample]) -> Counter[str]:
    """How many labels each script has."""
    labels = (label for sample in samples for label in sample.labels if not label.ignored)
    return Counter(str(label.script) for label in labels if label.script)


def is_other(script: str) -> bool:
    """Whether `other` stands for it. A name that is in no table may be a slip, and is not taken for one."""
    return script in SCRIPTS and script not in list(Script)


def labelled(scripts: Sequence[str], found: Collection[str]) -> tuple[str, ...]:
    """Those of `scripts` that the labels can teach."""
    has_other = any(is_other(name) and name not in scripts for name in found)
    return tuple(name for name in scripts if name in found or (name == "other" and has_other))


def usual_scripts(scripts: Sequence[str], found: Collection[str]) -> tuple[str, ...]:
    """For a user who names none. Pictures without kana or `other` still give a model, of the rest."""
    kept = tuple(name for name in scripts if name in FIRST_SCRIPTS or name in labelled(scripts, found))
    if missing := [name for name in scripts if name not in kept]:
        log.warning(
            "the model will not know %s, which no label has; `synth` draws them", " or ".join(missing)
        )
    return kept


def check_taught(scripts: Sequence[str], taught: Collection[str]) -> None:
    if missing := [name for name in scripts if name not in taught]:
        raise LabelError(f"the pictures have no {missing[0]} labels; add some, or change --scripts")


def rename_unknown(folders: Sequence[Sequence[Sample]], scripts: Sequence[str]) -> list[list[Sample]]:
    """A label in a script that the model lacks becomes `other`, or text of no one script.

    One that is labelled `other`, as synthetic Greek is, takes the script of its text if the model has that.
    """
    renamed: dict[str | None, str | None] = {}
    for name, count in scripts_of([sample for samples in folders for sample in samples]).items():
        if name not in scripts:
            renamed[name] = "other" if "other" in scripts and is_other(name) else None
            log.warning(
                "the script %r, of %d of the labels, is not one of the model's, so they teach %s; "
                "correct the name, or add it to --scripts",
                name,
                count,
                "`other`" if renamed[name] else "text of no script",
            )

    further = {name for name in scripts if is_other(name)}

    def script_for(label: Label) -> str | None:
        if label.script == "other" and (written := script_of_text(label.text)) in further:
            return written
        return renamed.get(label.script, label.script)

    def rename(sample: Sample) -> Sample:
        return replace(sample, labels=[replace(label, script=script_for(label)) for label in sample.labels])

    return [list(map(rename, samples)) for samples in folders]
