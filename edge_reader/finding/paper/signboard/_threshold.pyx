"""Measures pixels against the planes of the board that they lie on."""

from libc.math cimport sqrtf

from ....simd cimport vectorised

import numpy as np

ctypedef unsigned char byte


cdef vectorised measure_run(
    const byte* lab, int start, int stop, float y, const float* plane, byte* distances, byte* is_lighter
) noexcept nogil:
    cdef float[3] slope, first
    cdef float light, a, b, chroma
    cdef int x, channel
    for channel in range(3):
        slope[channel] = plane[channel]
        first[channel] = plane[channel] / 2 + plane[3 + channel] * y + plane[6 + channel]
    for x in range(start, stop):
        light = lab[3 * x] - (first[0] + slope[0] * x)
        a = lab[3 * x + 1] - (first[1] + slope[1] * x)
        b = lab[3 * x + 2] - (first[2] + slope[2] * x)
        chroma = a * a + b * b
        distances[x] = min(<int>sqrtf(light * light + chroma), 255)
        # Ink that differs in colour alone must not flicker between the polarities.
        is_lighter[x] = (light > 0) & (<float>16 * light * light > chroma)


def departures(const byte[:, :, ::1] lab, const byte[:, ::1] owners, const float[:, :, ::1] planes):
    cdef int height = owners.shape[0], width = owners.shape[1], start, stop, x, y, board
    pictures = np.empty((2, height, width), np.uint8)
    counts = np.zeros((planes.shape[0], 256), np.intc)
    cdef byte[:, ::1] distances = pictures[0], is_lighter = pictures[1]
    cdef int[:, ::1] histograms = counts
    with nogil:
        for y in range(height):
            stop = 0
            while stop < width:
                start, board = stop, owners[y, stop]
                while stop < width and owners[y, stop] == board:
                    stop += 1
                measure_run(
                    &lab[y, 0, 0], start, stop, y + 0.5, &planes[board, 0, 0], &distances[y, 0], &is_lighter[y, 0]
                )
                for x in range(start, stop):
                    histograms[board, distances[y, x]] += 1
    return pictures[0], pictures[1].view(bool), counts
