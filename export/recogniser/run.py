"""From fonts, word lists and labelled photos to a recogniser's folder: the steps in order."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count, islice
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch

from edge_reader.errors import SettingsError
from edge_reader.reading import recogniser
from edge_reader.reading.language import Steering
from edge_reader.reading.strips import HEIGHT, STRIDE, Kind

from ..synth.fonts import FontError, faces_for, glyph
from ..training.checkpoint import Checkpoint
from ..training.destination import check_destination, drafting, refuse_if_worse
from ..training.optimiser import best_device
from . import calibration, comparison, eight_bit
from .alphabet import EVERYDAY, SCRIPTS, as_read, is_foreign
from .batches import Batches
from .comparison import KnownLine
from .examples import Examples
from .fitting import Schedule, fit
from .language import count_grams, extended
from .network import CHANNELS, Recogniser, new_recogniser
from .photos import load_photos
from .texts import LANGUAGES, Texts, read_lists, system_lists, transcript_lists

log = logging.getLogger(__name__)

MOST_CHARACTERS = 60_000
"""The character model numbers them in 16 bits."""
ROWS_AND_REPEATS = {"cpu": (4, 1), "cuda": (40, 3)}
"""The rows of a batch on each kind of device, and how often a batch is shown."""
FEWEST_TO_CALIBRATE = 80
"""With fewer held-out pictures, the starting model's calibration is better than a new one."""
NUMBERED_PER_DRAWN = 4
"""Lines of a word and a number, for each other drawn line. A glossary is asked about few of them."""


@dataclass(frozen=True)
class Recipe:
    folders: Sequence[Path]
    words: Path | None
    start: Path | None
    """A recogniser to go on from."""
    characters: str
    """Further characters to learn."""
    steps: int
    rate: float
    seed: int = 0
    jobs: int = 1
    even_if_worse: bool = False
    language_lines: int = 1_500_000
    drawn_trials: int = 2500
    drawn_tests: int = 600
    sample_rows: int = 24
    """Rows of strips that show the range of each layer's numbers."""


def train_reader(recipe: Recipe, out: Path, checkpoint_folder: Path) -> None:
    """Train a recogniser and write it to `out`. With a model to start from, print how the two compare."""
    model_path, checkpoint_path = out.resolve(), checkpoint_folder.resolve()
    if model_path.is_relative_to(checkpoint_path) or checkpoint_path.is_relative_to(model_path):
        raise SettingsError("neither --checkpoint nor --out may lie in the other; name two folders")
    check_destination(out)
    cv2.setNumThreads(1)
    examples = gather(recipe)
    alphabet, labels = examples.texts.alphabet, [crop.text for crop in examples.photos.crops]
    # The steps and the cores may change on the way.
    inputs = recipe.folders, recipe.words, recipe.start, recipe.rate, recipe.seed, alphabet, labels
    checkpoint = Checkpoint(checkpoint_folder, [repr(inputs).encode()])

    torch.manual_seed(recipe.seed)
    sample = Batches(examples, recipe.sample_rows, recipe.seed)[-1].pixels.numpy()
    model = (
        eight_bit.read_networks(recipe.start, alphabet, sample) if recipe.start else new_recogniser(alphabet)
    )
    rows, repeats = ROWS_AND_REPEATS[best_device().type]
    schedule = Schedule(recipe.steps, recipe.rate, repeats, recipe.jobs)
    model = fit(model, Batches(examples, rows, recipe.seed), schedule, checkpoint)

    with drafting(out) as draft:
        write_folder(draft, model, sample, examples, recipe)
        if recipe.start:
            tests = {
                comparison.OWN: [
                    KnownLine(crop.pixels, crop.text, crop.quad) for crop in examples.photos.tests
                ],
                comparison.DRAWN: list(islice(drawn_lines(examples, "comparison"), recipe.drawn_tests)),
            }
            standings = comparison.compare(recipe.start, draft, tests)
            print(*standings, sep="\n")
            losses = () if recipe.even_if_worse else comparison.losses_of(standings)
            refuse_if_worse(
                losses, out, recipe.start, checkpoint.folder, "add photos or fonts, or lower --rate"
            )
    checkpoint.remove()


def gather(recipe: Recipe) -> Examples:
    """All that the recipe learns from. Without word lists, a model's alphabet grows only as asked."""
    given = _further_characters(recipe.characters)
    _check_fonts(given)
    grows = bool(recipe.words or not recipe.start)
    known = recogniser.Recogniser(recipe.start).alphabet if recipe.start else ""
    known += EVERYDAY if grows else recogniser.UNKNOWN
    lists = [*(read_lists(recipe.words) if recipe.words else ()), *system_lists()]
    photos = load_photos(recipe.folders)
    lists += transcript_lists(crop.text for crop in photos.crops)
    further = _provenance(recipe.start).get("further_characters", "") + given
    texts = Texts(lists, known, further, grows=grows)
    if len(texts.alphabet) > MOST_CHARACTERS:
        raise SettingsError(
            f"that makes {len(texts.alphabet)} characters, and a recogniser takes {MOST_CHARACTERS}"
        )
    if unknown := {c for crop in photos.crops for c in crop.text if c.isalnum()} - set(texts.alphabet):
        log.warning(
            "the labels' %s are learnt as unknown, unless named in --characters", "".join(sorted(unknown))
        )
    return Examples(texts, photos)


def write_folder(
    folder: Path, model: Recogniser, sample: np.ndarray, examples: Examples, recipe: Recipe
) -> None:
    """Write the networks, the character model and the manifest. `sample` is the pixels of a batch."""
    texts, photos = examples.texts, examples.photos
    start = recogniser.Recogniser(recipe.start) if recipe.start else None
    score_step = eight_bit.write_networks(model, sample, folder)
    if start and not recipe.words:
        grams = extended(start.grams, texts.alphabet)
    else:
        rng = Random(recipe.seed)
        lines = [texts.line(rng, texts.languages(rng), random=False)[0] for _ in range(recipe.language_lines)]
        grams = count_grams(lines, texts.alphabet)
    grams.save(folder / recogniser.LANGUAGE)

    def write_manifest(steering: Steering, weights: dict[str, float]) -> None:
        manifest = {
            "format": recogniser.FORMAT,
            "height": HEIGHT,
            "stride": STRIDE,
            "channels": CHANNELS,
            "score_step": score_step,
            "scripts": SCRIPTS,
            "steering": asdict(steering),
            "calibration": weights,
            "trained_on": {
                "folders": [each.name for each in recipe.folders],
                "crops": len(photos.crops),
                "words": sorted({words.name for words in texts.lists}),
                "steps": recipe.steps,
                "seed": recipe.seed,
                "further_characters": texts.further,
                "went_on_from": _provenance(recipe.start) or None,
            },
            "alphabet": texts.alphabet,
        }
        (folder / recogniser.MANIFEST).write_text(
            json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", "utf-8"
        )

    if start and len(photos.held_out) < FEWEST_TO_CALIBRATE:
        write_manifest(start.steering, start.calibration)
    else:
        write_manifest(Steering(), {})  # Calibration reads with the folder.
        drawn = (
            (line.pixels, line.text)
            for line in islice(drawn_lines(examples, "calibration"), recipe.drawn_trials)
        )
        numbered = islice(numbered_lines(examples, "calibration"), recipe.drawn_trials * NUMBERED_PER_DRAWN)
        write_manifest(*calibration.calibrate(folder, photos.held_out, drawn, numbered))


def drawn_lines(examples: Examples, seed: str) -> Iterator[KnownLine]:
    """Upright rows of real words, and strips with nothing that we read."""
    rng, real_words = Random(seed), Examples(examples.texts, examples.photos, random_words=False)
    for example in (real_words.coloured(rng) for _ in count()):
        if example.kind in (Kind.ROW, Kind.OTHER_SCRIPT, Kind.NOT_TEXT) and not example.is_photo:
            yield KnownLine(np.ascontiguousarray(example.strip), example.text)


def numbered_lines(examples: Examples, seed: str) -> Iterator[tuple[np.ndarray, str]]:
    """Rows of one word and a number."""
    rng = Random(seed)
    for example in filter(None, (examples.numbered(rng) for _ in count())):
        yield np.ascontiguousarray(example.strip), example.text


def _further_characters(given: str) -> str:
    text = as_read(given)
    characters = [c for c in dict.fromkeys(text + text.upper() + text.lower()) if not c.isspace()]
    if foreign := list(filter(is_foreign, characters)):
        raise SettingsError(f"--characters takes Latin, Hangul, Han, kana and marks, not {' '.join(foreign)}")
    return "".join(characters)


def _check_fonts(further: str) -> None:
    if missing := [language for language in LANGUAGES if not faces_for(language)]:
        raise FontError(f"no installed font writes {', '.join(missing)}: apt install fonts-noto-cjk")
    faces = [face for language in LANGUAGES for face in faces_for(language).items]
    if undrawn := [c for c in further if not any(glyph(face, c) for face in faces)]:
        raise FontError(f"no installed font has {' '.join(undrawn)}")


def _provenance(folder: Path | None) -> dict:
    return json.loads((folder / recogniser.MANIFEST).read_bytes()).get("trained_on") or {} if folder else {}
