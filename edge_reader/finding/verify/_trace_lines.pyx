"""Turns the verifier's verdict on each column of a strip into lines."""

from libc.math cimport atanf, expf, fabsf, logf, sqrtf

from ..band cimport Band, Frame, frame_of, shift
from .strip cimport PIXELS_PER_HEIGHT, STRIDE

import numpy as np

MEASURES = "text weakest logit aspect open_start open_end rescale offset turn roughness beyond".split()

# The verifier's outputs. Three poses and then the scripts follow.
cdef enum:
    TEXT, TOP, BASE, POSES
    SCRIPTS = POSES + 3
    MEASURE_COUNT = 11

cdef float COLUMN = STRIDE / <float>PIXELS_PER_HEIGHT  # in heights
cdef float OPEN_WITHIN = 1.0  # heights: a line that ends this near to its strip's end may go on
cdef float TURN_STIFFNESS = 0.05, TAPER_STIFFNESS = 0.05  # heights squared: keep short lines steady
cdef float TAPER_GAIN = 2  # Most lines that the verifier learns from do not narrow, so it understates those that do.

cdef struct Fit:
    float middle, slope, squares


cdef Fit fit(
    const float[:, ::1] verdict, const float* text, int first, int end, float sign, float stiffness
) noexcept nogil:
    """Least squares for BASE + sign * TOP over the columns, as a line about their middle."""
    cdef float u, v, total = 0, su = 0, sv = 0, suu = 0, suv = 0, svv = 0, slope
    cdef int i
    for i in range(first, end):
        u, v = (i - <float>0.5 * (first + end - 1)) * COLUMN, verdict[BASE, i] + sign * verdict[TOP, i]
        total, su, sv = total + text[i], su + text[i] * u, sv + text[i] * v
        suu, suv, svv = suu + text[i] * u * u, suv + text[i] * u * v, svv + text[i] * v * v
    suu, suv, svv = suu - su * su / total, suv - su * sv / total, svv - sv * sv / total
    slope = suv / (suu + stiffness * total)
    return Fit((sv - slope * su) / total, slope, max(svv - slope * suv, 0) / total)


cdef void vote(
    const float[:, ::1] verdict, const float* text, int first, int end, int row, int rows, float* out
) noexcept nogil:
    """The mean softmax of some rows. A column counts by how sure it is."""
    cdef float odds[64]
    cdef float top, total, weights = 0, weight
    cdef int i, k
    for i in range(first, end):
        top, total = verdict[row, i], 0
        for k in range(1, rows):
            top = max(top, verdict[row + k, i])
        for k in range(rows):
            odds[k] = expf(verdict[row + k, i] - top)
            total += odds[k]
        weight = text[i] / total
        weights += weight
        for k in range(rows):
            out[k] += weight * odds[k] / total
    for k in range(rows):
        out[k] /= weights


cdef void describe(
    const float[:, ::1] verdict, const float* text, const Band* strip, int left, int right, int first, int end,
    float threshold, Band* line, float* out,
) noexcept nogil:
    """The line in columns `first` to `end` of the strip that has columns `left` to `right`."""
    cdef float start = first, stop = end, each = 1 / <float>(end - first)
    cdef Fit centre = fit(verdict, text, first, end, 1, TURN_STIFFNESS)
    cdef Fit height = fit(verdict, text, first, end, -1, TAPER_STIFFNESS)
    cdef Frame frame = frame_of(strip)
    cdef int i
    if first > left:
        start += <float>0.5 - (text[first] - threshold) / (text[first] - text[first - 1])
    if end < right:
        stop -= <float>0.5 - (text[end - 1] - threshold) / (text[end - 1] - text[end])
    cdef float stretch = sqrtf(1 + centre.slope * centre.slope / 4), length = max(stop - start, 0.5) * COLUMN
    height.middle, height.slope = max(height.middle, 0.3), TAPER_GAIN * height.slope
    shift(&frame, (start + stop - left - right) / 2 * COLUMN * strip.height, centre.middle / 2 * strip.height)
    line[0] = Band(
        frame.x, frame.y, strip.angle + atanf(centre.slope / 2), length * stretch * strip.height,
        height.middle / stretch * strip.height, min(max(height.slope, -height.middle / length), height.middle / length),
    )
    out[1] = 1
    for i in range(first, end):
        out[0] += each * text[i]
        out[2] += each * min(verdict[TEXT, i], 8)
        if first < i < end - 1 or end - first < 3:
            out[1] = min(out[1], text[i])
    out[3] = logf(line.length / line.height)
    out[4], out[5] = (first - left) * COLUMN < OPEN_WITHIN, (right - end) * COLUMN < OPEN_WITHIN
    out[6], out[7], out[8] = logf(height.middle), fabsf(centre.middle) / 2, fabsf(centre.slope) / 2 * length
    out[9] = sqrtf(centre.squares + height.squares)
    for i in range(max(first - 6, left), min(end + 6, right)):
        if not first - 1 <= i <= end:
            out[10] += text[i] / 5
    vote(verdict, text, first, end, POSES, 3, out + MEASURE_COUNT)
    vote(verdict, text, first, end, SCRIPTS, verdict.shape[0] - SCRIPTS, out + MEASURE_COUNT + 3)


def trace_lines(const float[:, ::1] verdict, const float[:, ::1] strips, const int[::1] columns, float threshold):
    """Find each run of columns that are text with a probability over `threshold`.

    Returns their bands; their MEASURES, then probabilities of each pose and each script; and their strips.
    """
    cdef Py_ssize_t most = verdict.shape[1] // 2 + 1, found = 0
    cdef Py_ssize_t width = MEASURE_COUNT + verdict.shape[0] - POSES
    result = np.empty((most, 6), np.float32), np.zeros((most, width), np.float32), np.empty(most, np.intp)
    cdef float[:, ::1] lines = result[0], measures = result[1]
    cdef Py_ssize_t[::1] sources = result[2]
    cdef float[::1] text = np.empty(verdict.shape[1] + 1, np.float32)
    cdef int strip, left = 0, right, first, end
    with nogil:
        for first in range(verdict.shape[1]):
            text[first] = 1 / (1 + expf(-verdict[TEXT, first]))
        for strip in range(strips.shape[0]):
            right, end = left + columns[strip] - 1, left
            while end < right:
                first = end
                while end < right and text[end] > threshold:
                    end += 1
                if end > first:
                    describe(
                        verdict, &text[0], <const Band*>&strips[strip, 0], left, right, first, end, threshold,
                        <Band*>&lines[found, 0], &measures[found, 0],
                    )
                    sources[found] = strip
                    found += 1
                end += 1
            left = right + 1
    return result[0][:found], result[1][:found], result[2][:found]
