import numpy as np

NODE: np.dtype
TREE: np.dtype

class Forest:
    def __init__(
        self, nodes: np.ndarray, trees: np.ndarray, matrix: np.ndarray, bias: np.ndarray, features: int
    ) -> None: ...
    def probabilities(self, rows: np.ndarray) -> np.ndarray: ...
