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
from edge_reader.finding.model import BUNDLED
from edge_reader.scripts import script_of_label

from ..finder.recipe import RECIPES, TUNING_STEPS

MOST_SCRIPTS = 32
MOST_SEED = 2**32 - 1  # scikit-learn takes no larger one.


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
    steps = f"of the verifier; 0 for none (default: {default.steps}, and {TUNING_STEPS} with --from)"
    add("--steps", type=int, metavar="N", help=steps)
    base = parser.add_mutually_exclusive_group().add_argument
    base("--from", dest="base", metavar="DIR", help="go on from this model, or from `bundled`")
    base("--verifier-from", metavar="DIR", help="keep this model's verifier, and train the rest")
    add(
        "--signs",
        type=int,
        metavar="N",
        help=f"synthetic signs that --from mixes in (default: {default.signs})",
    )
    add("--even-if-worse", action="store_true", help="write a model that is worse than the one it came from")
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
        for name in ("trees", "steps", "signs", "limit", "seed", "jobs")
        if getattr(args, name) is not None
    }
    for name, value in given.items():
        if value < (least := int(name in ("trees", "limit", "jobs"))):
            raise SettingsError(f"--{name} is {value}; it must be {least} or more")
    if args.seed > MOST_SEED:
        raise SettingsError(f"--seed is {args.seed}; it must be {MOST_SEED} or less")
    scripts = None
    if args.scripts is not None:
        scripts = tuple(dict.fromkeys(str(script_of_label(name) or name.lower()) for name in args.scripts))
        if not 0 < len(args.scripts) <= MOST_SCRIPTS or not all(name.isidentifier() for name in args.scripts):
            raise SettingsError(f"--scripts takes 1 to {MOST_SCRIPTS} names, as in latin,hangul")
    if args.features is not None:
        for name in args.features or [""]:
            look_up("a feature group", name, GROUPS)
        given["groups"] = tuple(dict.fromkeys(args.features))
    if args.verifier_from is not None and (args.method != "default" or args.steps is not None):
        raise SettingsError(
            "--verifier-from keeps the model's verifier as it is, so it does not go with "
            "--method paper or --steps"
        )
    if args.method == "paper" and args.steps:
        raise SettingsError("--method paper has no verifier, so it does not go with --steps")
    if args.base is not None:
        if args.method != "default" or given.keys() & {"trees", "groups"} or args.steps == 0:
            raise SettingsError(
                "--from keeps the model's trees and trains its verifier, so it does not go with "
                "--method paper, --trees, --features or --steps 0"
            )
        given.setdefault("steps", TUNING_STEPS)
    elif args.signs is not None:
        raise SettingsError("--signs goes with --from; otherwise draw a folder of them with `synth`")

    from ..finder.run import Run, train

    if not sys.stderr.isatty():  # The bars are off, so the log shows the progress.
        logging.getLogger("edge_reader_export").setLevel(logging.INFO)
    recipe, verifier_only = replace(RECIPES[args.method], **given), args.verifier_from is not None
    base = _model_folder(args.verifier_from if verifier_only else args.base)
    train(Run(args.folders, args.out, recipe, scripts, base, verifier_only, args.even_if_worse))
    print(f"Wrote {args.out}. Use it with: edge-reader detect --model {args.out} PICTURE", file=sys.stderr)
    return 0


def _model_folder(name: str | None) -> Path | None:
    if name is None:
        return None
    return BUNDLED / "default" if name == "bundled" else Path(name)
