"""Finds the upright boxes that meet a given one, without comparing it with each of them."""

cimport cython
from libc.math cimport INFINITY

from ._tables cimport clamp

cdef extern from *:
    int first_of "__builtin_ctzll"(bits) nogil

cdef enum:
    STEPS = 64  # along each axis
    STARTED = 0
    UNFINISHED = 1


@cython.final
cdef class Boxes:
    """Fill in the `count` boxes `at`, and call `index`. One thread at a time may then ask for those `meeting` a box.

    Each axis is cut into steps. A step has two sets with one bit a box: those that have started by its end, and
    those that have not finished before its start. The answer lies in the intersection of four such sets.
    """

    def __init__(self, int count):
        self.count, self.words = count, count // 64 + 1
        self.room = bytearray(4 * STEPS * self.words * sizeof(bits) + count * (sizeof(Box) + sizeof(int)))
        self.sets = <bits*><char*>self.room
        self.at = <Box*>(self.sets + 4 * STEPS * self.words)
        self.found = <int*>(self.at + count)

    cdef (bits*, bits*) sets_of(self, float x, float y, int side) noexcept nogil:
        """The STARTED or UNFINISHED sets of the two steps that a point lies in."""
        cdef int column = <int>clamp((x - self.left) * self.x_scale, 0, STEPS - 1)
        cdef int row = <int>clamp((y - self.top) * self.y_scale, 0, STEPS - 1)
        return self.sets + (4 * column + side) * self.words, self.sets + (4 * row + 2 + side) * self.words

    cdef void index(self) noexcept nogil:
        cdef float right = -INFINITY, bottom = -INFINITY
        cdef bits* across
        cdef bits* down
        cdef bits bit
        cdef int i, step, word, pitch = 4 * self.words
        self.left = self.top = INFINITY
        for i in range(self.count):
            self.left, self.top = min(self.left, self.at[i].left), min(self.top, self.at[i].top)
            right, bottom = max(right, self.at[i].right), max(bottom, self.at[i].bottom)
        self.x_scale, self.y_scale = STEPS / (right - self.left + 1), STEPS / (bottom - self.top + 1)
        for i in range(self.count):
            word, bit = i // 64, <bits>1 << i % 64
            across, down = self.sets_of(self.at[i].left, self.at[i].top, STARTED)
            across[word], down[word] = across[word] | bit, down[word] | bit
            across, down = self.sets_of(self.at[i].right, self.at[i].bottom, UNFINISHED)
            across[word], down[word] = across[word] | bit, down[word] | bit
        for step in range(1, STEPS):
            for i in range(2):
                across = self.sets + step * pitch + (2 * i + STARTED) * self.words
                down = self.sets + (STEPS - 1 - step) * pitch + (2 * i + UNFINISHED) * self.words
                for word in range(self.words):
                    across[word] |= across[word - pitch]
                    down[word] |= down[word + pitch]

    cdef int meeting(self, Box box) noexcept nogil:
        """Fill `found` with the indices of the boxes that overlap or touch `box`, in order. Returns their number."""
        cdef (bits*, bits*) started = self.sets_of(box.right, box.bottom, STARTED)
        cdef (bits*, bits*) unfinished = self.sets_of(box.left, box.top, UNFINISHED)
        cdef const Box* other
        cdef bits rest
        cdef int word, count = 0
        for word in range(self.words):
            rest = started[0][word] & started[1][word] & unfinished[0][word] & unfinished[1][word]
            while rest:
                self.found[count] = 64 * word + first_of(rest)
                other, rest = self.at + self.found[count], rest & (rest - 1)
                count += (
                    (other.left <= box.right) & (box.left <= other.right)
                    & (other.top <= box.bottom) & (box.top <= other.bottom)
                )
        return count
