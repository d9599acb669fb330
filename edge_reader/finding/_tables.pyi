import numpy as np

RUN: np.dtype
COMPONENT: np.dtype
PROPERTIES: np.dtype
BAND: np.dtype
FRAME: np.dtype
