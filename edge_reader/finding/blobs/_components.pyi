import numpy as np

def label(
    ink: np.ndarray, level: int, plane: int, least_area: int, shortest: int, longest: int, thickest: int
) -> tuple[np.ndarray, np.ndarray]: ...
