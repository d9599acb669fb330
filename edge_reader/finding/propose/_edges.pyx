"""Turns the edges that OpenCV's triangulation gives, as coordinates, into each point's list of neighbours."""

import numpy as np


cdef inline int slot_of(const float* point, const float[:, ::1] points, const int[::1] slots) noexcept nogil:
    """The slot of the hash table that holds the point, or the empty one in which it belongs."""
    cdef unsigned int x = <int>point[0], y = <int>point[1], last = slots.shape[0] - 1
    cdef unsigned int slot = ((x * 0x9E3779B1u + y) * 0x85EBCA6Bu >> 8) & last
    while slots[slot] >= 0 and (points[slots[slot], 0] != point[0] or points[slots[slot], 1] != point[1]):
        slot = (slot + 1) & last
    return slot


def list_neighbours(const float[:, ::1] points, const int[::1] layers, const float[:, ::1] edges):
    """Return `first` and `neighbours`: those of point i are `neighbours[first[i]:first[i + 1]]`.

    `points` is (n, 2) whole numbers, and `edges` (m, 4). An edge counts if it joins two points of one layer.
    """
    cdef int count = points.shape[0], kept = 0, i, a, b, side
    if points.shape[1] != 2 or layers.shape[0] != count or edges.shape[1] != 4:
        raise ValueError("the points, layers and edges do not fit each other")
    starts, listed = np.zeros(count + 2, np.int32), np.empty(2 * edges.shape[0], np.int32)
    cdef int[::1] first = starts, neighbours = listed, ends = np.empty_like(listed)
    cdef int[::1] slots = np.full(4 << int(count).bit_length(), -1, np.int32)
    with nogil:
        for i in range(count - 1, -1, -1):  # Of equal points, the first is left in the slot.
            slots[slot_of(&points[i, 0], points, slots)] = i
        for i in range(edges.shape[0]):
            a, b = slots[slot_of(&edges[i, 0], points, slots)], slots[slot_of(&edges[i, 2], points, slots)]
            if min(a, b) >= 0 and layers[a] == layers[b]:
                ends[2 * kept], ends[2 * kept + 1] = a, b
                first[a + 2] += 1
                first[b + 2] += 1
                kept += 1
        # A counting sort. `first` is one place late until each point's list has been filled.
        for i in range(count):
            first[i + 2] += first[i + 1]
        for side in range(2):
            for i in range(kept):
                a = ends[2 * i + side] + 1
                neighbours[first[a]] = ends[2 * i + 1 - side]
                first[a] += 1
    return starts[: count + 1], listed[: 2 * kept]
