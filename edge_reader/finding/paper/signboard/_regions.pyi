import numpy as np

def row_ends(labels: np.ndarray, count: int) -> np.ndarray:
    """(count, height, 2): each label's first and last column in each row, or -1."""
