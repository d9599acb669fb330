"""The character model, and the CTC prefix beam search that it steers. Chances are natural logarithms."""

cimport cython
from libc.math cimport INFINITY, expf, log1pf
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t

import numpy as np

cdef enum:
    BEAM = 8
    BRANCHES = 8  # classes tried at one column
    MOST_TEXTS = 4  # that one strip puts forward
    SYMBOL_BITS = 16
    _ORDER = 4

ORDER = _ORDER
cdef float NEGLIGIBLE = 11, BRANCH_REACH = 7, BEAM_REACH = 9
# The character model keeps its chances in bytes, as this many nats each below zero.
cdef float _NATS = 1 / 12.0
NATS = _NATS
cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL  # Multiplying by it stirs a number's bits upwards.

cdef struct Prefix:
    uint64_t name  # a hash of its classes
    uint64_t context  # its last symbols
    int32_t node  # in the tree of prefixes: its own, or until it is kept, its parent's
    int32_t last, group
    bint is_new
    float after, upon  # The chance that the last column was a blank, and that it was the last character.
    float prior, total


cdef inline float add_logs(float a, float b) noexcept nogil:
    if a < b:
        a, b = b, a
    return a if not b > a - NEGLIGIBLE else a + log1pf(expf(b - a))


cdef inline uint64_t hash_of(uint64_t key) noexcept nogil:
    """48 bits that are not all zero, above two empty bytes."""
    key *= GOLDEN
    return ((key ^ key >> 29) * GOLDEN >> 16 | 1) << 16


@cython.final
cdef class CharacterModel:
    """How much likelier a character is after the three before it than it is anywhere. See `language.py`."""

    cdef const uint8_t[::1] groups
    cdef const uint16_t[::1] symbols
    cdef const float[::1] bonuses
    cdef const float[:, ::1] changes, floors
    # A slot has a gram's hash, its backoff and its chance, so that a look-up misses the cache only once.
    # Grams are told apart by 47 bits of that hash alone, and a rare clash costs no more than one wrong chance.
    cdef uint64_t[::1] slots
    cdef float weight
    cdef uint64_t boundary
    cdef str alphabet
    cdef readonly dict index

    def __init__(self, grams, str alphabet, changes, floors, bonuses, weight):
        cdef const uint64_t[::1] keys = grams.keys
        cdef const uint8_t[::1] chances = grams.chances, backoffs = grams.backoffs
        self.symbols, self.groups, self.alphabet = grams.symbols, grams.groups, alphabet
        self.changes, self.floors, self.bonuses, self.weight = changes, floors, bonuses, weight
        if not (
            0 < len(keys) == len(chances) == len(backoffs)
            and (grams.keys[1:] > grams.keys[: len(keys) - 1]).all()
            and len(alphabet) == len(grams.symbols) == len(grams.groups) == len(bonuses)
            and grams.groups.max() < min(*changes.shape, *floors.shape)
        ):
            raise ValueError("the character model's arrays do not fit each other")
        self.index = {character: number for number, character in enumerate(alphabet)}
        self.boundary = grams.symbols[self.index[" "]]  # A space is taken to stand before a line.
        cdef Py_ssize_t k
        self.slots = np.zeros(1 << (3 * len(keys) // 2).bit_length(), np.uint64)
        for k in range(keys.shape[0]):
            self.slot_of(keys[k])[0] = hash_of(keys[k]) | backoffs[k] << 8 | chances[k]

    cdef inline uint64_t* slot_of(self, uint64_t key) noexcept nogil:
        """The key's own slot, or else the empty one that it would take."""
        cdef uint64_t hashed = hash_of(key), mask = self.slots.shape[0] - 1, slot = hashed >> 32 & mask
        while self.slots[slot] and (self.slots[slot] ^ hashed) >> 16:
            slot = (slot + 1) & mask
        return &self.slots[slot]

    cdef float step(self, uint64_t context, int group, int32_t following) noexcept nogil:
        cdef uint64_t symbol = self.symbols[following], gram, beginning = 0
        cdef int cost = 0, length
        for length in range(_ORDER - 1, -1, -1):
            context &= (<uint64_t>1 << (SYMBOL_BITS * length)) - 1
            # A gram is kept only if its beginning is, and that was just looked up and so is in the cache.
            if length and not (context >> (SYMBOL_BITS * (length - 1)) and (beginning := self.slot_of(context)[0])):
                continue
            if gram := self.slot_of(context << SYMBOL_BITS | symbol)[0]:
                cost += gram & 255
                break
            cost += beginning >> 8 & 255 if length else 0
        cdef int next_group = self.groups[following]
        cdef float nats = self.bonuses[following] - self.weight * _NATS * cost + self.changes[group, next_group]
        return max(nats, self.floors[group, next_group])

    cpdef float prior(self, str text) noexcept:
        cdef uint64_t context = self.boundary
        cdef int group = 0, following
        cdef float total = 0
        for character in text:
            if (following := self.index.get(character, -1)) >= 0:
                total += self.step(context, group, following)
                context, group = context << SYMBOL_BITS | self.symbols[following], self.groups[following]
        return total

    def search(self, const float[::1] blank, const int32_t[:, ::1] classes, const float[:, ::1] chances, ends):
        cdef const Py_ssize_t[::1] bounds = np.array(ends, np.intp)
        cdef Py_ssize_t count = bounds.shape[0] - 1, strip, k
        if not (blank.shape[0] == classes.shape[0] == chances.shape[0] and classes.shape[1] == chances.shape[1] > 0):
            raise ValueError("the arrays are not those of the same columns")
        if sorted(ends) != ends or not 0 <= ends[0] <= ends[count] <= blank.shape[0]:
            raise ValueError("the strips must follow each other within the columns")
        cdef int32_t[:, ::1] tree = np.empty((blank.shape[0] * BEAM + 1, 2), np.int32)  # parent, class
        cdef int32_t[:, ::1] leaves = np.empty((count, MOST_TEXTS), np.int32)
        with nogil:
            for strip in range(count):
                self.search_strip(blank, classes, chances, bounds[strip], bounds[strip + 1], tree, &leaves[strip, 0])
        spelt = [[self.spelt(tree, leaves[k, b]) for b in range(MOST_TEXTS) if leaves[k, b] >= 0] for k in range(count)]
        return [{text: self.prior(text) for text in texts} for texts in spelt]

    cdef str spelt(self, int32_t[:, ::1] tree, int32_t node):
        characters = []
        while node:
            characters.append(self.alphabet[tree[node, 1]])
            node = tree[node, 0]
        characters.reverse()
        return " ".join("".join(characters).split())

    cdef void search_strip(
        self, const float[::1] blank, const int32_t[:, ::1] classes, const float[:, ::1] chances,
        Py_ssize_t start, Py_ssize_t stop, int32_t[:, ::1] tree, int32_t* leaves,
    ) noexcept nogil:
        """Grow the strip's part of the tree, and write the nodes of its best texts, and then -1, to `leaves`."""
        cdef Prefix[BEAM] beam
        cdef Prefix[BEAM * (BRANCHES + 1)] grown
        cdef Prefix* prefix
        cdef int count = 1, nodes = 1 + start * BEAM, size, b, k, j, best
        cdef int32_t following
        cdef float least, chance, reached
        cdef uint64_t name
        beam[0] = Prefix(1, self.boundary, 0, -1, 0, False, 0, -INFINITY, 0, 0)
        for column in range(start, stop):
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
                    name = prefix.name * GOLDEN + following + 1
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
        for b in range(MOST_TEXTS):
            leaves[b] = beam[b].node if b < count else -1
