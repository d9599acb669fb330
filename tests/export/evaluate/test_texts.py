import numpy as np
import pytest

from edge_reader_export.evaluate.texts import compare_texts
from edge_reader_export.labels import Label


def box(left, right, top=0):
    return np.float32([(left, top), (right, top), (right, top + 10), (left, top + 10)])


LABELS = [
    Label(box(0, 60), "latin", "Way Out"),
    Label(box(0, 20, 30), "hangul", "출구"),
    Label(box(0, 60, 60), None, "###", True),
]


@pytest.mark.parametrize(
    ("lines", "exact", "recall", "precision"),
    [
        ([(box(30, 60), "OUT!"), (box(0, 30), "way"), (box(0, 20, 30), "출구")], 1, 1, 1),
        ([(box(0, 60), "Way 0ut"), (box(0, 20, 30), "출구")], 0.5, 7 / 8, 7 / 8),
        ([(box(0, 60), "WayOut"), (box(0, 20, 90), "출구")], 0.5, 6 / 8, 6 / 8),
        ([(box(0, 60), "WayOut"), (box(0, 60, 60), "small print"), (box(0, 20, 30), None)], 0.5, 6 / 8, 1),
    ],
    ids=["split", "one wrong character", "in the wrong place", "on an ignored region"],
)
def test_a_label_counts_when_all_of_it_is_read_where_it_stands(lines, exact, recall, precision):
    figures = compare_texts(LABELS, *zip(*lines, strict=True)).figures()
    assert [figures[name] for name in ("exact", "character_recall", "character_precision")] == [
        exact,
        recall,
        precision,
    ]
