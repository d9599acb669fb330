"""One ONNX file, run as a function from an array to an array."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnxruntime

from .errors import ModelError


class Network:
    """Safe to call from several threads, and after a fork.

    It has no threads of its own, since a forked child would wait for them for ever. To use more cores, give
    parts of the work to `Workers`.
    """

    def __init__(self, source: Path | bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Every call has another shape, so a remembered plan for each would only pile up.
        options.enable_mem_pattern = False
        # Threads that share an arena wait for its lock at every layer.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4  # Failures come as exceptions.
        self._session = onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name
        self._output = [self._session.get_outputs()[0].name]
        self.takes: list[int | str] = self._session.get_inputs()[0].shape
        self.gives: list[int | str] = self._session.get_outputs()[0].shape
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    @classmethod
    def load(cls, path: Path) -> Network:
        try:
            return cls(path)
        except Exception as error:  # ONNX Runtime's exceptions have no base of their own.
            raise ModelError(f"{path} is missing or damaged") from error

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if not len(values):
            return np.empty((0, *map(int, self.gives[1:])), np.float32)
        return self._session.run(self._output, {self._input: values})[0]
