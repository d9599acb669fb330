"""The folder that a run writes. It appears whole or not at all, and never holds a worse model."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_reader.errors import ModelError, OutputError


def check_destination(folder: Path) -> None:
    """Refuse before the training, and not after it."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise OutputError(f"{folder} already exists; name a new folder for the model")
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.resolve().parent):
        pass


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, which becomes `folder` if nothing is raised."""
    with tempfile.TemporaryDirectory(dir=folder.resolve().parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        yield draft
        draft.replace(folder.resolve())


def refuse_if_worse(losses: Iterable[str], out: Path, start: Path, checkpoint: Path, cure: str) -> None:
    """`losses` say in which ways the new model is worse than the one that it came from."""
    if reasons := "; ".join(losses):
        raise ModelError(
            f"{out} was not written, as it is worse than {start}: {reasons}. To write it anyway, add "
            f"--even-if-worse to the same command, which goes on from {checkpoint}. Otherwise remove that "
            f"folder, and {cure}"
        )
