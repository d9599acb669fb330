"""The feature groups. Each kernel gives one float32 row a blob; features.py names the columns."""

from libc.math cimport fabsf, sqrtf
from libc.stdlib cimport abs

from .._grid cimport Cells, Grid
from .._planes cimport Plane, Planes, pixel
from ..blobs.rows cimport DIRECTIONS, Facts, Looks, Run

import numpy as np

cdef enum:
    BINS = 8  # of edge direction
    CELLS = 3  # across the ink grid

# By slope (diagonal, flat, steep), then by the signs of the gradient.
cdef int OCTANT[3][4]
OCTANT[0][:], OCTANT[1][:], OCTANT[2][:] = [1, 3, 7, 5], [0, 4, 0, 4], [2, 2, 6, 6]


def geometry(const int[:, ::1] facts, const int[:, ::1] runs, const float[:, ::1] looks):
    result = np.empty((facts.shape[0], 16), np.float32)
    cdef float[:, ::1] out = result
    cdef const Facts* blob
    cdef const Looks* look
    cdef Py_ssize_t i, k
    cdef float width, height, scale, across, narrowest, widest, girth, squares
    with nogil:
        for i in range(facts.shape[0]):
            blob, look = <const Facts*>&facts[i, 0], <const Looks*>&looks[i, 0]
            width, height, scale = blob.right - blob.left, blob.bottom - blob.top, 1 << blob.level
            narrowest, widest, girth, squares = 1e9, 0, 0, 0
            for k in range(DIRECTIONS // 2):
                across = (look.reach[k] + look.reach[k + DIRECTIONS // 2]) / scale
                narrowest, widest, girth = min(narrowest, across), max(widest, across), girth + across
            for k in range(blob.first_run, blob.first_run + blob.runs):
                squares += (runs[k, 2] - runs[k, 1]) * (runs[k, 2] - runs[k, 1])
            out[i, 0], out[i, 1], out[i, 2], out[i, 3] = blob.level, width, height, width / height
            out[i, 4], out[i, 5] = narrowest, narrowest / widest
            out[i, 6], out[i, 7] = blob.area / (width * height), blob.area / (narrowest * widest)
            out[i, 8], out[i, 9] = look.stroke / scale, look.stroke / scale / narrowest
            out[i, 10] = blob.links - blob.runs + 1  # holes
            out[i, 11], out[i, 12] = blob.runs / height, (blob.area - blob.shared) / width
            out[i, 13] = (blob.runs + blob.area - blob.shared) / girth
            out[i, 14] = squares * blob.runs / (<float>blob.area * blob.area)
            out[i, 15] = narrowest * widest / (width * height)
    return result


def colour(const int[:, ::1] facts, const float[:, ::1] looks):
    result = np.empty((facts.shape[0], 12), np.float32)
    cdef float[:, ::1] out = result
    cdef const Looks* look
    cdef Py_ssize_t i
    with nogil:
        for i in range(facts.shape[0]):
            look = <const Looks*>&looks[i, 0]
            out[i, 0], out[i, 1] = (<const Facts*>&facts[i, 0]).plane > 0, look.contrast
            out[i, 2], out[i, 3], out[i, 4] = look.ink[0], look.ground[0], look.ink[0] - look.ground[0]
            out[i, 5], out[i, 6] = look.ink_spread / look.contrast, look.ground_spread / look.contrast
            out[i, 7] = look.ground_spread
            out[i, 8] = fabsf(look.ink[1] - look.ground[1]) + fabsf(look.ink[2] - look.ground[2])
            out[i, 9] = fabsf(look.ink[1] - 128) + fabsf(look.ink[2] - 128)
            out[i, 10] = fabsf(look.ground[1] - 128) + fabsf(look.ground[2] - 128)
            out[i, 11] = look.contrast / (max(look.ink[0], look.ground[0]) + 16)
    return result


cdef inline void count_edges(const Plane* plane, const Run* run, int* bins, float* squares) noexcept nogil:
    cdef const unsigned char* row = plane.pixels + run.y * plane.width
    cdef const unsigned char* above = row - plane.width if run.y > 0 else row
    cdef const unsigned char* below = row + plane.width if run.y + 1 < plane.height else row
    cdef int x, dx, dy, flat, steep, total = 0
    for x in range(max(run.start, 1), min(run.stop, plane.width - 1)):
        dx, dy = row[x + 1] - row[x - 1], below[x] - above[x]
        # tan(22.5 degrees) is close to 2 / 5, which sorts directions without an arctangent.
        flat, steep = 5 * abs(dy) <= 2 * abs(dx), 5 * abs(dx) < 2 * abs(dy)
        bins[OCTANT[flat + 2 * steep][(dx < 0) + 2 * (dy < 0)]] += abs(dx) + abs(dy)
        total += (abs(dx) + abs(dy)) * (abs(dx) + abs(dy))
    squares[0] += total


def hog(const int[:, ::1] facts, const int[:, ::1] runs, const float[:, ::1] looks, Planes planes):
    """The directions of the edges on the ink, turned so that both polarities look alike."""
    result = np.empty((facts.shape[0], BINS + 6), np.float32)
    cdef float[:, ::1] out = result
    cdef const Facts* blob
    cdef int bins[BINS]
    cdef Py_ssize_t i, k
    cdef float total, squares, unmatched, strongest, edge
    with nogil:
        for i in range(facts.shape[0]):
            blob = <const Facts*>&facts[i, 0]
            bins[:] = [0, 0, 0, 0, 0, 0, 0, 0]
            total, squares, unmatched, strongest = 1, 0, 0, 0
            for k in range(blob.first_run, blob.first_run + blob.runs):
                count_edges(&planes.at[blob.level][blob.plane], <const Run*>&runs[k, 0], bins, &squares)
            for k in range(BINS // 2):
                total += bins[k] + bins[k + BINS // 2]
                unmatched += abs(bins[k] - bins[k + BINS // 2])
                strongest = max(strongest, bins[k] + bins[k + BINS // 2])
            for k in range(BINS):
                out[i, k] = bins[(k + (blob.polarity - 1) * (BINS // 2)) % BINS] / total
            edge = total / (blob.runs + blob.area - blob.shared)
            out[i, BINS], out[i, BINS + 1] = edge, edge / (<const Looks*>&looks[i, 0]).contrast
            out[i, BINS + 2], out[i, BINS + 3] = squares / total, squares / total / edge
            out[i, BINS + 4], out[i, BINS + 5] = unmatched / total, strongest / total
    return result


def layout(const int[:, ::1] facts, const int[:, ::1] runs):
    """The share of the ink in each cell of a grid over the blob's box."""
    result = np.zeros((facts.shape[0], CELLS * CELLS), np.float32)
    cdef float[:, ::1] out = result
    cdef const Facts* blob
    cdef Py_ssize_t i, k
    cdef int row, column, width, start, stop
    cdef float per_row, per_pixel
    with nogil:
        for i in range(facts.shape[0]):
            blob = <const Facts*>&facts[i, 0]
            width = blob.right - blob.left
            per_row, per_pixel = CELLS / <float>(blob.bottom - blob.top), 1 / <float>(CELLS * blob.area)
            for k in range(blob.first_run, blob.first_run + blob.runs):
                row = <int>((runs[k, 0] - blob.top + <float>0.499) * per_row)
                start, stop = CELLS * (runs[k, 1] - blob.left), CELLS * (runs[k, 2] - blob.left)
                for column in range(CELLS):
                    out[i, row * CELLS + column] += per_pixel * max(
                        min(stop, (column + 1) * width) - max(start, column * width), 0
                    )
    return result


cdef inline float unlike(float a, float b) noexcept nogil:
    return fabsf(a - b) / (a + b)


cdef void compare(const Looks* blob, const Looks* other, float* out) noexcept nogil:
    """Keep in `out` how the best two neighbours so far differ from the blob."""
    cdef float dx = fabsf(other.x - blob.x), dy = fabsf(other.y - blob.y)
    cdef float distance = sqrtf(dx * dx + dy * dy) / blob.size
    cdef float size = unlike(blob.size, other.size), stroke = unlike(blob.stroke, other.stroke)
    cdef float ink = 0, ground = 0, cost
    cdef int plane
    for plane in range(3):
        ink += fabsf(blob.ink[plane] - other.ink[plane])
        ground += fabsf(blob.ground[plane] - other.ground[plane])
    ink, ground = ink / blob.contrast, ground / blob.contrast
    cost = 2 * size + 2 * stroke + ink + ground + <float>0.15 * distance
    out[9] += cost < 1
    out[10] += 1
    out[1] = min(out[1], max(out[0], cost))
    if cost < out[0]:
        out[0], out[2], out[3], out[4], out[5], out[6] = cost, size, stroke, ink, ground, distance
        out[7] = dy / (dx + dy + <float>1e-3)
        out[8] = fabsf(other.y + other.reach[4] - blob.y - blob.reach[4]) / blob.size


def context(const int[:, ::1] facts, const float[:, ::1] looks):
    """How closely the blob's neighbours in its own layer match it."""
    result = np.full((facts.shape[0], 11), 4, np.float32)
    cdef float[:, ::1] out = result
    cdef Grid grid = Grid(np.ascontiguousarray(looks[:, :2]), 24)
    cdef const Facts* blob
    cdef const Facts* other
    cdef const Looks* look
    cdef Cells cells
    cdef int i, j, row, k
    cdef float far
    with nogil:
        for i in range(facts.shape[0]):
            blob, look = <const Facts*>&facts[i, 0], <const Looks*>&looks[i, 0]
            far = <float>1.8 * look.size
            cells = grid.cells(look.x - far, look.y - far, look.x + far, look.y + far)
            out[i, 9] = out[i, 10] = 0
            for row in range(cells.top, cells.bottom + 1):
                for k in range(grid.begin(cells, row), grid.end(cells, row)):
                    j = grid.points[k]
                    other = <const Facts*>&facts[j, 0]
                    if (
                        (other.level == blob.level) & (other.plane == blob.plane)
                        & (other.polarity == blob.polarity) & (i != j)
                        and max(fabsf(looks[j, 0] - look.x), fabsf(looks[j, 1] - look.y)) < far
                    ):
                        compare(look, <const Looks*>&looks[j, 0], &out[i, 0])
    return result


def patches(const int[:, ::1] facts, Planes planes, int side):
    """Each blob's box with a pixel of margin, sampled to (side, side), with the ink bright."""
    result = np.empty((facts.shape[0], side, side), np.uint8)
    cdef unsigned char[:, :, ::1] out = result
    cdef const Facts* blob
    cdef int i, x, y, row, value
    with nogil:
        for i in range(facts.shape[0]):
            blob = <const Facts*>&facts[i, 0]
            for y in range(side):
                row = blob.top - 1 + (2 * y + 1) * (blob.bottom - blob.top + 2) // (2 * side)
                for x in range(side):
                    value = pixel(
                        &planes.at[blob.level][blob.plane],
                        blob.left - 1 + (2 * x + 1) * (blob.right - blob.left + 2) // (2 * side), row,
                    )
                    out[i, y, x] = 255 - value if blob.polarity == 1 else value
    return result
