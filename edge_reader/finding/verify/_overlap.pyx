"""Decides which bands are worth a look from the verifier, given those that it has seen."""

from libc.math cimport fabsf

from .._tables cimport Band, Frame, across, along, frame_of, shared

import numpy as np

from .._tables import FRAME

cdef float INSIDE_ALONG = 0.8, INSIDE_ACROSS = 0.65  # of a band that lies in a line


cdef inline bint repeats(const Frame* band, const Frame* seen, float slack) noexcept nogil:
    """Whether a strip along `seen` shows `band` as well as its own would. `slack` is in heights."""
    cdef float cosine = band.dx * seen.dx + band.dy * seen.dy, sine = band.dy * seen.dx - band.dx * seen.dy
    cdef float offset = fabsf(across(seen, band.x, band.y))
    return (
        offset < slack * seen.height
        and fabsf(band.height - seen.height) < slack * (band.height + seen.height) / 2
        and cosine > 1 - slack / 6
        and offset + fabsf(sine) * band.length / 2 < <float>1.5 * slack * seen.height
        and fabsf(along(seen, band.x, band.y)) + (band.length - seen.length) / 2 < 2 * slack * seen.height
    )


cdef inline bint lies_in(const Frame* band, const Frame* line) noexcept nogil:
    """Whether most of `band` is inside `line`."""
    cdef float v = across(line, band.x, band.y)
    if fabsf(v) > line.height / 2:
        return False
    cdef float cosine = fabsf(band.dx * line.dx + band.dy * line.dy)
    cdef float sine = fabsf(band.dy * line.dx - band.dx * line.dy)
    cdef float u = along(line, band.x, band.y)
    cdef float half_length = (cosine * band.length + sine * band.height) / 2
    cdef float half_height = (sine * band.length + cosine * band.height) / 2
    return (
        shared(u - half_length, u + half_length, -line.length / 2, line.length / 2) > 2 * INSIDE_ALONG * half_length
        and shared(v - half_height, v + half_height, -line.height / 2, line.height / 2) > 2 * INSIDE_ACROSS * half_height
    )


cdef Frame[::1] frames_of(const Band[::1] bands):
    cdef Frame[::1] frames = np.empty(bands.shape[0], FRAME)
    cdef Py_ssize_t i
    for i in range(bands.shape[0]):
        frames[i] = frame_of(&bands[i])
    return frames


def is_new(const Band[::1] bands, const Band[::1] seen, const Band[::1] lines, float slack):
    """Mark the bands that repeat none of `seen` and lie in none of `lines`."""
    result = np.ones(bands.shape[0], np.bool_)
    cdef unsigned char[::1] new = result.view(np.uint8)
    cdef Frame[::1] own = frames_of(bands), strips = frames_of(seen), found = frames_of(lines)
    cdef Py_ssize_t i, j
    with nogil:
        for i in range(own.shape[0]):
            for j in range(found.shape[0]):
                new[i] = new[i] and not lies_in(&own[i], &found[j])
            for j in range(strips.shape[0]):
                new[i] = new[i] and not repeats(&own[i], &strips[j], slack)
    return result


cdef bint is_covered(
    const Frame* frames, Py_ssize_t band, const Py_ssize_t* earlier, Py_ssize_t count, float slack, bint or_inside
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        if repeats(frames + band, frames + earlier[k], slack):
            return True
        if or_inside and lies_in(frames + band, frames + earlier[k]):
            return True
    return False


def distinct(const Band[::1] bands, float slack):
    """Return the indices of the bands, less those that repeat an earlier one of them."""
    result = np.empty(bands.shape[0], np.intp)
    cdef Py_ssize_t[::1] kept = result
    cdef Frame[::1] frames = frames_of(bands)
    cdef Py_ssize_t i, count = 0
    with nogil:
        for i in range(frames.shape[0]):
            if not is_covered(&frames[0], i, &kept[0], count, slack, False):
                kept[count] = i
                count += 1
    return result[:count]


def pick(const Band[::1] bands, const int[::1] costs, int allowance, float slack):
    """Return the indices of the bands to look at now, and whether `allowance` kept another one out.

    Bands are taken in order. One that repeats an earlier pick, or lies in one, is put off.
    """
    if costs.shape[0] != bands.shape[0]:
        raise ValueError("each band needs one cost")
    result = np.empty(bands.shape[0], np.intp)
    cdef Py_ssize_t[::1] picks = result
    cdef Frame[::1] frames = frames_of(bands)
    cdef Py_ssize_t i, count = 0
    cdef bint is_starved = False
    with nogil:
        for i in range(frames.shape[0]):
            if (is_starved and costs[i] > allowance) or is_covered(&frames[0], i, &picks[0], count, slack, True):
                continue
            if costs[i] > allowance:
                is_starved = True
            else:
                picks[count] = i
                count += 1
                allowance -= costs[i]
    return result[:count], is_starved


def count_alike(const Band[::1] bands, const Band[::1] others, float slack):
    """For each band, how many of `others` show the same place at the same size and angle."""
    result = np.zeros(bands.shape[0], np.float32)
    cdef float[::1] counts = result
    cdef Frame[::1] own = frames_of(bands), rest = frames_of(others)
    cdef Py_ssize_t i, j
    with nogil:
        for i in range(own.shape[0]):
            for j in range(rest.shape[0]):
                counts[i] += repeats(&own[i], &rest[j], slack)
    return result
