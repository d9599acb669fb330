import cv2
import numpy as np
import pytest

from edge_reader.finding.blobs.ink import Layer
from edge_reader.finding.blobs.table import Blobs, find_components
from edge_reader.finding.scaling import build_pyramid


@pytest.fixture(scope="session")
def blobs_in():
    """Make one dark blob of each convex outline."""

    def make(outlines):
        ink = np.zeros((400, 600), np.uint8)
        for outline in outlines:
            cv2.fillConvexPoly(ink, np.int32(np.round(np.array(outline) - 0.5)), 1)
        pyramid = build_pyramid(255 - 200 * ink, (600, 400))
        return Blobs.of(*find_components([Layer(ink, 0)]), pyramid)

    return make
