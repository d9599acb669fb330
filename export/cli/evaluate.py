"""`edge-reader-export evaluate`: measure accuracy on labelled folders."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from tqdm import tqdm

from edge_reader import Detector
from edge_reader.cli.dispatch import FAILED
from edge_reader.cli.options import add_detector_options, reading_options
from edge_reader.cli.output import check_output
from edge_reader.errors import SettingsError
from edge_reader.formats.atomic import write_picture

from ..evaluate.evaluation import evaluate
from ..evaluate.report import to_record, to_text
from ..evaluate.sheet import draw_sheet
from ..labels import read_folder
from ..papers import report as paper_report
from ..papers.boxes import read_characters
from ..papers.measures import PaperTrial
from ..pictures import load_named, spread


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="pictures with their labels")
    add("--sheet", type=Path, metavar="FILE", help="draw the worst misses into this .jpg or .png")
    add("--overwrite", action="store_true", help="let --sheet replace a file that exists")
    add("--min-f", type=float, metavar="F", help="exit with status 1 if the mean F is lower")
    add("--limit", type=int, metavar="N", help="use only N pictures of each folder")
    add(
        "--character-boxes",
        type=Path,
        metavar="DIR",
        help="add the paper's measures, against a NAME.csv of x,y,width,height,character for each picture",
    )
    add("--json", action="store_true", help="print one JSON object, not tables")
    add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.min_f is not None and not 0 <= args.min_f <= 1:
        raise SettingsError("--min-f must be from 0 to 1")
    if args.sheet and args.sheet.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise SettingsError("--sheet must name a .jpg or .png file")
    folders = {str(folder): read_folder(folder) for folder in args.folders}
    inputs = (sample.picture.resolve() for samples in folders.values() for sample in samples)
    if args.sheet and args.sheet.resolve() in inputs:
        raise SettingsError(f"--sheet would overwrite {args.sheet}, which is one of the labelled pictures")
    if args.sheet:
        check_output(args.sheet, args.overwrite, "--sheet")
    picked = {name: spread(samples, args.limit) for name, samples in folders.items()}
    boxed = [sample for samples in picked.values() for sample in samples] if args.character_boxes else []
    boxes = [read_characters(args.character_boxes, sample.picture) for sample in boxed]

    options = reading_options(args)
    if boxed:
        options["characters"] = True
    detector = Detector(**options)
    evaluations = [
        evaluate(name, tqdm(samples, name, leave=False, disable=None), detector)
        for name, samples in picked.items()
    ]

    record = to_record(evaluations)
    tables = [to_text(record)]
    if boxed:
        paper = PaperTrial()
        for sample, truth in zip(tqdm(boxed, "characters", leave=False, disable=None), boxes, strict=True):
            paper.add(sample.labels, truth, detector.trace(load_named(sample.picture)))
        record["paper"] = paper_report.to_record(paper)
        tables.append(paper_report.to_text(record["paper"]))
    print(json.dumps(record) if args.json else "\n\n".join(tables))
    if args.sheet:
        write_picture(args.sheet, draw_sheet(miss for each in evaluations for miss in each.misses))
    if args.min_f is not None and (record["mean_f"] or 0) < args.min_f:
        print(f"The mean F, {record['mean_f'] or 0:.4f}, is below the floor of {args.min_f}", file=sys.stderr)
        return FAILED
    return 0
