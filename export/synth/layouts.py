"""The kinds of sign. Their gaps teach a model where one line ends and the next begins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from edge_reader.scripts import is_square

from .chance import log_uniform, pick
from .design import END, MIDDLE, START, Design, dots, inside, row, rule, shape, stack, table
from .pictograms import pictogram, surround
from .scripts import DIGIT, Writing
from .words import Numbers
from .writer import WIDEST_SPACING, Writer

SCRIPT_GAP = 0.6, 2.0
"""Character heights between lines of different scripts on one baseline."""
FIELD_GAP = 2.5, 8.0
"""Character heights between lines that may be of one script."""
JUSTIFIED_SPACING = 1.5, 3.0
"""Character widths between square characters. It takes three of them, evenly spaced, to show a line."""
SIZE_JUMP = 1.9, 3.0
"""The ratio of the heights of two lines that stand as close as words do."""
CELL_GAP, NUMBER_GAP, WORD_CELL_GAP = (0.65, 3.5), (0.85, 2.6), (1.2, 3.5)
"""Character heights between a table's columns: of unlike kinds, of numbers alone, and of words alone."""
ROW_GAP = 0.05, 1.1
"""Ems between the rows of a table. Those of an LED board touch."""
LONG_NUMBERS = Numbers(
    ("N###", "N####", "N##-####", "N###-####", "0N#-N##-####", "0N# N### ####", "1##########")
)
LONE_NUMBERS = Numbers(("N", "N", "#", "N#"))
TIMES = Numbers(("H:S#", "H:S#", "H:S#", "H:S#", "N##", "N###"))
MINUTES, PLATFORMS = Numbers(("S#",)), Numbers(("N", "N", "N", "N", "N", "1", "1#"))
BARE_PRICES = tuple(map(Numbers, (("N", "N#"), ("N#", "N#", "N##"), ("N#0", "1##0"), ("N.#", "N#.#0"))))
"""One list keeps to one of these."""
PRICES_IN = {"hangul": Numbers(("N,#00원", "1#,000원")), "han": Numbers(("N元", "N#元", "N#元", "N#0元"))}


def stacked(rng: Random, writer: Writer) -> Design:
    return _with_pictograms(rng, _block(rng, writer, rng.choice((2, 3, 3, 3, 4))))


def single(rng: Random, writer: Writer) -> Design:
    line = writer.line(writer.script(), is_alone=True, longest=rng.choice((4, 8, 30)))
    return _with_pictograms(rng, line)


def headline(rng: Random, writer: Writer) -> Design:
    """So few characters that they can be half as high as the picture."""
    script = writer.script()
    return writer.line(script, words=1, longest=rng.randint(2, 3) + 2 * (not script.square))


def side_by_side(rng: Random, writer: Writer) -> Design:
    rows = []
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        scripts = list(dict.fromkeys(writer.mixed(rng.choice((2, 3, 3)))))
        sizes = [1.0] + [rng.choice((1, 1, rng.uniform(0.65, 1.1))) for _ in scripts[1:]]
        sized = zip(scripts, sizes, strict=True)
        lines = [writer.line(script, size, words=rng.choice((1, 1, 1, 2))) for script, size in sized]
        gap = log_uniform(rng, *SCRIPT_GAP) * _tallest(lines)
        rows.append(_with_pictograms(rng, row(lines, gap, rng.choice((None, None, MIDDLE)))))
    return stack(rows, rng.uniform(0.3, 0.9), _alignment(rng))


def spaced(rng: Random, writer: Writer) -> Design:
    script = writer.square_script()
    longest = rng.randint(2, 6) if script.square else rng.randint(4, 9)
    spacing = rng.uniform(0.4, WIDEST_SPACING)
    line = writer.line(script, words=rng.choice((1, 2)), longest=longest, spacing=spacing)
    if rng.random() < 0.6:
        return line
    caption = writer.line(writer.script(unlike=[script]), rng.uniform(0.4, 0.8))
    return stack([line, caption][:: rng.choice((1, 1, -1))], rng.uniform(0.25, 0.7), MIDDLE)


def justified(rng: Random, writer: Writer) -> Design:
    """A few square characters spread over the whole board, as on a door plate or a pillar."""
    script, is_column = _lettered(writer), rng.random() < 0.2
    if not script.square:
        return spaced(rng, writer)
    spacing = rng.uniform(*JUSTIFIED_SPACING) / (1 + is_column)
    return writer.line(script, words=3, longest=rng.choice((3, 3, 4, 5)), spacing=spacing, vertical=is_column)


def tiled(rng: Random, writer: Writer) -> Design:
    """Each character has a tile or a disc of its own, and together they are one line."""
    script = _lettered(writer)
    writer.plain = True
    line = writer.line(script, words=2, longest=rng.randint(3, 6), spacing=rng.uniform(0.5, 1.1))
    if not (script.square and all(map(is_square, line.lines[0].text))):
        return line
    count = len(line.lines[0].text)
    pitch = (line.width - line.height) / (count - 1)
    side, solid = pitch * rng.uniform(0.85, 0.97), rng.random() < 0.75
    tile = shape(surround(rng, round_=side > 1.35 and rng.random() < 0.6, solid=solid), side, side)
    return inside(row([tile] * count, pitch - side), line, solid=solid)


def captioned(rng: Random, writer: Writer) -> Design:
    """A large name with small print so close above or below it that the two look like one line."""
    name = writer.line(writer.script(unlike=[DIGIT]), 1.5, longest=rng.randint(4, 9))
    caption = writer.line(writer.script(), words=4, longest=rng.randint(8, 22))
    caption = caption.scaled(name.height / caption.height / rng.uniform(1.8, 3.6))
    gap = name.height * log_uniform(rng, 0.04, 0.2)
    return stack([name, caption][:: rng.choice((1, 1, -1))], gap, _alignment(rng))


def fields(rng: Random, writer: Writer) -> Design:
    """Two or three columns far apart, each of one line or several."""
    depth = rng.choice((1, 1, 1, 2, 3, 3, 4))
    scripts = writer.mixed(depth) if rng.random() < 0.6 else [writer.script()] * depth
    lines = [
        [writer.line(script if rng.random() < 0.9 else writer.script(), longest=9) for script in scripts]
        for _ in range(rng.choice((2, 2, 2, 3)))
    ]
    tallest = max(map(_tallest, lines))
    # A strut gives every cell the same room above and below its baseline, so that the rows line up.
    strut = replace(row([cell for column in lines for cell in column], 0), marks=(), width=0)
    leading, align = rng.uniform(0.15, 0.75), rng.choice((START, START, MIDDLE))
    columns = [stack([row([cell, strut], 0) for cell in column], leading, align) for column in lines]
    gap = log_uniform(rng, FIELD_GAP[0], FIELD_GAP[1] if depth == 1 else 5) * tallest
    if rng.random() < 0.15:
        return row([columns[0], rule(0.05, columns[0].height), columns[1]], gap / 2, MIDDLE)
    return _with_pictograms(rng, row(columns, gap), 0.15)


def lone_digit(rng: Random, writer: Writer) -> Design:
    if DIGIT not in writer.scripts:
        return stacked(rng, writer)
    beside = _block(rng, writer, rng.choice((1, 2, 3, 3)), unlike=[DIGIT])
    height = max(1.2, beside.height * rng.uniform(0.55, 1.15))
    if rng.random() < 0.4:
        number = writer.line(DIGIT, height / 0.72, source=LONE_NUMBERS)
    else:
        number = writer.line(DIGIT, height * rng.uniform(0.7, 1), source=LONE_NUMBERS)
        number = _enclosed(rng, number, rng.uniform(1.25, 1.6))
    if rng.random() < 0.15 or len(writer.scripts) == 1:
        return _with_pictograms(rng, number)
    parts = [number, beside][:: rng.choice((1, 1, 1, -1))]
    return _with_pictograms(rng, row(parts, rng.uniform(0.35, 1.3), MIDDLE), 0.15)


def lone_character(rng: Random, writer: Writer) -> Design:
    """Bare or as an emblem, and often over a smaller line."""
    script = _lettered(writer)
    character = writer.line(script, 1.6, longest=1 if script.square else 3)
    if rng.random() < 0.35:
        character = _enclosed(rng, character, rng.uniform(1.1, 1.45))
    if rng.random() < 0.5:
        return character
    below = writer.line(writer.script(), rng.uniform(0.5, 0.9), words=2, longest=8)
    return stack([character, below], rng.uniform(0.2, 0.6), MIDDLE)


def vertical(rng: Random, writer: Writer) -> Design:
    count = rng.choice((1, 1, 1, 2, 2, 3))
    # Characters must be nearer to each other than columns are, or the columns would read as rows.
    spacing = rng.uniform(0.06, 0.35) if count > 1 else log_uniform(rng, 0.06, 0.9)
    script = _lettered(writer)
    columns = []
    for _ in range(count):
        script = script if rng.random() < 0.5 else _lettered(writer)
        size, longest = rng.choice((1, 1, rng.uniform(0.6, 1))), rng.randint(3, 7)
        columns.append(writer.line(script, size, longest=longest, spacing=spacing, vertical=True))
    design = row(columns, spacing + rng.uniform(0.25, 1.1), rng.choice((START, MIDDLE)), leftward=True)
    if rng.random() < 0.15:
        return stack([pictogram(rng, rng.uniform(0.9, 1.4)), design], rng.uniform(0.3, 0.8), MIDDLE)
    return design


def banner(rng: Random, writer: Writer) -> Design:
    """One column of a few large characters, as on a pillar or a lantern."""
    script, spacing = _lettered(writer), log_uniform(rng, 0.03, 0.4)
    return writer.line(script, words=2, longest=rng.randint(2, 5), spacing=spacing, vertical=True)


def poster(rng: Random, writer: Writer) -> Design:
    """Columns or rows of unlike sizes that almost touch, as on a book's cover."""
    script, is_column = _lettered(writer), rng.random() < 0.7
    lines, size = [], 1.5
    for _ in range(rng.choice((2, 2, 3))):
        longest = round(rng.uniform(2, 4.5) * 1.5 / size)
        spacing = log_uniform(rng, 0.02, 0.2)
        lines.append(writer.line(script, size, words=3, longest=longest, spacing=spacing, vertical=is_column))
        script = script if rng.random() < 0.5 else _lettered(writer)
        size *= rng.uniform(0.45, 0.87)
    rng.shuffle(lines)
    gap, align = log_uniform(rng, 0.03, 0.3), rng.choice((START, START, MIDDLE, END))
    return row(lines, gap, align, leftward=True) if is_column else stack(lines, gap, align)


def column_grid(rng: Random, writer: Writer) -> Design:
    """Columns side by side, as on a menu. Their characters line up in rows too, but less closely."""
    script, spacing, longest = _lettered(writer), rng.uniform(0.04, 0.2), rng.randint(3, 9)
    writer.plain = rng.random() < 0.6
    columns = [
        writer.line(script, words=rng.randint(2, 4), longest=longest, spacing=spacing, vertical=True)
        for _ in range(rng.randint(3, 7))
    ]
    gap = spacing + log_uniform(rng, 0.2, 0.9)
    if rng.random() < 0.25:
        divider = rule(rng.uniform(0.03, 0.07), _tallest(columns))
        columns, gap = [part for column in columns for part in (divider, column)][1:], gap / 2
    return row(columns, gap, START, leftward=True)


def numbered(rng: Random, writer: Writer) -> Design:
    """A short word and a long number are one line, as on a number plate or before a telephone number."""
    if (script := writer.script(unlike=[DIGIT])) is DIGIT:
        return single(rng, writer)
    return writer.line(script, words=1, number=LONG_NUMBERS)


def divided(rng: Random, writer: Writer) -> Design:
    """Names that only a painted rule keeps apart."""
    script = writer.script(unlike=[DIGIT])
    names = [writer.line(script, words=1, longest=10) for _ in range(rng.choice((2, 2, 2, 3)))]
    if rng.random() < 0.3:
        below = writer.script(unlike=[script, DIGIT])
        names = [stack([name, writer.line(below, 0.55, words=1, longest=12)], 0.2, MIDDLE) for name in names]
    # It is taller than the text, or it would be the letter I.
    divider = rule(rng.uniform(0.04, 0.13), _tallest(names) + rng.uniform(0.4, 1.2))
    parts = [part for name in names for part in (divider, name)][1:]
    return _with_pictograms(rng, row(parts, rng.uniform(0.25, 1.0), MIDDLE), 0.2)


def size_jump(rng: Random, writer: Writer) -> Design:
    """A large name with a small one close beside it."""
    script = writer.script(unlike=[DIGIT])
    large = writer.line(script, 1.6, words=1, longest=7)
    small = writer.line(script if rng.random() < 0.7 else writer.script(), longest=10)
    small = small.scaled(large.height / small.height / rng.uniform(*SIZE_JUMP))
    parts = [large, small][:: rng.choice((1, 1, -1))]
    return row(parts, rng.uniform(0.2, 0.7) * large.height, rng.choice((None, None, MIDDLE, START)))


def shop_front(rng: Random, writer: Writer) -> Design:
    """A large name, with a slogan and a telephone number in small type."""
    name = _with_pictograms(rng, writer.line(writer.script(unlike=[DIGIT]), 1.5, longest=10))
    small = [writer.line(script, rng.uniform(0.45, 0.8)) for script in writer.mixed(rng.choice((1, 2, 2)))]
    if rng.random() < 0.3:
        return row([name, stack(small, 0.2, _alignment(rng))], rng.uniform(2, 3.5), rng.choice((MIDDLE, END)))
    small.insert(rng.randrange(2), name)
    return stack(small, rng.uniform(0.12, 0.5), _alignment(rng))


def notice(rng: Random, writer: Writer) -> Design:
    """A heading over a paragraph of small print."""
    script = writer.script(unlike=[DIGIT])
    length = rng.randint(8, 16) * (1 if script.square else 2)
    writer.plain = True
    lines = [writer.line(script, 0.6, words=7, longest=length) for _ in range(rng.randint(2, 6))]
    body = stack(lines, rng.uniform(0.1, 0.4), rng.choice((START, START, MIDDLE)))
    return stack([_on_band(rng, writer.line(writer.script())), body], rng.uniform(0.3, 0.8), _alignment(rng))


def departures(rng: Random, writer: Writer) -> Design:
    """Rows of a train's kind, its time, its destination and its platform, or of some of those."""
    if DIGIT not in writer.scripts or len(writer.scripts) == 1:
        return fields(rng, writer)
    count, script = rng.choice((2, 3, 3, 4, 4, 5, 6, 7)), _lettered(writer)
    kind = script if rng.random() < 0.6 else writer.script(unlike=[DIGIT])
    columns = [[writer.line(DIGIT, source=TIMES) for _ in range(count)], _names(rng, writer, script, count)]
    if rng.random() < 0.15:
        columns.reverse()
    elif rng.random() < 0.65:
        columns.insert(0, [writer.line(kind, words=1, longest=4) for _ in range(count)])
    if rng.random() < 0.75:
        platforms = [writer.line(DIGIT, source=PLATFORMS) for _ in range(count)]
        columns.insert(len(columns) if rng.random() < 0.85 else 0, platforms)
    rows = [list(cells) for cells in zip(*columns, strict=True)]
    if rng.random() < 0.2:
        rows.insert(0, [writer.line(script, 0.6, words=1, longest=4) for _ in columns])
    aligns = [rng.choice((START, START, MIDDLE, END)) for _ in columns]
    return _as_table(rng, rows, log_uniform(rng, *CELL_GAP), aligns)


def timetable(rng: Random, writer: Writer) -> Design:
    """A row for each hour, in which each number is a line."""
    if DIGIT not in writer.scripts:
        return fields(rng, writer)
    writer.plain = True
    first, most, size = rng.randint(4, 18), rng.randint(2, 7), rng.choice((1, 1, 1.2))
    rows = []
    for hour in range(first, first + rng.randint(2, 6)):
        rows.append([writer.line(DIGIT, size, source=Numbers((str(hour),)))])
        rows[-1] += (writer.line(DIGIT, source=MINUTES) for _ in range(rng.randint(most // 2, most)))
    return _as_table(rng, rows, log_uniform(rng, *NUMBER_GAP), [rng.choice((START, END))] * (most + 1))


def price_list(rng: Random, writer: Writer) -> Design:
    """Dishes and their prices, often with leader dots between them, which belong to neither."""
    if DIGIT not in writer.scripts or len(writer.scripts) == 1:
        return fields(rng, writer)
    writer.plain = rng.random() < 0.7
    count, script = rng.randint(3, 9), _lettered(writer)
    has_unit, size = script.script in PRICES_IN and rng.random() < 0.5, rng.choice((1, rng.uniform(0.7, 1.1)))
    unit, source = (script, PRICES_IN[script.script]) if has_unit else (DIGIT, rng.choice(BARE_PRICES))
    prices = [writer.line(unit, size, source=source) for _ in range(count)]
    names, align = _names(rng, writer, script, count, longest=rng.choice((4, 5, 8))), rng.choice((START, END))
    if rng.random() < 0.5:
        return _as_table(rng, [*zip(names, prices, strict=True)], log_uniform(rng, *CELL_GAP), (START, align))
    widest, dearest = (max(cell.width for cell in column) for column in (names, prices))
    shortest, pitch, gap = log_uniform(rng, 1.2, 5), log_uniform(rng, 0.15, 0.45), rng.uniform(0.1, 0.45)
    size = pitch * rng.choice((0.25, 0.4, 0.5))
    lines = []
    for name, price in zip(names, prices, strict=True):
        leader = dots(shortest + widest - name.width + align * (dearest - price.width), pitch, size)
        lines.append(row([name, leader, price], gap))
    return stack(lines, log_uniform(rng, *ROW_GAP))


def grid(rng: Random, writer: Writer) -> Design:
    """Short words in rows and columns, such as a shop's wares."""
    writer.plain = rng.random() < 0.7
    script, longest, across = _lettered(writer), rng.choice((2, 2, 2, 3, 4)), rng.randint(2, 4)
    longest *= 1 if script.square else 2
    down = rng.randint(2, 5)
    rows = [[writer.line(script, words=2, longest=longest) for _ in range(across)] for _ in range(down)]
    return _as_table(rng, rows, log_uniform(rng, *WORD_CELL_GAP), [rng.choice((START, MIDDLE))] * across)


def shop_name(rng: Random, writer: Writer) -> Design:
    """A few large square characters in display type, in a row or a column, often beside small print."""
    script, is_column = _lettered(writer), rng.random() < 0.3
    spacing = log_uniform(rng, 0.03, 0.6)
    name = writer.line(script, words=3, longest=rng.randint(2, 5), spacing=spacing, vertical=is_column)
    if rng.random() < 0.4:
        return name
    small = _block(rng, writer, rng.randint(1, 3))
    small = small.scaled(rng.uniform(0.2, 0.35))
    if is_column or rng.random() < 0.5:
        return stack([name, small][:: rng.choice((1, 1, -1))], rng.uniform(0.08, 0.3), MIDDLE)
    return row([name, small][:: rng.choice((1, -1))], rng.uniform(0.15, 0.6), MIDDLE)


def no_text(rng: Random, writer: Writer) -> Design:
    return row([pictogram(rng, 1.5) for _ in range(rng.randint(1, 4))], rng.uniform(0.2, 0.9), MIDDLE)


# How often each layout is chosen: by family on printed boards, then in close-ups and on LED displays.
ROWS = {stacked: 22, single: 10, side_by_side: 13, spaced: 10, justified: 4, tiled: 2.5, captioned: 6}
APART = {fields: 9, lone_digit: 10, lone_character: 4}
COLUMNS = {vertical: 11, banner: 3, poster: 5, column_grid: 4}
NAMES = {numbered: 4, divided: 5, size_jump: 6, shop_front: 8, notice: 2.5}
TABLES = {departures: 8, timetable: 5, price_list: 9, grid: 4}
PRINTED = {**ROWS, **APART, **COLUMNS, **NAMES, **TABLES, shop_name: 4, no_text: 3}
CLOSE_UP = {headline: 2, shop_name: 4, grid: 0.7, banner: 1.5, poster: 1.5, lone_character: 0.8}
ON_LEDS = {departures: 8, single: 1, stacked: 1.5, side_by_side: 1}


def _block(rng: Random, writer: Writer, count: int, unlike: list[Writing] | None = None) -> Design:
    """Lines stacked closely, mostly one in each script."""
    if rng.random() < 0.75:
        scripts = writer.mixed(count, unlike=unlike or ())
    else:
        scripts = [writer.script(unlike=unlike or ())] * count
    lines = [writer.line(script, rng.uniform(0.55, 1.05), longest=18) for script in scripts[1:]]
    lines.insert(0, _on_band(rng, writer.line(scripts[0], longest=16), 0.06))
    if count > 1 and rng.random() < 0.1:
        lines.insert(1, rule(max(line.width for line in lines), rng.uniform(0.03, 0.1)))
    return stack(lines, log_uniform(rng, 0.1, 0.7), _alignment(rng))


def _lettered(writer: Writer) -> Writing:
    """Mostly a square script, and not digits: a column of those belongs to a table's rows."""
    script = writer.square_script()
    return writer.script(unlike=[DIGIT]) if script is DIGIT else script


def _names(rng: Random, writer: Writer, script: Writing, count: int, longest: int = 4) -> list[Design]:
    """A column of names. Square characters are often spread, so that each name fills the column: 川　越."""
    if not script.square or rng.random() < 0.5:
        return [writer.line(script, words=2, longest=longest * (2 - script.square)) for _ in range(count)]
    width = rng.choice((3, 3, 4))
    lengths = (rng.choice((2, 2, 3, width)) for _ in range(count))
    spread = ((length, 0.12 + (width - length) / (length - 1) * 1.16) for length in lengths)
    return [writer.line(script, words=4, longest=length, spacing=gap) for length, gap in spread]


def _as_table(rng: Random, rows: Sequence[Sequence[Design]], gap: float, aligns: Sequence[float]) -> Design:
    """Some tables have painted rules between their rows. `gap` is between columns, in character heights."""
    row_gap = log_uniform(rng, *ROW_GAP)
    design = table(rows, gap * max(map(_tallest, rows)), row_gap, aligns)
    if row_gap < 0.25 or rng.random() < 0.7:
        return design
    line = rule(design.width, rng.uniform(0.02, 0.06))
    tops = accumulate(row(cells, 0).height + row_gap for cells in rows[:-1])
    rules = (mark for top in tops for mark in line.moved(0, top - (row_gap + line.height) / 2))
    return replace(design, marks=(*design.marks, *rules))


def _enclosed(rng: Random, line: Design, room: float) -> Design:
    """In a ring, or on a disc or a square, that is `room` times as wide as the least that would hold it."""
    round_, solid = rng.random() < 0.7, rng.random() < 0.55
    side = room * (abs(complex(line.width, line.height)) if round_ else max(line.width, line.height))
    return inside(shape(surround(rng, round_=round_, solid=solid), side, side), line, solid=solid)


def _on_band(rng: Random, line: Design, chance: float = 0.4) -> Design:
    if rng.random() > chance:
        return line
    band = rule(line.width + rng.uniform(0.4, 2), line.height + rng.uniform(0.25, 0.7))
    return inside(band, line, solid=True)


def _with_pictograms(rng: Random, design: Design, chance: float = 0.35) -> Design:
    if rng.random() > chance:
        return design
    height = rng.choice((min(design.height, 2.5), min(design.height, 1.0))) * rng.uniform(0.85, 1.35)
    parts = [design]
    side = rng.choice((0, 0, 1))
    for _ in range(rng.choice((1, 1, 2, 2, 3))):
        parts.insert(side * len(parts), pictogram(rng, height))
        side = side if rng.random() < 0.7 else 1 - side
    return row(parts, rng.uniform(0.2, 0.9), rng.choice((MIDDLE, MIDDLE, MIDDLE, START)))


def _alignment(rng: Random) -> float:
    return pick(rng, {START: 5, MIDDLE: 4.5, END: 0.7})


def _tallest(lines: Sequence[Design]) -> float:
    return max(line.height for line in lines)
