import numpy as np

def mark(
    plane: np.ndarray, least: int, other_spread: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]: ...
