"""The union-find loop of Felzenszwalb and Huttenlocher's segmentation."""

import numpy as np


cdef inline int root(int* parent, int node) noexcept nogil:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


def merge(
    const int[::1] first, const int[::1] second, const float[::1] weights, int nodes, float scale, int smallest
):
    labels = np.arange(nodes, dtype=np.intc)
    cdef int[::1] parent = labels
    cdef int[::1] size = np.ones(nodes, np.intc)
    cdef float[::1] limit = np.full(nodes, scale, np.float32)
    cdef Py_ssize_t edge
    cdef int a, b, sweep
    cdef bint joins
    with nogil:
        for sweep in range(2):
            for edge in range(weights.shape[0]):
                a, b = root(&parent[0], first[edge]), root(&parent[0], second[edge])
                if a == b:
                    continue
                if sweep == 0:
                    joins = weights[edge] <= min(limit[a], limit[b])
                else:
                    joins = min(size[a], size[b]) < smallest
                if joins:
                    if size[a] < size[b]:
                        a, b = b, a
                    parent[b] = a
                    size[a] += size[b]
                    limit[a] = weights[edge] + scale / size[a]
        for a in range(nodes):
            parent[a] = root(&parent[0], a)
    return labels
