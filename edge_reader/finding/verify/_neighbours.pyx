"""Proposes bands for unexplained blobs, in the direction and at the height of a line near them.

A table's short cells look like little by themselves, but they lie in the row or the column of another cell.
"""

from libc.math cimport INFINITY, fabsf

from .._tables cimport Band, Bearing, Frame, Properties, across, along, bearing, frame_of, reach, shared, shift

import numpy as np

from .._tables import BAND

# In heights of the guide, which is the line that is followed.
cdef float LEAST_HEIGHT = 0.5, MOST_HEIGHT = 1.4  # of a blob that is a whole character or word
cdef float ROW_SLACK = 0.4, ROW_REACH = 12  # across and along, for a blob in the guide's own row
cdef float NEAREST_ROW = 0.8, FURTHEST_ROW = 3, COLUMN_SLACK = 0.5  # for a blob above or below it
cdef float ROW_PITCH = 4  # Of two guides the nearer is followed, and a step across counts as this many along.
cdef float WIDEST_GAP = 3.3  # between the blobs of one band
cdef float LEVEL = 0.7  # the cosine of the angle up to which a guide is a row


cdef struct Guide:
    Frame frame
    Bearing towards

cdef Guide a_guide
cdef object GUIDE = np.asarray(<Guide[:1]>&a_guide).dtype


cdef inline float distance(const Guide* guide, const Properties* blob) noexcept nogil:
    """In the guide's heights. It is infinite unless the blob is of its size, and in its row or its column."""
    cdef const Frame* line = &guide.frame
    cdef float v = fabsf(across(line, blob.x, blob.y)) / line.height
    if v > FURTHEST_ROW:
        return INFINITY
    cdef float u = along(line, blob.x, blob.y), half = line.length / 2
    cdef float gap = -shared(u - reach(blob, guide.towards, 2), u + reach(blob, guide.towards, 0), -half, half) / line.height
    cdef float height = (reach(blob, guide.towards, 1) + reach(blob, guide.towards, 3)) / line.height
    if LEAST_HEIGHT < height < MOST_HEIGHT:
        if v < ROW_SLACK and gap < ROW_REACH:
            return max(gap, 0)
        if v > NEAREST_ROW and gap < COLUMN_SLACK:
            return ROW_PITCH * v
    return INFINITY


cdef Band gather(const Guide* guide, float angle, const Properties[::1] blobs, int seed, unsigned char[::1] is_taken) noexcept nogil:
    """The band through the seed and the other blobs of its row, which are then taken."""
    cdef Frame frame = guide.frame
    cdef float start = 0, end = 0, u, left, right
    cdef bint has_grown = True
    cdef int i
    frame.x, frame.y = blobs[seed].x, blobs[seed].y
    while has_grown:
        has_grown = False
        for i in range(blobs.shape[0]):
            if is_taken[i] or 2 * fabsf(across(&frame, blobs[i].x, blobs[i].y)) > frame.height:
                continue
            u = along(&frame, blobs[i].x, blobs[i].y)
            left, right = u - reach(&blobs[i], guide.towards, 2), u + reach(&blobs[i], guide.towards, 0)
            if -shared(start, end, left, right) < WIDEST_GAP * frame.height:
                start, end, is_taken[i], has_grown = min(start, left), max(end, right), True, True
    shift(&frame, (start + end) / 2, 0)
    return Band(frame.x, frame.y, angle, end - start, frame.height, 0)


def follow(const Band[::1] lines, const Properties[::1] blobs, is_in_column):
    """Return a band for each run of `blobs` that has one of `lines` for a guide, and which blobs those hold.

    A blob that `is_in_column` follows only a row, since that column may be a table's.
    """
    cdef const unsigned char[::1] in_column = is_in_column.view(np.uint8)
    if in_column.shape[0] != blobs.shape[0]:
        raise ValueError("each blob needs to be marked")
    result, taken = np.empty(blobs.shape[0], BAND), np.zeros(blobs.shape[0], np.bool_)
    cdef Band[::1] bands = result
    cdef unsigned char[::1] is_taken = taken.view(np.uint8)
    cdef Guide[::1] guides = np.empty(lines.shape[0], GUIDE)
    cdef int i, j, nearest, count = 0
    cdef float least, apart
    with nogil:
        for j in range(lines.shape[0]):
            guides[j].frame = frame_of(&lines[j])
            guides[j].towards = bearing(guides[j].frame.dx, guides[j].frame.dy)
        for i in range(blobs.shape[0]):
            nearest, least = -1, INFINITY
            for j in range(0 if is_taken[i] else lines.shape[0]):
                if not in_column[i] or fabsf(guides[j].frame.dx) > LEVEL:
                    apart = distance(&guides[j], &blobs[i])
                    if apart < least:
                        nearest, least = j, apart
            if nearest >= 0:
                bands[count] = gather(&guides[nearest], lines[nearest].angle, blobs, i, is_taken)
                count += 1
    return result[:count], taken
