"""Signs as one HTML file that needs nothing beside it: the crops are inside, and it has no script."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import chain, repeat
from typing import TextIO

from ..formats.text import printable
from ..scripts import colour_of
from .entry import Entry, SignEntry
from .listings import combination_of
from .plot import Plot
from .query import MOST_SOURCES

# For the commonest combinations of scripts: Paul Tol's muted palette, which suits colour-blind readers.
COLOURS = ("#882255", "#44aa99", "#ddcc77", "#332288", "#cc6677", "#117733")
RARE_COLOUR = "#999999"


def write_html(read_signs: Callable[..., Iterable[SignEntry]], out: TextIO) -> None:
    """The signs are read twice, for the summary and then with their crops, so that none need be kept."""
    head, middle, tail = (files(__package__) / "report.html").read_text("utf-8").split("<!-- cut -->")
    out.writelines(
        chain([head], _summary(read_signs()), [middle], map(_card, read_signs(crops=True)), [tail])
    )


def _summary(signs: Iterable[SignEntry]) -> Iterator[str]:
    kinds: dict[tuple[str, ...], int] = {}
    counts: Counter[tuple[str, ...]] = Counter()
    sightings, plot = 0, Plot()
    for sign in signs:
        scripts = combination_of(sign.scripts)
        counts[scripts] += 1
        sightings += sign.sightings
        kind = kinds.setdefault(scripts, len(kinds))
        if sign.position:
            plot.add(sign.position, sign.id, kind)
    total, colours = counts.total(), dict.fromkeys(kinds.values(), RARE_COLOUR)
    unsure = (
        f". {_counted(counts.pop(()), 'sign')} with no sure text, not counted below" if () in counts else ""
    )
    yield f"<p>{_counted(total, 'sign')}, {_counted(sightings, 'sighting')}{unsure}</p>\n"
    yield '<section id="summary"><table><tr><th>Scripts together</th><th>Signs</th><th>Share</th></tr>\n'
    for (scripts, count), colour in zip(
        counts.most_common(), chain(COLOURS, repeat(RARE_COLOUR)), strict=False
    ):
        colours[kinds[scripts]] = colour
        name = f'<i style="background:{colour}"></i>{_text(" + ".join(scripts))}'
        yield f"<tr><td>{name}</td><td>{count:,}</td><td>{count / counts.total():.0%}</td></tr>\n"
    yield "</table>"
    if plot:
        yield "<figure>"
        yield from plot.svg(colours)
        yield f"<figcaption>{len(plot):,} of {_counted(total, 'sign')} with a position</figcaption></figure>"
    yield "</section>\n"


def _card(sign: SignEntry) -> str:
    first, last = (f"{time:%F %T %z}" for time in (sign.first_seen, sign.last_seen))
    more = " …" if len(sign.sources) == MOST_SOURCES < sign.sightings else ""
    facts = {
        "Meaning": _text((sign.meaning or {}).get("en", "")),
        "Seen": _counted(sign.sightings, "time"),
        "When": first if first == last else f"{first}<br>to {last}",
        "Where": "{:.5f}, {:.5f}".format(*sign.position) if sign.position else "",
        "From": "<br>".join(map(_text, sign.sources)) + more,
    }
    return (
        f'<article id="sign-{sign.id}"><h2>Sign {sign.id} {" ".join(map(_badge, sign.scripts))}</h2>'
        f"<ul>{''.join(map(_row, sign.rows))}</ul><dl>"
        + "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items() if value)
        + "</dl></article>\n"
    )


def _row(entries: Sequence[Entry]) -> str:
    return f"<li>{''.join(map(_line, entries))}</li>"


def _line(entry: Entry) -> str:
    line, notes = entry.line, [f"line {entry.id}"]
    if entry.is_added:
        notes.append("added")
    elif entry.original:
        notes.append(f"corrected from {entry.original.text or entry.original.script}")
    elif line.is_doubtful:
        notes.append("doubtful")
    notes += filter(None, [line.romanized, (line.meaning or {}).get("en")])
    crop, shape = "", "column" if line.vertical else "row"
    if entry.crop:
        crop = f'<img alt="" class="{shape}" src="data:image/jpeg;base64,{b64encode(entry.crop).decode()}">'
    text = " ".join(filter(None, [line.text, line.direction and line.direction.symbol]))
    return f"<div>{crop}<p>{_text(text)} <small>{_text(' · '.join(notes))}</small></p></div>"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _badge(script: str) -> str:
    blue, green, red = colour_of(script)
    return f'<b style="background:#{red:02x}{green:02x}{blue:02x}">{_text(script)}</b>'


def _text(text: str) -> str:
    return escape(printable(text))
