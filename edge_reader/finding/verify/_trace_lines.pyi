import numpy as np

CHANNELS: tuple[int, int, int, int, int]
POSE_ORDER: tuple[int, int, int]
STEEP: float
MEASURES: np.dtype

def take_poses(lines: np.ndarray, measures: np.ndarray, poses: np.ndarray) -> np.ndarray: ...
def inherit(
    lines: np.ndarray,
    measures: np.ndarray,
    scripts: np.ndarray,
    sources: np.ndarray,
    strips: np.ndarray,
    earlier_measures: np.ndarray,
    earlier_scripts: np.ndarray,
) -> None: ...
def trace_lines(
    verdict: np.ndarray, strips: np.ndarray, columns: np.ndarray, threshold: float, taper_gain: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]: ...
