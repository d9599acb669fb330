"""Turns the verifier's verdict on each column of a strip into lines."""

from libc.math cimport M_PI, atanf, cosf, expf, fabsf, hypotf, logf, sinf, sqrtf

from .._tables cimport Band, Frame, frame_of, shift
from .strip cimport PIXELS_PER_HEIGHT, STRIDE

import numpy as np

from .._tables import BAND

# The channels of the verifier's output. strips.py describes them.
cdef enum:
    TEXT, TOP, BASE, FIRST_POSE
    POSES = 3
    FIRST_SCRIPT = FIRST_POSE + POSES
    MOST_SCRIPTS = 64

cdef enum:
    UPRIGHT, UPSIDE_DOWN, STACKED

CHANNELS = TEXT, TOP, BASE, FIRST_POSE, FIRST_SCRIPT
POSE_ORDER = UPRIGHT, UPSIDE_DOWN, STACKED

cdef Measures a_row
MEASURES = np.asarray(<Measures[:1]>&a_row).dtype

cdef float COLUMN = STRIDE / <float>PIXELS_PER_HEIGHT  # in heights
cdef float OPEN_WITHIN = 1.0  # heights: a line that ends this near to its strip's end may go on
cdef float TURN_STIFFNESS = 0.05, TAPER_STIFFNESS = 0.05  # heights squared: keep short lines steady
cdef float LEAST_HEIGHT = 0.3  # of the strip's band
cdef float SUREST_LOGIT = 8
cdef int BEYOND = 5  # columns
cdef float UPSIDE_DOWN_ODDS = 0.02  # against a sign that is the right way up
cdef float LEVEL = 0.5  # the cosine of the angle up to which a band plainly runs rightwards or leftwards
cdef double EARLIER_SHARE = 0.35  # of the look before, in a line's script evidence
STEEP = 0.7  # the sine of the angle from which a band can be a column of characters

cdef struct Fit:
    float middle, slope, squares


cdef Fit fit(
    const float[:, ::1] verdict, const float* text, int first, int end, float sign, float stiffness
) noexcept nogil:
    """Least squares for BASE + sign * TOP over the columns, as a line about their middle."""
    cdef float u, v, total = 0, su = 0, sv = 0, suu = 0, suv = 0, svv = 0, slope
    cdef int i
    for i in range(first, end):
        u, v = (i - <float>0.5 * (first + end - 1)) * COLUMN, verdict[BASE, i] + sign * verdict[TOP, i]
        total, su, sv = total + text[i], su + text[i] * u, sv + text[i] * v
        suu, suv, svv = suu + text[i] * u * u, suv + text[i] * u * v, svv + text[i] * v * v
    suu, suv, svv = suu - su * su / total, suv - su * sv / total, svv - sv * sv / total
    slope = suv / (suu + stiffness * total)
    return Fit((sv - slope * su) / total, slope, max(svv - slope * suv, 0) / total)


cdef void vote(
    const float[:, ::1] verdict, const float* text, int first, int end, int row, int rows, float* out
) noexcept nogil:
    """The mean softmax of some rows. A column counts by how sure it is."""
    cdef float odds[MOST_SCRIPTS]
    cdef float top, total, weights = 0, weight
    cdef int i, k
    for i in range(first, end):
        top, total = verdict[row, i], 0
        for k in range(1, rows):
            top = max(top, verdict[row + k, i])
        for k in range(rows):
            odds[k] = expf(verdict[row + k, i] - top)
            total += odds[k]
        weight = text[i] / total
        weights += weight
        for k in range(rows):
            out[k] += weight * odds[k] / total
    for k in range(rows):
        out[k] /= weights


cdef void describe(
    const float[:, ::1] verdict, const float* text, const Band* strip, int left, int right, int first, int end,
    float threshold, float taper_gain, Band* line, Measures* out,
) noexcept nogil:
    """The line in columns `first` to `end` of the strip that has columns `left` to `right`."""
    cdef float start = first, stop = end, each = 1 / <float>(end - first)
    cdef Fit centre = fit(verdict, text, first, end, 1, TURN_STIFFNESS)
    cdef Fit height = fit(verdict, text, first, end, -1, TAPER_STIFFNESS)
    cdef Frame frame = frame_of(strip)
    cdef int i
    if first > left:
        start += <float>0.5 - (text[first] - threshold) / (text[first] - text[first - 1])
    if end < right:
        stop -= <float>0.5 - (text[end - 1] - threshold) / (text[end - 1] - text[end])
    cdef float stretch = sqrtf(1 + centre.slope * centre.slope / 4), length = max(stop - start, 0.5) * COLUMN
    height.middle, height.slope = max(height.middle, LEAST_HEIGHT), taper_gain * height.slope
    shift(&frame, (start + stop - left - right) / 2 * COLUMN * strip.height, centre.middle / 2 * strip.height)
    line[0] = Band(
        frame.x, frame.y, strip.angle + atanf(centre.slope / 2), length * stretch * strip.height,
        height.middle / stretch * strip.height, min(max(height.slope, -height.middle / length), height.middle / length),
    )
    out.weakest = 1
    for i in range(first, end):
        out.text += each * text[i]
        out.logit += each * min(verdict[TEXT, i], SUREST_LOGIT)
        if first < i < end - 1 or end - first < 3:
            out.weakest = min(out.weakest, text[i])
    out.aspect = logf(line.length / line.height)
    out.open_start, out.open_end = (first - left) * COLUMN < OPEN_WITHIN, (right - end) * COLUMN < OPEN_WITHIN
    out.rescale, out.offset = logf(height.middle), fabsf(centre.middle) / 2
    out.turn = fabsf(centre.slope) / 2 * length
    out.roughness = sqrtf(centre.squares + height.squares)
    for i in range(max(first - 1 - BEYOND, left), min(end + 1 + BEYOND, right)):
        if not first - 1 <= i <= end:
            out.beyond += text[i] / BEYOND


def trace_lines(
    const float[:, ::1] verdict, const Band[::1] strips, const int[::1] columns, float threshold, float taper_gain
):
    """Find each run of columns that are text with a probability over `threshold`.

    Returns their bands, their measures, the probabilities of each pose and of each script, and their strips.
    """
    cdef int strip, left = 0, right, first, end, script_count = verdict.shape[0] - FIRST_SCRIPT
    for strip in range(columns.shape[0]):
        left += columns[strip] if columns[strip] > 0 else verdict.shape[1] + 1
    if left != verdict.shape[1] or columns.shape[0] != strips.shape[0] or not 0 < script_count <= MOST_SCRIPTS:
        raise ValueError("the verifier's output does not fit the strips")
    cdef Py_ssize_t most = verdict.shape[1] // 2 + 1, found = 0
    result = (
        np.empty(most, BAND), np.zeros(most, MEASURES), np.zeros((most, POSES), np.float32),
        np.zeros((most, script_count), np.float32), np.empty(most, np.intp),
    )
    cdef Band[::1] lines
    cdef Measures[::1] measures
    cdef float[:, ::1] poses, scripts
    cdef Py_ssize_t[::1] sources
    lines, measures, poses, scripts, sources = result
    cdef float[::1] text = np.empty(verdict.shape[1] + 1, np.float32)
    with nogil:
        for first in range(verdict.shape[1]):
            text[first] = 1 / (1 + expf(-verdict[TEXT, first]))
        left = 0
        for strip in range(strips.shape[0]):
            right, end = left + columns[strip] - 1, left
            while end < right:
                first = end
                while end < right and text[end] > threshold:
                    end += 1
                if end > first:
                    describe(
                        verdict, &text[0], &strips[strip], left, right, first, end, threshold, taper_gain,
                        &lines[found], &measures[found],
                    )
                    vote(verdict, &text[0], first, end, FIRST_POSE, POSES, &poses[found, 0])
                    vote(verdict, &text[0], first, end, FIRST_SCRIPT, script_count, &scripts[found, 0])
                    sources[found] = strip
                    found += 1
                end += 1
            left = right + 1
    return tuple([part[:found] for part in result])


def take_poses(Band[::1] lines, Measures[::1] measures, const float[:, ::1] poses):
    """Give each traced line its likeliest pose, and turn it over if it is upside down. Marks the columns."""
    result = np.zeros(lines.shape[0], np.bool_)
    cdef unsigned char[::1] vertical = result.view(np.uint8)
    cdef float upright, upside_down, rightwards, steep = STEEP
    cdef Py_ssize_t i
    with nogil:
        for i in range(lines.shape[0]):
            rightwards = cosf(lines[i].angle)
            upright = poses[i, UPRIGHT] * (UPSIDE_DOWN_ODDS if rightwards < -LEVEL else 1)
            upside_down = poses[i, UPSIDE_DOWN] * (UPSIDE_DOWN_ODDS if rightwards > LEVEL else 1)
            if sinf(lines[i].angle) > steep and poses[i, STACKED] > max(upright, upside_down):
                measures[i].pose, vertical[i] = poses[i, STACKED], True
            elif upside_down > upright:
                measures[i].pose, measures[i].turn = poses[i, UPSIDE_DOWN], M_PI
                lines[i].angle, lines[i].taper = lines[i].angle + <float>M_PI, -lines[i].taper
            else:
                measures[i].pose = poses[i, UPRIGHT]
    return result


def inherit(
    const Band[::1] lines, Measures[::1] measures, float[:, ::1] scripts, const Py_ssize_t[::1] sources,
    const Band[::1] strips, const Measures[::1] earlier_measures, const float[:, ::1] earlier_scripts,
):
    """Add what was known of each line's strip. A line in a strip's margin is a new one, and inherits nothing."""
    if earlier_scripts.shape[1] != scripts.shape[1]:
        raise ValueError("the verifier's output does not fit the scripts")
    cdef Py_ssize_t i, j, k
    cdef float distance, same, total, weight = EARLIER_SHARE / (1 - EARLIER_SHARE)
    with nogil:
        for i in range(lines.shape[0]):
            j, total = sources[i], 0
            distance = hypotf(lines[i].x - strips[j].x, lines[i].y - strips[j].y)
            same = 2 * distance < max(lines[i].length, strips[j].length)
            measures[i].looks = same * earlier_measures[j].looks + 1
            measures[i].rank = same * earlier_measures[j].rank
            measures[i].earlier_logit = same * earlier_measures[j].logit
            for k in range(scripts.shape[1]):
                scripts[i, k] += same * weight * earlier_scripts[j, k]
                total += scripts[i, k]
            for k in range(scripts.shape[1]):
                scripts[i, k] /= total
