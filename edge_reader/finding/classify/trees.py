"""AdaBoost's ONNX file, run by a kernel from the tables in its metadata."""

from __future__ import annotations

import base64
from pathlib import Path

import numpy as np

from ..network import Network
from ._trees import NODE, TREE, Forest

TABLES = {"nodes": NODE, "trees": TREE, "matrix": np.dtype(np.float32), "bias": np.dtype(np.float32)}
"""The metadata's keys. Each value is a table in Base64."""


class Trees(Network):
    """softmax(votes @ matrix + bias), as the graph gives. A file without the tables is run as a graph."""

    def __init__(self, source: Path | bytes) -> None:
        super().__init__(source)
        self._forest = None
        if self.metadata.keys() >= TABLES.keys():
            nodes, trees, matrix, self._bias = (
                np.frombuffer(base64.b64decode(self.metadata[name]), row) for name, row in TABLES.items()
            )
            self._matrix = matrix.reshape(-1, int(self.gives[1]))
            self._bias = self._bias.reshape(self._matrix.shape[1])
            self._forest = Forest(nodes, trees, int(self.takes[1]), len(self._matrix))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if self._forest is None or not len(values):
            return super().__call__(values)
        votes = self._forest.votes(np.ascontiguousarray(values))
        # Class by class, since NumPy is slow along a short axis. `einsum` stays on one thread.
        logits = np.einsum("rv,vc->cr", votes, self._matrix, order="C") + self._bias[:, None]
        odds = np.exp(logits - logits.max(0))
        return np.ascontiguousarray((odds / odds.sum(0)).T)
