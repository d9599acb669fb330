"""The feature groups. Each kernel gives a table with one row a blob, and its fields name the features."""

from libc.math cimport fabsf, sqrtf
from libc.stdlib cimport abs

from .._grid cimport Cells, Grid
from .._planes cimport BLUE, DARK, LUMA, RED, Plane, Planes, pixel
from .._tables cimport DIRECTIONS, DOWN, Component, Properties, Run

import numpy as np

cdef enum:
    BINS = 8  # of edge direction
    CELLS = 3  # across the ink grid
    NO_COLOUR = 128
    GRID_CELL = 24  # pixels
    NOTHING_ALIKE = 4  # Each difference of a blob that has no neighbour.

cdef float NEIGHBOURHOOD = 1.8  # sizes of the blob

# A stored model lists these names in this order, so a change to them needs a new model.
cdef struct Geometry:
    float level, width, height, aspect, narrowest, roundness, fill, turned_fill, stroke, stroke_share, holes
    float runs_per_row, runs_per_column, winding, run_spread, tilt

cdef struct Colour:
    float from_colour, contrast, ink, ground, step, ink_spread, ground_spread, ground_noise
    float colour_step, ink_saturation, ground_saturation, relative_contrast

cdef struct Hog:
    float directions[BINS]
    float edge, sharpness, peak, peakedness, unmatched, strongest

cdef struct Context:
    float best, second  # How unlike the blob its two most alike neighbours are.
    float size, stroke, ink, ground, distance, slope, base  # How the best one differs.
    float alike, neighbours

cdef Geometry a_geometry
cdef Colour a_colour
cdef Hog a_hog
cdef Context a_context
GEOMETRY = np.asarray(<Geometry[:1]>&a_geometry).dtype
COLOUR = np.asarray(<Colour[:1]>&a_colour).dtype
HOG = np.asarray(<Hog[:1]>&a_hog).dtype
CONTEXT = np.asarray(<Context[:1]>&a_context).dtype

# By slope (diagonal, flat, steep), then by the signs of the gradient.
cdef int OCTANT[3][4]
OCTANT[0][:], OCTANT[1][:], OCTANT[2][:] = [1, 3, 7, 5], [0, 4, 0, 4], [2, 2, 6, 6]


def geometry(const Component[::1] components, const Run[::1] runs, const Properties[::1] properties):
    result = np.empty(components.shape[0], GEOMETRY)
    cdef Geometry[::1] rows = result
    cdef Geometry* out
    cdef const Component* blob
    cdef const Properties* measured
    cdef Py_ssize_t i, k
    cdef float width, height, scale, across, narrowest, widest, girth, squares
    with nogil:
        for i in range(components.shape[0]):
            blob, measured, out = &components[i], &properties[i], &rows[i]
            width, height, scale = blob.right - blob.left, blob.bottom - blob.top, 1 << blob.level
            narrowest, widest, girth, squares = 1e9, 0, 0, 0
            for k in range(DIRECTIONS // 2):
                across = (measured.reach[k] + measured.reach[k + DIRECTIONS // 2]) / scale
                narrowest, widest, girth = min(narrowest, across), max(widest, across), girth + across
            for k in range(blob.first_run, blob.first_run + blob.runs):
                squares += (runs[k].stop - runs[k].start) * (runs[k].stop - runs[k].start)
            out.level, out.width, out.height, out.aspect = blob.level, width, height, width / height
            out.narrowest, out.roundness = narrowest, narrowest / widest
            out.fill, out.turned_fill = blob.area / (width * height), blob.area / (narrowest * widest)
            out.stroke, out.stroke_share = measured.stroke / scale, measured.stroke / scale / narrowest
            out.holes = blob.links - blob.runs + 1
            out.runs_per_row, out.runs_per_column = blob.runs / height, (blob.area - blob.shared) / width
            out.winding = (blob.runs + blob.area - blob.shared) / girth
            out.run_spread = squares * blob.runs / (<float>blob.area * blob.area)
            out.tilt = narrowest * widest / (width * height)
    return result


def colour(const Component[::1] components, const Properties[::1] properties):
    result = np.empty(components.shape[0], COLOUR)
    cdef Colour[::1] rows = result
    cdef Colour* out
    cdef const Properties* blob
    cdef Py_ssize_t i
    with nogil:
        for i in range(components.shape[0]):
            blob, out = &properties[i], &rows[i]
            out.from_colour, out.contrast = components[i].plane != LUMA, blob.contrast
            out.ink, out.ground, out.step = blob.ink[LUMA], blob.ground[LUMA], blob.ink[LUMA] - blob.ground[LUMA]
            out.ink_spread, out.ground_spread = blob.ink_spread / blob.contrast, blob.ground_spread / blob.contrast
            out.ground_noise = blob.ground_spread
            out.colour_step = fabsf(blob.ink[RED] - blob.ground[RED]) + fabsf(blob.ink[BLUE] - blob.ground[BLUE])
            out.ink_saturation = fabsf(blob.ink[RED] - NO_COLOUR) + fabsf(blob.ink[BLUE] - NO_COLOUR)
            out.ground_saturation = fabsf(blob.ground[RED] - NO_COLOUR) + fabsf(blob.ground[BLUE] - NO_COLOUR)
            out.relative_contrast = blob.contrast / (max(blob.ink[LUMA], blob.ground[LUMA]) + 16)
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


def hog(const Component[::1] components, const Run[::1] runs, const Properties[::1] properties, Planes planes):
    """The directions of the edges on the ink, turned so that both polarities look alike."""
    result = np.empty(components.shape[0], HOG)
    cdef Hog[::1] rows = result
    cdef Hog* out
    cdef const Component* blob
    cdef int bins[BINS]
    cdef Py_ssize_t i, k
    cdef float total, squares, unmatched, strongest
    with nogil:
        for i in range(components.shape[0]):
            blob, out = &components[i], &rows[i]
            bins[:] = [0, 0, 0, 0, 0, 0, 0, 0]
            total, squares, unmatched, strongest = 1, 0, 0, 0
            for k in range(blob.first_run, blob.first_run + blob.runs):
                count_edges(&planes.at[blob.level][blob.plane], &runs[k], bins, &squares)
            for k in range(BINS // 2):
                total += bins[k] + bins[k + BINS // 2]
                unmatched += abs(bins[k] - bins[k + BINS // 2])
                strongest = max(strongest, bins[k] + bins[k + BINS // 2])
            for k in range(BINS):
                out.directions[k] = bins[(k + (blob.polarity != DARK) * (BINS // 2)) % BINS] / total
            out.edge = total / (blob.runs + blob.area - blob.shared)
            out.sharpness = out.edge / properties[i].contrast
            out.peak, out.peakedness = squares / total, squares / total / out.edge
            out.unmatched, out.strongest = unmatched / total, strongest / total
    return result


def layout(const Component[::1] components, const Run[::1] runs):
    """(blobs, CELLS * CELLS): the share of the ink in each cell of a grid over the blob's box."""
    result = np.zeros((components.shape[0], CELLS * CELLS), np.float32)
    cdef float[:, ::1] shares = result
    cdef const Component* blob
    cdef Py_ssize_t i, k
    cdef int row, column, width, start, stop
    cdef float per_row, per_pixel
    with nogil:
        for i in range(components.shape[0]):
            blob = &components[i]
            width = blob.right - blob.left
            per_row, per_pixel = CELLS / <float>(blob.bottom - blob.top), 1 / <float>(CELLS * blob.area)
            for k in range(blob.first_run, blob.first_run + blob.runs):
                row = <int>((runs[k].y - blob.top + <float>0.499) * per_row)
                start, stop = CELLS * (runs[k].start - blob.left), CELLS * (runs[k].stop - blob.left)
                for column in range(CELLS):
                    shares[i, row * CELLS + column] += per_pixel * max(
                        min(stop, (column + 1) * width) - max(start, column * width), 0
                    )
    return result


cdef inline float unlike(float a, float b) noexcept nogil:
    return fabsf(a - b) / (a + b)


cdef void compare(const Properties* blob, const Properties* other, Context* out) noexcept nogil:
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
    out.alike += cost < 1
    out.neighbours += 1
    out.second = min(out.second, max(out.best, cost))
    if cost < out.best:
        out.best, out.size, out.stroke, out.ink, out.ground, out.distance = cost, size, stroke, ink, ground, distance
        out.slope = dy / (dx + dy + <float>1e-3)
        out.base = fabsf(other.y + other.reach[DOWN] - blob.y - blob.reach[DOWN]) / blob.size


def context(const Component[::1] components, const Properties[::1] properties):
    """How closely the blob's neighbours in its own layer match it."""
    table = np.asarray(properties.base)
    result = np.full(components.shape[0] * len(CONTEXT), NOTHING_ALIKE, np.float32).view(CONTEXT)
    cdef Context[::1] rows = result
    cdef Grid grid = Grid(table["x"], table["y"], GRID_CELL)
    cdef const Component* blob
    cdef const Component* other
    cdef const Properties* measured
    cdef Cells cells
    cdef int i, j, row, k
    cdef float far
    with nogil:
        for i in range(components.shape[0]):
            blob, measured = &components[i], &properties[i]
            far = NEIGHBOURHOOD * measured.size
            cells = grid.cells(measured.x - far, measured.y - far, measured.x + far, measured.y + far)
            rows[i].alike = rows[i].neighbours = 0
            for row in range(cells.top, cells.bottom + 1):
                for k in range(grid.begin(cells, row), grid.end(cells, row)):
                    j = grid.points[k]
                    other = &components[j]
                    if (
                        (other.level == blob.level) & (other.plane == blob.plane)
                        & (other.polarity == blob.polarity) & (i != j)
                        and max(fabsf(properties[j].x - measured.x), fabsf(properties[j].y - measured.y)) < far
                    ):
                        compare(measured, &properties[j], &rows[i])
    return result


def patches(const Component[::1] components, Planes planes, int side):
    """Each blob's box with a pixel of margin, sampled to (side, side), with the ink bright."""
    result = np.empty((components.shape[0], side, side), np.uint8)
    cdef unsigned char[:, :, ::1] out = result
    cdef const Component* blob
    cdef int i, x, y, row, value
    with nogil:
        for i in range(components.shape[0]):
            blob = &components[i]
            for y in range(side):
                row = blob.top - 1 + (2 * y + 1) * (blob.bottom - blob.top + 2) // (2 * side)
                for x in range(side):
                    value = pixel(
                        &planes.at[blob.level][blob.plane],
                        blob.left - 1 + (2 * x + 1) * (blob.right - blob.left + 2) // (2 * side), row,
                    )
                    out[i, y, x] = 255 - value if blob.polarity == DARK else value
    return result
