"""The study itself: each feature with each kernel, trained on one set of pictures and tested on another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from edge_reader.errors import LabelError
from edge_reader.images import load_picture

from ...labels import Sample
from .bands import TEXT, UNKNOWN, cut_bands, label_bands
from .features import FEATURES, Feature
from .svm import KERNELS, Svm, fit_svms

# Table 1, in per cent. The paper prints 0 for the two machines that did not converge.
PAPER_RATES = {
    "HOG": dict(zip(KERNELS, (0.0, 70.4, 72.0, 49.6, 52.0), strict=True)),
    "SURF": dict(zip(KERNELS, (43.2, 40.8, 0.0, 51.2, 63.2), strict=True)),
}


@dataclass(frozen=True, slots=True)
class Bands:
    pixels: list[np.ndarray]
    is_text: np.ndarray

    @property
    def commoner_class_rate(self) -> float:
        """Per cent right for always giving the same answer: the rate to beat."""
        share = float(self.is_text.mean())
        return 100 * max(share, 1 - share)


@dataclass(frozen=True, slots=True)
class Trial:
    feature: Feature
    svm: Svm
    rate: float
    """Per cent of the test bands classified rightly."""

    @property
    def paper_rate(self) -> float:
        return PAPER_RATES[self.feature.name][self.svm.kernel]


def load_bands(samples: Sequence[Sample]) -> Bands:
    pixels: list[np.ndarray] = []
    is_text: list[bool] = []
    for sample in tqdm(samples, "reading", unit="picture", leave=False, disable=None):
        picture = load_picture(sample.picture)
        truth = label_bands(sample.labels, picture.width, picture.height)
        pixels.extend(cut_bands(picture.pixels)[truth != UNKNOWN])
        is_text.extend(truth[truth != UNKNOWN] == TEXT)
    return Bands(pixels, np.array(is_text, bool))


def compare(train: Bands, test: Bands) -> Iterator[Trial]:
    """The ten trials, in the order of the paper's table."""
    if len(set(train.is_text)) < 2:
        raise LabelError("the training pictures need both bands with text and bands without")
    if not test.pixels:
        raise LabelError("every band of the test pictures holds only ignored text")
    for kind in FEATURES:
        feature, vectors = kind.fit(tqdm(train.pixels, kind.name, unit="band", leave=False, disable=None))
        test_vectors = feature(test.pixels)
        for svm in fit_svms(vectors, train.is_text):
            yield Trial(feature, svm, 100 * float(np.mean((svm.margins(test_vectors) > 0) == test.is_text)))
