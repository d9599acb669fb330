"""What the networks say of each column of some strips, and what follows for each strip. Chances are natural logs."""

cimport cython
from libc.math cimport INFINITY, exp, expf, log, log1pf, logf
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memchr

from ..simd cimport vectorised

import numpy as np

cdef float NEGLIGIBLE = 11  # nats below a column's best class
cdef float UNCOMPARED = -5  # The chance of any one character, at a column that was not compared with the alphabet.
cdef float UNKEPT = 2  # nats from the last class that is kept down to any other
cdef double VETO = 14  # The most that one view can hold against a text. A badly framed view is wrong with conviction.
cdef double STANDS = 0.3  # the probability from which a column is part of a character
cdef double BLANK_WEIGHT = 0.05  # of a column with no character, in the fit of the ink's edges
cdef double SLOPE_RIDGE = 0.005  # the penalty that holds those edges near the strip's own slope
cdef double SMALLEST = 1e-200  # A probability under this share of all alignments' counts as none.

cdef struct State:
    int32_t character
    double after, upon  # The text has been seen up to here, and the last column was a blank, or was this character.


cdef vectorised mark_notable(const uint8_t* scores, Py_ssize_t count, int reach, uint8_t* marks, int* top) noexcept nogil:
    """Find the highest score, and mark with 1 each that is less than `reach` below it."""
    cdef Py_ssize_t k
    cdef uint8_t most = 0, least
    for k in range(count):
        most = max(most, scores[k])
    top[0], least = most, max(most - reach, 0)
    for k in range(count):
        marks[k] = scores[k] > least


@cython.final
cdef class Columns:
    """A table with a row for each column. `odds` are the log odds of a character, and `kinds` the logits of each Kind."""

    cdef readonly object blank, classes, chances, barred
    cdef float[::1] _blank, _barred
    cdef int32_t[:, ::1] _classes
    cdef float[:, ::1] _chances, _edges, _kinds
    cdef dict index

    def __init__(self, const float[:] odds, edges, kinds, int kept, dict index):
        cdef Py_ssize_t count = odds.shape[0], row, k
        cdef float top, total
        self._blank = self.blank = np.empty(count, np.float32)
        self._barred = self.barred = np.zeros(count, np.float32)
        self._classes = self.classes = np.empty((count, kept), np.int32)
        self._chances = self.chances = np.empty((count, kept), np.float32)
        self._edges, self._kinds, self.index = edges.copy(), kinds.copy(), index
        if kept < 1 or edges.shape != (count, 2) or len(kinds) != count or not self._kinds.shape[1]:
            raise ValueError("the arrays are not those of the same columns")
        for row in range(count):
            self._blank[row] = -max(odds[row], 0) - log1pf(expf(-abs(odds[row])))
            for k in range(kept):
                self._classes[row, k], self._chances[row, k] = -1, self._blank[row] + odds[row] + UNCOMPARED
            top, total = -INFINITY, 0
            for k in range(self._kinds.shape[1]):
                top = max(top, self._kinds[row, k])
            for k in range(self._kinds.shape[1]):
                total += expf(self._kinds[row, k] - top)
            top += logf(total)
            for k in range(self._kinds.shape[1]):
                self._kinds[row, k] -= top

    def compare(self, const Py_ssize_t[:] rows, const uint8_t[:, ::1] scores, float step, const uint8_t[::1] is_barred):
        """Keep the top of the softmax of each row's scores. A barred class counts in that, but is never kept.

        Scores are bytes, which are quickly searched, and count in `step` nats. 0 stands for any that is lower,
        and so is always negligible.
        """
        cdef Py_ssize_t width = is_barred.shape[0], kept = self._classes.shape[1], row, k, place
        if not step > 1e-3 or scores.shape[0] != rows.shape[0] or scores.shape[1] < width:
            raise ValueError("the step must be positive, and each row needs a score for each class")
        for row in range(rows.shape[0]):
            if not 0 <= rows[row] < self._blank.shape[0]:
                raise ValueError("there is no such column")
        cdef bytearray buffer = bytearray(width + 1)
        cdef uint8_t* marks = buffer
        cdef int32_t* classes
        cdef float* chances
        cdef int top, score, reach = <int>(NEGLIGIBLE / step)
        cdef float total, barred, present
        cdef float[256] odds  # of a score so many steps below another
        with nogil:
            for k in range(min(reach + 1, 256)):
                odds[k] = expf(-step * k)
            marks[width] = 1  # It ends the search for the next mark.
            for row in range(rows.shape[0]):
                classes, chances = &self._classes[rows[row], 0], &self._chances[rows[row], 0]
                mark_notable(&scores[row, 0], width, reach, marks, &top)
                present, total, barred = chances[0] - UNCOMPARED, 0, 0
                for k in range(kept):
                    chances[k] = max(top - reach, 0)
                k = -1
                while (k := <uint8_t*>memchr(marks + k + 1, 1, width - k) - marks) < width:
                    score = scores[row, k]
                    total += odds[top - score]
                    if is_barred[k]:
                        barred += odds[top - score]
                    elif score > chances[kept - 1]:
                        place = kept - 1
                        while place and chances[place - 1] < score:
                            chances[place], classes[place] = chances[place - 1], classes[place - 1]
                            place -= 1
                        chances[place], classes[place] = score, k
                self._barred[rows[row]] = barred / max(total, 1) * expf(present)
                total = logf(total) if top else NEGLIGIBLE
                for k in range(kept):
                    chances[k] = (chances[k] - top) * step - total + present

    cdef inline float chance_of(self, Py_ssize_t column, int32_t wanted) noexcept:
        cdef Py_ssize_t k, kept = self._classes.shape[1]
        for k in range(kept):
            if self._classes[column, k] < 0:
                break
            if self._classes[column, k] == wanted:
                return self._chances[column, k]
        return self._chances[column, kept - 1] - UNKEPT


@cython.final
cdef class View:
    """What the recogniser saw in one strip, which has the rows of `columns` from `start` to `stop`."""

    cdef Columns columns
    cdef Py_ssize_t start, stop
    cdef double margin
    cdef dict likelihoods  # Each further view of a line asks for them again.
    cdef readonly dict priors
    cdef readonly tuple texts, kinds
    cdef readonly Py_ssize_t width, kind
    cdef readonly double unknown, runs_on

    def __init__(self, Columns columns not None, Py_ssize_t start, Py_ssize_t stop, dict priors, double margin=0):
        if not (0 <= start < stop <= columns._blank.shape[0] and priors):
            raise ValueError("a view needs some of the columns, and a text")
        self.columns, self.start, self.stop, self.width = columns, start, stop, stop - start
        self.texts, self.priors, self.margin, self.likelihoods = tuple(priors), priors, margin, {}
        cdef Py_ssize_t column, k
        cdef double total
        kinds = []
        for k in range(columns._kinds.shape[1]):
            total = 0
            for column in range(start, stop):
                total += columns._kinds[column, k]
            kinds.append(total / self.width)
        for column in range(start, stop):
            self.unknown = max(self.unknown, columns._barred[column])
        self.kinds, self.kind = tuple(kinds), kinds.index(max(kinds))
        self.runs_on = 1 - exp(min(columns._blank[start], columns._blank[stop - 1]))
        for text in priors:  # Now, while the columns are in the cache and other threads are in the network.
            self.likelihood(text)

    def with_best_text(self):
        cdef View view = View(self.columns, self.start, self.stop, {self.texts[0]: self.priors[self.texts[0]]}, self.margin)
        view.likelihoods = self.likelihoods
        return view

    @property
    def table(self):
        own = slice(self.start, self.stop)
        return self.columns.blank[own], self.columns.classes[own], self.columns.chances[own]

    cpdef double likelihood(self, str text) except? 1:
        if (known := self.likelihoods.get(text)) is None:
            known = self.forward(text)
            if text != self.texts[0]:
                known = max(known, self.likelihood(self.texts[0]) - VETO)
            self.likelihoods[text] = known
        return known

    cdef double forward(self, str text) except? 1:
        """The forward pass of Graves et al. (2006). A text that does not fit the columns has minus infinity."""
        cdef Py_ssize_t length = len(text), column, i
        cdef bytearray buffer = bytearray((length + 1) * sizeof(State))
        cdef State* states = <State*><char*>buffer
        cdef double blank, other, before, whole = 1, nats = 0
        for i in range(length):
            states[i + 1].character = self.columns.index.get(text[i], -1)
        # These are probabilities, scaled at each column to add up to one, since logarithms would cost most of the time.
        states[0].after = 1
        for column in range(self.start, self.stop):
            nats += log(whole)
            blank, other = expf(self.columns._blank[column]), expf(self.columns.chance_of(column, -1))
            for i in range(min(length, column - self.start + 1), 0, -1):
                before = states[i].upon + states[i - 1].after
                before += states[i - 1].upon * (states[i].character != states[i - 1].character)
                if self.columns._classes[column, 0] < 0:
                    before *= other
                else:
                    before *= expf(self.columns.chance_of(column, states[i].character))
                states[i].after, states[i].upon = (states[i].after + states[i].upon) * blank / whole, before / whole
            states[0].after, whole = states[0].after * blank / whole, SMALLEST
            for i in range(length + 1):  # The processor is slow with the very smallest numbers.
                states[i].after *= states[i].after > SMALLEST
                states[i].upon *= states[i].upon > SMALLEST
                whole += states[i].after + states[i].upon
        return nats + log(states[length].after + states[length].upon)

    cpdef double place_of(self, Py_ssize_t column) noexcept:
        return ((column + 0.5) / self.width - self.margin) / (1 - 2 * self.margin)

    def align(self, str text):
        """Each character takes one column, in order, where it gains most over a blank."""
        cdef Py_ssize_t length = len(text), pitch = self.width + 1, i, k
        if not 0 < length <= self.width:
            return [], []
        # The best gain of the first i characters within the first k columns.
        cdef bytearray buffer = bytearray((length + 1) * pitch * sizeof(float))
        cdef float* gains = <float*><char*>buffer
        cdef float gain
        cdef int32_t character
        for i in range(1, length + 1):
            gains[i * pitch + i - 1], character = -INFINITY, self.columns.index.get(text[i - 1], -1)
            for k in range(i, pitch):
                gain = self.columns.chance_of(self.start + k - 1, character) - self.columns._blank[self.start + k - 1]
                gains[i * pitch + k] = max(gains[i * pitch + k - 1], gains[(i - 1) * pitch + k - 1] + gain)
        places, probabilities, k = [0.0] * length, [0.0] * length, self.width
        for i in range(length, 0, -1):
            while k > i and gains[i * pitch + k] == gains[i * pitch + k - 1]:
                k -= 1
            k -= 1
            places[i - 1] = self.place_of(k)
            probabilities[i - 1] = exp(self.columns.chance_of(self.start + k, self.columns.index.get(text[i - 1], -1)))
        return places, probabilities

    @property
    def centres(self):
        cdef double present, weight = 0, moment = 0
        cdef Py_ssize_t k
        found = []
        for k in range(self.width + 1):
            present = 1 - exp(self.columns._blank[self.start + k]) if k < self.width else 0
            if present > STANDS:
                weight, moment = weight + present, moment + present * (k + 0.5) / self.width
            elif weight:
                found.append(moment / weight)
                weight = moment = 0
        return found

    @property
    def ink(self):
        return self.fit_edge(0), self.fit_edge(1)

    cdef tuple fit_edge(self, int side):
        """The two ends of the straight line that best fits the ink's top or bottom, mostly by its characters."""
        cdef double weight, along, edge, total = 0, x = 0, y = 0, xx = 0, xy = 0, slope
        cdef Py_ssize_t k
        for k in range(self.width):
            weight = 1 + BLANK_WEIGHT - exp(self.columns._blank[self.start + k])
            along, edge = (k + 0.5) / self.width, self.columns._edges[self.start + k, side]
            total, x, y = total + weight, x + weight * along, y + weight * edge
            xx, xy = xx + weight * along * along, xy + weight * along * edge
        x, y = x / total, y / total
        slope = (xy / total - x * y) / (xx / total - x * x + SLOPE_RIDGE)
        return y - x * slope, y + (1 - x) * slope
