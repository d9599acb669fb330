import numpy as np

from edge_reader_export.papers.study.hog import BINS, CELL, cell_histograms, hog


def test_cells_equal_a_vote_by_each_pixel():
    grey = np.random.default_rng(0).integers(0, 256, (37, 50), np.uint8)
    padded = np.pad(grey.astype(float), 1, mode="reflect")
    expected = np.zeros((2, 3, BINS))
    for y, x in np.ndindex(2 * CELL, 3 * CELL):
        dx, dy = padded[y + 1, x + 2] - padded[y + 1, x], padded[y + 2, x + 1] - padded[y, x + 1]
        lower, share = divmod(np.arctan2(dy, dx) % np.pi * BINS / np.pi, 1)
        expected[y // CELL, x // CELL, int(lower) % BINS] += np.hypot(dx, dy) * (1 - share)
        expected[y // CELL, x // CELL, int(lower + 1) % BINS] += np.hypot(dx, dy) * share
    np.testing.assert_allclose(cell_histograms(grey), expected, rtol=0.01)


def test_contrast_and_polarity_do_not_change_the_vector():
    grey = np.random.default_rng(1).integers(0, 64, (85, 256), np.uint8)
    np.testing.assert_allclose(hog(255 - 3 * grey), hog(grey), atol=1e-3)


def test_a_flat_band_gives_zeros_not_nan():
    assert not hog(np.full((85, 256), 7, np.uint8)).any()
