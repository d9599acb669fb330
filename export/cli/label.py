"""`edge-reader-export label`: label photos for training."""

from __future__ import annotations

import argparse
import logging
import sys
from pathlib import Path

from tqdm import tqdm

from edge_reader.cli.batch.inputs import find_inputs
from edge_reader.cli.dispatch import FAILED
from edge_reader.cli.options import comma_list
from edge_reader.errors import PictureError, SettingsError
from edge_reader.formats.text import printable

from ..labelling.folder import add_photo
from ..labelling.labeller import Labeller
from ..labelling.sheets import take_transcripts, unsure_crops, write_sheets

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("photos", nargs="*", metavar="PHOTOS", help="photos, or folders of them")
    add("--out", type=Path, required=True, metavar="DIR", help="where the pictures and their labels go")
    add(
        "--scripts",
        type=comma_list,
        metavar="LIST",
        help="all that the photos show, as in hangul,latin,digit",
    )
    add("--sheets", type=Path, metavar="DIR", help="draw the unsure lines there, on numbered sheets")
    add(
        "--transcripts",
        type=Path,
        metavar="FILE",
        help="take back those sheets' texts: a number and a text a row",
    )


def run(args: argparse.Namespace) -> int:
    if args.transcripts and not args.sheets:
        raise SettingsError("--transcripts needs --sheets, the folder of the sheets that were transcribed")
    if not (args.photos or args.sheets):
        raise SettingsError("name the photos to label, or give --sheets")
    if args.sheets and args.sheets.resolve().is_relative_to(args.out.resolve()):
        raise SettingsError("--sheets must lie outside --out, which is for labelled pictures alone")
    failures = _label(args.photos, args.out, args.scripts) if args.photos else 0
    if args.transcripts:
        taken, refused = take_transcripts(args.transcripts, args.out, args.sheets)
        print(f"Took {taken} transcripts into {args.out}", file=sys.stderr)
        if refused:
            log.warning("left out %s, whose labels have changed since", ", ".join(map(str, refused)))
    elif args.sheets:
        crops = unsure_crops(args.out)
        write_sheets(crops, args.out, args.sheets)
        print(f"Drew {len(crops)} unsure lines in {args.sheets}", file=sys.stderr)
    return FAILED if failures else 0


def _label(paths: list[str], out: Path, scripts: list[str] | None) -> int:
    """Returns how many photos could not be read."""
    inputs = [
        item for item in find_inputs(paths) if not Path(item.source).resolve().is_relative_to(out.resolve())
    ]
    if not inputs:
        raise SettingsError("the photos lie inside --out; name another folder for the labelled pictures")
    labeller, added, failures = Labeller(tuple(scripts) if scripts else None), 0, 0
    for item in tqdm(inputs, unit=" photos", disable=None):
        try:
            if item.error:
                raise PictureError(item.error)
            added += add_photo(Path(item.source), out, labeller)
        except (PictureError, OSError) as error:
            log.warning("%s", printable(f"{item.source}: {getattr(error, 'strerror', error)}"))
            failures += 1
    kept = len(inputs) - added - failures
    print(
        f"Labelled {added} photos in {out}; {kept} had labels already, and {failures} failed", file=sys.stderr
    )
    return failures
