"""What the scorer knows of a line besides the verifier's measures: its place, blobs, rivals and neighbours."""

from libc.math cimport fabsf, log1pf, logf
from libc.string cimport memcpy

from .._boxes cimport Boxes, box_of, box_round
from .._tables cimport Band, Frame, across, along, clamp, frame_of, shared
from ..fit._members cimport Member
from ._trace_lines cimport Measures
from .overlap cimport reach_of, repeats

import numpy as np

from .._tables import FRAME

cdef float ALIKE = 0.15, NEAR = 0.4, SHOWN = 0.5  # heights
cdef float FAR_FROM_BORDER = 1.5  # heights
cdef float PARALLEL = 0.8  # the cosine of the angle
cdef float LOWER = 0.7, BESIDE_RATIO = 2.5  # between two heights
cdef float OFF_MIDDLE = 0.12, LONGER = 0.7, BESIDE_ACROSS = 3, BESIDE_ALONG = 2  # heights
cdef float SURE_LOGIT = 2, LIKE_RATIO = 1.8  # of a line that counts in `Table`; between the two heights
cdef float ROW_REACH = 12, LEVEL_WITH = 0.4  # heights
cdef float PIECE = 0.6, LEAST_ASPECT = 1.2  # of a line's length; of a line that shows which way it runs
cdef float SLANTED = 1.7  # at least 1 / sqrt(1 - PARALLEL ** 2): how much further a crossing line's row may run

cdef enum:
    STEPS = 32  # along a line, each of which is one bit of a `Stretch`
ctypedef unsigned long long Stretch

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

# The other lines around it, which tell two rows from one, and a piece from the whole. Each figure is the
# highest logit of such a line, or 0.
cdef struct Rivals:
    float inner, inner_above, inner_below  # Lower lines inside it: anywhere, and off its middle.
    float inner_long, inner_high  # The same, times their share of its length, and of its height.
    float outer, outer_low  # Higher lines that hold it, and the same times its share of their height.
    float alike, longer, shorter  # Lines of about its height that overlap it.
    float rescale  # Not a logit: the mean logarithm of their height over its own.
    float crossing, crossing_long  # Lines that run across it, and the same times the logarithm of their aspect.
    float beside  # Rows above and below it.

# Its place among sure lines of about its height, which tells a table's column from a vertical line, and a
# table's cell from a speck. A line is `unstacked` if it is in a script that is not written in columns.
cdef struct Table:
    # Shares of its length:
    float met, met_unstacked  # in the rows of lines that run across it and end before they reach it,
    float crossed, crossed_unstacked  # under lines that do reach it,
    float pieces  # and under much shorter lines that run along it.
    # The highest logit of a line that runs as it does:
    float in_row, in_row_unstacked  # further along its own row,
    float in_column, twin  # and above or below it, with one end level with its own, or with both.

cdef Setting a_row
cdef Rivals some_rivals
cdef Table a_table
SETTING, RIVALS = np.asarray(<Setting[:1]>&a_row).dtype, np.asarray(<Rivals[:1]>&some_rivals).dtype
TABLE = np.asarray(<Table[:1]>&a_table).dtype


cdef void count_repeats(
    const Frame[::1] lines, Boxes centres, const Band[::1] others, float slack, float* counts, Py_ssize_t stride
) noexcept nogil:
    cdef Frame other
    cdef Py_ssize_t i, j, k
    for j in range(others.shape[0]):
        other = frame_of(&others[j])
        for k in range(centres.meeting(reach_of(&other, slack))):
            i = centres.found[k]
            counts[i * stride] += repeats(&lines[i], &other, slack)


cdef inline void lift(float* best, float value) noexcept nogil:
    best[0] = max(best[0], value)


cdef void compare(
    const Frame[::1] lines, Boxes near, const Measures[::1] measures, Py_ssize_t i, float* rows, Py_ssize_t stride
) noexcept nogil:
    """Enter the other lines in the `Rivals` of line i, and this one in those of the lines that it holds."""
    cdef Rivals* own = <Rivals*>(rows + i * stride)
    cdef Rivals* held
    cdef const Frame* line = &lines[i]
    cdef const Frame* other
    cdef float sure = max(measures[i].logit, 0), total = sure * sure + <float>1e-3, logit, u, v, ratio, common, weight
    cdef Py_ssize_t j, k
    for k in range(near.meeting(box_of(line, BESIDE_ALONG, BESIDE_ACROSS))):
        j = near.found[k]
        other, logit = &lines[j], max(measures[j].logit, 0)
        u, v = along(line, other.x, other.y), across(line, other.x, other.y) / line.height
        common = shared(u - other.length / 2, u + other.length / 2, -line.length / 2, line.length / 2)
        if j == i or common < -BESIDE_ALONG * line.height:
            continue
        ratio = other.height / line.height
        if fabsf(line.dx * other.dx + line.dy * other.dy) <= PARALLEL:
            if 2 * fabsf(u) < line.length and 2 * fabsf(v) < max(other.length / line.height, 1):
                lift(&own.crossing, logit)
                lift(&own.crossing_long, logit * logf(max(other.length / other.height, 1)))
        elif 2 * fabsf(v) >= 1:
            if fabsf(v) < BESIDE_ACROSS and 1 / BESIDE_RATIO < ratio < BESIDE_RATIO:
                lift(&own.beside, logit)
        elif ratio < LOWER and 2 * fabsf(u) < line.length:
            lift(&own.inner, logit)
            lift(&own.inner_above, logit * (v < -OFF_MIDDLE))
            lift(&own.inner_below, logit * (v > OFF_MIDDLE))
            lift(&own.inner_long, logit * min(other.length / line.length, 1))
            lift(&own.inner_high, logit * ratio)
            held = <Rivals*>(rows + j * stride)
            lift(&held.outer, sure)
            lift(&held.outer_low, sure * ratio)
        elif LOWER <= ratio <= 1 / LOWER and common > 0:
            lift(&own.alike, logit)
            lift(&own.longer, logit * (other.length > line.length + LONGER * line.height))
            lift(&own.shorter, logit * (other.length < line.length - LONGER * line.height))
            weight = logit * logit * common / line.length
            own.rescale, total = own.rescale + weight * logf(ratio), total + weight
    own.rescale /= total


cdef inline Stretch stretch(const Frame* line, float middle, float length) noexcept nogil:
    """The steps of a line that lie within half of `length` from `middle` along it."""
    cdef float centre = STEPS * (middle / line.length + <float>0.5) + <float>0.5, half = STEPS * length / line.length / 2
    return (<Stretch>1 << <int>clamp(centre + half, 0, STEPS)) - (<Stretch>1 << <int>clamp(centre - half, 0, STEPS))


cdef inline float share_of(Stretch steps) noexcept nogil:
    cdef int count = 0
    while steps:
        steps, count = steps & (steps - 1), count + 1
    return count / <float>STEPS


cdef void tabulate(
    const Frame[::1] lines, Boxes near, const Measures[::1] measures, const unsigned char[::1] is_unstacked, Py_ssize_t i,
    Table* own,
) noexcept nogil:
    cdef const Frame* line = &lines[i]
    cdef const Frame* other
    cdef Stretch met = 0, met_unstacked = 0, crossed = 0, crossed_unstacked = 0, pieces = 0, steps
    cdef float u, v, gap, logit, start, end
    cdef Py_ssize_t j, k
    for k in range(near.meeting(box_round(line.x, line.y, SLANTED * (line.length / 2 + (ROW_REACH + 1) * line.height)))):
        j = near.found[k]
        other, logit = &lines[j], measures[j].logit
        if j == i or logit < SURE_LOGIT or not other.height / LIKE_RATIO < line.height < other.height * LIKE_RATIO:
            continue
        u, v = along(line, other.x, other.y), fabsf(across(line, other.x, other.y))
        if fabsf(line.dx * other.dx + line.dy * other.dy) <= PARALLEL:
            gap = v - other.length / 2
            if gap < ROW_REACH * line.height:
                # Where its row meets this line.
                u = across(other, line.x, line.y) / (line.dx * other.dy - line.dy * other.dx)
                steps = stretch(line, u, other.height)
                if gap < 0:
                    crossed, crossed_unstacked = crossed | steps, crossed_unstacked | steps * is_unstacked[j]
                elif other.length > LEAST_ASPECT * other.height:
                    met, met_unstacked = met | steps, met_unstacked | steps * is_unstacked[j]
        elif min(v, fabsf(across(other, line.x, line.y))) < LEVEL_WITH * line.height:
            gap = fabsf(u) - (line.length + other.length) / 2
            if gap < 0:
                pieces |= stretch(line, u, other.length) * (other.length < PIECE * line.length)
            elif gap < ROW_REACH * line.height:
                lift(&own.in_row, logit)
                lift(&own.in_row_unstacked, logit * is_unstacked[j])
        elif LOWER * line.height < v < BESIDE_ACROSS * line.height:
            start, end = fabsf(u - (other.length - line.length) / 2), fabsf(u + (other.length - line.length) / 2)
            lift(&own.in_column, logit * (min(start, end) < LEVEL_WITH * line.height))
            lift(&own.twin, logit * (max(start, end) < LEVEL_WITH * line.height))
    own.met, own.met_unstacked, own.pieces = share_of(met), share_of(met_unstacked), share_of(pieces)
    own.crossed, own.crossed_unstacked = share_of(crossed), share_of(crossed_unstacked)


def describe(
    const Band[::1] bands, const Measures[::1] measures, const float[:, ::1] scripts, vertical, unstacked,
    const Member[::1] members, const float[::1] text, const Band[::1] reported, const Band[::1] asked,
    float width, float height,
):
    """A row for each line: its measures, its setting, its scripts, its rivals and its place in a table.

    `text` is each blob's probability.
    """
    cdef const unsigned char[::1] is_vertical = vertical.view(np.uint8), is_unstacked = unstacked.view(np.uint8)
    cdef Py_ssize_t count = bands.shape[0], i, k
    cdef Py_ssize_t start = sizeof(Measures) // sizeof(float), end = start + sizeof(Setting) // sizeof(float)
    if not count == measures.shape[0] == scripts.shape[0] == is_vertical.shape[0] == is_unstacked.shape[0]:
        raise ValueError("each line needs one row of each table")
    for k in range(members.shape[0]):
        if not (0 <= members[k].line < count and 0 <= members[k].blob < text.shape[0]):
            raise ValueError("the members are not those of these lines and blobs")
    cdef Py_ssize_t table = end + scripts.shape[1] + sizeof(Rivals) // sizeof(float)
    result = np.zeros((count, table + sizeof(Table) // sizeof(float)), np.float32)
    if not count:
        return result
    cdef float[:, ::1] rows = result
    cdef Frame[::1] frames = np.empty(count, FRAME)
    cdef Setting* own = <Setting*>&rows[0, start]
    cdef const Member* member
    cdef const Frame* line
    cdef Boxes centres = Boxes(count), near = Boxes(count)
    cdef float best = 0, second = 0, reach, covered
    with nogil:
        for i in range(count):
            frames[i] = frame_of(&bands[i])
            centres.at[i] = box_round(bands[i].x, bands[i].y, 0)
            near.at[i] = box_round(bands[i].x, bands[i].y, SLANTED * bands[i].length / 2)
            best, second = max(best, measures[i].logit), max(second, min(best, measures[i].logit))
        centres.index()
        near.index()
        count_repeats(frames, centres, reported, ALIKE, &own.seen_alike, rows.shape[1])
        count_repeats(frames, centres, reported, NEAR, &own.seen_near, rows.shape[1])
        count_repeats(frames, centres, asked, SHOWN, &own.asked, rows.shape[1])
        for k in range(members.shape[0]):
            member = &members[k]
            own, covered = <Setting*>&rows[member.line, start], text[member.blob] * member.width
            own.blobs, own.mass, own.coverage = own.blobs + 1, own.mass + text[member.blob], own.coverage + covered
            if member.is_tall:
                own.tall_coverage += covered
                own.tall_gap += covered * (fabsf(member.above) + fabsf(member.below))
        for i in range(count):
            own, line = <Setting*>&rows[i, start], &frames[i]
            compare(frames, near, measures, i, &rows[0, end + scripts.shape[1]], rows.shape[1])
            tabulate(frames, near, measures, is_unstacked, i, <Table*>&rows[i, table])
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
