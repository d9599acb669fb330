"""Cuts boxes into columns and rows again and again: a recursive XY cut."""

from libc.math cimport INFINITY, fabs, hypot
from libc.stdlib cimport qsort

ctypedef double complex Point

cdef enum:
    DEEPEST = 16

cdef double CORE = 0.3  # heights from a line's centre. Neighbouring rows may overlap outside it.
cdef double STAGGER = 2  # the gap between two lines that are not level, in the heights of their cores

cdef struct Span:
    double start, end

# A line's place once the picture is turned so that most text is upright.
cdef struct Box:
    Point centre, along, across
    Span x, y
    Span key  # What it is sorted and cut by.
    int line, column
    bint is_vertical, is_number, starts_part

cdef enum Way:
    RIGHTWARDS, LEFTWARDS, DOWNWARDS


cdef int by_key(const void* first, const void* second) noexcept nogil:
    cdef const Box* a = <const Box*>first
    cdef const Box* b = <const Box*>second
    return (a.key.start > b.key.start) - (a.key.start < b.key.start) or a.line - b.line


cdef int split(Box* boxes, int count, Way way) noexcept nogil:
    """Sort the boxes, mark each that follows a gap through all of them, and return the number of parts."""
    cdef double reached = -INFINITY
    cdef int parts = 0, k
    for k in range(count):
        boxes[k].key = boxes[k].y if way == DOWNWARDS else boxes[k].x
        if way == LEFTWARDS:
            boxes[k].key = Span(-boxes[k].x.end, -boxes[k].x.start)
    qsort(boxes, count, sizeof(Box), by_key)
    for k in range(count):
        boxes[k].starts_part = not k or boxes[k].key.start > reached
        parts += boxes[k].starts_part
        reached = max(reached, boxes[k].key.end)
    return parts


cdef inline int end_of_part(const Box* boxes, int count, int start) noexcept nogil:
    start += 1
    while start < count and not boxes[start].starts_part:
        start += 1
    return start


cdef bint reads_by_rows(const Box* columns, int count) noexcept nogil:
    """True for a table, which has a column of numbers, and for blocks that are not side by side."""
    cdef Span span, first = Span(INFINITY, INFINITY), second = first
    cdef int start = 0, end, numbers, k
    while start < count:
        end, span, numbers = end_of_part(columns, count, start), columns[start].y, 0
        for k in range(start, end):
            span = Span(min(span.start, columns[k].y.start), max(span.end, columns[k].y.end))
            numbers += columns[k].is_number
        if end - start > 1 and 2 * numbers > end - start:
            return True
        if span.start < first.start:
            first, second = span, first
        elif span.start < second.start:
            second = span
        start = end
    return first.end < second.start


cdef bint are_staggered(const Box* columns, int count, Box* spare) noexcept nogil:
    """Whether no line is nearly level with one of another column, as on panels set left and right in turn."""
    cdef int column = 0, k
    for k in range(count):
        column += columns[k].starts_part
        spare[k] = columns[k]
        spare[k].column = column
    split(spare, count, DOWNWARDS)
    for k in range(1, count):
        if spare[k].column != spare[k - 1].column and spare[k].y.start - spare[k - 1].y.end < STAGGER * min(
            spare[k].y.end - spare[k].y.start, spare[k - 1].y.end - spare[k - 1].y.start
        ):
            return False
    return True


cdef int add_to_columns(Box* columns, int count, const Box* row, int cells) noexcept nogil:
    """Widen or join the `columns` so that they cover a further row. Returns their new number."""
    cdef int kept = 0, k
    for k in range(cells):
        columns[count + k] = row[k]
    split(columns, count + cells, RIGHTWARDS)
    for k in range(count + cells):
        if columns[k].starts_part:
            columns[kept] = columns[k]
            kept += 1
        columns[kept - 1].x.end = max(columns[kept - 1].x.end, columns[k].x.end)
    return kept


cdef int join_sections(Box* rows, int count, Box* columns) noexcept nogil:
    """Keep together the rows that share a gap between columns, as under a heading. Returns the parts left."""
    cdef int start = 0, section = 0, sections = 0, width = 0, end
    while start < count:
        end = end_of_part(rows, count, start)
        width = add_to_columns(columns, width, rows + start, end - start)
        if start - section > 1 and width > 1:
            rows[start].starts_part = False
        else:
            section, sections, width = start, sections + 1, add_to_columns(columns, 0, rows + start, end - start)
        start = end
    return sections


cdef void arrange(Box* boxes, int count, int depth, Box* spare) noexcept nogil:
    if count < 2:
        return
    cdef int rows = split(boxes, count, DOWNWARDS), vertical = 0, start = 0, end, k
    for k in range(count):
        vertical += boxes[k].is_vertical
    cdef int parts = split(boxes, count, LEFTWARDS if vertical == count else RIGHTWARDS)
    if parts == 1:
        split(boxes, count, DOWNWARDS)
        parts = join_sections(boxes, count, spare)
    elif rows > 1 and (reads_by_rows(boxes, count) or are_staggered(boxes, count, spare)):
        parts = split(boxes, count, DOWNWARDS)
    if parts == 1 or not depth:
        for k in range(count):
            boxes[k].key.start = boxes[k].y.start + boxes[k].y.end
        qsort(boxes, count, sizeof(Box), by_key)
        return
    while start < count:
        end = end_of_part(boxes, count, start)
        arrange(boxes + start, end - start, depth - 1, spare)
        start = end


cdef inline Point unit(Point p) noexcept nogil:
    return p / hypot(p.real, p.imag) if p != 0 else 1


cdef inline Span around(double middle, double half) noexcept nogil:
    """What is not a number lies at 0, so that any two spans can be compared."""
    return Span(middle - half, middle + half) if fabs(middle) + half < INFINITY else Span(0, 0)


cdef void turn_upright(Box* boxes, int count) noexcept nogil:
    cdef Point upright = 0, centre, along
    cdef double core
    cdef int k
    for k in range(count):
        # A column's length runs downwards, a quarter turn from its top side.
        upright += boxes[k].along * -1j if boxes[k].is_vertical else boxes[k].along
    upright = unit(upright).conjugate()
    for k in range(count):
        centre, along = boxes[k].centre * upright, boxes[k].along * upright
        core = CORE * fabs((boxes[k].across * unit(boxes[k].along).conjugate()).imag)
        if fabs(along.real) > fabs(along.imag):
            boxes[k].x, boxes[k].y = around(centre.real, max(fabs(along.real) - core, 0) / 2), around(centre.imag, core)
        else:
            boxes[k].x, boxes[k].y = around(centre.real, core), around(centre.imag, fabs(along.imag) / 2)


def order_quads(quads, is_vertical, is_number):
    """The indices of the quads in reading order."""
    cdef int count = len(quads), k
    cdef bytearray room = bytearray(2 * count * sizeof(Box))
    cdef Box* boxes = <Box*><char*>room
    cdef double ax, ay, bx, by, cx, cy, dx, dy
    for k in range(count):
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = quads[k]
        boxes[k].line, boxes[k].is_vertical, boxes[k].is_number = k, is_vertical[k], is_number[k]
        boxes[k].centre = (ax + bx + cx + dx) / 4 + 1j * ((ay + by + cy + dy) / 4)
        boxes[k].along = (bx - ax + cx - dx) / 2 + 1j * ((by - ay + cy - dy) / 2)
        boxes[k].across = (cx - bx + dx - ax) / 2 + 1j * ((cy - by + dy - ay) / 2)
        if boxes[k].is_vertical:
            boxes[k].along, boxes[k].across = boxes[k].across, boxes[k].along
    with nogil:
        turn_upright(boxes, count)
        arrange(boxes, count, DEEPEST, boxes + count)
    return [boxes[k].line for k in range(count)]
