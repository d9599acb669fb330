import numpy as np

STATISTICS: list[str]

def grow(
    properties: np.ndarray,
    text: np.ndarray,
    evidence: np.ndarray,
    first: np.ndarray,
    neighbours: np.ndarray,
    most: int,
    seeds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
