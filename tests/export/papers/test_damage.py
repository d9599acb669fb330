import cv2
import numpy as np

from edge_reader.demo import PICTURE
from edge_reader.finding.methods import Method
from edge_reader.finding.pipeline import Finder
from edge_reader.images import loading
from edge_reader_export.labels import read_folder
from edge_reader_export.papers.ablation import ink_with_boards, measure
from edge_reader_export.papers.damage import blur, glare, shadow


def test_glare_lightens_shadow_darkens_and_blur_softens():
    pixels, rng = cv2.imread(str(PICTURE)), np.random.default_rng(0)
    veiled, shaded = glare(pixels, rng), shadow(pixels, rng)
    assert (veiled >= pixels).all() and veiled.mean() > pixels.mean() + 20
    assert (shaded <= pixels).all() and 0.1 < (shaded == pixels).mean() < 0.9
    assert cv2.Laplacian(blur(pixels, rng), cv2.CV_32F).std() < cv2.Laplacian(pixels, cv2.CV_32F).std() / 4


def test_the_boards_ink_really_reaches_the_detector():
    methods = Method(), Method(find_ink=ink_with_boards)
    plain, both = (Finder(method=method).trace(PICTURE).stages["blobs"] for method in methods)
    assert len(both.quads) > len(plain.quads)


def test_a_photo_that_is_loaded_at_half_size_still_meets_its_labels(monkeypatch):
    for limit in ("FULL_SIZE_PIXELS", "DETECTION_AREA"):
        monkeypatch.setattr(loading, limit, 480 * 360)
    (tally,) = measure({"default": Finder()}, [read_folder(PICTURE.parent)], glare)["default"].tallies
    assert tally.f > 0.5


def test_the_finders_are_given_the_damaged_picture():
    figures = measure({"default": Finder()}, [read_folder(PICTURE.parent)], lambda pixels, _: 0 * pixels)
    assert figures["default"].tallies[0].f == 0
