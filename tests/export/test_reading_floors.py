"""The bundled models, from picture to text, on signs that the generator draws from a fixed seed."""

from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

from edge_reader import Detector, meaning
from edge_reader.meaning.lists import read_list
from edge_reader.scripts import script_of_label
from edge_reader.text import letters
from edge_reader_export.evaluate.texts import touch
from edge_reader_export.labels import IGNORED
from edge_reader_export.scoring import Outline
from edge_reader_export.synth import scripts as table
from edge_reader_export.synth.scenes import draw_scene
from edge_reader_export.synth.words import counted

FLOORS = {"Latin": 0.65, "Korean": 0.58, "Chinese": 0.63, "Japanese": 0.66, "Digit": 0.7}


@pytest.fixture(scope="module")
def readings(scripts):
    """Each legible label, and the lines that touch it. The words are the phrase book's on every machine."""
    entries = read_list(Path(meaning.__file__).with_name("glossary.csv"))

    def listed(writing):
        names = (entry[writing.language].split("|")[0] for entry in entries if writing.language in entry)
        return replace(
            writing, words={counted((name, 1) for name in names if "{" not in name): 1}, variants={}
        )

    writings = [*map(listed, (table.LATIN, table.KOREAN, table.SIMPLIFIED, table.JAPANESE)), table.DIGIT]
    scenes = (draw_scene(Random(seed), writings) for seed in range(70))
    detector, pairs = Detector(read=True), []
    for jpeg, labels in scenes:
        lines = detector.detect(jpeg).lines
        for label in (label for label in labels if label.text != IGNORED):
            pairs.append((label, [line for line in lines if touch(Outline(label.quad), Outline(line.quad))]))
    return pairs


@pytest.mark.parametrize(("script", "floor"), FLOORS.items())
def test_most_lines_are_read_exactly(readings, script, floor):
    right = [
        letters(label.text) == letters("".join(line.text for line in lines))
        for label, lines in readings
        if label.script == script_of_label(script)
    ]
    assert len(right) > 30
    assert np.mean(right) >= floor


def test_a_text_is_right_about_as_often_as_its_score_says(readings):
    """Only a line that stands alone on its label is judged, and it may be a whole piece of that."""
    alone = [(label, lines[0]) for label, lines in readings if len(lines) == 1 and letters(lines[0].text)]
    scores = np.array([line.text_score for _, line in alone])
    right = np.array(
        [
            letters(line.text) in letters(label.text) or letters(label.text) in letters(line.text)
            for label, line in alone
        ]
    )
    assert right[scores >= 0.9].mean() >= 0.98
    assert (scores[right] >= 0.9).mean() >= 0.7
    assert right[scores < 0.5].mean() < 0.6
    assert scores.mean() == pytest.approx(right.mean(), abs=0.1)
