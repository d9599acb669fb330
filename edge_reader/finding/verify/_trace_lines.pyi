import numpy as np

CHANNELS: tuple[int, int, int, int, int]
MEASURES: np.dtype

def trace_lines(
    verdict: np.ndarray, strips: np.ndarray, columns: np.ndarray, threshold: float, taper_gain: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]: ...
