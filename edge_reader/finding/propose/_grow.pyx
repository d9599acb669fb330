"""Grows a band from each seed, by walking from blob to neighbouring blob."""

cimport cython
from libc.math cimport atan2f, cosf, fabsf, logf, pi, sinf, sqrtf
from libc.string cimport memset

from .._planes cimport BLUE, LUMA, RED
from .._tables cimport DIRECTIONS, Band, Bearing, Frame, Properties, across, along, bearing, reach, shared, shift

import numpy as np

from .._tables import BAND

# What the ranker knows of a band's shape. A stored model lists these names in this order.
cdef struct Statistics:
    float members, wide, aspect, height, slant, upright, fill, tall, top_spread, base_spread
    float stroke, stroke_spread, ink_spread, ground_spread, mass, best

cdef Statistics a_row
STATISTICS = list(np.asarray(<Statistics[:1]>&a_row).dtype.names)

cdef enum:
    OWNERS = 4  # The latest bands that each blob remembers.
    MOST_MEMBERS = 256
    MOST_ROUNDS = 3  # of collecting members and fitting the band to them

# In band heights.
cdef float CLOSE_GAP = 0.9, WIDE_GAP = 3.3, TALLEST_MEMBER = 1.7
cdef float LEAST_INSIDE = 0.55  # of a member's height, or of the band's
cdef double LEAST_PAIR_RATIO = 0.45, MOST_PAIR_RATIO = 2.2  # between the heights of the two blobs that start a band

# Two bands are the same if their sizes are within a ratio and the sine between them within a slack.
cdef float SEED_RATIO = 1.5, SEED_SLACK = 0.25, GROWN_RATIO = 1.15, GROWN_SLACK = 0.06

cdef struct Box:
    float start, end, top, base


@cython.final
cdef class Grower:
    cdef const Properties[::1] properties
    cdef const float[:, ::1] evidence
    cdef const float[::1] text
    cdef const int[::1] first, neighbours
    cdef int[::1] visit
    cdef int[:, ::1] owners
    cdef Band[::1] bands
    cdef float[:, ::1] summaries
    cdef int members[MOST_MEMBERS]
    cdef int count, visits, found
    cdef Frame frame
    cdef Bearing towards

    cdef inline const Properties* blob(self, int index) noexcept nogil:
        return &self.properties[index]

    cdef inline Box box(self, int index) noexcept nogil:
        cdef const Properties* blob = self.blob(index)
        cdef float u = along(&self.frame, blob.x, blob.y), v = across(&self.frame, blob.x, blob.y)
        return Box(
            u - reach(blob, self.towards, 2), u + reach(blob, self.towards, 0),
            v - reach(blob, self.towards, 3), v + reach(blob, self.towards, 1),
        )

    cdef void aim(self, float dx, float dy) noexcept nogil:
        """Point rightwards, or downwards when steep."""
        cdef float scale = (1 if dx + dy > 0 else -1) / sqrtf(dx * dx + dy * dy)
        self.frame.dx, self.frame.dy = dx * scale, dy * scale
        self.towards = bearing(self.frame.dx, self.frame.dy)

    cdef void enclose(self) noexcept nogil:
        """Put the band round its members. One that sticks out moves an edge only part of the way."""
        cdef Box box, whole = Box(1e9, -1e9, 1e9, -1e9)
        cdef float weight, total = 0, top = 0, base = 0, top_squares = 0, base_squares = 0
        cdef int k
        for k in range(self.count):
            box = self.box(self.members[k])
            whole = Box(
                min(whole.start, box.start), max(whole.end, box.end), min(whole.top, box.top), max(whole.base, box.base)
            )
            weight = box.end - box.start
            total += weight
            top, top_squares = top + weight * box.top, top_squares + weight * box.top * box.top
            base, base_squares = base + weight * box.base, base_squares + weight * box.base * box.base
        top, base = top / total, base / total
        top = max(whole.top, top - sqrtf(max(top_squares / total - top * top, 0)))
        base = min(whole.base, base + sqrtf(max(base_squares / total - base * base, 0)))
        shift(&self.frame, (whole.start + whole.end) / 2, (top + base) / 2)
        self.frame.length, self.frame.height = whole.end - whole.start, base - top

    cdef void turn(self) noexcept nogil:
        """Least squares through the members' centres. A short band keeps close to its direction."""
        cdef float weight, u, v, slope, total = 0, su = 0, sv = 0, suu = 0, suv = 0
        cdef Box box
        cdef int k
        for k in range(self.count):
            box = self.box(self.members[k])
            weight, u, v = (box.base - box.top) * (box.base - box.top), box.start + box.end, box.top + box.base
            total, su, sv = total + weight, su + weight * u, sv + weight * v
            suu, suv = suu + weight * u * u, suv + weight * u * v
        slope = (suv - su * sv / total) / (suu - su * su / total + total * self.frame.height * self.frame.height)
        self.aim(self.frame.dx - slope * self.frame.dy, self.frame.dy + slope * self.frame.dx)

    cdef bint collect(self, float gap) noexcept nogil:
        """Take in the members' neighbours that lie in the band. Say whether there were any."""
        cdef float height = self.frame.height, start = -self.frame.length / 2, end = -start, own, apart
        cdef int k = 0, link, other, before = self.count
        cdef Box box
        while k < self.count:
            for link in range(self.first[self.members[k]], self.first[self.members[k] + 1]):
                other = self.neighbours[link]
                if self.visit[other] == self.visits or self.count == MOST_MEMBERS:
                    continue
                box = self.box(other)
                own, apart = box.base - box.top, -shared(start, end, box.start, box.end)
                if (
                    own <= TALLEST_MEMBER * height
                    and shared(-height / 2, height / 2, box.top, box.base) >= LEAST_INSIDE * min(own, height)
                    and apart <= gap * min(height, 2 * self.blob(other).size)
                    and unlike_ink(self.blob(other), self.blob(self.members[k])) < (2 if apart < height / 2 else 1)
                ):
                    self.admit(other)
                    start, end = min(start, box.start), max(end, box.end)
            k += 1
        return self.count > before

    cdef inline void admit(self, int blob) noexcept nogil:
        self.visit[blob] = self.visits
        self.members[self.count] = blob
        self.count += 1

    cdef bint spread(self, float gap) noexcept nogil:
        cdef int rounds = 0
        while rounds < MOST_ROUNDS and self.collect(gap):
            self.turn()
            self.enclose()
            rounds += 1
        return rounds > 0

    cdef bint is_known(self, float ratio, float slack) noexcept nogil:
        """Whether an earlier band holds the first and last member, and is about this one's height and direction."""
        cdef int a, b, owner
        for a in range(OWNERS):
            owner = self.owners[self.members[0], a]
            for b in range(OWNERS):
                if (
                    owner >= 0 and owner == self.owners[self.members[self.count - 1], b]
                    and self.frame.height / ratio < self.bands[owner].height < self.frame.height * ratio
                    and self.bands[owner].length > self.frame.length / ratio
                    and fabsf(self.frame.dx * sinf(self.bands[owner].angle) - self.frame.dy * cosf(self.bands[owner].angle))
                    < slack
                ):
                    return True
        return False

    cdef void grow(self, int a, int b, float dx, float dy) noexcept nogil:
        cdef Box one, two
        self.visits += 1
        self.count = 0
        self.admit(a)
        self.frame.x, self.frame.y = self.blob(a).x, self.blob(a).y
        self.aim(dx, dy)
        if b != a:
            one, two = self.box(a), self.box(b)
            if (
                not LEAST_PAIR_RATIO < (one.base - one.top) / (two.base - two.top) < MOST_PAIR_RATIO
                or -shared(one.start, one.end, two.start, two.end) > WIDE_GAP * (one.base - one.top)
                or unlike_ink(self.blob(a), self.blob(b)) > 2
            ):
                return
            self.admit(b)
        self.enclose()
        if self.is_known(SEED_RATIO, SEED_SLACK):
            return
        self.spread(CLOSE_GAP)
        if self.is_known(GROWN_RATIO, GROWN_SLACK):
            return
        self.emit(False)
        if self.spread(WIDE_GAP) and not self.is_known(GROWN_RATIO, GROWN_SLACK):
            self.emit(True)

    cdef void emit(self, bint wide) noexcept nogil:
        if self.found == self.bands.shape[0]:
            return
        cdef int k, slot
        self.bands[self.found] = Band(
            self.frame.x, self.frame.y, atan2f(self.frame.dy, self.frame.dx), self.frame.length, self.frame.height, 0
        )
        for k in range(self.count):
            for slot in range(OWNERS - 1, 0, -1):
                self.owners[self.members[k], slot] = self.owners[self.members[k], slot - 1]
            self.owners[self.members[k], 0] = self.found
        self.summarise(wide, <Statistics*>&self.summaries[self.found, 0])
        self.found += 1

    cdef void summarise(self, bint wide, Statistics* out) noexcept nogil:
        """A summary is its statistics, and then the members' mean evidence."""
        cdef float* mean_evidence = <float*>(out + 1)
        cdef float height = self.frame.height, each = 1 / <float>self.count, weight, total = 0
        cdef const Properties* blob
        cdef const Properties* seed = self.blob(self.members[0])
        cdef const float* evidence
        cdef Box box
        cdef int k, column
        memset(out, 0, self.summaries.strides[0])
        out.members, out.wide = logf(self.count), wide
        out.aspect, out.height = logf(self.frame.length / height), logf(height)
        out.slant, out.upright = fabsf(self.frame.dx * self.frame.dy), fabsf(self.frame.dy)
        for k in range(self.count):
            blob, box = self.blob(self.members[k]), self.box(self.members[k])
            out.fill += (box.end - box.start) / self.frame.length
            out.tall += each * (box.base - box.top) / height
            out.top_spread += each * fabsf(box.top / height + <float>0.5)
            out.base_spread += each * fabsf(box.base / height - <float>0.5)
            out.stroke += each * blob.stroke / height
            out.stroke_spread += each * fabsf(blob.stroke - seed.stroke) / (blob.stroke + seed.stroke)
            out.ink_spread += each * unlike_ink(blob, seed)
            out.ground_spread += each * fabsf(blob.ground[LUMA] - seed.ground[LUMA]) / (blob.contrast + seed.contrast)
            out.mass += self.text[self.members[k]]
            out.best = max(out.best, self.text[self.members[k]])
            total += blob.size
        out.mass = logf(out.mass + <float>0.1)
        for k in range(self.count):
            weight, evidence = self.blob(self.members[k]).size / total, &self.evidence[self.members[k], 0]
            for column in range(self.evidence.shape[1]):
                mean_evidence[column] += weight * evidence[column]


cdef inline float unlike_ink(const Properties* a, const Properties* b) noexcept nogil:
    """The difference in colour, against the contrast of the two."""
    cdef float difference = (
        fabsf(a.ink[LUMA] - b.ink[LUMA]) + fabsf(a.ink[RED] - b.ink[RED]) + fabsf(a.ink[BLUE] - b.ink[BLUE])
    )
    return 2 * difference / (a.contrast + b.contrast + 8)


cdef inline float long_axis(const Properties* blob) noexcept nogil:
    """The direction of a blob that is a whole word, and zero for any other."""
    cdef int k, best = 0
    cdef float width, narrowest = 1e9
    for k in range(DIRECTIONS // 2):
        width = blob.reach[k] + blob.reach[k + DIRECTIONS // 2]
        if width < narrowest:
            narrowest, best = width, k
    return (best - DIRECTIONS // 4) * 2 * pi / DIRECTIONS if blob.size > 2 * narrowest else 0


def grow(
    const Properties[::1] properties, const float[::1] text, const float[:, ::1] evidence, const int[::1] first,
    const int[::1] neighbours, int most, const int[::1] seeds,
):
    """Grow from each seed in turn, alone and with each neighbour, until there are `most` bands.

    The neighbours of blob i are `neighbours[first[i]:first[i + 1]]`. Returns the bands, their summaries, and
    each one's index in `seeds`.
    """
    cdef Grower grower = Grower.__new__(Grower)
    bands, summaries = np.empty(most, BAND), np.empty((most, len(STATISTICS) + evidence.shape[1]), np.float32)
    grower.properties, grower.text, grower.evidence = properties, text, evidence
    grower.first, grower.neighbours, grower.bands, grower.summaries = first, neighbours, bands, summaries
    grower.visit = np.zeros(properties.shape[0], np.int32)
    grower.owners = np.full((properties.shape[0], OWNERS), -1, np.int32)
    origins = np.empty(most, np.intp)
    cdef Py_ssize_t[::1] origin = origins
    cdef int k, a, b, link, band, before
    cdef float angle
    with nogil:
        for k in range(seeds.shape[0]):
            if grower.found == most:
                break
            a, before = seeds[k], grower.found
            grower.grow(a, a, 1, 0)
            angle = long_axis(grower.blob(a))
            if angle:
                grower.grow(a, a, cosf(angle), sinf(angle))
            for link in range(first[a], first[a + 1]):
                b = neighbours[link]
                if text[b] < text[a] or (text[b] == text[a] and b > a):
                    grower.grow(a, b, properties[b].x - properties[a].x, properties[b].y - properties[a].y)
            for band in range(before, grower.found):
                origin[band] = k
    return bands[: grower.found], summaries[: grower.found], origins[: grower.found]
