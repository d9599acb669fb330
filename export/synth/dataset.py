"""Writes a folder of labelled pictures."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random

import cv2
from tqdm import tqdm

from .backgrounds import find_photos
from .labelling import save
from .scenes import draw_scene
from .scripts import DEFAULT_SCRIPTS
from .writer import choose_scripts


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
    write = partial(_write, folder, seed, scripts, find_photos(backgrounds) if backgrounds else ())
    choose_scripts(scripts)  # A wrong name or a missing font is reported before any worker starts.
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker) if jobs > 1 else None
    with tqdm(total=count, desc="Drawing signs", unit="picture", disable=None) as bar, pool or nullcontext():
        for _ in pool.map(write, range(count), chunksize=16) if pool else map(write, range(count)):
            bar.update()


def _write(folder: Path, seed: int, scripts: Sequence[str], photos: Sequence[Path], index: int) -> None:
    jpeg, lines = draw_scene(Random(f"{seed}/{index}"), choose_scripts(scripts), photos)
    save(folder / f"synth_{seed}_{index:06}.jpg", jpeg, lines)


def _start_worker() -> None:
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
