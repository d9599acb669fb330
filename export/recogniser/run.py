"""From fonts, word lists and labelled photos to a recogniser's folder: the steps in order."""

from __future__ import annotations

import json
import logging
import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch

from edge_reader.errors import SettingsError
from edge_reader.reading import recogniser
from edge_reader.reading.language import Steering
from edge_reader.reading.strips import Kind
from edge_reader.scripts import script_of_character

from ..finder.folder import check_destination
from ..synth.chance import pick
from . import calibration, eight_bit
from .alphabet import EVERYDAY, fold
from .batches import REAL_WORDS, Batches
from .fitting import fit
from .language import count_grams, extended
from .lettering import check_fonts
from .network import Recogniser, glyph_pictures, new_recogniser
from .photos import Photos, load_photos
from .texts import LANGUAGES, Texts, read_lists, system_lists, transcript_lists

log = logging.getLogger(__name__)

MOST_CHARACTERS = 60_000
"""The character model numbers them in 16 bits."""


@dataclass(frozen=True)
class Recipe:
    folders: Sequence[Path]
    words: Path | None
    start: Path | None
    """A recogniser to go on from."""
    characters: str
    """Further ones to learn."""
    steps: int
    rate: float
    seed: int = 0
    jobs: int = 1
    language_lines: int = 1_500_000
    drawn_trials: int = 1500
    sample_rows: int = 16
    """Rows of strips that show the range of each layer's numbers."""


def train_reader(recipe: Recipe, out: Path, checkpoint: Path) -> None:
    check_destination(out)
    given = _further_characters(recipe.characters)
    check_fonts(given)
    cv2.setNumThreads(1)
    start = recogniser.Recogniser(recipe.start) if recipe.start else None
    lists = [*(read_lists(recipe.words) if recipe.words else ()), *system_lists()]
    photos = load_photos(recipe.folders)
    known = start.alphabet if start else EVERYDAY
    earlier = _provenance(recipe.start) if recipe.start else {}
    further = "".join(dict.fromkeys(earlier.get("further_characters", "") + given))
    texts = Texts([*lists, *transcript_lists(crop.text for crop in photos.crops)], further)
    alphabet = "".join(dict.fromkeys(known + further + ("" if start else texts.common_characters())))
    if len(alphabet) > MOST_CHARACTERS:
        raise SettingsError(
            f"that makes {len(alphabet)} characters, and a recogniser takes {MOST_CHARACTERS}"
        )
    if unknown := {c for crop in photos.crops for c in crop.text if c.isalnum()} - set(alphabet):
        log.warning(
            "leaving out the labels with %s; name these in --characters to learn them",
            "".join(sorted(unknown)),
        )
    batches = Batches(texts, photos, alphabet)
    _claim_checkpoint(checkpoint, recipe, alphabet, photos)

    torch.manual_seed(recipe.seed)
    torch.set_num_threads(recipe.jobs)
    rows = batches.draw(Random("sample"), recipe.sample_rows).pixels
    model = _restored(recipe.start, known, alphabet, rows) if recipe.start else new_recogniser(alphabet)
    model = fit(model, batches, recipe.steps, recipe.rate, recipe.seed, checkpoint)

    with tempfile.TemporaryDirectory(dir=out.resolve().parent) as scratch:
        draft = Path(scratch, "reader")
        draft.mkdir()
        eight_bit.write_networks(model, rows, draft)
        if start and not recipe.words:
            extended(start.grams, alphabet).save(draft / recogniser.LANGUAGE)
        else:
            rng = Random(recipe.seed)
            lines = [
                texts.line(rng, pick(rng, LANGUAGES), random=False) for _ in range(recipe.language_lines)
            ]
            count_grams(lines, alphabet).save(draft / recogniser.LANGUAGE)
        provenance = {
            "folders": [folder.name for folder in recipe.folders],
            "crops": len(photos.crops),
            "words": texts.names,
            "steps": recipe.steps,
            "seed": recipe.seed,
            "further_characters": further,
            "went_on_from": earlier or None,
        }
        if (
            start and not photos.held_out
        ):  # Weights that were fitted on photos beat new ones from drawn lines.
            write_manifest(draft, alphabet, provenance, start.steering, start.calibration)
        else:
            real_words = Batches(texts, photos, alphabet, REAL_WORDS)
            calibrate(draft, alphabet, provenance, photos, real_words, recipe.drawn_trials)
        draft.replace(out.resolve())
    checkpoint.unlink()
    Path(f"{checkpoint}.json").unlink()


def _further_characters(given: str) -> str:
    text = fold(given)
    characters = [c for c in dict.fromkeys(text + text.upper() + text.lower()) if not c.isspace()]
    if foreign := [
        c
        for c in characters
        if script_of_character(c) not in {None, *recogniser.IMPLIED_BY_FORMAT_2["scripts"]}
    ]:
        raise SettingsError(f"--characters takes Latin, Hangul, Han, kana and marks, not {' '.join(foreign)}")
    return "".join(characters)


def _provenance(folder: Path) -> dict:
    return json.loads((folder / recogniser.MANIFEST).read_bytes()).get("trained_on") or {}


def write_manifest(
    folder: Path, alphabet: str, provenance: dict, steering: Steering, weights: dict[str, float]
) -> None:
    manifest = {
        "format": 2,
        "steering": asdict(steering),
        "calibration": weights,
        "trained_on": provenance,
        "alphabet": alphabet,
    }
    (folder / recogniser.MANIFEST).write_text(
        json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", "utf-8"
    )


def calibrate(
    folder: Path, alphabet: str, provenance: dict, photos: Photos, batches: Batches, drawn: int
) -> None:
    """Write the manifest, first with default weights, so that the recogniser can be loaded to fit its own."""
    write_manifest(folder, alphabet, provenance, Steering(), {})
    rng = Random("calibration")
    examples = (batches.example(rng) for _ in range(drawn))
    rows = (
        (each.strip, each.text or "")
        for each in examples
        if each.kind == Kind.NOT_TEXT or (each.kind == Kind.ROW and each.centres is not None)
    )
    write_manifest(folder, alphabet, provenance, *calibration.calibrate(folder, photos.held_out, rows))


def _claim_checkpoint(checkpoint: Path, recipe: Recipe, alphabet: str, photos: Photos) -> None:
    """A run resumes only from its own checkpoint. Its steps and its cores may change on the way."""
    labels = zlib.crc32("\n".join(crop.text for crop in photos.crops).encode())
    identity = json.dumps(
        [recipe.folders, recipe.words, recipe.start, recipe.rate, recipe.seed, alphabet, labels], default=str
    )
    note = Path(f"{checkpoint}.json")
    if checkpoint.exists() and not (note.is_file() and note.read_bytes() == identity.encode()):
        raise SettingsError(
            f"{checkpoint} is not a checkpoint of this run; remove it, or name another with --checkpoint"
        )
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    note.write_bytes(identity.encode())


@torch.no_grad()
def _restored(folder: Path, known: str, alphabet: str, rows: np.ndarray) -> Recogniser:
    """A further character starts as a blend of the known ones that look like it."""
    model = Recogniser(alphabet)
    eight_bit.read_columns(folder, model.columns, rows)
    table, bias = eight_bit.read_table(folder)
    model.table.own[: len(known)], model.table.bias[: len(known)] = table, bias
    if len(alphabet) > len(known):
        shapes = torch.from_numpy(glyph_pictures(alphabet))
        alike = (shapes[len(known) :] @ shapes[: len(known)].T).topk(4).indices
        model.table.own[len(known) :], model.table.bias[len(known) :] = (
            table[alike].mean(1),
            bias[alike].mean(1),
        )
    return model
