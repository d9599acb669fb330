"""Gives NumPy the dtype of each struct in _tables.pxd."""

import numpy as np

cdef Run run
cdef Component component
cdef Properties properties
cdef Band band
cdef Frame frame

# A module that declares no memoryview lacks what these casts need from the shared module of setup.py.
cdef Run[:] runs = <Run[:1]>&run

RUN = np.asarray(runs).dtype
COMPONENT = np.asarray(<Component[:1]>&component).dtype
PROPERTIES = np.asarray(<Properties[:1]>&properties).dtype
BAND = np.asarray(<Band[:1]>&band).dtype
FRAME = np.asarray(<Frame[:1]>&frame).dtype
