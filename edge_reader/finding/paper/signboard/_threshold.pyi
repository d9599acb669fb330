import numpy as np

def departures(
    lab: np.ndarray, owners: np.ndarray, planes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's distance from its owner's colour, whether it is clearly lighter, and each owner's
    histogram of distances. `lab` is (height, width, 3) uint8, and `owners` holds indices into `planes`.
    """
