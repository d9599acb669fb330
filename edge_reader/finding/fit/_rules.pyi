import numpy as np

from .._planes import Planes

def find_rules(planes: Planes, bands: np.ndarray) -> list[tuple[int, float, float]]: ...
