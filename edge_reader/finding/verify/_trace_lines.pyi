import numpy as np

MEASURES: list[str]

def trace_lines(
    verdict: np.ndarray, strips: np.ndarray, columns: np.ndarray, threshold: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
