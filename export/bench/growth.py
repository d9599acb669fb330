"""Time and memory at the usual number of pixels and blobs, and at ten times as many."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from edge_reader import Detector

from ..tables import format_rows
from .clutter import KINDS, cluttered
from .fresh import working_memory_mb

WIDTH, HEIGHT = 960, 720
FACTOR = 10
ROUNDS = 5


def measure(options: Mapping[str, Any]) -> dict[str, Any]:
    detector = Detector(**options)
    rows = []
    for kind in tqdm(KINDS, "growing", leave=False, disable=None):
        pictures = _pictures(kind)
        blobs = {case: len(detector.trace(pixels).stages["blobs"].quads) for case, pixels in pictures.items()}
        rounds = [
            {case: _cpu_ms(detector, pixels) for case, pixels in pictures.items()} for _ in range(ROUNDS)
        ]
        ms = {case: min(times[case] for times in rounds) for case in pictures}
        mb = {case: _memory_mb(pixels, options) for case, pixels in pictures.items()}
        rows += [
            {
                "kind": kind,
                "case": case,
                "pixels": pixels.shape[0] * pixels.shape[1],
                "blobs": blobs[case],
                "cpu_ms": ms[case],
                "time_growth": ms[case] / ms["usual"],
                "memory_mb": mb[case],
                "memory_growth": mb[case] / mb["usual"] if mb["usual"] else None,
            }
            for case, pixels in pictures.items()
        ]
    return {"growth": rows}


def _pictures(kind: str) -> dict[str, np.ndarray]:
    usual = cluttered(kind, WIDTH, HEIGHT, 1 / FACTOR)
    large = round(WIDTH * FACTOR**0.5), round(HEIGHT * FACTOR**0.5)
    return {
        "usual": usual,
        f"{FACTOR}x pixels": cv2.resize(usual, large, interpolation=cv2.INTER_CUBIC),
        f"{FACTOR}x blobs": cluttered(kind, WIDTH, HEIGHT, 1),
        f"{FACTOR}x both": cluttered(kind, *large, 1 / FACTOR),
    }


def _cpu_ms(detector: Detector, pixels: np.ndarray) -> float:
    start = time.process_time()
    detector.detect(pixels)
    return 1e3 * (time.process_time() - start)


def _memory_mb(pixels: np.ndarray, options: Mapping[str, Any]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "picture.npy"), pixels)
        return working_memory_mb(file, options)


def to_text(record: dict[str, Any]) -> str:
    rows = [
        [
            *(f"{row['kind']}, {row['case']}", row["pixels"], row["blobs"]),
            *(f"{row['cpu_ms']:.1f}", f"{row['time_growth']:.1f}x", f"{row['memory_mb']:.1f}"),
            row["memory_growth"] and f"{row['memory_growth']:.1f}x",
        ]
        for row in record["growth"]
    ]
    return format_rows(["Picture", "pixels", "blobs kept", "CPU ms", "growth", "MB", "growth"], rows)
