import numpy as np

NODE: np.dtype
TREE: np.dtype

class Forest:
    def __init__(self, nodes: np.ndarray, trees: np.ndarray, features: int, classes: int) -> None: ...
    def votes(self, rows: np.ndarray) -> np.ndarray: ...
