import numpy as np

from .._planes import Planes

def measure(components: np.ndarray, runs: np.ndarray, planes: Planes) -> np.ndarray: ...
