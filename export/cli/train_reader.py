"""`edge-reader-export train-reader`: from fonts, word lists and labelled pictures to a recogniser."""

from __future__ import annotations

import argparse
import logging
import sys
from pathlib import Path

from edge_reader.errors import SettingsError
from edge_reader.reading.recogniser import BUNDLED

FROM_NOTHING, GOING_ON = (15_400, 1.0), (1000, 0.15)
"""The steps, and the share of the full learning rate."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="*", type=Path, metavar="FOLDER", help="labelled photos, or labelled crops of lines")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to make")
    add("--from", dest="start", metavar="DIR", help="go on from this recogniser, or from `bundled`")
    add("--words", type=Path, metavar="DIR", help="word lists, each named for its language")
    add("--characters", default="", metavar="TEXT", help="further characters to learn")
    add("--steps", type=int, metavar="N", help=f"default: {FROM_NOTHING[0]}, or {GOING_ON[0]} with --from")
    add(
        "--rate",
        type=float,
        metavar="R",
        help=f"of learning (default: {FROM_NOTHING[1]}, or {GOING_ON[1]} with --from)",
    )
    add("--checkpoint", type=Path, metavar="DIR", help="where to save and resume (default: OUT.checkpoint)")
    add("--even-if-worse", action="store_true", help="write it even if it reads less than the one of --from")
    add("--seed", type=int, default=0, metavar="N")
    add("--jobs", type=int, default=1, metavar="N", help="cores to use")


def run(args: argparse.Namespace) -> int:
    steps, rate = GOING_ON if args.start else FROM_NOTHING
    steps, rate = steps if args.steps is None else args.steps, rate if args.rate is None else args.rate
    if steps < 1 or args.jobs < 1 or not 0 < rate <= 2:
        raise SettingsError("--steps and --jobs must be 1 or more, and --rate above 0 and at most 2")
    start = args.start and (BUNDLED if args.start == "bundled" else Path(args.start))
    checkpoint = args.checkpoint or Path(f"{args.out.resolve()}.checkpoint")

    from ..recogniser.run import Recipe, train_reader

    logging.getLogger("edge_reader_export").setLevel(logging.INFO)
    recipe = Recipe(
        args.folders,
        args.words,
        start,
        args.characters,
        steps,
        rate,
        args.seed,
        args.jobs,
        args.even_if_worse,
    )
    train_reader(recipe, args.out, checkpoint)
    print(f"Wrote {args.out}. Use it with: edge-reader detect --model {args.out} PICTURE", file=sys.stderr)
    return 0
