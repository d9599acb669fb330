import numpy as np

from .._planes import Planes

LAYOUT: tuple[int, int, int, int, int]

def sample(planes: Planes, bands: np.ndarray, columns: np.ndarray) -> np.ndarray: ...
def count_columns(bands: np.ndarray, margin: float | np.ndarray) -> np.ndarray: ...
