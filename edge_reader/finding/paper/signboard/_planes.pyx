"""The per-pixel loops over colour planes. See planes.py for the shapes."""

from ....simd cimport vectorised

import numpy as np


def moments(const float[:, :, ::1] lab, const int[:, ::1] labels, int count):
    result = np.zeros((count, 6, 6))
    cdef double[:, :, ::1] sums = result
    cdef double[6] terms
    cdef double* into
    cdef Py_ssize_t x, y, i, j
    with nogil:
        for y in range(labels.shape[0]):
            for x in range(labels.shape[1]):
                if 0 <= labels[y, x] < count:
                    terms[0], terms[1], terms[2] = x + 0.5, y + 0.5, 1
                    terms[3], terms[4], terms[5] = lab[0, y, x], lab[1, y, x], lab[2, y, x]
                    into = &sums[labels[y, x], 0, 0]
                    for i in range(6):
                        for j in range(6):
                            into[6 * i + j] += terms[i] * terms[j]
    return result


cdef vectorised cost_row(
    const float* lab, Py_ssize_t stride, int width, float y, const float* plane, const float* weight,
    float base, unsigned char* costs,
) noexcept nogil:
    cdef float[3] slope, start, scale
    cdef float total, miss, highest = 255
    cdef int x, channel
    for channel in range(3):
        slope[channel], scale[channel] = plane[channel], weight[channel]
        start[channel] = plane[channel] / 2 + plane[3 + channel] * y + plane[6 + channel]
    for x in range(width):
        total = base
        for channel in range(3):
            miss = lab[channel * stride + x] - (start[channel] + slope[channel] * x)
            total += scale[channel] * miss * miss
        costs[x] = <unsigned char><int>min(total, highest)


def data_costs(
    const float[:, :, ::1] lab, const float[:, :, ::1] planes, const float[:, ::1] weights,
    const float[::1] base,
):
    cdef int height = lab.shape[1], width = lab.shape[2], y, model
    result = np.empty((planes.shape[0], height, width), np.uint8)
    cdef unsigned char[:, :, ::1] costs = result
    with nogil:
        for model in range(planes.shape[0]):
            for y in range(height):
                cost_row(
                    &lab[0, y, 0], height * width, width, y + 0.5, &planes[model, 0, 0], &weights[model, 0],
                    base[model], &costs[model, y, 0],
                )
    return result
