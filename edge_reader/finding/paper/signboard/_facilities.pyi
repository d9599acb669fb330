import numpy as np

def open_greedily(costs: np.ndarray, opening_cost: int) -> tuple[np.ndarray, int]:
    """Open the facility that saves most, for as long as one saves more than `opening_cost`.

    `costs` is (facilities, clients) uint8, and a client with no facility pays 255. Returns each client's
    facility, or -1, and the sum that the clients pay.
    """
