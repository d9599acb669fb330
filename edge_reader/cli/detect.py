"""`edge-reader detect`: the lines in files, folders or standard input."""

from __future__ import annotations

import argparse
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from ..errors import OutputError, PictureError, SettingsError
from ..formats.catalogue import FORMATS
from ..formats.labels import cache_of, seed_cache
from ..formats.report import Failure, Report
from ..images.files import digest_of
from ..journal import Journal
from ..journal.query import read_digests
from ..workers import usable_cores
from .batch.drawings import Folders
from .batch.inputs import STDIN, Input, drain, find_inputs
from .batch.progress import with_progress
from .batch.worker import Outcome, Plan, Worker
from .cores import share_cores
from .dispatch import FAILED
from .options import add_detector_options, reading_options
from .output import check_output, discard_output, say, standard_output
from .signals import StopSignals, interrupt

FORMAT_OF_SUFFIX = {".csv": "csv", ".hocr": "hocr"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a picture, a folder, or - for standard input"
    )
    parser.add_argument(
        "-j", "--jobs", type=job_count, nargs="?", const="all", metavar="N",
        help="work on N pictures at once; `all` is one a core (default: as cores and memory allow)",
    )  # fmt: skip
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, help="default: table on a terminal, jsonl in a pipe")
    add("-o", "--output", type=Path, metavar="PATH", help="write to this file (icdar, labelme: this folder)")
    add("--overwrite", action="store_true", help="let outputs replace files that exist")
    add("--overlay", type=Path, metavar="DIR", help="draw each result, coloured by script")
    add("--crops", type=Path, metavar="DIR", help="save each line, straightened")
    add("--debug", type=Path, metavar="DIR", help="draw each stage of the detector")
    add("--journal", type=Path, metavar="FILE", help="add each photo, once, with its signs, to a journal")
    add("--resume", action="store_true", help="pass over the photos that the journal has already")
    add_detector_options(parser)


def job_count(text: str) -> int:
    if text in ("all", "0"):
        return usable_cores()
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a number or `all`, not {text!r}")
    return int(text)


def run(args: argparse.Namespace) -> int:
    plan = make_plan(args)
    inputs = find_inputs(args.paths)
    check_destination(args, plan, inputs)
    named = len(inputs)
    if args.resume:
        inputs = not_yet_in(args.journal, inputs)
    jobs, threads = share_cores(len(inputs), args.jobs, args.threads)
    worker = Worker(replace(plan, detector_options=plan.detector_options | {"threads": threads}))
    for folder in filter(None, [*plan.folders, plan.labels]):
        make_folder(folder)

    with ExitStack() as stack:
        # A polite kill unwinds as Ctrl-C does, which clears away the file being written.
        stack.enter_context(StopSignals()).call(interrupt)
        outcomes: Iterable[Outcome] = map(worker, map(drain, inputs))
        if jobs > 1:
            from .batch.pool import Pool

            # It comes before the journal and the progress bar, whose threads would rule out a fork.
            outcomes = stack.enter_context(closing(Pool(worker, jobs))).map(map(drain, inputs))
        journal = stack.enter_context(Journal(args.journal)) if args.journal else None
        tally = Tally(journal)
        outcomes = stack.enter_context(closing(with_progress(outcomes, len(inputs))))
        try:
            write(tally.reports(outcomes), plan, args.output)
        except BrokenPipeError:
            if not (journal or any(plan.folders)):
                raise
            # The pipe's reader has seen enough, but the journal and the drawings were asked for too.
            discard_output()
            deque(tally.reports(outcomes), maxlen=0)
    if journal and (repeats := journal.repeats + named - len(inputs)):
        say(f"photos that the journal had already: {repeats}")
    if tally.failures and len(inputs) > 1:
        say(f"{tally.failures} of {len(inputs)} inputs failed")
    return FAILED if tally.failures else 0


def make_plan(args: argparse.Namespace) -> Plan:
    if args.output:
        default = FORMAT_OF_SUFFIX.get(args.output.suffix.lower(), "jsonl")
    else:
        default = "table" if sys.stdout.isatty() else "jsonl"
    name = args.format or default
    return Plan(
        reading_options(args),
        name,
        labels=args.output if FORMATS[name].suffix_each else None,
        overwrite=args.overwrite,
        folders=Folders(args.overlay, args.crops, args.debug),
        journal=args.journal is not None,
    )


def check_destination(args: argparse.Namespace, plan: Plan, inputs: list[Input]) -> None:
    """Before any work is done."""
    output: Path | None = args.output
    if args.paths.count(STDIN) > 1:
        raise SettingsError("standard input holds one picture; give - once")
    if args.resume and not args.journal:
        raise SettingsError("--resume needs --journal")
    if args.resume and output and output.is_file():
        raise SettingsError(f"--resume would leave out the results that {output} has; name another file")
    if FORMATS[plan.format].suffix_each:
        if not output and len(inputs) > 1:
            raise SettingsError(f"the {plan.format} format has a file for each picture; give --output DIR")
    elif output:
        others = [item.source for item in inputs] + ([args.journal] if args.journal else [])
        if os.path.realpath(output) in map(os.path.realpath, others):
            raise SettingsError(f"--output {output} is also an input or the journal")
        check_output(output, plan.overwrite)
        cache = cache_of(output) if plan.format == "paddle" else None
        if cache and cache.exists() and cache.stat().st_size:
            check_output(cache, plan.overwrite)
        for item in inputs if output.exists() else ():
            if item.error or not (item.source == STDIN or Path(item.source).exists()):
                raise OutputError(
                    f"{item.source}: {item.error or 'no such file'}; {output} is left as it was"
                )


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder {folder}: {error.strerror}") from error


def not_yet_in(journal: Path, inputs: list[Input]) -> list[Input]:
    known = read_digests(journal) if journal.expanduser().exists() else set()

    def is_known(item: Input) -> bool:
        with suppress(PictureError):  # The worker will report it.
            return (
                bool(known)
                and item.source != STDIN
                and Path(item.source).is_file()
                and digest_of(item.source) in known
            )
        return False

    return list(filterfalse(is_known, inputs))


class Tally:
    """Sees each outcome on its way to the writer."""

    def __init__(self, journal: Journal | None) -> None:
        self.journal = journal
        self.failures = 0

    def reports(self, outcomes: Iterable[Outcome]) -> Iterator[Report | Failure]:
        for outcome in outcomes:
            if self.journal:
                for photo in outcome.photos:
                    self.journal.add(photo, wait=True)
            for report in outcome.reports:
                if isinstance(report, Failure):
                    self.failures += 1
                    say(f"{report.source}: {report.error}")
                yield report
            sys.stdout.flush()


def write(reports: Iterable[Report | Failure], plan: Plan, output: Path | None) -> None:
    if plan.labels:
        deque(reports, maxlen=0)  # The workers write these files.
    elif output:
        save(sparing(output, reports) if output.exists() else reports, plan.format, output)
    else:
        FORMATS[plan.format].write(reports, standard_output(plan.format))


def save(reports: Iterable[Report | Failure], format_name: str, output: Path) -> None:
    FORMATS[format_name].save(reports, output)
    if format_name == "paddle":
        seed_cache(output)


def sparing(output: Path, reports: Iterable[Report | Failure]) -> Iterator[Report | Failure]:
    """Pass the reports on, but do not let a run with no result replace the results of an earlier one."""
    succeeded = False
    for report in reports:
        succeeded |= isinstance(report, Report)
        yield report
    if not succeeded:
        raise OutputError(f"no input could be read; {output} is left as it was")
