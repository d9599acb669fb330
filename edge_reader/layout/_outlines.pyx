"""The table of the lines' shapes that the other kernels of this folder share."""

cimport cython
from libc.math cimport fabs

cdef double RIM = 0.12  # line heights outside a line's quad
cdef double MARGIN = 0.25  # line heights round the lines, in a sign's quad


cdef void trace(const Point* corners, bint is_vertical, Outline* out) noexcept nogil:
    cdef Point rightwards = (corners[1] - corners[0] + corners[2] - corners[3]) * 0.5
    cdef Point downwards = (corners[2] - corners[1] + corners[3] - corners[0]) * 0.5
    cdef Point along = downwards if is_vertical else rightwards
    cdef int k
    out.axis, out.length, out.is_vertical = unit(along), size(along), is_vertical
    out.height = max(size(rightwards if is_vertical else downwards), 1)
    out.centre = (corners[0] + corners[1] + corners[2] + corners[3]) * 0.25
    for k in range(4):
        out.corners[k] = corners[k]
        out.rim[k] = corners[k] + RIM * out.height * (
            unit(corners[k] - corners[(k + 3) % 4]) - unit(corners[(k + 1) % 4] - corners[k])
        )
    out.box = box_along(out, 1)


@cython.final
cdef class Outlines:
    """An outline for each line, and an index that finds those near a place without looking at the others.

    The index lists the lines `downwards` by their tops, with the `lowest` bottom so far at each of them.
    """

    def __init__(self, lines):
        self.count = len(lines)
        self.room = bytearray(self.count * (sizeof(Outline) + sizeof(double) + 2 * sizeof(int)))
        self.at = <Outline*><char*>self.room
        self.lowest = <double*>(self.at + self.count)
        self.found = <int*>(self.lowest + self.count)
        self.downwards = self.found + self.count
        cdef Point[4] corners
        cdef double x, y, lowest = -INFINITY
        cdef int k, corner, line
        for k in range(self.count):
            quad = lines[k].quad
            for corner in range(4):
                x, y = quad[corner]
                corners[corner] = x + 1j * y
            trace(corners, lines[k].vertical, &self.at[k])
        tops = [self.at[k].box.top for k in range(self.count)]
        for k, line in enumerate(sorted(range(self.count), key=tops.__getitem__)):
            lowest = max(lowest, self.at[line].box.bottom)
            self.downwards[k], self.lowest[k] = line, lowest

    cdef int find_near(self, const Outline* own, double along, double across) noexcept nogil:
        """Fill `found` with the lines that may be within so many of `own`'s heights. Returns their number."""
        cdef double x = own.height * (along * fabs(own.axis.real) + across * fabs(own.axis.imag))
        cdef double y = own.height * (along * fabs(own.axis.imag) + across * fabs(own.axis.real))
        cdef Box reach = Box(own.box.left - x, own.box.right + x, own.box.top - y, own.box.bottom + y)
        cdef int first = 0, last = self.count, middle, count = 0, k
        cdef const Outline* other
        while first < last:
            middle = (first + last) // 2
            if self.lowest[middle] < reach.top:
                first = middle + 1
            else:
                last = middle
        for k in range(first, self.count):
            other = &self.at[self.downwards[k]]
            if other.box.top > reach.bottom:
                break
            if other == own or other.box.bottom < reach.top:
                continue
            if other.box.right >= reach.left and other.box.left <= reach.right:
                self.found[count] = self.downwards[k]
                count += 1
        return count

    cdef const Outline* get(self, int index) except NULL:
        if not 0 <= index < self.count:
            raise IndexError(f"there is no line {index}")
        return &self.at[index]

    def enclose(self, indices):
        """The corners of the rectangle round some of the lines, turned as they are."""
        cdef Point turn = 0
        cdef Box box = Box(INFINITY, -INFINITY, INFINITY, -INFINITY)
        cdef const Outline* line
        heights = []
        for index in indices:
            line = self.get(index)
            # Long sides show the angle best, and a column's long sides point down.
            turn += line.axis * line.length * (-1j if line.is_vertical else 1)
            heights.append(min(line.height, line.length))
        turn = unit(turn)
        for index in indices:
            box = joined(box, box_along(self.get(index), turn))
        cdef double margin = MARGIN * sorted(heights)[len(heights) // 2]
        left, right, top, bottom = box.left - margin, box.right + margin, box.top - margin, box.bottom + margin
        corners = [complex(x, y) * turn for x, y in ((left, top), (right, top), (right, bottom), (left, bottom))]
        return [(corner.real, corner.imag) for corner in corners]
