"""Connected components of both polarities in one pass, on runs of pixels."""

from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from .._tables cimport Component, Run
from ..simd cimport vectorised

import numpy as np

from .._tables import COMPONENT, RUN

# A run, as a node of the union-find forest.
cdef struct Node:
    int y, start, stop, polarity
    int parent  # Never above the run's own index, so a root is its component's first run.
    int links, shared  # Runs of the row above that touch this one, and pixels that have ink above them.

cdef struct Totals:
    int left, top, right, bottom, area, runs, links, shared, place


cdef inline int root_of(Node* runs, int run) noexcept nogil:
    while runs[run].parent != run:
        runs[run].parent = runs[runs[run].parent].parent
        run = runs[run].parent
    return run


cdef vectorised count_changes(const unsigned char* ink, Py_ssize_t pixels, int* count) noexcept nogil:
    cdef Py_ssize_t i
    cdef int changes = 0
    for i in range(1, pixels):
        changes += ink[i] != ink[i - 1]
    count[0] += changes


cdef inline int find_changes(const unsigned char* row, int width, int* changes) noexcept nogil:
    """List the columns at which a new value begins, and then `width`. Flat stretches go eight at a time."""
    cdef int count = 1, x = 1, step
    cdef unsigned long long here, before
    changes[0] = 0
    while x + 8 <= width:
        memcpy(&here, row + x, 8)
        memcpy(&before, row + x - 1, 8)
        if here != before:
            for step in range(8):
                changes[count] = x + step
                count += row[x + step] != row[x + step - 1]
        x += 8
    for step in range(x, width):
        changes[count] = step
        count += row[step] != row[step - 1]
    changes[count] = width
    return count


cdef inline void join_upwards(Node* runs, int run, int above, int end) noexcept nogil:
    cdef Node* this = runs + run
    cdef int a, b
    while above < end and runs[above].start <= this.stop:
        if runs[above].polarity == this.polarity:
            this.links += 1
            this.shared += min(this.stop, runs[above].stop) - max(this.start, runs[above].start)
            a, b = root_of(runs, above), this.parent
            this.parent = runs[max(a, b)].parent = min(a, b)
        above += 1


cdef int find_runs(const unsigned char[:, ::1] ink, Node* runs, int* changes) noexcept nogil:
    cdef int y, i, above, row_start = 0, count = 0, polarity
    for y in range(ink.shape[0]):
        above, row_start = row_start, count
        for i in range(find_changes(&ink[y, 0], ink.shape[1], changes)):
            polarity = ink[y, changes[i]]
            runs[count] = Node(y, changes[i], changes[i + 1], polarity, count, 0, 0)
            count += polarity != 0
        for i in range(row_start, count):
            while above < row_start and runs[above].stop < runs[i].start:
                above += 1
            join_upwards(runs, i, above, row_start)
    return count


cdef int gather(Node* runs, int count, Totals* components) noexcept nogil:
    """Sum the runs of each component. A run's `parent` becomes the number of its component."""
    cdef int i, found = 0
    cdef Node* run
    cdef Totals* whole
    for i in range(count):
        run = runs + i
        if run.parent == i:
            components[found] = Totals(run.start, run.y, run.stop, 0, 0, 0, 0, 0, -1)
            run.parent = found
            found += 1
        else:
            run.parent = runs[run.parent].parent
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
    cdef int most = ink.shape[0] + 1
    with nogil:
        count_changes(&ink[0, 0], ink.shape[0] * ink.shape[1], &most)
    cdef Node* runs = <Node*>malloc(most * (sizeof(Node) + sizeof(Totals)) + (ink.shape[1] + 1) * sizeof(int))
    if runs == NULL:
        raise MemoryError
    cdef Totals* components = <Totals*>(runs + most)
    cdef Totals* whole
    cdef int i, count, found, kept = 0, kept_runs = 0
    cdef Component* kept_components
    cdef Run* pixels
    try:
        with nogil:
            count = find_runs(ink, runs, <int*>(components + most))
            found = gather(runs, count, components)
            for i in range(found):
                if fits(components + i, least_area, shortest, longest, thickest):
                    components[i].place = kept_runs
                    kept_runs += components[i].runs
                    kept += 1
        # Plain bytes, since a typed view of a table takes longer to set up than a small layer takes to label.
        component_bytes, run_bytes = bytearray(kept * sizeof(Component)), bytearray(kept_runs * sizeof(Run))
        kept_components, pixels = <Component*><char*>component_bytes, <Run*><char*>run_bytes
        with nogil:
            kept = 0
            for i in range(count):
                whole = components + runs[i].parent
                if whole.place < 0:
                    continue
                if whole.area:  # Its first run.
                    kept_components[kept] = Component(
                        left=whole.left, top=whole.top, right=whole.right, bottom=whole.bottom, area=whole.area,
                        links=whole.links, shared=whole.shared, first_run=whole.place, runs=whole.runs,
                        level=level, plane=plane, polarity=runs[i].polarity,
                    )
                    whole.area = 0
                    kept += 1
                pixels[whole.place] = Run(runs[i].y, runs[i].start, runs[i].stop)
                whole.place += 1
        return np.frombuffer(component_bytes, COMPONENT), np.frombuffer(run_bytes, RUN)
    finally:
        free(runs)
