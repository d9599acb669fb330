import numpy as np
import pytest

from edge_reader.finding.bands import make_bands, quads_of
from edge_reader.finding.blobs.ink import find_ink
from edge_reader.finding.blobs.table import Blobs, find_components
from edge_reader.finding.scaling import build_pyramid
from edge_reader.finding.verify import strips
from edge_reader.finding.verify._trace_lines import trace_lines
from edge_reader_export.finder import column_targets as wanted
from edge_reader_export.finder.blob_targets import blob_targets
from edge_reader_export.finder.truth import UNKNOWN, are_exact, truth_of
from edge_reader_export.labels import Label

SCRIPTS = ("latin", "hangul")


def label(x, y, width, height, script="latin", text="ab", angle=0, taper=0):
    return Label(
        np.float32(quads_of(make_bands([[x, y, angle, width, height, taper]]))[0]),
        script,
        text,
        text == "###",
    )


def test_words_are_chained_but_far_fields_and_other_scripts_are_not():
    row = [
        label(50, 50, 100, 20),
        label(160, 52, 100, 16),
        label(275, 50, 100, 20, "hangul"),
        label(500, 50, 100, 20, "hangul"),
    ]
    truth = truth_of(row, SCRIPTS)
    assert truth.bands["length"].tolist() == [210, 100, 100]
    assert truth.scripts.tolist() == [0, 1, 1]


def test_a_number_stays_with_its_word_and_takes_its_script():
    truth = truth_of([label(50, 50, 60, 20), label(120, 50, 60, 20, "digit", "1200")], SCRIPTS)
    assert (truth.bands["length"].tolist(), truth.scripts.tolist()) == ([130], [0])


def test_exact_lines_stay_apart_however_close_but_boxes_of_words_are_never_exact():
    words = [label(50, 50, 100, 20, taper=0.05), label(160, 50, 100, 20, taper=0.05)]
    lines = [words[0], label(160, 50, 100, 20, text="Way out", taper=0.05)]
    assert [len(truth_of(each, SCRIPTS, are_exact(each)).bands) for each in (words, lines)] == [1, 2]


def test_a_tall_label_and_stacked_characters_are_columns_but_a_lone_one_is_not():
    stack = [label(200, y, 30, 30, "hangul", "가") for y in (40, 75, 110)]
    truth = truth_of([label(50, 80, 30, 120, "hangul"), label(400, 80, 20, 60, text="1"), *stack], SCRIPTS)
    assert truth.poses.tolist() == [strips.STACKED, strips.UPRIGHT, strips.STACKED]
    assert truth.bands["angle"] == pytest.approx([np.pi / 2, 0, np.pi / 2])


def targets_along(band, labels):
    bands = make_bands([band])
    columns = strips.count_columns(bands, 2.0)
    spacing = np.array([1 / strips.COLUMNS_PER_HEIGHT])
    return wanted.column_targets(bands, columns, spacing, truth_of(labels, SCRIPTS)), bands, columns


def test_a_verdict_equal_to_the_targets_gives_back_the_label():
    line = label(300, 200, 240, 30, angle=0.3, taper=0.04)
    targets, bands, columns = targets_along([290, 199, 0.27, 200, 26, 0], [line])
    verdict = np.zeros((strips.FIRST_SCRIPT + 2, columns[0]), np.float32)
    text = targets["text"].clip(1e-4, 1 - 1e-4)
    verdict[:3] = np.log(text / (1 - text)), targets["top"], targets["base"]
    np.testing.assert_allclose(
        quads_of(trace_lines(verdict, bands, columns, 0.5, 1)[0])[0], line.quad, atol=2
    )


def test_a_strip_across_a_line_is_not_text_and_an_ignored_region_teaches_nothing():
    across = targets_along([300, 200, np.pi / 2, 60, 30, 0], [label(300, 200, 240, 30)])[0]
    assert not across["text"].any()
    assert across["weight"][:-1].all()
    assert not targets_along([300, 200, 0, 60, 30, 0], [label(300, 200, 400, 30, text="###")])[0][
        "weight"
    ].any()


@pytest.mark.parametrize(("parts_are_text", "part"), [(True, 1), (False, 2)])
def test_the_paper_counts_a_part_of_a_character_as_non_text(parts_are_text, part):
    pixels = np.full((100, 300), 220, np.uint8)
    pixels[30:70, 40:46] = pixels[32:38, 70:100] = pixels[30:70, 180:186] = pixels[30:70, 260:266] = 20
    pyramid = build_pyramid(pixels, (300, 100))
    blobs = Blobs.of(*find_components(find_ink(pyramid).layers), pyramid)
    truth = truth_of([label(75, 50, 90, 44, "hangul"), label(260, 50, 40, 44, text="###")], SCRIPTS)
    targets, _ = blob_targets(blobs, pyramid, truth, 2, parts_are_text)
    found = dict(
        zip(map(tuple, blobs.centres[blobs.components["level"] == 0].tolist()), targets, strict=False)
    )
    assert [found[centre] for centre in ((43, 50), (85, 35), (183, 50), (263, 50))] == [1, part, 2, UNKNOWN]
