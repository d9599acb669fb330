"""What the lines of a sign settle together: their way up, and their language."""

from libc.math cimport INFINITY, atan2, cos, exp, hypot, log, sin

from .language import LANGUAGES, character_costs
from .strips import TURNS as STRIP_TURNS

cdef enum:
    TURNS = 4
    FORMS = 4

assert (TURNS, FORMS) == (STRIP_TURNS, len(LANGUAGES))
# Nats, beside a strip's mean log chance of each turn.
cdef double AS_FOUND = 1
cdef double RIGHT_WAY_UP = 1  # Most signs are photographed the right way up.
cdef double LIKE_THE_SIGN = 3, LIKE_THE_PICTURE = 1.5
cdef double[TURNS] RARITY = [0, 1.8, 2.8, 2.2]  # It takes off most of the odds that training taught against a turn.
cdef double COLUMNS_A_VOTE = 10, MOST_VOTES = 8  # A strip has one vote for so many of its columns, up to a limit.
cdef double TURN_REACH = 4  # Another turn may be rated this much lower, and still be tried.
cdef int ROUNDS = 3  # of expectation and maximisation, for the mixture of languages on a sign

cdef struct Voter:
    double complex middle, vote, of_sign
    double complex[TURNS] ups  # For each turn, the direction in the picture of the characters' tops. y runs down.
    double[TURNS] nats


cdef inline double complex direction(double complex step) noexcept:
    cdef double angle = atan2(step.imag, step.real)
    return cos(angle) + 1j * sin(angle)


cdef void rate(Voter* voter, frame, bint is_vertical, view) except *:
    cdef double weight = min(view.width / COLUMNS_A_VOTE, MOST_VOTES), top = -INFINITY, total = 0, is_text = 0, kind
    cdef double complex up = direction(frame.b - frame.a)
    for turn in range(TURNS):
        kind, up = view.kinds[turn], -1j * up
        voter.ups[turn], is_text = up, is_text + exp(kind)
        voter.nats[turn] = weight * (kind + RARITY[turn]) - RIGHT_WAY_UP * up.imag + AS_FOUND * (turn == is_vertical)
        top = max(top, voter.nats[turn])
    for turn in range(TURNS):
        total += exp(voter.nats[turn] - top)
        voter.vote += exp(voter.nats[turn] - top) * voter.ups[turn]
    voter.middle, voter.vote = frame.middle, voter.vote * (weight * is_text / total)


cdef void lean(Voter* voter, double complex others, double nats) noexcept:
    others = others.conjugate() * (nats / (hypot(others.real, others.imag) + 1))
    for turn in range(TURNS):
        voter.nats[turn] += (voter.ups[turn] * others).real


cdef tuple likeliest_turns(const Voter* voter):
    cdef int best = 0, other = -1, turn
    for turn in range(1, TURNS):
        if voter.nats[turn] > voter.nats[best]:
            best, other = turn, best
        elif other < 0 or voter.nats[turn] > voter.nats[other]:
            other = turn
    return best, other if voter.nats[other] > voter.nats[best] - TURN_REACH else None


def choose_turns(list frames, list are_vertical, list views, signs, list known, bint by_picture):
    cdef Py_ssize_t count = len(frames), i, k
    if not count == len(are_vertical) == len(views) or any([not 0 <= k < count for members in signs for k in members]):
        raise ValueError("each line needs its frame and its view")
    cdef bytearray buffer = bytearray((count + len(known)) * sizeof(Voter))
    cdef Voter* voters = <Voter*><char*>buffer
    cdef double complex whole = 0, of_sign, step
    cdef double least
    for k in range(count):
        rate(&voters[k], frames[k], are_vertical[k], views[k])
    for k, frame in enumerate(known, count):
        voters[k].middle, voters[k].vote = frame.middle, MOST_VOTES * direction(frame.a - frame.d)
    for k in range(count + len(known)):
        whole += voters[k].vote
    for members in signs:
        of_sign = sum([voters[k].vote for k in members])
        for k in members:
            voters[k].of_sign = of_sign - voters[k].vote
    for k in range(count):
        least, of_sign = INFINITY, 0
        for i in range(count, count + len(known)):
            step = voters[i].middle - voters[k].middle
            if step.real * step.real + step.imag * step.imag < least:
                least, of_sign = step.real * step.real + step.imag * step.imag, voters[i].vote
        lean(&voters[k], voters[k].of_sign + of_sign, LIKE_THE_SIGN)
        lean(&voters[k], whole - voters[k].vote, LIKE_THE_PICTURE * by_picture)
    return [likeliest_turns(&voters[k]) for k in range(count)]


def form_costs(str text):
    cdef double[FORMS] totals = [0, 0, 0, 0]
    cdef tuple costs
    for character in text:
        if ord(character) > 127:
            costs = character_costs(character)
            for form in range(FORMS):
                totals[form] += <double>costs[form]
    return tuple([totals[form] for form in range(FORMS)])


def language_costs(list texts):
    cdef Py_ssize_t count = len(texts), k
    cdef bytearray buffer = bytearray(2 * count * FORMS * sizeof(double))
    cdef double* fits = <double*><char*>buffer  # They stay 0 for a text that suits every language.
    cdef double* shares = fits + count * FORMS
    cdef double[FORMS] counts = [1, 1, 1, 1], others
    cdef double total, top
    cdef int form
    for k in range(count):
        if any(costs := form_costs(texts[k])):
            top = min(costs)
            for form in range(FORMS):
                fits[k * FORMS + form] = exp(top - <double>costs[form])
    for _ in range(ROUNDS):
        for k in range(count):
            total = 0
            for form in range(FORMS):
                total += fits[k * FORMS + form] * counts[form]
            for form in range(FORMS):
                shares[k * FORMS + form] = fits[k * FORMS + form] * counts[form] / (total or 1)
        for form in range(FORMS):
            counts[form] = 1
            for k in range(count):
                counts[form] += shares[k * FORMS + form]
    rows = []
    for k in range(count):
        top = 0
        for form in range(FORMS):
            others[form] = counts[form] - shares[k * FORMS + form]
            top = max(top, others[form])
        rows.append(tuple([log(top / others[form]) for form in range(FORMS)]))
    return rows
