from collections.abc import Sequence

import numpy as np

from ..result import Quad

def find_links(
    quads: Sequence[Quad],
    is_vertical: Sequence[bool],
    is_number: Sequence[bool],
    pixels: np.ndarray | None,
    width: float,
    height: float,
) -> list[tuple[int, int]]: ...
