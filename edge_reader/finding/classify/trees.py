"""AdaBoost's ONNX file, run by a kernel from the tables in its metadata."""

from __future__ import annotations

import base64
from pathlib import Path

import numpy as np

from ...network import Network
from ._trees import NODE, TREE, Forest

TABLES = {"nodes": NODE, "trees": TREE, "matrix": np.dtype(np.float32), "bias": np.dtype(np.float32)}
"""The metadata's keys. Each value is a table in Base64."""


class Trees(Network):
    """softmax(votes @ matrix + bias), as the graph gives. A file without the tables is run as a graph."""

    def __init__(self, source: Path | bytes) -> None:
        super().__init__(source)
        self._forest = None
        if self.metadata.keys() >= TABLES.keys():
            nodes, trees, matrix, bias = (
                np.frombuffer(base64.b64decode(self.metadata[name]), row) for name, row in TABLES.items()
            )
            matrix = matrix.reshape(-1, int(self.gives[1]))
            self._forest = Forest(nodes, trees, matrix, bias, int(self.takes[1]))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if self._forest is None:
            return super().__call__(values)
        return self._forest.probabilities(np.ascontiguousarray(values))
