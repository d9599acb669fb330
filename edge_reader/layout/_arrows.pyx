"""Picks the blobs that may be arrows, and cuts a patch round each for the network that judges them."""

from libc.math cimport INFINITY, fabs, log2

from ..finding._planes cimport LUMA, Plane, Planes
from ..finding._tables cimport Component, Properties, bearing, reach
from ._outlines cimport Outline, Outlines, Point, gap_between, size, trace, unit, within

import numpy as np

cdef enum:
    SIDE = 24  # pixels of a patch
    SHAPE_SIDE = 16  # of those, which the blob fills
    GROUND_LEVEL = 64
    INK_LEVEL = 192

# An arrow is a plain shape on a plain ground. It is a blob at several levels, of which two are enough.
cdef int SMALLEST = 9, LARGEST = 44  # pixels of the blob's own level
cdef float LEAST_CONTRAST = 24  # grey levels
cdef float MOST_SPREAD = 0.3  # of the ground's brightness, as a share of the contrast
cdef float LEAST_FILL = 0.12, MOST_FILL = 0.72  # of the blob's box
cdef float MOST_RUNS = 2.6  # for each row of pixels
cdef float MOST_ASPECT = 6
cdef double MOST_STRETCH = 1.6  # A patch undoes this much foreshortening.

cdef double LEAST_SIZE = 0.6, MOST_SIZE = 8  # heights of the line beside it
cdef double REACH_ALONG = 8, REACH_ACROSS = 1.2  # to that line, in the blob's sizes
# A blob inside a line is a character, unless it is at an end and as broad as this. All are in line heights.
cdef double LARGEST_CHARACTER = 1.5, END = 0.9, LEAST_AT_END = 0.55


cdef inline bint is_plain(const Component* blob, const Properties* measured) noexcept nogil:
    cdef int width = blob.right - blob.left, height = blob.bottom - blob.top, side = max(width, height)
    return (
        SMALLEST <= side <= LARGEST and side <= MOST_ASPECT * min(width, height)
        and blob.links < blob.runs <= MOST_RUNS * height  # Any further link closes a hole.
        and LEAST_FILL * width * height <= blob.area <= MOST_FILL * width * height
        and measured.contrast >= LEAST_CONTRAST and measured.ground_spread <= MOST_SPREAD * measured.contrast
    )


def plain_blobs(const Component[::1] components, const Properties[::1] properties):
    """The indices of the blobs that are plain enough to be arrows."""
    result = np.empty(min(components.shape[0], properties.shape[0]), np.intp)
    cdef Py_ssize_t[::1] rows = result
    cdef Py_ssize_t count = 0, k
    with nogil:
        for k in range(rows.shape[0]):
            rows[count] = k
            count += is_plain(&components[k], &properties[k])
    return result[:count]


cdef (int, int) find_host(Outlines lines, const Outline* blob) noexcept nogil:
    """The nearest line that a blob could belong to, and the line that it ends. Either may be -1."""
    cdef const Outline* line
    cdef double side = max(blob.length, blob.height), nearest = INFINITY, from_end, cost
    cdef int host = -1, holder = -1, k
    cdef Point gap, place
    for k in range(lines.find_near(blob, REACH_ALONG * side / blob.height, REACH_ALONG * side / blob.height)):
        line = &lines.at[lines.found[k]]
        place = (blob.centre - line.centre) * line.axis.conjugate()
        from_end = line.length / 2 - fabs(place.real)
        if from_end > 0 and fabs(place.imag) < line.height / 2 and side <= LARGEST_CHARACTER * line.height:
            if from_end > END * line.height or min(blob.length, blob.height) < LEAST_AT_END * line.height:
                return -1, -1
            holder = lines.found[k]
        gap = gap_between(line, blob) * (1 / side)
        gap = max(gap.real, 0) / REACH_ALONG + 1j * (max(gap.imag, 0) / REACH_ACROSS)
        # A longer line shows better which way is up.
        cost = size(gap) + line.height / line.length
        if LEAST_SIZE <= side / line.height <= MOST_SIZE and size(gap) <= 1 and cost < nearest:
            host, nearest = lines.found[k], cost
    return host, holder


def beside_lines(Outlines lines, quads):
    """Of the blobs with these (n, 4, 2) quads, those that stand beside a line or at its end.

    Returns their indices, the direction to the right of their lines' text as x + iy, and for each the index
    of the line that holds it, or -1.
    """
    cdef const Point[:, ::1] corners = np.ascontiguousarray(quads, np.float64).reshape(-1, 8).view(np.complex128)
    cdef Outline blob
    cdef int host, holder, k
    rows, axes, holders = [], [], []
    for k in range(corners.shape[0]):
        trace(&corners[k, 0], False, &blob)
        host, holder = find_host(lines, &blob)
        if host >= 0:
            rows.append(k)
            axes.append(lines.at[host].axis * (-1j if lines.at[host].is_vertical else 1))
            holders.append(holder)
    return rows, np.array(axes, np.complex128), holders


cdef inline Point downwards_of(Point right) noexcept nogil:
    """Text slopes because the camera is tilted, or because it looks from the side and uprights stay upright.

    One line cannot tell which, so this is halfway between the two.
    """
    cdef Point square = right * 1j
    cdef Point upright = 1j * square.imag if fabs(square.imag) > fabs(square.real) else square.real
    return unit(square + unit(upright))


cdef inline (double, double) extent(const Properties* blob, Point along, Point other) noexcept nogil:
    """The middle and half the length of a blob along one of two axes, which need not be square."""
    cdef Point normal = other * 1j
    cdef double gain = 1 / (normal * along.conjugate()).real
    cdef double ahead = reach(blob, bearing(normal.real, normal.imag), 0)
    cdef double behind = reach(blob, bearing(normal.real, normal.imag), 2)
    return gain * (ahead - behind) / 2, fabs(gain) * (ahead + behind) / 2


cdef inline float level_at(const Plane* plane, Point p) noexcept nogil:
    cdef float x = within(p.real * plane.across - 0.5, 0, plane.width - 1)
    cdef float y = within(p.imag * plane.down - 0.5, 0, plane.height - 1)
    cdef int column = <int>x, row = <int>y, right = column + 1 < plane.width
    cdef const unsigned char* upper = plane.pixels + row * plane.width + column
    cdef const unsigned char* lower = upper + plane.width * (row + 1 < plane.height)
    cdef float above = upper[0] + (x - column) * (upper[right] - upper[0])
    return above + (y - row) * (lower[0] + (x - column) * (lower[right] - lower[0]) - above)


cdef void cut(
    Planes planes, const Properties* blob, int channel, Point right, unsigned char* out, Point* quad
) noexcept nogil:
    cdef Point down = downwards_of(right)
    cdef double x, y, wide, high
    x, wide = extent(blob, right, down)
    y, high = extent(blob, down, right)
    cdef Point centre = blob.x + 1j * blob.y + right * x + down * y
    quad[0], quad[1] = centre - right * wide - down * high, centre + right * wide - down * high
    quad[2], quad[3] = 2 * centre - quad[0], 2 * centre - quad[1]
    right *= 2 * max(wide, high / MOST_STRETCH) / SHAPE_SIDE
    down *= 2 * max(high, wide / MOST_STRETCH) / SHAPE_SIDE
    cdef double step = max(size(right), size(down))
    cdef const Plane* plane = &planes.at[<int>within(log2(step) + 0.3, 0, planes.count - 1)][channel]
    if channel == LUMA and step * planes.detail.across < 2:
        plane = &planes.detail
    cdef float gain = (INK_LEVEL - GROUND_LEVEL) / (blob.ink[channel] - blob.ground[channel])
    cdef Point p
    cdef int row, column
    for row in range(SIDE):
        p = centre + down * (row - (SIDE - 1) / 2.0) - right * ((SIDE - 1) / 2.0)
        for column in range(SIDE):
            out[row * SIDE + column] = <unsigned char>within(
                GROUND_LEVEL + gain * (level_at(plane, p + right * column) - blob.ground[channel]), 0, 255
            )


def cut_patches(Planes planes, const Component[::1] components, const Properties[::1] properties, const Point[::1] axes):
    """A patch for each blob, upright as its `axes` say, with bright ink that fills the middle.

    Returns (n, 1, SIDE, SIDE) uint8, and the (n, 4, 2) quads round the blobs in the pixels of level 0.
    """
    cdef Py_ssize_t count = axes.shape[0], k
    if not components.shape[0] == properties.shape[0] == count:
        raise ValueError("each blob needs one axis")
    patches, quads = np.empty((count, 1, SIDE, SIDE), np.uint8), np.empty((count, 4), np.complex128)
    cdef unsigned char[:, :, :, ::1] out = patches
    cdef Point[:, ::1] corners = quads
    with nogil:
        for k in range(count):
            cut(planes, &properties[k], components[k].plane, axes[k], &out[k, 0, 0, 0], &corners[k, 0])
    return patches, quads.view(np.float64).reshape(-1, 4, 2)
