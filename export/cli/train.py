"""`edge-reader-export train`: from folders of labelled pictures to a model folder."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from dataclasses import replace
from pathlib import Path

from edge_reader.cli.options import comma_list
from edge_reader.errors import SettingsError
from edge_reader.finding.classify.features import GROUPS
from edge_reader.finding.effort import look_up

from ..train.recipe import RECIPES

MOST_SCRIPTS = 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, RECIPES["default"]
    add(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="pictures with ICDAR-MLT, LabelMe or Label.txt labels",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="the model folder to make")
    add("--method", choices=RECIPES, default="default", help="`paper` trains the pipeline as published")
    add("--scripts", type=comma_list, metavar="LIST", help=f"default: {','.join(default.scripts)}")
    add("--features", type=comma_list, metavar="LIST", help=f"any of {','.join(GROUPS)}")
    add("--trees", type=int, metavar="N", help=f"of AdaBoost (default: {default.trees})")
    add("--steps", type=int, metavar="N", help=f"of the verifier; 0 for none (default: {default.steps})")
    add("--verifier-from", type=Path, metavar="DIR", help="keep this model's verifier, and train the rest")
    add(
        "--limit",
        type=int,
        metavar="N",
        help="a quick run on N pictures of each folder, without altered copies",
    )
    add("--seed", type=int, default=0, metavar="N")
    add("--jobs", type=int, default=min(os.cpu_count() or 1, 4), metavar="N", help="cores to use")


def run(args: argparse.Namespace) -> int:
    given = {
        name: getattr(args, name)
        for name in ("trees", "steps", "limit", "seed", "jobs")
        if getattr(args, name) is not None
    }
    for name, value in given.items():
        if value < (least := int(name in ("trees", "limit", "jobs"))):
            raise SettingsError(f"--{name} is {value}; it must be {least} or more")
    if args.scripts is not None:
        given["scripts"] = tuple(dict.fromkeys(args.scripts))
        if not 0 < len(args.scripts) <= MOST_SCRIPTS or not all(name.isidentifier() for name in args.scripts):
            raise SettingsError(f"--scripts takes 1 to {MOST_SCRIPTS} names, as in latin,hangul")
    if args.features is not None:
        for name in args.features or [""]:
            look_up("a feature group", name, GROUPS)
        given["groups"] = tuple(dict.fromkeys(args.features))

    from ..train.run import train

    if not sys.stderr.isatty():  # The bars are off, so the log shows the progress.
        logging.getLogger("edge_reader_export.train").setLevel(logging.INFO)
    train(args.folders, args.out, replace(RECIPES[args.method], **given), args.verifier_from)
    print(f"Wrote {args.out}. Use it with: edge-reader detect --model {args.out} PICTURE", file=sys.stderr)
    return 0
