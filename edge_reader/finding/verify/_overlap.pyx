"""Decides which bands are worth a look from the verifier, given those that it has seen."""

from libc.math cimport fabsf

from ..band cimport Band, Frame, across, along, frame_of, shared

import numpy as np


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
        shared(u - half_length, u + half_length, -line.length / 2, line.length / 2) > <float>1.6 * half_length
        and shared(v - half_height, v + half_height, -line.height / 2, line.height / 2) > <float>1.3 * half_height
    )


cdef float[:, ::1] frames_of(const float[:, ::1] bands):
    cdef float[:, ::1] frames = np.empty((bands.shape[0], 6), np.float32)
    cdef Py_ssize_t i
    for i in range(bands.shape[0]):
        (<Frame*>&frames[i, 0])[0] = frame_of(<const Band*>&bands[i, 0])
    return frames


def is_new(const float[:, ::1] bands, const float[:, ::1] seen, const float[:, ::1] lines, float slack):
    """Mark the bands that repeat none of `seen` and lie in none of `lines`."""
    result = np.ones(bands.shape[0], np.bool_)
    cdef unsigned char[::1] new = result.view(np.uint8)
    cdef float[:, ::1] own = frames_of(bands), strips = frames_of(seen), found = frames_of(lines)
    cdef Py_ssize_t i, j
    with nogil:
        for i in range(own.shape[0]):
            for j in range(found.shape[0]):
                new[i] = new[i] and not lies_in(<Frame*>&own[i, 0], <Frame*>&found[j, 0])
            for j in range(strips.shape[0]):
                new[i] = new[i] and not repeats(<Frame*>&own[i, 0], <Frame*>&strips[j, 0], slack)
    return result


def pick(const float[:, ::1] bands, const int[::1] costs, int allowance, float slack, bint put_off_inner):
    """Return the indices of bands to look at, in order, until their costs reach `allowance`.

    A band that repeats an earlier pick is passed over. With `put_off_inner`, so is one that lies in an earlier pick.
    """
    result = np.empty(bands.shape[0], np.intp)
    cdef Py_ssize_t[::1] picks = result
    cdef float[:, ::1] frames = frames_of(bands)
    cdef const Frame* band
    cdef const Frame* earlier
    cdef Py_ssize_t i, k, count = 0
    with nogil:
        for i in range(frames.shape[0]):
            if costs[i] > allowance:
                continue
            band = <Frame*>&frames[i, 0]
            for k in range(count):
                earlier = <Frame*>&frames[picks[k], 0]
                if repeats(band, earlier, slack) or (put_off_inner and lies_in(band, earlier)):
                    break
            else:
                picks[count] = i
                count += 1
                allowance -= costs[i]
    return result[:count]


def count_alike(const float[:, ::1] bands, const float[:, ::1] others, float slack):
    """For each band, how many of `others` show the same place at the same size and angle."""
    result = np.zeros(bands.shape[0], np.float32)
    cdef float[::1] counts = result
    cdef float[:, ::1] own = frames_of(bands), rest = frames_of(others)
    cdef Py_ssize_t i, j
    with nogil:
        for i in range(own.shape[0]):
            for j in range(rest.shape[0]):
                counts[i] += repeats(<Frame*>&own[i, 0], <Frame*>&rest[j, 0], slack)
    return result
