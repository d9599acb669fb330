"""Where each blob lies, how far it extends, and the colour of its ink and ground."""

from libc.math cimport cos, fabsf, pi, sin, sqrtf

from .._planes cimport Plane, Planes, pixel
from .._tables cimport DIRECTIONS, Component, Properties, Run
from ...simd cimport vectorised

import numpy as np

from .._tables import PROPERTIES

cdef enum:
    GROUND_OFFSET = 2  # pixels beyond a run's end, clear of the blurred edge
    COLOUR_SAMPLES = 16  # runs a blob

cdef struct Sums:
    int values, squares

cdef float COS[DIRECTIONS]
cdef float SIN[DIRECTIONS]
cdef int directions = DIRECTIONS  # Given a constant, GCC unrolls the loop for NEON and then cannot vectorise it.
for _k in range(DIRECTIONS):
    COS[_k], SIN[_k] = cos(2 * pi * _k / DIRECTIONS), sin(2 * pi * _k / DIRECTIONS)


cdef vectorised extend(const Component* blob, const Run* runs, Properties* out) noexcept nogil:
    cdef float x = <float>0.5 * (blob.left + blob.right), y = <float>0.5 * (blob.top + blob.bottom)
    cdef float scale = 1 << blob.level, middle, half, row, far
    cdef float reach[DIRECTIONS]
    cdef int i, k
    for k in range(DIRECTIONS):
        reach[k] = -1e9
    for i in range(blob.runs):
        half = <float>0.5 * (runs[i].stop - runs[i].start)
        middle, row = runs[i].start + half - x, runs[i].y + <float>0.5 - y
        for k in range(directions):
            far = middle * COS[k] + row * SIN[k] + half * fabsf(COS[k])
            reach[k] = far if far > reach[k] else reach[k]
    for k in range(DIRECTIONS):
        out.reach[k] = scale * (reach[k] + <float>0.5 * fabsf(SIN[k]))
    out.x, out.y = scale * x, scale * y
    out.size = scale * max(blob.right - blob.left, blob.bottom - blob.top)
    out.stroke = scale * blob.area / <float>(blob.runs + blob.area - blob.shared)


cdef void sample_colours(
    const Component* blob, const Run* runs, const Plane* planes, Properties* out
) noexcept nogil:
    cdef int plane, shift, value, before, after, count = 0, stride = 1 + blob.runs // COLOUR_SAMPLES
    cdef int i = stride // 2
    cdef Sums[3] ink, ground
    for plane in range(3):
        ink[plane] = ground[plane] = Sums(0, 0)
    while i < blob.runs:
        for plane in range(3):
            shift = plane > 0 and blob.level == 0
            value = pixel(planes + plane, (runs[i].start + runs[i].stop) >> (shift + 1), runs[i].y >> shift)
            before = pixel(planes + plane, (runs[i].start - GROUND_OFFSET) >> shift, runs[i].y >> shift)
            after = pixel(planes + plane, (runs[i].stop - 1 + GROUND_OFFSET) >> shift, runs[i].y >> shift)
            ink[plane].values += value
            ink[plane].squares += value * value
            ground[plane].values += before + after
            ground[plane].squares += before * before + after * after
        count += 1
        i += stride
    for plane in range(3):
        out.ink[plane] = ink[plane].values / <float>count
        out.ground[plane] = ground[plane].values / <float>(2 * count)
    out.contrast = fabsf(out.ink[blob.plane] - out.ground[blob.plane]) + 1
    out.ink_spread, out.ground_spread = deviation(ink[blob.plane], count), deviation(ground[blob.plane], 2 * count)


cdef inline float deviation(Sums sums, int count) noexcept nogil:
    return sqrtf(count * sums.squares - sums.values * sums.values) / count


def measure(const Component[::1] components, const Run[::1] runs, Planes planes):
    """Return the table of the components' properties."""
    result = np.empty(components.shape[0], PROPERTIES)
    cdef Properties[::1] properties = result
    cdef const Component* blob
    cdef Py_ssize_t i
    with nogil:
        for i in range(components.shape[0]):
            blob = &components[i]
            extend(blob, &runs[blob.first_run], &properties[i])
            sample_colours(blob, &runs[blob.first_run], planes.at[blob.level], &properties[i])
    return result
