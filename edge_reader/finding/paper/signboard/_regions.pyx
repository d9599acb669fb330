"""The rows that each region of a label picture spans."""

import numpy as np


def row_ends(const int[:, ::1] labels, int count):
    result = np.full((count, labels.shape[0], 2), -1, np.intc)
    cdef int[:, :, ::1] ends = result
    cdef int x, y, label
    with nogil:
        for y in range(labels.shape[0]):
            for x in range(labels.shape[1]):
                label = labels[y, x]
                if 0 <= label < count:
                    if ends[label, y, 0] < 0:
                        ends[label, y, 0] = x
                    ends[label, y, 1] = x
    return result
