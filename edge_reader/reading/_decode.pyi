import numpy as np

ORDER: int
NATS: float

def likeliest(
    scores: np.ndarray, step: float, kept: int, is_barred: np.ndarray
) -> tuple[np.ndarray, ...]: ...
def centres(blank: np.ndarray) -> list[float]: ...
def fit_edge(blank: np.ndarray, edge: np.ndarray) -> tuple[float, float]: ...
def align(
    blank: np.ndarray, classes: np.ndarray, chances: np.ndarray, text: np.ndarray
) -> tuple[list[int], list[float]]: ...
def likelihood(blank: np.ndarray, classes: np.ndarray, chances: np.ndarray, text: np.ndarray) -> float: ...

class CharacterModel:
    def __init__(
        self,
        keys: np.ndarray,
        chances: np.ndarray,
        backoffs: np.ndarray,
        symbols: np.ndarray,
        groups: np.ndarray,
        changes: np.ndarray,
        bonuses: np.ndarray,
        weight: float,
        boundary: int,
    ) -> None: ...
    def prior(self, text: np.ndarray) -> float: ...
    def search(
        self, blank: np.ndarray, classes: np.ndarray, chances: np.ndarray
    ) -> list[tuple[list[int], float]]: ...
