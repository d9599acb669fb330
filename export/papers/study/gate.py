"""A trained pair as an ONNX model, and what it would be worth as a gate that skips frames with no sign."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import process_time

import numpy as np
import onnx
import onnxruntime
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from edge_reader import Detector
from edge_reader.images import load_picture

from ...labels import Sample
from .bands import cut_bands
from .features import Feature, SurfWords
from .svm import DEGREES, Svm

VERSION = 1
KERNEL_GRAPHS = {
    "linear": "similarity = Identity(dots)",
    "MLP": "shifted = Sub(dots, one)  similarity = Tanh(shifted)",
    "RBF": """twice = Add(dots, dots)  square = ReduceSumSquare<axes = [1]>(scaled)
              squares = Add(square, support_squares)  power = Sub(twice, squares)  similarity = Exp(power)""",
} | dict.fromkeys(DEGREES, "shifted = Add(dots, one)  similarity = Pow(shifted, degree)")


def to_onnx(feature: Feature, svm: Svm) -> bytes:
    """A model from `vectors` (bands, features) to `margins` (bands,). Its metadata names the feature."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 15]>
        gate (float[bands, {len(svm.mean)}] vectors) => (float[bands] margins) {{
            centred = Sub(vectors, mean)  scaled = Mul(centred, scale)  dots = MatMul(scaled, support)
            {KERNEL_GRAPHS[svm.kernel]}
            votes = MatMul(similarity, weights)  margins = Add(votes, bias)
        }}""")
    constants = {
        "mean": svm.mean,
        "scale": svm.scale,
        "support": svm.support.T,
        "support_squares": (svm.support**2).sum(axis=1),
        "weights": svm.weights,
        "bias": svm.bias,
        "degree": DEGREES.get(svm.kernel, 1),
        "one": 1,
    }
    used = {name for node in model.graph.node for name in node.input}
    for name in sorted(used & constants.keys()):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(constants[name], "f4"), name))
    metadata = {"version": str(VERSION), "feature": feature.name, "kernel": svm.kernel}
    if isinstance(feature, SurfWords):
        metadata["words"] = json.dumps(feature.words.tolist())
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()


def open_gate(feature: Feature, model: bytes) -> Callable[[np.ndarray], float]:
    """A function from a picture's pixels to the margin of its most text-like band, on one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda pixels: float(session.run(None, {"vectors": feature(cut_bands(pixels))})[0].max())


@dataclass(frozen=True, slots=True)
class Frames:
    """What the gate and the detector each made of some pictures: one entry a picture."""

    has_sign: np.ndarray
    margin: np.ndarray
    lines: np.ndarray
    gate_ms: np.ndarray
    detector_ms: np.ndarray

    @property
    def lossless_threshold(self) -> float:
        """The highest threshold that keeps every line of these signs. On other pictures it may lose some."""
        return float(self.margin[self.has_sign & (self.lines > 0)].min(initial=np.inf))

    def skipped_share(self, threshold: float) -> float:
        """Of the frames with no sign."""
        return float(np.mean(self.margin[~self.has_sign] < threshold))

    def lost_lines(self, threshold: float) -> int:
        return int(self.lines[self.has_sign & (self.margin < threshold)].sum())

    def time_ratio(self, threshold: float, which: np.ndarray) -> float:
        """The time of those frames with the gate, as a multiple of their time without it."""
        gated = self.gate_ms + self.detector_ms * (self.margin >= threshold)
        return float(gated[which].sum() / self.detector_ms[which].sum())


@threadpool_limits.wrap(limits=1)  # Idle threads spin, and that would count as CPU time.
def measure_gate(
    gate: Callable[[np.ndarray], float], detector: Detector, samples: Sequence[Sample]
) -> Frames:
    """Pictures whose only text is in ignored regions are neither signs nor empty, and are left out."""
    rows = []
    for sample in tqdm(samples, "gate", unit="picture", leave=False, disable=None):
        if sample.labels and all(label.ignored for label in sample.labels):
            continue
        picture = load_picture(sample.picture)
        start = process_time()
        margin = gate(picture.pixels)
        between = process_time()
        lines = len(detector.detect(picture).lines)
        times = 1e3 * (between - start), 1e3 * (process_time() - between)
        rows.append((bool(sample.labels), margin, lines, *times))
    return Frames(*map(np.array, zip(*rows, strict=True)))
