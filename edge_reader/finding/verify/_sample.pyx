"""Cuts strips out of the pyramid and evens out their contrast."""

from libc.math cimport atan2f, cosf, log2f, nextafterf, sinf, sqrtf
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from .._planes cimport LUMA, RED, Plane, Planes
from .._tables cimport Band, Frame, clamp, frame_of, shift
from ...simd cimport vectorised
from .strip cimport PIXELS_PER_HEIGHT, ROWS, ROWS_PER_HEIGHT, STRIDE, UPRIGHT_LEVEL, columns_of

import numpy as np

LAYOUT = ROWS, ROWS_PER_HEIGHT, PIXELS_PER_HEIGHT, STRIDE, UPRIGHT_LEVEL

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) nogil

cdef enum:
    LANES = 8  # floats in the widest vector
    ROWS_AHEAD = 3  # The network has pushed the picture out of the cache, so rows are fetched this early.

cdef int MOST_COLUMNS = 1 << 20  # in one strip
cdef float COARSEST_STEP = 1.6  # source pixels for one of the strip; beyond it, the next level is used
cdef float GAIN = 40  # output levels for one standard deviation
cdef float NOISE = 3  # grey levels: a flatter strip is not amplified further

cdef struct Mix:
    float luma, luma_offset, red, blue, colour_offset

cdef struct Moments:
    float mean, variance, step  # `step` is the middle rows' mean less the outer rows'.


cdef vectorised locate(
    float x, float y, float dx, float dy, int count, int width, int height, int* places, float* rights, float* downs
) noexcept nogil:
    """For each point of a row, the pixel above and left of it, and how far past that pixel it lies."""
    # In a very long picture, float32 cannot tell a hundredth of a pixel.
    cdef float u, v, last_u = min(width - <float>1.01, nextafterf(width - 1, 0))
    cdef float last_v = min(height - <float>1.01, nextafterf(height - 1, 0))
    cdef int i
    for i in range(count):
        u, v = clamp(x + i * dx, 0, last_u), clamp(y + i * dy, 0, last_v)
        places[i], rights[i], downs[i] = <int>v * width + <int>u, u - <int>u, v - <int>v


cdef inline void gather(const Plane* plane, const int* places, int count, unsigned int* fours) noexcept nogil:
    """The two pixels at each place and the two below them. The first is the lowest byte on x86-64 and aarch64."""
    cdef const unsigned char* pixels = plane.pixels
    cdef const unsigned char* below = pixels + plane.width
    cdef Py_ssize_t ahead = ROWS_AHEAD * plane.width
    cdef unsigned short upper, lower
    cdef unsigned int[LANES] block
    cdef int i, k
    for i in range(count // LANES):
        prefetch(below + places[0] + ahead)
        for k in range(LANES):
            memcpy(&upper, pixels + places[k], 2)
            memcpy(&lower, below + places[k], 2)
            block[k] = upper | <unsigned int>lower << 16
        memcpy(fours + i * LANES, block, sizeof(block))
        places += LANES


cdef vectorised blend(
    const unsigned int* fours, const float* rights, const float* downs, int count, float* out
) noexcept nogil:
    cdef int i
    cdef float a, b, c, d
    for i in range(count):
        a, b = <int>(fours[i] & 255), <int>(fours[i] >> 8 & 255)
        c, d = <int>(fours[i] >> 16 & 255), <int>(fours[i] >> 24)
        a, c = a + rights[i] * (b - a), c + rights[i] * (d - c)
        out[i] = a + downs[i] * (c - a)


cdef inline int padded(int count) noexcept nogil:
    """The rows of the work space are whole vectors, so that no loop ends with single values."""
    return (count + LANES - 1) // LANES * LANES


cdef void warp(const Plane* plane, int planes, Frame at, int step, int width, float* out, float* spare) noexcept nogil:
    """Sample bilinearly every `step`th pixel of every `step`th row of the strip whose corner is `at`.

    The `planes` have one size. Each gives rows of `width` values, after those of the one before.
    """
    cdef float forwards = step * at.height / PIXELS_PER_HEIGHT, downwards = step * at.height / ROWS_PER_HEIGHT
    cdef int* places = <int*>spare
    cdef unsigned int* fours = <unsigned int*>spare + 3 * width
    cdef int rows = ROWS // step, row, i
    if plane.width < 2 or plane.height < 2:
        for i in range(planes * rows * width):
            out[i] = plane[i // (rows * width)].pixels[0]
        return
    shift(&at, forwards / 2, downwards / 2)
    for row in range(rows):
        locate(
            at.x * plane.across - <float>0.5, at.y * plane.down - <float>0.5, forwards * at.dx * plane.across,
            forwards * at.dy * plane.down, width, plane.width, plane.height, places, spare + width, spare + 2 * width,
        )
        for i in range(planes):
            gather(plane + i, places, width, fours + i * width)
        for i in range(planes):
            blend(fours + i * width, spare + width, spare + 2 * width, width, out + (i * rows + row) * width)
        shift(&at, 0, downwards)


cdef vectorised add_rows(
    const float* a, const float* b, int rows, int width, float* sums, float* products
) noexcept nogil:
    """`rows` is even. Taking two at a time halves the traffic to `sums` and `products`."""
    cdef float upper, lower, grey = 128
    cdef int row, i
    for row in range(rows // 2):
        for i in range(width):
            upper, lower = a[i] - grey, a[width + i] - grey
            sums[i] += upper + lower
            products[i] += upper * (b[i] - grey) + lower * (b[width + i] - grey)
        a, b = a + 2 * width, b + 2 * width


cdef Moments moments(
    const float* a, const float* b, int rows, int width, int start, int stop, float* spare
) noexcept nogil:
    """Of the columns from `start` to `stop`. `variance` is the mean product of `a` and `b`, both less 128."""
    cdef int i, edge = rows // 4
    cdef float inner = 0, products = 0, outer = 0, count = (stop - start) * 2 * edge
    for i in range(4 * width):
        spare[i] = 0
    add_rows(a + edge * width, b + edge * width, 2 * edge, width, spare, spare + width)
    add_rows(a + edge // 2 * width, a, edge // 2, width, spare + 2 * width, spare + 3 * width)
    add_rows(a + 3 * edge * width, a, edge // 2, width, spare + 2 * width, spare + 3 * width)
    for i in range(start, stop):
        inner, products, outer = inner + spare[i], products + spare[width + i], outer + spare[2 * width + i]
    return Moments(inner / count, products / count, (inner - 2 * outer) / count)


cdef inline unsigned int to_byte(float value) noexcept nogil:
    return <int>clamp(value, 1, 255)


cdef vectorised write_row(
    const float* luma, const float* red, const float* blue, Mix mix, int pairs, unsigned int* out
) noexcept nogil:
    """Each word of `out` is two pixels of two channels."""
    cdef int i
    for i in range(pairs):
        out[i] = (
            to_byte(mix.luma * luma[2 * i] + mix.luma_offset) | to_byte(mix.luma * luma[2 * i + 1] + mix.luma_offset) << 16
            | to_byte(mix.red * red[i] + mix.blue * blue[i] + mix.colour_offset) * 0x01000100u
        )


cdef void cut(
    Planes planes, const Band* band, int width, unsigned char* out, Py_ssize_t pitch, float* work
) noexcept nogil:
    cdef int half = width // 2, wide = padded(width), narrow = padded(half), row
    cdef float* luma = work
    cdef float* red = luma + ROWS * wide
    cdef float* blue = red + ROWS // 2 * narrow
    cdef float* spare = blue + ROWS // 2 * narrow
    cdef Frame corner = frame_of(band)
    cdef int level = <int>clamp(log2f(band.height / PIXELS_PER_HEIGHT / COARSEST_STEP) + 1, 0, planes.count - 1)
    cdef bint is_small = band.height * planes.detail.across < COARSEST_STEP * PIXELS_PER_HEIGHT
    cdef int colour_level = min(level + 1, planes.count - 1)
    cdef int margin = <int>clamp((width - band.length / band.height * PIXELS_PER_HEIGHT) / 2 - STRIDE, 0, half - 2)
    shift(&corner, -band.height * width / (2 * PIXELS_PER_HEIGHT), -band.height * ROWS / (2 * ROWS_PER_HEIGHT))
    warp(&planes.detail if is_small else &planes.at[level][LUMA], 1, corner, 1, wide, luma, spare)
    warp(&planes.at[colour_level][RED], 2, corner, 2, narrow, red, spare)  # BLUE follows RED.

    cdef int start = margin // 2, stop = half - start
    cdef Moments y = moments(luma, luma, ROWS, wide, margin, width - margin, spare)
    cdef Moments r = moments(red, red, ROWS // 2, narrow, start, stop, spare)
    cdef Moments b = moments(blue, blue, ROWS // 2, narrow, start, stop, spare)
    cdef float covariance = moments(red, blue, ROWS // 2, narrow, start, stop, spare).variance - r.mean * b.mean
    cdef float reds = r.variance - r.mean * r.mean, blues = b.variance - b.mean * b.mean
    cdef float gain = GAIN / sqrtf(max(y.variance - y.mean * y.mean + 2 * (reds + blues), 0) + NOISE * NOISE)
    # Colour is taken along its main axis, and both channels are signed so that ink tends to be bright.
    cdef float axis = atan2f(2 * covariance, reds - blues) / 2, of_red = cosf(axis), of_blue = sinf(axis)
    cdef float luma_gain = gain if y.step > 0 else -gain
    cdef float colour_gain = <float>1.5 * (gain if of_red * r.step + of_blue * b.step > 0 else -gain)
    cdef Mix mix = Mix(
        luma_gain, <float>128.5 - luma_gain * (y.mean + 128), colour_gain * of_red, colour_gain * of_blue,
        <float>128.5 - colour_gain * (of_red * (r.mean + 128) + of_blue * (b.mean + 128)),
    )
    cdef Mix steepness = Mix(mix.luma, mix.luma_offset, 0, 0, 128 + (UPRIGHT_LEVEL - 128) * corner.dy * corner.dy)
    for row in range(ROWS):
        write_row(
            luma + row * wide, red + row // 2 * narrow, blue + row // 2 * narrow, steepness if row % 2 else mix, narrow,
            <unsigned int*>spare,
        )
        memcpy(out + row * pitch, spare, 2 * width)


def sample(Planes planes, const Band[::1] bands, const int[::1] columns):
    """(ROWS, STRIDE * sum(columns), 2) uint8: the strips side by side. The last column of each is zero."""
    cdef Py_ssize_t i, total = 0, widest = 0, start = 0
    if columns.shape[0] != bands.shape[0]:
        raise ValueError("each band needs one number of columns")
    for i in range(columns.shape[0]):
        if not 2 <= columns[i] <= MOST_COLUMNS:
            raise ValueError(f"each band needs from 2 to {MOST_COLUMNS} columns")
        total, widest = total + STRIDE * columns[i], max(widest, STRIDE * columns[i])
    result = np.zeros((ROWS, total, 2), np.uint8)
    cdef unsigned char[:, :, ::1] out = result
    cdef float* work = <float*>malloc(2 * ROWS * padded(widest + LANES) * sizeof(float))
    if work == NULL:
        raise MemoryError
    with nogil:
        for i in range(columns.shape[0]):
            cut(planes, &bands[i], STRIDE * (columns[i] - 1), &out[0, start, 0], 2 * total, work)
            start += STRIDE * columns[i]
    free(work)
    return result


def count_columns(const Band[::1] bands, margin):
    """Each strip's columns, with `margin` heights at both ends: one number, or one for each band."""
    cdef const float[::1] margins = np.full(bands.shape[0], margin, np.float32)
    result = np.empty(bands.shape[0], np.int32)
    cdef int[::1] columns = result
    for i in range(bands.shape[0]):
        columns[i] = columns_of(&bands[i], margins[i])
    return result
