"""The full-size pixels of a picture that was first decoded smaller."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .turning import Box, Turn


class Original:
    """Only the parts that are asked for are decoded, converted and turned.

    `part` gives the upright pixels for a box of the picture as it is stored. `size` is upright.
    """

    def __init__(self, part: Callable[[Box], np.ndarray], size: tuple[int, int], turn: Turn) -> None:
        self._part, self.size, self._turn = part, size, turn
        self._whole: np.ndarray | None = None
        self._pixels_cut = 0

    def cut(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        self._pixels_cut += (right - left) * (bottom - top)
        # On a crowded sign the parts overlap, and would come to many times the picture.
        if self._whole is None and self._pixels_cut >= self.size[0] * self.size[1]:
            self._whole = self._part((0, 0, *self._turn.size(*self.size)))
        if self._whole is not None:
            return self._whole[top:bottom, left:right]
        return self._part(self._turn.stored_box((left, top, right, bottom), *self.size))
