"""The loops around a fusion move: the energy's value, the layers of lines, and the graph of one cut."""

from libc.math cimport fabs

import numpy as np

cdef enum:
    OUTLIER = -1
    UNUSED = 0  # Who uses a line or script: neither side, bit 0 for side 0 and bit 1 for side 1.
    BOTH = 3


def label_costs(
    const Py_ssize_t[::1] labels, const double[::1] line_costs, const Py_ssize_t[:] line_scripts,
    const double[::1] script_costs,
):
    """The cost of the lines and the scripts that these labels use."""
    cdef Py_ssize_t i, lines = line_costs.shape[0]
    cdef unsigned char[::1] used = np.zeros(lines + script_costs.shape[0], np.uint8)
    cdef double total = 0
    with nogil:
        for i in range(labels.shape[0]):
            if labels[i] != OUTLIER:
                used[labels[i]] = used[lines + line_scripts[labels[i]]] = True
        for i in range(used.shape[0]):
            if used[i]:
                total += line_costs[i] if i < lines else script_costs[i - lines]
    return total


def assign_layers(const Py_ssize_t[:] offer_blobs, Py_ssize_t blobs, list labels, int most):
    """Give each slice of offers in turn the first layer in which its blobs are free. Other offers get -1."""
    result = np.full(offer_blobs.shape[0], -1, np.intc)
    cdef int[::1] layers = result
    cdef unsigned int[::1] layers_of_blob = np.zeros(blobs, np.uintc)  # One bit a layer.
    cdef unsigned int taken
    cdef Py_ssize_t i, start, stop
    cdef int layer
    for offers in labels:
        start, stop, taken, layer = offers.start, offers.stop, 0, 0
        for i in range(start, stop):
            taken |= layers_of_blob[offer_blobs[i]]
        while taken >> layer & 1:
            layer += 1
        if layer < most:
            for i in range(start, stop):
                layers_of_blob[offer_blobs[i]] |= 1u << layer
                layers[i] = layer
    return result


cdef class Move:
    """The choice between two labelings, for the blobs on which they differ.

    A fee is the cost of a line, or of a script, which is numbered after the lines.
    """

    cdef readonly object free
    """The blobs that have a choice."""
    cdef readonly list shared
    """The fees that both sides would pay and no blob is bound to, the dearest first. A cut counts them as paid."""
    cdef Py_ssize_t[:, ::1] labels
    cdef double[:, ::1] costs
    cdef const Py_ssize_t[:] line_scripts
    cdef double[::1] fees
    cdef unsigned char[::1] users
    cdef double ceiling  # More than any cut that obeys the rules costs.

    def __init__(self, energy, first, second):
        cdef const Py_ssize_t[::1] a = first.labels, b = second.labels
        cdef const double[::1] a_costs = first.costs, b_costs = second.costs
        cdef Py_ssize_t i, k, side, count = 0
        free = np.empty(a.shape[0], np.intp)
        cdef Py_ssize_t[::1] blobs = free
        self.line_scripts, self.fees = energy.line_scripts, np.concatenate([energy.line_costs, energy.script_costs])
        self.users = np.zeros(self.fees.shape[0], np.uint8)
        self.labels, self.costs = np.empty((2, a.shape[0]), np.intp), np.empty((2, a.shape[0]))
        self.ceiling = 1
        with nogil:
            for i in range(a.shape[0]):
                # What a blob pays for on both sides is a constant.
                if a[i] != OUTLIER and b[i] != OUTLIER and self.script_of(a[i]) == self.script_of(b[i]):
                    self.fees[self.script_of(a[i])] = 0
                    if a[i] == b[i]:
                        self.fees[a[i]] = 0
                if a[i] == b[i]:
                    continue
                blobs[count], self.labels[0, count], self.labels[1, count] = i, a[i], b[i]
                self.costs[0, count], self.costs[1, count] = a_costs[i], b_costs[i]
                self.ceiling += fabs(a_costs[i]) + fabs(b_costs[i])
                for side in range(2):
                    k = self.labels[side, count]
                    if k != OUTLIER:
                        self.users[k] |= 1 << side
                        self.users[self.script_of(k)] |= 1 << side
                count += 1
        self.free, shared = free[:count], []
        for k in range(self.fees.shape[0]):
            if self.users[k] == BOTH and self.fees[k] > 0:
                shared.append((-self.fees[k], k))
                self.fees[k] = 0
            self.ceiling += self.fees[k]
        self.shared = [fee for _, fee in sorted(shared)]

    cdef inline Py_ssize_t script_of(self, Py_ssize_t line) noexcept nogil:
        return self.line_scripts.shape[0] + self.line_scripts[line]

    def graph(self, forbidden):
        """The graph in which no blob may incur the `forbidden` fees. Its nodes are the free blobs, then the fees.

        Returns (2, nodes), what each node pays on each side; (2, edges), their tails and heads; and
        (2, edges), their capacities forwards and backwards.
        """
        cdef Py_ssize_t i, k, side, edges = 0, blobs = len(self.free), fees = self.fees.shape[0]
        result = np.zeros((2, blobs + fees)), np.empty((2, 2 * blobs + fees), np.intp), np.zeros((2, 2 * blobs + fees))
        cdef double[:, ::1] terminals = result[0], capacities = result[2]
        cdef Py_ssize_t[:, ::1] ends = result[1]
        cdef unsigned char[::1] barred = np.zeros(fees, np.uint8)
        cdef double least
        for k in forbidden:
            barred[k] = True
        with nogil:
            # A blob that stays on a side drags its line's node there, and that drags its script's, to be paid for.
            # Joining blobs to scripts directly is as right, but a node with so many edges makes the cut quadratic.
            for i in range(blobs):
                for side in range(2):
                    k, terminals[side, i] = self.labels[side, i], self.costs[side, i]
                    if k == OUTLIER:
                        continue
                    if barred[k] or barred[self.script_of(k)]:
                        terminals[side, i] += self.ceiling
                    if self.fees[k] + self.fees[self.script_of(k)] > 0:
                        ends[0, edges], ends[1, edges], capacities[side, edges] = i, blobs + k, self.ceiling
                        edges += 1
                least = min(terminals[0, i], terminals[1, i])
                terminals[0, i], terminals[1, i] = terminals[0, i] - least, terminals[1, i] - least
            for k in range(fees):
                if self.users[k] == UNUSED or self.users[k] == BOTH:
                    continue
                side = self.users[k] >> 1
                terminals[side, blobs + k] = self.fees[k]
                if k < self.line_scripts.shape[0] and self.fees[self.script_of(k)] > 0:
                    ends[0, edges], ends[1, edges] = blobs + k, blobs + self.script_of(k)
                    capacities[side, edges] = self.ceiling
                    edges += 1
        return result[0], result[1][:, :edges], result[2][:, :edges]
