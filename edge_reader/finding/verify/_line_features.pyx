"""What the scorer knows of a line besides the verifier's measures: its place, its blobs and its rivals."""

from libc.math cimport fabsf, log1pf, logf
from libc.string cimport memcpy

from .._tables cimport Band, Frame, frame_of
from ..fit._members cimport Member
from ._trace_lines cimport Measures
from .overlap cimport repeats

import numpy as np

from .._tables import FRAME

cdef float ALIKE = 0.15, NEAR = 0.4, SHOWN = 0.5  # heights
cdef float FAR_FROM_BORDER = 1.5  # heights

# A stored model lists these names in this order. Counts and sums are stored as log(1 + x).
cdef struct Setting:
    float height, slant, vertical
    float script  # The probability of its likeliest.
    float border  # Its distance from the picture's edge, in heights.
    float best_logit, second_logit  # of all lines. Text seldom comes alone, and a picture with none has no good line.
    float blobs, mass  # Its members, and the sum of their probabilities of being text.
    float coverage, tall_coverage  # The same, each times its width: of all, and of whole characters.
    float tall_gap  # The mean distance of whole characters from its edges.
    float seen_alike, seen_near  # Lines like it that the verifier reported.
    float asked  # Strips that showed it.

cdef Setting a_row
SETTING = np.asarray(<Setting[:1]>&a_row).dtype


cdef void count_repeats(
    const Frame[::1] lines, const Band[::1] others, float slack, float* counts, Py_ssize_t stride
) noexcept nogil:
    cdef Frame other
    cdef Py_ssize_t i, j
    for j in range(others.shape[0]):
        other = frame_of(&others[j])
        for i in range(lines.shape[0]):
            counts[i * stride] += repeats(&lines[i], &other, slack)


def describe(
    const Band[::1] bands, const Measures[::1] measures, const float[:, ::1] scripts, vertical,
    const Member[::1] members, const float[::1] text, const Band[::1] reported, const Band[::1] asked,
    float width, float height,
):
    """A row for each line: its measures, its setting and its scripts. `text` is each blob's probability."""
    cdef const unsigned char[::1] is_vertical = vertical.view(np.uint8)
    cdef Py_ssize_t count = bands.shape[0], i, k
    cdef Py_ssize_t start = sizeof(Measures) // sizeof(float), end = start + sizeof(Setting) // sizeof(float)
    if not count == measures.shape[0] == scripts.shape[0] == is_vertical.shape[0]:
        raise ValueError("each line needs one row of each table")
    for k in range(members.shape[0]):
        if not (0 <= members[k].line < count and 0 <= members[k].blob < text.shape[0]):
            raise ValueError("the members are not those of these lines and blobs")
    result = np.zeros((count, end + scripts.shape[1]), np.float32)
    if not count:
        return result
    cdef float[:, ::1] rows = result
    cdef Frame[::1] frames = np.empty(count, FRAME)
    cdef Setting* own = <Setting*>&rows[0, start]
    cdef const Member* member
    cdef const Frame* line
    cdef float best = 0, second = 0, reach, covered
    with nogil:
        for i in range(count):
            frames[i] = frame_of(&bands[i])
            best, second = max(best, measures[i].logit), max(second, min(best, measures[i].logit))
        count_repeats(frames, reported, ALIKE, &own.seen_alike, rows.shape[1])
        count_repeats(frames, reported, NEAR, &own.seen_near, rows.shape[1])
        count_repeats(frames, asked, SHOWN, &own.asked, rows.shape[1])
        for k in range(members.shape[0]):
            member = &members[k]
            own, covered = <Setting*>&rows[member.line, start], text[member.blob] * member.width
            own.blobs, own.mass, own.coverage = own.blobs + 1, own.mass + text[member.blob], own.coverage + covered
            if member.is_tall:
                own.tall_coverage += covered
                own.tall_gap += covered * (fabsf(member.above) + fabsf(member.below))
        for i in range(count):
            own, line = <Setting*>&rows[i, start], &frames[i]
            memcpy(&rows[i, 0], &measures[i], sizeof(Measures))
            for k in range(scripts.shape[1]):
                rows[i, end + k], own.script = scripts[i, k], max(own.script, scripts[i, k])
            reach = (line.length - line.height) / 2
            own.border = min(
                min(line.x, width - line.x) - fabsf(line.dx) * reach,
                min(line.y, height - line.y) - fabsf(line.dy) * reach,
            )
            own.border = min(own.border / line.height, FAR_FROM_BORDER)
            own.height, own.slant, own.vertical = logf(line.height), fabsf(line.dy), is_vertical[i]
            own.best_logit, own.second_logit = best, second
            own.tall_gap /= own.tall_coverage + <float>0.01
            own.blobs, own.mass = log1pf(own.blobs), log1pf(own.mass)
            own.coverage, own.tall_coverage = log1pf(own.coverage), log1pf(own.tall_coverage)
            own.seen_alike, own.seen_near, own.asked = log1pf(own.seen_alike), log1pf(own.seen_near), log1pf(own.asked)
    return result
