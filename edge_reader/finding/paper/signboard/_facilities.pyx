"""Greedy uncapacitated facility location (Delong, Osokin, Isack and Boykov 2012)."""

from ....simd cimport vectorised

import numpy as np

cdef enum:
    UNSERVED = 255


cdef inline unsigned int saving(
    const unsigned char* offered, const unsigned char* paid, Py_ssize_t clients
) noexcept nogil:
    cdef unsigned int total = 0
    cdef Py_ssize_t client
    for client in range(clients):
        total += <unsigned char>(paid[client] - min(offered[client], paid[client]))
    return total


cdef vectorised serve(
    const unsigned char* offered, unsigned char* paid, int* served_by, int facility, Py_ssize_t clients
) noexcept nogil:
    cdef Py_ssize_t client
    cdef unsigned char offer, price
    cdef int present
    for client in range(clients):
        offer, price, present = offered[client], paid[client], served_by[client]
        served_by[client] = facility if offer < price else present
        paid[client] = min(offer, price)


def open_greedily(const unsigned char[:, ::1] costs, long opening_cost):
    cdef Py_ssize_t facilities = costs.shape[0], clients = costs.shape[1], each, best
    labels = np.full(clients, -1, np.intc)
    cdef int[::1] served_by = labels
    cdef unsigned char[::1] paid = np.full(clients, UNSERVED, np.uint8)
    # Opening one facility never raises another's saving, so an old figure bounds the present one.
    cdef long[::1] bound = np.full(facilities, UNSERVED * clients, "l")
    cdef long before
    with nogil:
        while facilities:
            best = 0
            for each in range(facilities):
                if bound[each] > bound[best]:
                    best = each
            before = bound[best]
            if before <= opening_cost:
                break
            bound[best] = saving(&costs[best, 0], &paid[0], clients)
            if bound[best] == before:
                bound[best] = 0
                serve(&costs[best, 0], &paid[0], &served_by[0], best, clients)
    return labels, int(np.sum(paid, dtype=np.int64))
