"""Connected components of both polarities in one pass, on runs of pixels.

Noise makes a branch on a pixel or a run unforeseeable, and wrong guesses would take most of the time. So rows
are packed into bits, whose shifts and masks show for 64 pixels at once where runs start, stop and touch.
"""

from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy

from .._planes cimport DARK, LIGHT
from .._tables cimport Component, Run
from ...simd cimport counting_bits

import numpy as np

from .._tables import COMPONENT, RUN

# One bit for each of 64 pixels. The leftmost is the lowest, as it is in memory on x86-64 and aarch64.
ctypedef unsigned long long bits

cdef extern from *:
    int count_of "__builtin_popcountll"(bits) nogil
    int first_of "__builtin_ctzll"(bits) nogil

cdef struct Word:
    bits dark, light

# A run, as a node of the union-find forest.
cdef struct Node:
    int y, start, stop, polarity
    int parent  # Never above the run's own index, so a root is its component's first run.
    int links, shared  # Runs of the row above that touch this one, and pixels that have ink above them.

cdef struct Totals:
    int left, top, right, bottom, area, runs, links, shared, polarity, place


cdef inline int root_of(Node* runs, int run) noexcept nogil:
    while runs[run].parent != run:
        runs[run].parent = runs[runs[run].parent].parent
        run = runs[run].parent
    return run


cdef inline void unite(Node* runs, int a, int b) noexcept nogil:
    a, b = root_of(runs, a), root_of(runs, b)
    runs[max(a, b)].parent = min(a, b)


cdef inline Word leftwards(const Word* word) noexcept nogil:
    """The ink of each pixel's left neighbour."""
    return Word(word.dark << 1 | (word - 1).dark >> 63, word.light << 1 | (word - 1).light >> 63)


cdef inline bits only(Word a, Word b) noexcept nogil:
    """Where `a` has ink, and `b` has not the same."""
    return a.dark & ~b.dark | a.light & ~b.light


cdef inline bits both(Word a, Word b) noexcept nogil:
    return a.dark & b.dark | a.light & b.light


cdef inline Word pack(const unsigned char* pixels) noexcept nogil:
    """DARK and LIGHT are one bit each. Dividing moves that to the foot of its byte, and the product brings the
    feet of eight bytes together in its highest byte.
    """
    cdef bits eight, lowest = 0x0101010101010101ULL, together = 0x0102040810204080ULL
    cdef Word word = Word(0, 0)
    cdef int k
    for k in range(8):
        memcpy(&eight, pixels + 8 * k, 8)
        word.dark |= (eight // DARK & lowest) * together >> 56 << 8 * k
        word.light |= (eight // LIGHT & lowest) * together >> 56 << 8 * k
    word.light &= ~word.dark  # Whatever the bytes hold, each run that starts then stops once.
    return word


cdef counting_bits pack_rows(const unsigned char* ink, int height, int width, Word* word, int* runs) noexcept nogil:
    """Each row ends in at least one blank bit, at which its last run stops. Count the runs too."""
    cdef unsigned char[64] last
    cdef int y, k, whole = width // 64
    for k in range(64):
        last[k] = 0
    for y in range(height):
        memcpy(last, ink + 64 * whole, width % 64)
        for k in range(whole + 1):
            word[0] = pack(ink + 64 * k if k < whole else last)
            runs[0] += count_of(only(word[0], leftwards(word)))
            word += 1
        ink += width


cdef counting_bits find_runs(const Word* word, int height, int pitch, Node* runs) noexcept nogil:
    """List the runs row by row, and join those that touch. Two touch where the later of them starts.

    A run's number is the count of the starts before its own. Each loop takes the bits of `rest` from the left, and
    `before` has the bits to the left of the one in hand.
    """
    cdef int y, k, x, run, above, mine, theirs, touches
    cdef int started = 0, stopped = 0, started_above = 0, shared = 0  # counts up to this word
    cdef bits starts, starts_above, covered, touching, rest, before
    cdef Word here, left, up, up_left
    for y in range(height):
        for k in range(pitch):
            here, left, up, up_left = word[0], leftwards(word), word[-pitch], leftwards(word - pitch)
            word += 1
            starts, starts_above, covered = only(here, left), only(up, up_left), both(here, up)
            touching = covered | both(here, up_left)

            # Each run that starts here joins the run above its start, or above and to the left, if that is alike.
            run, rest = started, starts
            while rest:
                x, before = first_of(rest), ~rest & (rest - 1)
                touches = touching >> x & 1
                # A run above that starts at this very pixel counts only if it has the same polarity.
                above = started_above + count_of(starts_above & (before | covered & (before + 1))) - 1
                runs[run] = Node(
                    y=y, start=64 * k + x, stop=0, polarity=DARK + (here.light >> x & 1), parent=run, links=touches,
                    shared=-shared - count_of(covered & before),
                )
                runs[run].parent = runs[run + touches * (above - run)].parent  # Its own, if it touches none.
                run, rest = run + 1, rest & (rest - 1)

            # Each run that stops here. Its `shared` is the count at its stop, less that at its start.
            rest = only(left, here)
            while rest:
                runs[stopped].stop = 64 * k + first_of(rest)
                runs[stopped].shared += shared + count_of(covered & ~rest & (rest - 1))
                stopped, rest = stopped + 1, rest & (rest - 1)

            # Each run above that starts over a run of this row, or just after it, joins that run.
            rest = starts_above & both(left, up)
            while rest:
                before = ~rest & (rest - 1)
                run = started + count_of(starts & before) - 1
                theirs = runs[started_above + count_of(starts_above & before)].parent
                mine = runs[run].parent
                runs[run].parent = theirs
                if (runs[run].links != 0) & (mine != theirs):
                    unite(runs, mine, theirs)
                runs[run].links += 1
                rest &= rest - 1

            started += count_of(starts)
            started_above += count_of(starts_above)
            shared += count_of(covered)


cdef int gather(Node* runs, int count, Totals* components) noexcept nogil:
    """Sum the runs of each component. A run's `parent` becomes the number of its component."""
    cdef int i, parent, found = 0
    cdef Node* run
    cdef Totals* whole
    for i in range(count):
        run, parent = runs + i, runs[i].parent
        # Every run prepares a new component, and only a root keeps it.
        components[found] = Totals(run.start, run.y, run.stop, 0, 0, 0, 0, 0, run.polarity, -1)
        run.parent = found
        run.parent = runs[parent].parent
        found += parent == i
        whole = components + run.parent
        whole.left, whole.right = min(whole.left, run.start), max(whole.right, run.stop)
        whole.bottom = run.y + 1
        whole.area += run.stop - run.start
        whole.runs += 1
        whole.links += run.links
        whole.shared += run.shared
    return found


cdef inline bint fits(
    Totals* whole, int least_area, int shortest, int longest, int thickest
) noexcept nogil:
    cdef int width = whole.right - whole.left, height = whole.bottom - whole.top
    return whole.area >= least_area and shortest <= max(width, height) <= longest and min(width, height) <= thickest


def label(
    const unsigned char[:, ::1] ink, int level, int plane, int least_area, int shortest, int longest, int thickest
):
    """Return the 8-connected components that fit the limits, as a table of components and one of runs."""
    cdef int height = ink.shape[0], pitch = ink.shape[1] // 64 + 1
    cdef int i, count = 0, found, kept = 0, kept_runs = 0
    # A blank row and a word come before the first, for it to look back at.
    cdef Word* words = <Word*>calloc((height + 1) * <size_t>pitch + 1, sizeof(Word))
    cdef Node* runs = NULL
    cdef Totals* components
    cdef Totals* whole
    cdef Component* kept_components
    cdef Run* pixels
    if words == NULL:
        raise MemoryError
    try:
        with nogil:
            pack_rows(&ink[0, 0], height, ink.shape[1], words + pitch + 1, &count)
        runs = <Node*>malloc((count + 1) * (sizeof(Node) + sizeof(Totals)))
        if runs == NULL:
            raise MemoryError
        components = <Totals*>(runs + count)
        with nogil:
            find_runs(words + pitch + 1, height, pitch, runs)
            found = gather(runs, count, components)
            for i in range(found):
                if fits(components + i, least_area, shortest, longest, thickest):
                    components[i].place = kept_runs
                    kept_runs += components[i].runs
                    kept += 1
        # Plain bytes, since a typed view of a table takes longer to set up than a small layer takes to label.
        component_bytes, run_bytes = bytearray(kept * sizeof(Component)), bytearray((kept_runs + 1) * sizeof(Run))
        kept_components, pixels = <Component*><char*>component_bytes, <Run*><char*>run_bytes + 1
        with nogil:
            for i in range(found):
                whole = components + i
                if whole.place >= 0:
                    kept_components[0] = Component(
                        left=whole.left, top=whole.top, right=whole.right, bottom=whole.bottom, area=whole.area,
                        links=whole.links, shared=whole.shared, first_run=whole.place, runs=whole.runs,
                        level=level, plane=plane, polarity=whole.polarity,
                    )
                    kept_components += 1
            for i in range(count):  # The runs of a dropped component all go to the spare row before the table.
                whole = components + runs[i].parent
                pixels[whole.place] = Run(runs[i].y, runs[i].start, runs[i].stop)
                whole.place += whole.place >= 0
        return np.frombuffer(component_bytes, COMPONENT), np.frombuffer(run_bytes, RUN)[1:]
    finally:
        free(runs)
        free(words)
