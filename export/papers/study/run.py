"""Prints the table of Sabri et al., on your own labelled pictures."""

from __future__ import annotations

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import cv2

from edge_reader import Detector
from edge_reader.errors import LabelError
from edge_reader.formats.atomic import atomic_writer

from ...labels import Sample
from .comparison import compare, load_bands
from .gate import Frames, measure_gate, open_gate, to_onnx

MOST_TRAINING_PICTURES = 4000  # a kernel matrix of their bands takes about 3 GB


def print_gate(frames: Frames) -> None:
    print(f"a frame takes {frames.gate_ms.mean():.1f} ms in the gate, ", end="")
    print(f"{frames.detector_ms.mean():.1f} ms in the detector")
    print(f"threshold  empty frames skipped  {'lines lost':>14}  time, empty  time, sign")
    for threshold in (0.0, frames.lossless_threshold):
        lost = f"{frames.lost_lines(threshold)} of {frames.lines[frames.has_sign].sum()}"
        empty, sign = (frames.time_ratio(threshold, which) for which in (~frames.has_sign, frames.has_sign))
        print(f"{threshold:9.2f}  {frames.skipped_share(threshold):20.0%}  {lost:>14}", end="")
        print(f"  {empty:10.2f}x  {sign:9.2f}x")


def run_study(train: Sequence[Sample], test: Sequence[Sample], gate: Path | None) -> None:
    """With a `gate`, the best pair is written to that file, and measured as a frame gate."""
    cv2.setNumThreads(1)
    has_sign = any(not label.ignored for sample in test for label in sample.labels)
    if gate and (not has_sign or all(sample.labels for sample in test)):
        raise LabelError("--gate needs test pictures with text, and others whose label files are empty")
    if len(train) > MOST_TRAINING_PICTURES:
        logging.warning("training on %d of the %d pictures", MOST_TRAINING_PICTURES, len(train))
        train = random.Random(0).sample(train, MOST_TRAINING_PICTURES)
    train_bands, test_bands = load_bands(train), load_bands(test)
    trials = list(compare(train_bands, test_bands))

    print("feature  kernel       rate  paper")
    for trial in trials:
        print(f"{trial.feature.name:8} {trial.svm.kernel:10} {trial.rate:6.1f} {trial.paper_rate:6.1f}")
    print(f"{'commoner class':19} {test_bands.commoner_class_rate:6.1f}")
    print(f"\nper cent right of {len(test_bands.pixels)} bands, after training on {len(train_bands.pixels)}")

    if gate:
        best = max(trials, key=lambda trial: trial.rate)
        model = to_onnx(best.feature, best.svm)
        with atomic_writer(gate) as file:
            file.write(model)
        print(f"\n{gate}: {best.feature.name} {best.svm.kernel}, {len(model) / 1e6:.1f} MB")
        print_gate(measure_gate(open_gate(best.feature, model), Detector(), test))
