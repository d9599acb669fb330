import numpy as np

def moments(lab: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """(count, 6, 6): for each label, the sums of the products of x, y, 1, L, a and b."""

def data_costs(lab: np.ndarray, planes: np.ndarray, weights: np.ndarray, base: np.ndarray) -> np.ndarray:
    """(models, height, width) uint8: `base` plus the weighted squares of the three residuals, at most 255."""
