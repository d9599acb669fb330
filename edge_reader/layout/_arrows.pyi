import numpy as np

from ..finding._planes import Planes
from ._outlines import Outlines

def plain_blobs(components: np.ndarray, properties: np.ndarray) -> np.ndarray: ...
def beside_lines(lines: Outlines, quads: np.ndarray) -> tuple[list[int], np.ndarray, list[int]]: ...
def cut_patches(
    planes: Planes, components: np.ndarray, properties: np.ndarray, axes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]: ...
