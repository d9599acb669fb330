import numpy as np

def list_neighbours(
    points: np.ndarray, layers: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]: ...
