import numpy as np

from .language import Grams

ORDER: int
NATS: float

class CharacterModel:
    index: dict[str, int]  # each character's class
    def __init__(
        self,
        grams: Grams,
        alphabet: str,
        changes: np.ndarray,
        floors: np.ndarray,
        bonuses: np.ndarray,
        weight: float,
    ) -> None: ...
    def prior(self, text: str) -> float:
        """The nats that the search adds to a text's likelihood. An unknown character adds none."""
    def search(
        self, blank: np.ndarray, classes: np.ndarray, chances: np.ndarray, ends: list[int]
    ) -> list[dict[str, float]]:
        """Each strip's best few texts, the best first, with their priors. Strips lie between the `ends`."""
