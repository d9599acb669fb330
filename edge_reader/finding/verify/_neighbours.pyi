import numpy as np

def follow(
    lines: np.ndarray, blobs: np.ndarray, is_in_column: np.ndarray
) -> tuple[np.ndarray, np.ndarray]: ...
