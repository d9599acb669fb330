import numpy as np

def mark(
    plane: np.ndarray, mean: np.ndarray, spread: np.ndarray, rival: np.ndarray, least: int
) -> np.ndarray: ...
