"""Writes a folder of labelled pictures."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from random import Random

import cv2
from tqdm import tqdm

from .backgrounds import find_photos
from .labelling import label_rows
from .scenes import draw_scene
from .scripts import DEFAULT_SCRIPTS
from .writer import choose_scripts

_scripts_named = cache(choose_scripts)


@dataclass(frozen=True)
class _Order:
    folder: Path
    seed: int
    scripts: tuple[str, ...]
    photos: tuple[Path, ...]

    def write(self, index: int) -> None:
        rng = Random(f"{self.seed}/{index}")
        jpeg, lines = draw_scene(rng, _scripts_named(self.scripts), self.photos)
        stem = f"synth_{self.seed}_{index:06}"
        # Labels first, so that a run that is stopped leaves no picture without them.
        (self.folder / f"{stem}.txt").write_text(label_rows(lines), encoding="utf-8")
        (self.folder / f"{stem}.jpg").write_bytes(jpeg)


def write_dataset(
    folder: Path,
    count: int,
    seed: int = 0,
    *,
    scripts: Sequence[str] = DEFAULT_SCRIPTS,
    backgrounds: Path | None = None,
    jobs: int = 1,
) -> None:
    """Each picture depends on `seed` and its own number, and not on `count` or `jobs`."""
    order = _Order(folder, seed, tuple(scripts), find_photos(backgrounds) if backgrounds else ())
    _scripts_named(order.scripts)
    folder.mkdir(parents=True, exist_ok=True)
    with tqdm(total=count, desc="Drawing signs", unit="picture", disable=None) as progress:
        if jobs == 1:
            for index in range(count):
                order.write(index)
                progress.update()
            return
        with ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker) as pool:
            for _ in pool.map(order.write, range(count), chunksize=16):
                progress.update()


def _start_worker() -> None:
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
