"""A folder that keeps what a run has finished, so that the same command goes on after a kill."""

from __future__ import annotations

import hashlib
import io
import logging
import os
import pickle
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import torch

from edge_reader.errors import ModelError, OutputError
from edge_reader.network import Network

log = logging.getLogger(__name__)

IDENTITY, STATE = "run.sha256", "state.pt"


class Checkpoint:
    def __init__(self, folder: Path, inputs: Iterable[bytes]) -> None:
        """`inputs` are all that the result depends on. A run resumes only from its own checkpoint."""
        self.folder, digest = folder, hashlib.sha256()
        for part in inputs:
            digest.update(part)
        identity, note = digest.hexdigest().encode(), folder / IDENTITY
        if note.is_file() and note.read_bytes() == identity:
            log.info("going on from %s", folder)
            return
        if note.is_file() and not self.has_work:
            self.remove()
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise OutputError(f"{folder} is from other pictures or options; remove it, or name another --out")
        folder.mkdir(parents=True, exist_ok=True)
        note.write_bytes(identity)

    @property
    def has_work(self) -> bool:
        return any(self.folder.glob("*.onnx")) or (self.folder / STATE).exists()

    def remove(self) -> None:
        shutil.rmtree(self.folder)

    def network(self, name: str, train: Callable[[], bytes]) -> bytes:
        """The stage's network: as it was saved, or else trained and saved now."""
        path = self.folder / f"{name}.onnx"
        if path.exists():
            Network.load(path)  # It names a file that is damaged.
        else:
            log.info("training the %s", name)
            self._write(path, train())
        return path.read_bytes()

    def save_state(self, stateful: Mapping[str, Any], step: int) -> None:
        file = io.BytesIO()
        torch.save({name: each.state_dict() for name, each in stateful.items()} | {"step": step}, file)
        self._write(self.folder / STATE, file.getvalue())

    def load_state(self, stateful: Mapping[str, Any]) -> int:
        """The number of steps that are done."""
        if not (path := self.folder / STATE).exists():
            return 0
        try:
            saved = torch.load(path, "cpu")
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise ModelError(f"{path} is damaged; remove it to train that network from its start") from None
        for name, each in stateful.items():
            each.load_state_dict(saved[name])
        log.info("going on from step %d", saved["step"])
        return saved["step"]

    @staticmethod
    def _write(path: Path, content: bytes) -> None:
        draft = path.with_suffix(".part")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
