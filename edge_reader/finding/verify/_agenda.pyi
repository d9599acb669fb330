import numpy as np

LATER_MARGIN: float

class Agenda:
    is_starved: bool
    is_done: bool
    is_crowded: bool
    def __init__(
        self,
        bands: np.ndarray,
        expected: int,
        sure_at_once: float,
        crowded: float = ...,
        marginal: np.ndarray = ...,
    ) -> None: ...
    def lines(self, only_sure: bool = False) -> np.ndarray: ...
    def plan(self, allowance: int, is_last: bool) -> tuple[np.ndarray, np.ndarray]: ...
    def add(self, bands: np.ndarray) -> None: ...
    def file(self, bands: np.ndarray, measures: np.ndarray) -> None: ...
