import numpy as np

SETTING: np.dtype
RIVALS: np.dtype
TABLE: np.dtype

def describe(
    bands: np.ndarray,
    measures: np.ndarray,
    scripts: np.ndarray,
    vertical: np.ndarray,
    unstacked: np.ndarray,
    members: np.ndarray,
    text: np.ndarray,
    reported: np.ndarray,
    asked: np.ndarray,
    width: float,
    height: float,
) -> np.ndarray: ...
