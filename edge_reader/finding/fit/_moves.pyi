from collections.abc import Iterable

import numpy as np

from .energy import Energy, Labeling

def label_costs(
    labels: np.ndarray, line_costs: np.ndarray, line_scripts: np.ndarray, script_costs: np.ndarray
) -> float: ...
def assign_layers(offer_blobs: np.ndarray, blobs: int, labels: list[slice], most: int) -> np.ndarray: ...

class Move:
    free: np.ndarray
    shared: list[int]
    def __init__(self, energy: Energy, first: Labeling, second: Labeling) -> None: ...
    def graph(self, forbidden: Iterable[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
