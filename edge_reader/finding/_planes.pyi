from collections.abc import Sequence

import numpy as np

class Planes:
    def __init__(self, levels: Sequence[Sequence[np.ndarray]], detail: np.ndarray) -> None: ...
