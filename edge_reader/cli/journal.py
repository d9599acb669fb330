"""`edge-reader journal`: list, search and export what was seen."""

from __future__ import annotations

import argparse
import sys
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, cast

from ..errors import SettingsError
from ..formats.atomic import atomic_writer
from ..journal import read_entries
from ..journal.exports import write_csv, write_geojson, write_jsonl, write_table
from ..journal.report import write_html
from .options import comma_list

WRITERS = {
    "table": write_table,
    "csv": write_csv,
    "jsonl": write_jsonl,
    "geojson": write_geojson,
    "html": write_html,
}


def moment(text: str) -> float:
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 2026-05-31 or '2026-05-31 14:30'") from None


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the file that was given to --journal")
    add = parser.add_argument_group("which sightings (default: all, oldest first)").add_argument
    add("--search", metavar="TEXT", help="those whose text contains this; case and spaces do not matter")
    add("--source", metavar="TEXT", help="those whose camera or file name contains this")
    add("--scripts", type=comma_list, metavar="LIST", help="those in these scripts, as in hangul,latin")
    add("--since", type=moment, metavar="TIME", help="from this local time, as in '2026-05-31 14:30'")
    add("--before", type=moment, metavar="TIME", help="up to this local time")
    add("--after", type=count, default=0, metavar="ID", help="those saved after this one")
    add("--last", type=count, metavar="N", help="only the newest N of those")
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=WRITERS, help="default: by the suffix of -o, a table on a terminal, or jsonl")
    add("-o", "--output", type=Path, metavar="FILE", help="write here, and not to standard output")


def run(args: argparse.Namespace) -> int:
    name = args.format or default_format(args.output)
    if args.output and args.output.exists() and args.file.exists() and args.output.samefile(args.file):
        raise SettingsError(f"{args.output} is the journal itself; export to another file")
    conditions = {
        key: getattr(args, key) for key in ("source", "scripts", "since", "before", "after", "last")
    }
    entries = read_entries(args.file, text=args.search, crops=name == "html", **conditions)
    # Read one entry first, so that a wrong journal fails before anything is written.
    first = list(islice(entries, 1))
    if args.output:
        # Excel takes a CSV file for UTF-8 only if it begins with a byte order mark.
        with atomic_writer(args.output, "utf-8-sig" if name == "csv" else "utf-8") as out:
            WRITERS[name](chain(first, entries), cast(TextIO, out))
    else:
        WRITERS[name](chain(first, entries), sys.stdout)
    if not first:
        hint = "; only sightings saved with --read have text" if args.search else ""
        print(f"edge-reader: no sightings found{hint}", file=sys.stderr)
    return 0


def default_format(output: Path | None) -> str:
    if output is None:
        return "table" if sys.stdout.isatty() else "jsonl"
    name = output.suffix.lower().removeprefix(".")
    if name not in WRITERS:
        raise SettingsError(f"{output}: end the name in .csv, .jsonl, .geojson or .html, or give --format")
    return name
