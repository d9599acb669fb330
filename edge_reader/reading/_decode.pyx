"""CTC decoding: the likeliest classes of each column, where the ink lies, a text's likelihood, and the beam search.

A strip's columns are three arrays: `blank` (columns,), and `classes` and `chances` (columns, kept), the
likeliest first. All chances are natural logarithms. A class that is not kept is UNKEPT below the last one.
"""

from libc.math cimport INFINITY, exp, expf, log, log1pf, logf
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memchr

from ..simd cimport vectorised

import numpy as np

cdef enum:
    BEAM = 8
    BRANCHES = 8  # classes tried at one column
    SYMBOL_BITS = 16
    _ORDER = 4

ORDER = _ORDER
cdef float UNKEPT = 2, NEGLIGIBLE = 11, BRANCH_REACH = 7, BEAM_REACH = 9
cdef double STANDS = 0.3  # the probability from which a column is part of a character
cdef double BLANK_WEIGHT = 0.05  # of a column with no character, in the fit of the ink's edges
cdef double SLOPE_RIDGE = 0.005  # the penalty that holds those edges near the strip's own slope
cdef double SMALLEST = 1e-250  # A chance under this share of all alignments' counts as none.
# The character model keeps its chances in bytes, as this many nats each below zero.
cdef float _NATS = 1 / 12.0
NATS = _NATS


cdef inline float add_logs(float a, float b) noexcept nogil:
    if a < b:
        a, b = b, a
    return a if not b > a - NEGLIGIBLE else a + log1pf(expf(b - a))


cdef vectorised mark_notable(const uint8_t* scores, Py_ssize_t count, int reach, uint8_t* marks, int* top) noexcept nogil:
    """Find the highest score, and mark with 1 each that is less than `reach` below it."""
    cdef Py_ssize_t k
    cdef uint8_t most = 0, least
    for k in range(count):
        most = max(most, scores[k])
    top[0], least = most, max(most - reach, 0)
    for k in range(count):
        marks[k] = scores[k] > least


def likeliest(const uint8_t[:, ::1] scores, float step, int kept, const uint8_t[::1] is_barred):
    """The softmax of each row, for its `kept` highest scores, and the probability of all barred classes.

    A barred class counts in the softmax but is never kept. Negligible ones have the class -1.
    Scores are bytes, which are quickly searched, and count in `step` nats. 0 stands for any that is lower,
    and so is always negligible.
    """
    cdef Py_ssize_t rows = scores.shape[0], width = scores.shape[1], row, k, place
    if not step > 1e-3 or kept < 1 or is_barred.shape[0] != width:
        raise ValueError("the step must be positive, at least one class must be kept, and each be barred or not")
    barred_array = np.zeros(rows, np.float32)
    classes_array, chances_array = np.full((rows, kept), -1, np.int32), np.empty((rows, kept), np.float32)
    cdef int32_t[:, ::1] classes = classes_array
    cdef float[:, ::1] chances = chances_array
    cdef float[::1] barred = barred_array
    cdef uint8_t[::1] marks = np.empty(width + 1, np.uint8)
    cdef int top, score, reach = <int>(NEGLIGIBLE / step)
    cdef float total
    cdef float[256] odds  # of a score so many steps below another
    with nogil:
        for k in range(min(reach + 1, 256)):
            odds[k] = expf(-step * k)
        marks[width] = 1  # It ends the search for the next mark.
        for row in range(rows):
            mark_notable(&scores[row, 0], width, reach, &marks[0], &top)
            for k in range(kept):
                chances[row, k] = max(top - reach, 0)
            total, k = 0, -1
            while (k := <uint8_t*>memchr(&marks[k + 1], 1, width - k) - &marks[0]) < width:
                score = scores[row, k]
                total += odds[top - score]
                if is_barred[k]:
                    barred[row] += odds[top - score]
                elif score > chances[row, kept - 1]:
                    place = kept - 1
                    while place and chances[row, place - 1] < score:
                        chances[row, place], classes[row, place] = chances[row, place - 1], classes[row, place - 1]
                        place -= 1
                    chances[row, place], classes[row, place] = score, k
            barred[row] /= max(total, 1)
            total = logf(total) if top else NEGLIGIBLE
            for k in range(kept):
                chances[row, k] = (chances[row, k] - top) * step - total
    return classes_array, chances_array, barred_array


cdef check_columns(const float[::1] blank, const int32_t[:, ::1] classes, const float[:, ::1] chances):
    if not (
        blank.shape[0] == classes.shape[0] == chances.shape[0] and classes.shape[1] == chances.shape[1] > 0
    ):
        raise ValueError("the arrays are not those of one strip")


cdef inline float chance_of(
    const int32_t[:, ::1] classes, const float[:, ::1] chances, Py_ssize_t column, int32_t wanted
) noexcept nogil:
    cdef Py_ssize_t k, kept = classes.shape[1]
    for k in range(kept):
        if classes[column, k] < 0:
            break
        if classes[column, k] == wanted:
            return chances[column, k]
    return chances[column, kept - 1] - UNKEPT


def align(
    const float[::1] blank, const int32_t[:, ::1] classes, const float[:, ::1] chances, const int32_t[::1] text
):
    """The column at which each character of a text most likely stands, and its probability there.

    Each takes one column, in order, where it gains most over a blank. Empty if there are too few columns.
    """
    check_columns(blank, classes, chances)
    cdef Py_ssize_t length = text.shape[0], count = blank.shape[0], i, column
    if not 0 < length <= count:
        return [], []
    # The best gain of the first i characters within the first so many columns.
    cdef float[:, ::1] gains = np.zeros((length + 1, count + 1), np.float32)
    for i in range(1, length + 1):
        gains[i, i - 1] = -INFINITY
        for column in range(i, count + 1):
            gains[i, column] = max(
                gains[i, column - 1],
                gains[i - 1, column - 1] + chance_of(classes, chances, column - 1, text[i - 1]) - blank[column - 1],
            )
    columns, probabilities, column = [0] * length, [0.0] * length, count
    for i in range(length, 0, -1):
        while column > i and gains[i, column] == gains[i, column - 1]:
            column -= 1
        column -= 1
        columns[i - 1], probabilities[i - 1] = column, exp(chance_of(classes, chances, column, text[i - 1]))
    return columns, probabilities


def likelihood(
    const float[::1] blank, const int32_t[:, ::1] classes, const float[:, ::1] chances, const int32_t[::1] text
):
    """The chance of a text, summed over its alignments: the forward pass of Graves et al. (2006).

    It is minus infinity for a text that does not fit the columns, or is hundreds of nats behind.
    """
    check_columns(blank, classes, chances)
    cdef Py_ssize_t length = text.shape[0], column, i
    # The first i characters have been seen, and the last column was a blank, or was the last of them.
    # These are plain chances, scaled at each column to add up to one, since logarithms would cost most of the time.
    cdef bytearray states = bytearray(2 * (length + 1) * sizeof(double))
    cdef double* after = <double*><char*>states
    cdef double* upon = after + length + 1
    cdef double nothing, before, scale, whole = 1, nats = 0
    # This keeps the GIL, since handing it to another thread would take longer than the loop does.
    after[0] = 1
    for column in range(blank.shape[0]):
        nats += log(whole)
        nothing, scale, whole = exp(blank[column]) / whole, 1 / whole, SMALLEST
        for i in range(min(length, column + 1), 0, -1):
            before = upon[i] + after[i - 1] + (upon[i - 1] if i > 1 and text[i - 1] != text[i - 2] else 0)
            after[i] = (after[i] + upon[i]) * nothing
            upon[i] = before * scale * expf(chance_of(classes, chances, column, text[i - 1]))
            # The processor is slow with the very smallest numbers.
            after[i], upon[i] = after[i] * (after[i] > SMALLEST), upon[i] * (upon[i] > SMALLEST)
            whole += after[i] + upon[i]
        after[0] = after[0] * nothing * (after[0] * nothing > SMALLEST)
        whole += after[0]
    return nats + log(after[length] + upon[length])


def centres(const float[::1] blank):
    """Where each character stands, in shares of the strip's length: the centroid of each run of columns."""
    cdef Py_ssize_t count = blank.shape[0], column
    cdef double present, weight = 0, moment = 0
    found = []
    for column in range(count + 1):
        present = 1 - exp(blank[column]) if column < count else 0
        if present > STANDS:
            weight, moment = weight + present, moment + present * (column + 0.5) / count
        elif weight:
            found.append(moment / weight)
            weight = moment = 0
    return found


def fit_edge(const float[::1] blank, const float[:] edge):
    """The two ends of the straight line that best fits the ink's top or bottom, mostly by its characters."""
    cdef Py_ssize_t count = min(blank.shape[0], edge.shape[0]), column
    cdef double weight, along, total = 0, x = 0, y = 0, xx = 0, xy = 0, slope
    for column in range(count):
        weight, along = 1 + BLANK_WEIGHT - exp(blank[column]), (column + 0.5) / count
        total, x, y = total + weight, x + weight * along, y + weight * edge[column]
        xx, xy = xx + weight * along * along, xy + weight * along * edge[column]
    x, y = x / total, y / total
    slope = (xy / total - x * y) / (xx / total - x * x + SLOPE_RIDGE)
    return y - x * slope, y + (1 - x) * slope


cdef struct Prefix:
    uint64_t name  # a hash of its classes
    uint64_t context  # its last symbols
    int32_t node  # in the tree of prefixes: its own, or until it is kept, its parent's
    int32_t last, group
    bint is_new
    float after, upon  # as in `likelihood`
    float prior, total


cdef class CharacterModel:
    """How much likelier a character is after the three before it than it is anywhere. See `language.py`."""

    cdef const uint64_t[::1] keys
    cdef const uint8_t[::1] chances, backoffs, groups
    cdef const uint16_t[::1] symbols
    cdef const float[::1] bonuses
    cdef const float[:, ::1] changes
    cdef int32_t[::1] slots  # A hash table of the keys' indices. A binary search would miss the cache at most steps.
    cdef float weight
    cdef uint64_t boundary

    def __init__(self, grams, changes, bonuses, weight, boundary):
        self.keys, self.chances, self.backoffs = keys, chances, backoffs = grams.keys, grams.chances, grams.backoffs
        self.symbols, self.groups = symbols, groups = grams.symbols, grams.groups
        self.changes, self.bonuses, self.weight, self.boundary = changes, bonuses, weight, boundary
        if not (
            0 < len(keys) == len(chances) == len(backoffs)
            and (keys[1:] > keys[: len(keys) - 1]).all()
            and len(symbols) == len(groups) == len(bonuses)
            and groups.max() < min(changes.shape)
        ):
            raise ValueError("the character model's arrays do not fit each other")
        cdef Py_ssize_t k, slot
        self.slots = np.full(1 << (3 * len(keys) // 2).bit_length(), -1, np.int32)
        for k in range(self.keys.shape[0]):
            slot = self.slot_of(self.keys[k])
            while self.slots[slot] >= 0:
                slot = (slot + 1) & (self.slots.shape[0] - 1)
            self.slots[slot] = k

    cdef inline Py_ssize_t slot_of(self, uint64_t key) noexcept nogil:
        return ((key ^ key >> 29) * 0x9E3779B97F4A7C15ULL >> 32) & (self.slots.shape[0] - 1)

    cdef Py_ssize_t find(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t slot = self.slot_of(key)
        while self.slots[slot] >= 0 and self.keys[self.slots[slot]] != key:
            slot = (slot + 1) & (self.slots.shape[0] - 1)
        return self.slots[slot]

    cdef float step(self, uint64_t context, int group, int32_t following) noexcept nogil:
        cdef uint64_t symbol = self.symbols[following]
        cdef int cost = 0, length
        cdef Py_ssize_t at, beginning = 0
        for length in range(_ORDER - 1, -1, -1):
            context &= (<uint64_t>1 << (SYMBOL_BITS * length)) - 1
            # A gram is kept only if its beginning is, and that was just looked up and so is in the cache.
            if length and (not context >> (SYMBOL_BITS * (length - 1)) or (beginning := self.find(context)) < 0):
                continue
            if (at := self.find(context << SYMBOL_BITS | symbol)) >= 0:
                cost += self.chances[at]
                break
            cost += self.backoffs[beginning] if length else 0
        return self.bonuses[following] - self.weight * _NATS * cost + self.changes[group, self.groups[following]]

    def prior(self, const int32_t[::1] text):
        """What the search adds to a text's likelihood. A class outside the alphabet adds nothing."""
        cdef uint64_t context = self.boundary
        cdef int group = 0
        cdef float total = 0
        for i in range(text.shape[0]):
            if not 0 <= text[i] < self.symbols.shape[0]:
                continue
            total += self.step(context, group, text[i])
            context, group = context << SYMBOL_BITS | self.symbols[text[i]], self.groups[text[i]]
        return total

    def search(self, const float[::1] blank, const int32_t[:, ::1] classes, const float[:, ::1] chances):
        """The best few texts, the best first, each as its classes and its total: CTC prefix beam search."""
        check_columns(blank, classes, chances)
        cdef int32_t[:, ::1] tree = np.empty((blank.shape[0] * BEAM + 1, 2), np.int32)  # parent, class
        cdef Prefix[BEAM] beam
        cdef Prefix[BEAM * (BRANCHES + 1)] grown
        cdef Prefix* prefix
        cdef int count = 1, nodes = 1, size, b, k, j, best
        cdef int32_t following
        cdef float least, chance, reached
        cdef uint64_t name
        beam[0] = Prefix(1, self.boundary, 0, -1, 0, False, 0, -INFINITY, 0, 0)
        # As in `likelihood`, handing over the GIL would take longer than this does.
        for column in range(blank.shape[0]):
            for b in range(count):
                grown[b] = beam[b]
                grown[b].after = add_logs(beam[b].after, beam[b].upon) + blank[column]
                grown[b].upon = -INFINITY
            size, least = count, max(blank[column], chances[column, 0]) - BRANCH_REACH
            for k in range(min(BRANCHES, classes.shape[1])):
                following, chance = classes[column, k], chances[column, k]
                if not (0 <= following < self.symbols.shape[0] and chance >= least):
                    break
                for b in range(count):
                    prefix = &beam[b]
                    if following == prefix.last:
                        grown[b].upon = add_logs(grown[b].upon, prefix.upon + chance)
                        reached = prefix.after + chance
                    else:
                        reached = add_logs(prefix.after, prefix.upon) + chance
                    name = prefix.name * 0x9E3779B97F4A7C15ULL + following + 1
                    for j in range(count):
                        if grown[j].name == name:
                            grown[j].upon = add_logs(grown[j].upon, reached)
                            break
                    else:
                        if reached + prefix.prior > beam[0].total - BEAM_REACH + least + BRANCH_REACH:
                            grown[size] = Prefix(
                                name, prefix.context << SYMBOL_BITS | self.symbols[following],
                                prefix.node, following, self.groups[following], True, -INFINITY, reached,
                                prefix.prior + self.step(prefix.context, prefix.group, following), 0,
                            )
                            size += 1

            for j in range(size):
                grown[j].total = add_logs(grown[j].after, grown[j].upon) + grown[j].prior
            count = 0
            while count < BEAM and size:
                best = 0
                for j in range(size):
                    best = j if grown[j].total > grown[best].total else best
                if count and not grown[best].total > beam[0].total - BEAM_REACH:
                    break
                beam[count], grown[best] = grown[best], grown[size - 1]
                if beam[count].is_new:
                    tree[nodes, 0], tree[nodes, 1] = beam[count].node, beam[count].last
                    beam[count].node, beam[count].is_new = nodes, False
                    nodes += 1
                count, size = count + 1, size - 1

        found = []
        for b in range(count):
            text, j = [], beam[b].node
            while j:
                text.append(tree[j, 1])
                j = tree[j, 0]
            text.reverse()
            found.append((text, beam[b].total))
        return found
