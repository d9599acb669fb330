import numpy as np

from .._planes import Planes

def measure(facts: np.ndarray, runs: np.ndarray, planes: Planes) -> np.ndarray: ...
