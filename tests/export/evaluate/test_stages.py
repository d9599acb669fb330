import numpy as np

from edge_reader.finding.trace import Stage, Trace
from edge_reader.result import Result
from edge_reader_export.evaluate.stages import survivors
from edge_reader_export.labels import Label


def box(left, right, top=0, bottom=20):
    return np.float32([(left, top), (right, top), (right, bottom), (left, bottom)])


LABELS = [Label(box(0, 100), "latin", "one"), Label(box(110, 200), "latin", "two")]


def alive(stage, *boxes):
    regions = Stage(np.reshape(boxes, (-1, 4, 2)), np.ones(len(boxes)))
    return survivors(LABELS, Trace(Result((), 300, 300), {stage: regions}))[stage]


def test_blobs_must_span_a_label_and_be_more_than_specks():
    assert alive("blobs", box(0, 15), box(60, 75), box(110, 125)) == {0}
    assert alive("blobs", box(0, 2, 0, 2), box(95, 97, 0, 2)) == set()
    assert alive("classified") == set()


def test_a_board_behind_the_text_is_no_blob_or_line_of_it():
    assert alive("blobs", box(0, 300, 0, 300)) == alive("proposed", box(0, 300, 0, 300)) == set()


def test_a_candidate_keeps_alive_whatever_the_measure_would_credit():
    assert alive("proposed", box(105, 195)) == {1}
    assert alive("proposed", box(0, 200)) == {0, 1}
    assert alive("proposed", box(0, 40), box(60, 100), box(110, 130)) == {0}
