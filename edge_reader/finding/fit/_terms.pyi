import numpy as np

from .terms import Weights

OUTLIER_COST: float
LEAST_PROBABILITY: float

def make_offers(
    quality: np.ndarray,
    scripts: np.ndarray,
    strain: np.ndarray,
    members: np.ndarray,
    probabilities: np.ndarray,
    masses: np.ndarray,
    weights: Weights,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]: ...
def refit(
    bands: np.ndarray, members: np.ndarray, masses: np.ndarray, inset: float, stiffness: float
) -> tuple[np.ndarray, np.ndarray]: ...
