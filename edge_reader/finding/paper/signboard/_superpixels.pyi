import numpy as np

def merge(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray, nodes: int, scale: float, smallest: int
) -> np.ndarray:
    """Each node's root, given edges in order of rising weight."""
