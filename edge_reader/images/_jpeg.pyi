import numpy as np

CODE_BITS: int
PAIR_BITS: int
SLACK: int
PATCH: int
MOST_PIXELS: int
CODE: np.dtype
PAIR: np.dtype
BLOCK: np.dtype
MARK: np.dtype

def unstuff(scan: memoryview) -> np.ndarray: ...
def paint(
    stream: np.ndarray,
    codes: np.ndarray,
    pairs: np.ndarray,
    interval: int,
    blocks: np.ndarray,
    waves: np.ndarray,
    offsets: np.ndarray,
    marks: np.ndarray,
    firsts: np.ndarray,
    corners: np.ndarray,
) -> int: ...
