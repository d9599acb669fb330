"""The loops over each line's blobs: what the energy charges for them, and the line that fits them best."""

from libc.math cimport atan, log

from .._tables cimport Band, Frame, frame_of, shift
from ._members cimport Member

import numpy as np

cdef double _OUTLIER_COST = 1.0, _LEAST_PROBABILITY = 1e-4
OUTLIER_COST, LEAST_PROBABILITY = _OUTLIER_COST, _LEAST_PROBABILITY
cdef float RIVAL_SCRIPT = 0.5  # A script gets a label on a line if it has this share of the best script's evidence.
cdef double WORST_ERROR = 0.25  # heights squared
# Over a line, a tilt of b moves an edge by a mean square of b * b / 3. It counts for less, since the
# verifier is surer of where an edge lies than of how it tilts.
cdef double TILT_STRAIN = 0.15
cdef double MOST_SHRINKING = 0.5  # of a line's height, in one refit


cdef Py_ssize_t[::1] starts_of(const Member[::1] members, Py_ssize_t lines):
    """Line i has the members from starts[i] to just before starts[i + 1]."""
    cdef Py_ssize_t[::1] starts = np.empty(lines + 1, np.intp)
    cdef Py_ssize_t line, k = 0
    for line in range(lines + 1):
        starts[line] = k
        while line < lines and k < members.shape[0] and members[k].line == line:
            k += 1
    if k != members.shape[0]:
        raise ValueError("the members are not those of these lines")
    return starts


cdef inline double geometric_error(const Member* member, double inset) noexcept nogil:
    """A whole character should touch both edges. A part of one need only stay between them."""
    cdef double above = member.above - inset if member.is_tall else min(member.above, 0)
    cdef double below = member.below - inset if member.is_tall else min(member.below, 0)
    return min(above * above + below * below, WORST_ERROR)


def make_offers(
    const float[:] quality, const float[:, :] scripts, const double[::1] strain, const Member[::1] members,
    const float[:, :] probabilities, const float[::1] masses, weights,
):
    """The terms that `Weights` describes: each offer's label, blob and cost, and each label's cost, line and script."""
    cdef Py_ssize_t lines = scripts.shape[0], known = scripts.shape[1], offers = 0, labels = 0, i, k, s
    cdef const double[::1] geometry = np.array(weights.geometry, np.float64)
    if not (
        quality.shape[0] == strain.shape[0] == lines and masses.shape[0] == probabilities.shape[0]
        and geometry.shape[0] == known <= probabilities.shape[1]
    ):
        raise ValueError("the lines, the blobs and the weights do not fit each other")
    for k in range(members.shape[0]):
        if not 0 <= members[k].blob < masses.shape[0]:
            raise ValueError("the members are not those of these blobs")
    cdef Py_ssize_t[::1] starts = starts_of(members, lines)
    of_offers, of_labels = np.empty((2, known * members.shape[0]), np.intp), np.empty((2, known * lines), np.intp)
    offer_costs, label_costs = np.empty(known * members.shape[0]), np.empty(known * lines)
    cdef Py_ssize_t[:, ::1] offer = of_offers, label = of_labels
    cdef double[::1] offer_cost = offer_costs, label_cost = label_costs
    cdef double classifier = weights.classifier, inset = weights.inset, stiffness = weights.stiffness
    cdef double constant = weights.line, share = weights.share, evidence = weights.evidence, inside, cost
    cdef const Member* member
    cdef float best
    with nogil:
        for i in range(lines):
            best = 0
            for s in range(known):
                best = max(best, scripts[i, s])
            for s in range(known):
                if not scripts[i, s] >= RIVAL_SCRIPT * best:
                    continue
                inside = 0
                for k in range(starts[i], starts[i + 1]):
                    member = &members[k]
                    inside += masses[member.blob]
                    cost = _OUTLIER_COST + masses[member.blob] * (
                        classifier * -log(probabilities[member.blob, s] + _LEAST_PROBABILITY)
                        + geometry[s] * geometric_error(member, inset) - quality[i]
                    )
                    if cost < _OUTLIER_COST:
                        offer[0, offers], offer[1, offers], offer_cost[offers] = labels, member.blob, cost
                        offers += 1
                label[0, labels], label[1, labels] = i, s
                label_cost[labels] = constant + inside * (
                    share + evidence * -log(min(scripts[i, s], 1)) + stiffness * geometry[s] * strain[i]
                )
                labels += 1
    return *of_offers[:, :offers], offer_costs[:offers], label_costs[:labels], *of_labels[:, :labels]


def refit(const Band[::1] bands, const Member[::1] members, const float[::1] masses, double inset, double stiffness):
    """Refit each line's top and base line to its blobs by least squares (paper, 6.1.1).

    Returns the new bands, and each one's strain: the mean squared move of its edges, in heights.
    Each edge moves inwards by a + b * along, to minimise the sum of `masses` (one for each of `members`)
    times the squared gaps of whole characters, plus `stiffness` times the line's mass times the strain.
    """
    if masses.shape[0] != members.shape[0]:
        raise ValueError("each member needs one mass")
    cdef Py_ssize_t[::1] starts = starts_of(members, bands.shape[0])
    result = np.array(bands.base), np.zeros(bands.shape[0])
    cdef Band[::1] moved
    cdef double[::1] strain
    moved, strain = result
    cdef double ridge, total, first, second, weight, along, miss, determinant, steepest
    cdef double[2] plain, tilted, a, b
    cdef const Band* band
    cdef Frame frame
    cdef Py_ssize_t i, k, edge
    with nogil:
        for i in range(bands.shape[0]):
            ridge, total, first, second = 1e-6, 0, 0, 0
            plain[0] = plain[1] = tilted[0] = tilted[1] = 0
            for k in range(starts[i], starts[i + 1]):
                ridge += stiffness * masses[k]
                weight, along = masses[k] * members[k].is_tall, members[k].along
                total, first, second = total + weight, first + weight * along, second + weight * along * along
                for edge in range(2):
                    miss = weight * ((members[k].below if edge else members[k].above) - inset)
                    plain[edge], tilted[edge] = plain[edge] + miss, tilted[edge] + miss * along
            total, second = total + ridge, second + ridge * TILT_STRAIN
            determinant = total * second - first * first
            for edge in range(2):
                a[edge] = (second * plain[edge] - first * tilted[edge]) / determinant
                b[edge] = (total * tilted[edge] - first * plain[edge]) / determinant
                strain[i] += a[edge] * a[edge] + b[edge] * b[edge] * TILT_STRAIN

            band, frame = &bands[i], frame_of(&bands[i])
            shift(&frame, 0, band.height * (a[0] - a[1]) / 2)
            moved[i].x, moved[i].y = frame.x, frame.y
            moved[i].angle += atan(band.height * (b[0] - b[1]) / band.length)
            moved[i].height *= max(1 - a[0] - a[1], 1 - MOST_SHRINKING)
            steepest = moved[i].height / band.length
            moved[i].taper = min(max(band.taper - 2 * band.height * (b[0] + b[1]) / band.length, -steepest), steepest)
    return result
