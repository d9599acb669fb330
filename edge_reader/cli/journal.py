"""`edge-reader journal`: list, search, export and correct what was seen."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import SettingsError
from ..formats.atomic import atomic_writer
from ..journal import read_entries, read_signs
from ..journal.corrections import Span, delete_spans, import_corrections
from ..journal.exports import WRITERS
from ..journal.listings import LISTINGS
from ..journal.report import write_html
from ..journal.stamps import stamped
from ..journal.training import save_for_training
from .options import comma_list
from .output import check_output, say, standard_output

FILE_FORMATS = (*WRITERS, "xlsx", "html")
BY_DEFAULT = {"geojson": "sign", "html": "sign"}
ONLY_BY = {"geojson": ("sign", "line", "photo"), "html": ("sign",), "training": ("line",)}
CONDITIONS = ("text", "source", "scripts", "languages", "since", "before", "after", "last", "corrected")
MOST_IDS_SHOWN = 50


def moment(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.strip())
        time.timestamp()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 2026-05-31 or '2026-05-31 14:30'") from None
    return time


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def spans(text: str) -> list[Span]:
    found = [re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", word) for word in comma_list(text)]
    if not (found and all(found)):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 4,9-12")
    return [(int(match[1]), int(match[2] or match[1])) for match in found if match]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the file that was given to --journal")
    add = parser.add_argument_group("which ones (default: all, oldest first)").add_argument
    add(
        "--search",
        dest="text",
        metavar="TEXT",
        help="those whose text contains this, whatever its case and spaces",
    )
    add("--source", metavar="TEXT", help="those whose camera or file name contains this")
    add("--scripts", type=comma_list, metavar="LIST", help="those in these scripts, as in hangul,latin")
    add("--languages", type=comma_list, metavar="LIST", help="those in these languages, as in ko,ja")
    add("--since", type=moment, metavar="TIME", help="from this local time, as in '2026-05-31 14:30'")
    add("--before", type=moment, metavar="TIME", help="up to this local time")
    add("--after", type=count, metavar="ID", help="those saved after this one")
    add("--last", type=count, metavar="N", help="only the newest N of those")
    add("--corrected", action="store_true", default=None, help="those that were corrected")
    add = parser.add_argument_group("output").add_argument
    add("--by", choices=LISTINGS, help="what a row is (default: line, but sign in GeoJSON and HTML)")
    add(
        "--format",
        choices=(*FILE_FORMATS, "training"),
        help="default: by the suffix of -o, a table on a terminal, or jsonl",
    )
    add("-o", "--output", type=Path, metavar="PATH", help="write to this file (training: this folder)")
    add("--overwrite", action="store_true", default=None, help="let --output replace what exists")
    changes = parser.add_argument_group("changes")
    add = changes.add_mutually_exclusive_group().add_argument
    add(
        "--import",
        dest="edited",
        type=Path,
        metavar="TABLE",
        help="take the corrections in an exported .xlsx or CSV file",
    )
    add(
        "--delete",
        type=spans,
        metavar="IDS",
        help="delete these lines (or --by event) for good, as in 4,9-12",
    )
    changes.add_argument(
        "--delete-removed", action="store_true", help="with --import, delete the lines whose rows you removed"
    )
    changes.add_argument("--encoding", metavar="NAME", help="with --import, that of a CSV file, as in cp949")


def run(args: argparse.Namespace) -> int:
    journal = args.file.expanduser()
    conditions = {name: value for name in CONDITIONS if (value := getattr(args, name)) is not None}
    if (args.delete_removed or args.encoding) and not args.edited:
        raise SettingsError("--delete-removed and --encoding go with --import")
    deletable = (None, "line", "event") if args.delete else (None,)
    if not (args.edited or args.delete):
        export(journal, args, conditions)
    elif conditions or args.by not in deletable or args.format or args.output or args.overwrite:
        raise SettingsError("--import and --delete take no other option, but for --delete with --by event")
    elif args.edited:
        take_corrections(journal, args.edited, args.delete_removed, args.encoding)
    else:
        noun = LISTINGS[args.by or "line"].noun
        say(f"{noun} deleted: {delete_spans(journal, args.delete, noun)}")
    return 0


def export(journal: Path, args: argparse.Namespace, conditions: dict[str, Any]) -> None:
    name = args.format or default_format(args.output)
    by = args.by or BY_DEFAULT.get(name, "line")
    if by not in ONLY_BY.get(name, LISTINGS):
        raise SettingsError(f"the {name} format is by {' or '.join(ONLY_BY[name])}, not by {by}")
    if name == "training":
        if not args.output:
            raise SettingsError("the training format has two files for each line; give --output DIR")
        entries = read_entries(journal, crops=True, **conditions | {"corrected": True})
        saved = save_for_training(entries, args.output, overwrite=args.overwrite)
        return say(f"corrected lines saved in {args.output}: {saved}")
    if name == "xlsx" and not args.output:
        raise SettingsError("a workbook is not text; give --output FILE.xlsx")
    if args.output:
        if args.output.exists() and journal.exists() and args.output.samefile(journal):
            raise SettingsError(f"{args.output} is the journal itself; export to another file")
        check_output(args.output, args.overwrite)
    listing = LISTINGS[by]
    records = iter(listing.records(journal, **conditions))
    if name in ("csv", "xlsx") and by == "line":
        newest = (
            None if conditions else max((entry.id for entry in read_entries(journal, last=1)), default=None)
        )
        records = stamped(records, newest)
    # Read one record first, so that a wrong journal fails before anything is written.
    first = list(islice(records, 1))
    with opened(args.output, name) as out:
        if name == "html":
            write_html(partial(read_signs, journal, **conditions), out)
        elif name == "xlsx":
            from ..journal.workbook import write_xlsx  # Its library takes a tenth of a second to load.

            write_xlsx(listing, chain(first, records), out)
        else:
            WRITERS[name](listing, chain(first, records), out)
    if not first:
        say(f"no {listing.noun} found")
    return None


def default_format(output: Path | None) -> str:
    if output is None:
        return "table" if sys.stdout.isatty() else "jsonl"
    name = output.suffix.lower().removeprefix(".")
    if name not in FILE_FORMATS:
        raise SettingsError(
            f"{output}: end the name in .xlsx, .csv, .jsonl, .geojson or .html, or give --format"
        )
    return name


@contextmanager
def opened(output: Path | None, format_name: str) -> Iterator[Any]:
    if output is None:
        yield standard_output(format_name)
        return
    # Excel takes a CSV file for UTF-8 only if it begins with a byte order mark.
    with atomic_writer(output, {"csv": "utf-8-sig", "xlsx": None}.get(format_name, "utf-8")) as out:
        yield out


def take_corrections(journal: Path, edited: Path, delete_removed: bool, encoding: str | None) -> None:
    done = import_corrections(journal, edited, delete_removed=delete_removed, encoding=encoding)
    others = {"moved": done.moved, "added": done.added, "no longer in the journal": done.gone}
    more = "".join(f", {name}: {count}" for name, count in others.items() if count)
    say(f"lines corrected: {done.corrected}, deleted: {done.deleted}{more}")
    if done.converted:
        lines = ", ".join(map(str, done.converted[:MOST_IDS_SHOWN]))
        say(
            f"texts left alone because a spreadsheet seems to have taken them for numbers or dates: "
            f"{len(done.converted)} (ids {lines}); "
            "if you meant the change, start the text with an apostrophe, or format its cell as text"
        )
    if done.removed:
        say(
            f"lines kept whose rows were removed from the file: {done.removed}; "
            "to delete them for good, run this again with --delete-removed"
        )
    elif done.is_partial:
        say("the lines that are not in the file were kept; an x in the delete column deletes a line")
