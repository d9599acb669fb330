"""Compares the blob sources on clean and on spoilt photos, through the whole finder.

python -m edge_reader_export.study.sources FOLDER...
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from time import process_time

import numpy as np
from tqdm import tqdm

from edge_reader import EdgeReaderError
from edge_reader.finding.blobs.ink import Ink
from edge_reader.finding.methods import SOURCES, Method
from edge_reader.finding.pipeline import Finder
from edge_reader.finding.scaling import Pyramid
from edge_reader.options import Options

from ..labels import Sample, read_folder
from ..pictures import load_named
from ..scoring import Tally, match
from .spoil import SPOILERS


def with_boards(pyramid: Pyramid) -> Ink:
    """The default source's ink and the signboards' together."""
    return Ink([layer for name in ("pyramid", "signboard") for layer in SOURCES[name](pyramid).layers])


def measure(
    finders: Mapping[str, Finder], sets: Sequence[Sequence[Sample]], spoiler: str
) -> dict[str, tuple[float, float]]:
    """For each finder, the mean of the sets' F, and its milliseconds of CPU time a picture."""
    rng = np.random.default_rng(0)
    tallies: dict[str, list[Tally]] = {name: [Tally()] * len(sets) for name in finders}
    seconds = defaultdict(list)
    for index, samples in enumerate(sets):
        for sample in tqdm(samples, spoiler, unit="picture", leave=False, disable=None):
            picture = load_named(sample.picture, full_size=True)
            # A very large photo is loaded at a reduced size, and its labels are in the full one.
            spoilt = replace(picture, pixels=SPOILERS[spoiler](np.atleast_3d(picture.pixels), rng))
            for name, finder in finders.items():
                start = process_time()
                lines = finder.detect(spoilt).lines
                seconds[name].append(process_time() - start)
                tallies[name][index] += match(sample.labels, lines)
    return {name: (fmean(t.f for t in tallies[name]), 1e3 * fmean(seconds[name])) for name in finders}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compare the blob sources under blur, glare and shadow.")
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="F is the mean over these")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth picture")
    args = parser.parse_args(argv)
    if args.every < 1:
        parser.error("--every must be 1 or more")
    finders = {name: Finder(method=Method(find_ink=source)) for name, source in SOURCES.items()}
    finders |= {
        "thorough": Finder(Options("thorough")),
        "thorough+signboard": Finder(Options("thorough"), method=Method(find_ink=with_boards)),
    }
    try:
        sets = [read_folder(folder)[:: args.every] for folder in args.folders]
        figures = {spoiler: measure(finders, sets, spoiler) for spoiler in SPOILERS}
    except EdgeReaderError as error:
        raise SystemExit(str(error)) from None
    print(f"{'source':18}", *(f"{spoiler:>7}" for spoiler in SPOILERS), "     ms")
    for name in finders:
        print(f"{name:18}", *(f"{column[name][0]:7.3f}" for column in figures.values()), end=" ")
        print(f"{figures['clean'][name][1]:7.1f}")


if __name__ == "__main__":
    main()
