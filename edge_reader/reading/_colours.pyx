"""Projects a strip's colours on their principal axes, at a fixed contrast and with bright ink."""

from libc.math cimport copysign, fabs, sqrt
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ..simd cimport vectorised

import numpy as np

cdef int ROUNDS = 40  # of the power iteration
cdef double LEAST_CONTRAST = 1.5  # Grey levels added to the deviation, so that a blank strip stays blank.
cdef double MIDDLE = 0.25, BORDER = 0.41  # Strip heights from the centre, to the ink's end and the board's start.


cdef vectorised add_row(const uint8_t* pixels, Py_ssize_t count, double* sums, double[3][3] products) noexcept nogil:
    cdef uint32_t b = 0, g = 0, r = 0, bb = 0, bg = 0, br = 0, gg = 0, gr = 0, rr = 0
    cdef uint16_t x, y, z
    cdef Py_ssize_t k
    for k in range(count):
        x, y, z = pixels[3 * k], pixels[3 * k + 1], pixels[3 * k + 2]
        b, g, r, bb, bg, br = b + x, g + y, r + z, bb + <uint16_t>(x * x), bg + <uint16_t>(x * y), br + <uint16_t>(x * z)
        gg, gr, rr = gg + <uint16_t>(y * y), gr + <uint16_t>(y * z), rr + <uint16_t>(z * z)
    cdef double[3][3] more = [[bb, bg, br], [bg, gg, gr], [br, gr, rr]]
    sums[0], sums[1], sums[2] = b, g, r
    for k in range(9):
        products[k // 3][k % 3] += more[k // 3][k % 3]


cdef vectorised mix(const uint8_t* pixels, Py_ssize_t count, float[2][4] weights, uint8_t* out) noexcept nogil:
    cdef float[2][4] w = weights  # The compiler must assume that `out` overlaps the original.
    cdef float x, y, z
    cdef Py_ssize_t k, c
    for k in range(count):
        x, y, z = pixels[3 * k], pixels[3 * k + 1], pixels[3 * k + 2]
        for c in range(2):
            out[2 * k + c] = min(max(<int>(w[c][0] * x + w[c][1] * y + w[c][2] * z + w[c][3]), 0), 255)


cdef double take_axis(double[3][3] covariance, double* axis) noexcept nogil:
    """Find the axis of greatest variance, take it out of the covariance, and return its deviation."""
    cdef double[3] product = [1, 0.618, 0.414]  # It is square to no axis that whole numbers give.
    cdef double variance = 1
    cdef int i
    for _ in range(ROUNDS):
        for i in range(3):
            axis[i] = product[i] / variance if variance > 1e-9 else 0
        for i in range(3):
            product[i] = covariance[i][0] * axis[0] + covariance[i][1] * axis[1] + covariance[i][2] * axis[2]
        variance = sqrt(product[0] * product[0] + product[1] * product[1] + product[2] * product[2])
    for i in range(9):
        covariance[i // 3][i % 3] -= variance * axis[i // 3] * axis[i % 3]
    return sqrt(variance)


def project(const uint8_t[:, :, ::1] strip, float grey, float spread):
    """Two channels of bytes round `grey`. The first has that `spread`, and the second the same gain."""
    cdef Py_ssize_t rows = strip.shape[0], width = strip.shape[1], row, i
    if rows < 8 or not 0 < width < 1 << 16 or strip.shape[2] != 3:
        raise ValueError("a strip must be BGR, at least 8 pixels high and less than 65536 wide")
    result = np.empty((rows, width, 2), np.uint8)
    cdef uint8_t[:, :, ::1] out = result
    cdef double[3] sums, axis = [0, 0, 0], mean = [0, 0, 0], middle = [0, 0, 0], border = [0, 0, 0]
    cdef double[3][3] covariance = [[0, 0, 0], [0, 0, 0], [0, 0, 0]]
    cdef float[2][4] weights
    cdef double gain = 0, deviation, away, middle_rows = 0, border_rows = 0, ink
    # This keeps the GIL, since handing it to another thread would take longer than the loops do.
    for row in range(rows):
        add_row(&strip[row, 0, 0], width, sums, covariance)
        away = fabs((row + 0.5) / rows - 0.5)
        middle_rows, border_rows = middle_rows + (away < MIDDLE), border_rows + (away > BORDER)
        for i in range(3):
            mean[i] += sums[i] / (rows * width)
            middle[i], border[i] = middle[i] + sums[i] * (away < MIDDLE), border[i] + sums[i] * (away > BORDER)
    for i in range(9):
        covariance[i // 3][i % 3] = covariance[i // 3][i % 3] / (rows * width) - mean[i // 3] * mean[i % 3]
    for row in range(2):
        deviation, ink = take_axis(covariance, axis), 0
        for i in range(3):
            ink += axis[i] * (middle[i] / middle_rows - border[i] / border_rows)
        gain, weights[row][3] = copysign(gain if row else spread / (deviation + LEAST_CONTRAST), ink), grey + 0.5
        for i in range(3):
            weights[row][i] = gain * axis[i]
            weights[row][3] -= gain * axis[i] * mean[i]
    mix(&strip[0, 0, 0], rows * width, weights, &out[0, 0, 0])
    return result
