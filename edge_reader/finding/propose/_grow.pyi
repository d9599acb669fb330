import numpy as np

STATISTICS: list[str]

def grow(
    properties: np.ndarray,
    text: np.ndarray,
    evidence: np.ndarray,
    first: np.ndarray,
    neighbours: np.ndarray,
    seeds: np.ndarray,
    most: int,
) -> tuple[np.ndarray, np.ndarray]: ...
