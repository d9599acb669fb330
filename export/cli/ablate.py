"""`edge-reader-export ablate`: what each part of the method is worth, as a Markdown table."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from edge_reader.cli.options import comma_list
from edge_reader.errors import SettingsError
from edge_reader.finding.effort import look_up
from edge_reader.finding.model import BUNDLED, load_model
from edge_reader.formats.text import printable

from ..labels import read_folder
from ..papers.ablation import DEFAULT, list_rows, measure, to_markdown, with_baselines
from ..papers.damage import DAMAGE
from ..papers.variants import PICTURES, Variants
from ..pictures import spread


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="labelled pictures to measure on")
    add("--train", nargs="+", type=Path, default=[], metavar="FOLDER", help="for the rows that need training")
    add("--only", type=comma_list, metavar="LIST", help="these rows and their baselines, as in sobel,greedy")
    add(
        "--damage", type=comma_list, default=(), metavar="LIST", help=f"also measure under {','.join(DAMAGE)}"
    )
    add("--model", type=Path, default=BUNDLED / "default", metavar="DIR", help="the model to take apart")
    add("--limit", type=int, metavar="N", help="measure on only N pictures of each folder")
    add(
        "--train-limit",
        type=int,
        default=PICTURES,
        metavar="N",
        help="train on N pictures of each folder (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    model = load_model(args.model)
    rows = list_rows(model)
    kinds = {name: look_up("a damage", name, DAMAGE) for name in args.damage}
    if args.only is not None:
        for name in args.only or [""]:
            look_up("a row", name, rows)
        rows = with_baselines(args.only, rows)
    if not args.train and (untrained := ", ".join(name for name, row in rows.items() if row.trains)):
        if args.only is not None:
            raise SettingsError(f"these rows need --train: {untrained}")
        print(f"Without --train, these rows are left out: {untrained}", file=sys.stderr)
        rows = {name: row for name, row in rows.items() if not row.trains}
    if args.train_limit < 1:
        raise SettingsError("--train-limit must be 1 or more")
    measured = [spread(read_folder(folder), args.limit) for folder in args.folders]
    taught = [spread(read_folder(folder), args.train_limit) for folder in args.train]
    seen = {sample.picture.resolve() for samples in taught for sample in samples}
    if any(sample.picture.resolve() in seen for samples in measured for sample in samples):
        raise SettingsError("--train has pictures that are also measured, which would flatter its rows")

    variants, detectors = Variants(model, taught), {}
    for name, row in rows.items():
        if row.trains:
            print(f"Training: {name}", file=sys.stderr)
        detectors[name] = row.build(variants)
    figures = measure(detectors, measured)
    damaged = {name: measure(detectors, measured, damage) for name, damage in kinds.items()}
    print(to_markdown(rows, figures, [printable(folder.resolve().name) for folder in args.folders], damaged))
    ms = 1e3 * figures[DEFAULT].seconds / sum(map(len, measured))
    print(f"Time is CPU time over the default's, which was {ms:.1f} ms a picture.", file=sys.stderr)
    return 0
