from collections.abc import Sequence

import numpy as np

PLANES: tuple[int, int, int]
POLARITIES: tuple[int, int]

class Planes:
    def __init__(self, levels: Sequence[Sequence[np.ndarray]], detail: np.ndarray) -> None: ...
