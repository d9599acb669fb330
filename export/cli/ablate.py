"""`edge-reader-export ablate`: what each part of the method is worth, as a Markdown table."""

from __future__ import annotations

import argparse
import sys
from itertools import chain
from pathlib import Path

from edge_reader.cli.options import comma_list
from edge_reader.cli.output import check_output
from edge_reader.errors import SettingsError
from edge_reader.finding.effort import look_up
from edge_reader.finding.model import BUNDLED, load_model
from edge_reader.formats.text import printable

from ..labels import Sample, read_folder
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
    add("--model", type=Path, metavar="DIR", help="the model to take apart")
    add("--limit", type=int, metavar="N", help="measure on only N pictures of each folder")
    add(
        "--train-limit",
        type=int,
        metavar="N",
        help=f"train on N pictures of each folder (default: {PICTURES}, and no limit with --study)",
    )
    add("--study", action="store_true", help="repeat the shop-sign study of Sabri et al. instead")
    add("--gate", type=Path, metavar="FILE.onnx", help="export that study's best pair, and measure it")
    add("--overwrite", action="store_true", help="let --gate replace a file that exists")


def run(args: argparse.Namespace) -> int:
    if args.gate and not args.study:
        raise SettingsError("--gate goes with --study")
    if args.train_limit is not None and args.train_limit < 1:
        raise SettingsError("--train-limit must be 1 or more")
    (_study if args.study else _ablate)(args)
    return 0


def _pictures(
    args: argparse.Namespace, train_limit: int | None
) -> tuple[list[list[Sample]], list[list[Sample]]]:
    """Those of each folder to train on, and to measure on."""
    measured = [spread(read_folder(folder), args.limit) for folder in args.folders]
    taught = [spread(read_folder(folder), train_limit) for folder in args.train]
    seen = {sample.picture.resolve() for samples in taught for sample in samples}
    if any(sample.picture.resolve() in seen for samples in measured for sample in samples):
        raise SettingsError("--train has pictures that are also measured, which would flatter its rows")
    return taught, measured


def _study(args: argparse.Namespace) -> None:
    if not args.train or args.only is not None or args.damage or args.model:
        raise SettingsError("--study needs --train, and does not go with --only, --damage or --model")
    if args.gate:
        check_output(args.gate, args.overwrite, "--gate")
    taught, measured = _pictures(args, args.train_limit)

    from ..papers.study.run import run_study  # scikit-learn is slow to import

    run_study(list(chain(*taught)), list(chain(*measured)), args.gate)


def _ablate(args: argparse.Namespace) -> None:
    model = load_model(args.model or BUNDLED / "default")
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
    taught, measured = _pictures(args, args.train_limit or PICTURES)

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
