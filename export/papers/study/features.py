"""The two ways to turn bands into vectors of one length."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from .hog import hog
from .surf import DESCRIPTOR_SIZE, surf

POINTS_PER_BAND = 50
WORDS = 200


@dataclass(frozen=True, slots=True)
class Hog:
    name = "HOG"

    @classmethod
    def fit(cls, bands: Iterable[np.ndarray]) -> tuple[Hog, np.ndarray]:
        """The feature, and the vectors of the bands that it was fitted to."""
        return cls(), cls()(bands)

    def __call__(self, bands: Iterable[np.ndarray]) -> np.ndarray:
        return np.stack([hog(band) for band in bands])


@dataclass(frozen=True, slots=True)
class SurfWords:
    """A bag of words. The paper does not say how a band's interest points become one vector."""

    name = "SURF"
    words: np.ndarray
    """(n, 64): the centres of clusters of training descriptors."""

    @classmethod
    def fit(cls, bands: Iterable[np.ndarray]) -> tuple[SurfWords, np.ndarray]:
        described = [surf(band, POINTS_PER_BAND).descriptors for band in bands]
        words = np.concatenate([np.zeros((1, DESCRIPTOR_SIZE), np.float32), *described])
        if len(words) > WORDS:
            words = MiniBatchKMeans(WORDS, n_init=1, random_state=0).fit(words).cluster_centers_
        feature = cls(words)
        return feature, np.stack([feature.count(descriptors) for descriptors in described])

    def count(self, descriptors: np.ndarray) -> np.ndarray:
        """The root of how often each word is the nearest, so that no repeated texture outweighs the rest."""
        nearest = ((self.words**2).sum(axis=1) - 2 * descriptors @ self.words.T).argmin(axis=1)
        return np.sqrt(np.bincount(nearest, minlength=len(self.words))).astype(np.float32)

    def __call__(self, bands: Iterable[np.ndarray]) -> np.ndarray:
        return np.stack([self.count(surf(band, POINTS_PER_BAND).descriptors) for band in bands])


Feature = Hog | SurfWords
FEATURES = (Hog, SurfWords)
