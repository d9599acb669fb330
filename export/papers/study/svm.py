"""Support vector machines with the paper's five kernels.

The paper gives no parameters. Features are standardised, dot products are divided by the number of features,
and C is 1. All five kernels come from one matrix of dot products, which is far quicker than libsvm's own.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

KERNELS = ("linear", "polynomial", "quadratic", "RBF", "MLP")
DEGREES = {"polynomial": 3, "quadratic": 2}


def apply_kernel(kernel: str, dots: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The kernel of each row of `left` with each row of `right`, given `dots = left @ right.T`."""
    if kernel in DEGREES:
        shifted = dots + 1
        return np.prod(np.broadcast_to(shifted, (DEGREES[kernel], *dots.shape)), axis=0)
    if kernel == "RBF":
        return np.exp(2 * dots - (left**2).sum(axis=1)[:, None] - (right**2).sum(axis=1))
    return np.tanh(dots - 1) if kernel == "MLP" else dots


@dataclass(frozen=True, slots=True)
class Svm:
    kernel: str
    mean: np.ndarray
    scale: np.ndarray
    """A vector is used as `(vector - mean) * scale`."""
    support: np.ndarray
    """(n, features), already scaled."""
    weights: np.ndarray
    bias: float

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        """Above zero for text."""
        scaled = (vectors - self.mean) * self.scale
        similarity = apply_kernel(self.kernel, scaled @ self.support.T, scaled, self.support)
        return similarity @ self.weights + self.bias


def fit_svms(vectors: np.ndarray, is_text: np.ndarray) -> Iterator[Svm]:
    """One machine for each of KERNELS. Memory grows with the square of the number of vectors."""
    scaler = StandardScaler().fit(vectors)
    mean = scaler.mean_.astype(np.float32)
    scale = (1 / (scaler.scale_ * np.sqrt(vectors.shape[1]))).astype(np.float32)
    scaled = (vectors - mean) * scale
    dots = scaled @ scaled.T
    for kernel in KERNELS:
        fitted = SVC(kernel="precomputed").fit(apply_kernel(kernel, dots, scaled, scaled), is_text)
        weights = fitted.dual_coef_[0].astype(np.float32)
        yield Svm(kernel, mean, scale, scaled[fitted.support_], weights, float(fitted.intercept_[0]))
