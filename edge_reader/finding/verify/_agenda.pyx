"""Decides which bands the verifier sees next, given what it has said of the others."""

cimport cython
from libc.math cimport INFINITY, fabsf

from .._boxes cimport Boxes, box_round
from .._tables cimport Band, Frame, frame_of
from ._trace_lines cimport Measures
from .overlap cimport is_piece_of, lies_in, reach_of, repeats
from .strip cimport columns_of

import numpy as np

from ..tables import join

# The room at each end of a strip, in line heights. A line with an open end gets more, and more still the
# longer it is, so that a few looks reach the end of any line.
cdef float FIRST_MARGIN = 1.25, _LATER_MARGIN = 2.5, OPEN_MARGIN = 2.0
cdef float OPEN_GROWTH = 0.25  # of the line's length
LATER_MARGIN = _LATER_MARGIN
cdef float PROPOSAL_SLACK = 0.3, LINE_SLACK = 0.15  # line heights within which one band repeats another
# A line that lies further than this from its strip's band gets another look. See `Measures`.
cdef float MOST_RESCALE = 0.2, MOST_OFFSET = 0.15, MOST_TURN = 0.3
cdef float MOST_OF = 0.8  # a line's length
cdef int MOST_LOOKS = 4
cdef float EXPECTED_URGENCY = 1  # against a line's logit plus its rank
cdef float EXPLAINING = 0.85  # A line with this mean probability explains the proposals and blobs inside it.
# A stray is a line in the margin of another band's strip. One that would need a further look is given up below the
# first of these mean probabilities, and below the second if it lies in a sure line. Hardly any such is chosen.
cdef float FAINT = 0.6, WEAK = 0.75
cdef float PARALLEL = 0.9  # the cosine of the angle
cdef double FRESH_SHARE = 0.85  # of the columns that are left; the rest waits for second looks

cdef enum State:
    WAITING  # a proposal
    QUEUED  # a line that deserves another look
    SETTLED
    DROPPED  # It has been looked at, or need not be.

cdef enum Cover:
    NOTHING = 0
    REPEATS = 1
    CONTENTS = 2  # those that lie in it

cdef struct Entry:
    Frame frame
    int state, columns
    float urgency
    int covers  # The bands that it makes needless in the step under way.
    bint was_asked  # It has had a strip of its own.
    bint is_line, is_sure, is_weak  # The verifier has reported it, and how it rated it.
    bint is_open  # The verifier has not seen an end of it.
    bint is_stray

cdef Entry an_entry
cdef object ENTRY = np.asarray(<Entry[:1]>&an_entry).dtype


cdef inline Entry unseen(const Band* band, State state, float margin) noexcept nogil:
    return Entry(frame_of(band), state, columns_of(band, margin), EXPECTED_URGENCY, NOTHING, 0, 0, 0, 0, 0, 0)


cdef inline bint has_moved(const Measures* seen) noexcept nogil:
    return (
        fabsf(seen.rescale) > MOST_RESCALE or seen.offset > MOST_OFFSET or seen.turn > MOST_TURN
        or seen.open_start or seen.open_end
    )


cdef inline bint outweighs(const Entry* other, const Entry* line) noexcept nogil:
    """Whether a doubtful stray lies in a sure one, or is the cut-off end of a band that has had its own strip."""
    cdef const Frame* a = &other.frame
    cdef const Frame* b = &line.frame
    return line.is_stray and (
        (line.is_weak and other.is_sure and other.state != DROPPED)
        or (line.is_open and not line.is_sure and other.was_asked and a.dx * b.dx + a.dy * b.dy > PARALLEL)
    ) and a.length * a.height > b.length * b.height and lies_in(b, a)


cdef inline bint shows_whole(const Entry* line, const Entry* piece) noexcept nogil:
    """Whether a piece is most of a sure line that is settled, or was cut off from a longer one by its strip's end."""
    return line.is_sure and line.state != DROPPED and is_piece_of(&piece.frame, &line.frame) and (
        (line.state == SETTLED and piece.frame.length > MOST_OF * line.frame.length)
        or (piece.is_open and piece.frame.length < line.frame.length)
    )


@cython.final
cdef class Agenda:
    """Numbers each band: those that it starts with, and then those that are filed or added, in their order.

    The first `expected` of `bands` go before all others. The rest are proposals, the best first. Those with the
    numbers in `marginal` barely deserve a look. `Effort` describes `sure_at_once`.

    Once `crowded` sure lines have been reported, a strip's margins mostly show neighbours that are known already, and
    the lines vouch for each other. Then an open line gets no OPEN_MARGIN; a piece of a known line, a FAINT line (stray
    or not) and one that did not move get no further look; and marginal proposals get none.
    """

    cdef object table
    cdef Entry[::1] entries
    cdef int[::1] queue  # The lines that are to be seen again, the likeliest first.
    cdef int[::1] asked
    cdef Boxes boxes  # One for each entry.
    cdef int queued, asked_count, first_count, sure_lines
    cdef const unsigned char[::1] is_marginal
    cdef readonly bint is_crowded
    cdef float sure_at_once, crowded
    cdef readonly bint is_starved
    """The last plan's allowance kept something waiting. A proposal that was only put off does not count."""

    def __init__(self, const Band[::1] bands, int expected, float sure_at_once, float crowded=INFINITY, marginal=()):
        self.entries = self.table = np.zeros(bands.shape[0], ENTRY)
        self.first_count, self.sure_at_once, self.crowded = bands.shape[0], sure_at_once, crowded
        is_marginal = np.zeros(self.first_count, np.uint8)
        is_marginal.put(marginal, True)
        self.is_marginal = is_marginal
        self.queued = min(max(expected, 0), self.first_count)
        self.queue, self.asked = np.arange(self.queued, dtype=np.intc), np.empty(0, np.intc)
        for i in range(self.first_count):
            if i < expected:
                self.entries[i] = unseen(&bands[i], QUEUED, _LATER_MARGIN)
            else:
                self.entries[i] = unseen(&bands[i], WAITING, FIRST_MARGIN)
        self.index()

    cdef index(self):
        self.boxes = Boxes(self.entries.shape[0])
        cdef int i
        with nogil:
            for i in range(self.entries.shape[0]):
                self.boxes.at[i] = reach_of(&self.entries[i].frame, PROPOSAL_SLACK)
            self.boxes.index()

    cdef void uncover(self) noexcept nogil:
        cdef int i
        for i in range(self.entries.shape[0]):
            self.entries[i].covers = NOTHING

    cdef bint is_needless(self, int index, float slack, bint may_be_piece) noexcept nogil:
        """Whether another band covers this one, shows it whole or outweighs it."""
        cdef const Entry* own = &self.entries[index]
        cdef const Entry* other
        cdef int k
        for k in range(self.boxes.meeting(box_round(own.frame.x, own.frame.y, 0))):
            other = &self.entries[self.boxes.found[k]]
            if (
                (other.covers & REPEATS and repeats(&own.frame, &other.frame, slack))
                or (other.covers & CONTENTS and lies_in(&own.frame, &other.frame))
                or (may_be_piece and shows_whole(other, own)) or outweighs(other, own)
            ):
                return True
        return False

    @property
    def is_done(self):
        for i in range(self.first_count):
            if self.entries[i].state == WAITING:
                return False
        return not self.queued

    def lines(self, bint only_sure=False):
        """The numbers of the lines that no later look has replaced."""
        rows = np.empty(self.entries.shape[0], np.intp)
        cdef Py_ssize_t[::1] kept = rows
        cdef const Entry* entry
        cdef int count = 0, i
        for i in range(self.first_count, self.entries.shape[0]):
            entry, kept[count] = &self.entries[i], i
            count += entry.is_line and entry.state != DROPPED and (entry.is_sure or not only_sure)
        return rows[:count]

    def plan(self, int allowance, bint is_last):
        """The numbers of the bands to look at now, and their columns, which add up to `allowance` at most.

        Lines go first, and then proposals. One that repeats an earlier proposal, or lies in one, is put off. So is a
        marginal one in a first look that is large enough to show that the picture is crowded.
        """
        rows = np.empty(self.entries.shape[0], np.intc)
        cdef int[::1] asked = rows
        cdef Entry* entries = &self.entries[0]
        cdef int again = 0, count, i
        cdef bint is_full = False, may_wait = not (is_last or self.asked_count)
        with nogil:
            self.uncover()
            while again < self.queued and entries[self.queue[again]].columns <= allowance:
                asked[again] = self.queue[again]
                allowance -= entries[asked[again]].columns
                again += 1
            self.queued -= again
            for i in range(self.queued):
                self.queue[i] = self.queue[again + i]
            count, allowance = again, allowance if is_last else <int>(FRESH_SHARE * allowance)
            for i in range(self.first_count):
                if (
                    entries[i].state != WAITING or (is_full and entries[i].columns > allowance)
                    or (may_wait and self.is_marginal[i] and count >= 2 * self.crowded)
                    or self.is_needless(i, PROPOSAL_SLACK, False)
                ):
                    continue
                if entries[i].columns > allowance:
                    is_full = True
                else:
                    asked[count], allowance = i, allowance - entries[i].columns
                    entries[i].covers = REPEATS | CONTENTS
                    count += 1
            for i in range(count):
                entries[asked[i]].state, entries[asked[i]].was_asked = DROPPED, True
        self.asked, self.asked_count, self.is_starved = asked, count, is_full or self.queued
        return rows[:count], self.table["columns"][rows[:count]]

    def file(self, const Band[::1] bands, const Measures[::1] measures):
        """Take in what the planned look found. Proposals that it has shown or explained wait no longer."""
        if measures.shape[0] != bands.shape[0]:
            raise ValueError("each band needs its measures")
        cdef int first = self.entries.shape[0], i
        self.entries = self.table = join(self.table, np.zeros(bands.shape[0], ENTRY))
        cdef Entry* entries = &self.entries[0]
        cdef const Measures* seen
        cdef float margin
        cdef bint was_crowded = self.is_crowded, is_dropped
        with nogil:
            self.uncover()
            for i in range(bands.shape[0]):
                self.sure_lines += measures[i].text > EXPLAINING
            self.is_crowded = self.sure_lines >= self.crowded
            for i in range(self.asked_count):
                entries[self.asked[i]].covers = REPEATS
            for i in range(bands.shape[0]):
                seen, margin = &measures[i], _LATER_MARGIN
                if seen.open_start or seen.open_end:
                    margin += OPEN_MARGIN * (not was_crowded) + OPEN_GROWTH * bands[i].length / bands[i].height
                entries[first + i] = Entry(
                    frame=frame_of(&bands[i]), state=SETTLED, columns=columns_of(&bands[i], margin),
                    urgency=seen.logit + seen.rank, covers=NOTHING, was_asked=False, is_line=True,
                    is_sure=seen.text > EXPLAINING, is_weak=seen.text < WEAK,
                    is_open=seen.open_start or seen.open_end, is_stray=not seen.rank,
                )
                if seen.looks < MOST_LOOKS and (
                    has_moved(seen) or (seen.looks == 1 and seen.text < self.sure_at_once and not self.is_crowded)
                ):
                    is_dropped = seen.text < FAINT and (self.is_crowded or not seen.rank)
                    entries[first + i].state = DROPPED if is_dropped else QUEUED
                if entries[first + i].is_sure:
                    entries[first + i].covers = CONTENTS
        self.index()
        with nogil:
            for i in range(self.first_count):
                if entries[i].state == WAITING and (
                    (self.is_crowded and self.is_marginal[i]) or self.is_needless(i, PROPOSAL_SLACK, False)
                ):
                    entries[i].state = DROPPED
        self.requeue()

    def add(self, const Band[::1] bands):
        """Queue further bands, as if they had been expected."""
        cdef int first = self.entries.shape[0], i
        self.entries = self.table = join(self.table, np.zeros(bands.shape[0], ENTRY))
        for i in range(bands.shape[0]):
            self.entries[first + i] = unseen(&bands[i], QUEUED, FIRST_MARGIN)
        self.index()
        self.requeue()

    cdef requeue(self):
        """Several strips often show one line. It needs to be looked at again only once."""
        cdef int total = self.entries.shape[0], kept = 0, i, k
        cdef const Py_ssize_t[::1] order = (-self.table["urgency"]).argsort(kind="stable")
        cdef int[::1] queue = np.empty(total, np.intc)
        cdef Entry* entries = &self.entries[0]
        with nogil:
            for i in range(total):
                entries[i].covers = REPEATS if entries[i].state == SETTLED else NOTHING
            for k in range(total):
                i = order[k]
                if entries[i].state != QUEUED:
                    continue
                if self.is_needless(i, LINE_SLACK, self.is_crowded):
                    entries[i].state = DROPPED
                else:
                    queue[kept], entries[i].covers = i, REPEATS
                    kept += 1
        self.queue, self.queued = queue, kept
