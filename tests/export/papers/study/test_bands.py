import numpy as np
import pytest

from edge_reader_export.labels import Label
from edge_reader_export.papers.study.bands import NO_TEXT, TEXT, UNKNOWN, cut_bands, label_bands


def box(top, bottom, right=200, ignored=False):
    return Label(np.float32([[0, top], [right, top], [right, bottom], [0, bottom]]), None, "", ignored)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([], [NO_TEXT, NO_TEXT, NO_TEXT]),
        ([box(140, 150, right=20)], [NO_TEXT, TEXT, NO_TEXT]),
        ([box(97, 150)], [NO_TEXT, TEXT, NO_TEXT]),
        ([box(90, 110)], [TEXT, TEXT, NO_TEXT]),
        ([box(70, 230, right=400)], [TEXT, TEXT, TEXT]),
        ([box(0, 300, right=5)], [TEXT, TEXT, TEXT]),
        ([box(10, 30), box(40, 60, ignored=True), box(250, 270, ignored=True)], [TEXT, NO_TEXT, UNKNOWN]),
        ([box(50, 50), box(400, 450)], [NO_TEXT, NO_TEXT, NO_TEXT]),
    ],
    ids=["none", "small", "sliver", "astride", "huge", "vertical", "ignored", "flat or outside"],
)
def test_which_bands_count_as_text(labels, expected):
    assert label_bands(labels, 400, 300).tolist() == expected


@pytest.mark.parametrize("shape", [(90, 40), (1200, 1600, 3)])
def test_bands_run_from_top_to_bottom_at_any_size(shape):
    pixels = np.zeros(shape, np.uint8)
    pixels[: shape[0] // 3] = 255
    bands = cut_bands(pixels)
    assert bands.shape == (3, 85, 256)
    np.testing.assert_allclose(bands.mean(axis=(1, 2)), [255, 0, 0], atol=4)
