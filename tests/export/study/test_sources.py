import shutil

import cv2
import numpy as np
import pytest

from edge_reader.demo import PICTURE
from edge_reader.finding.methods import SOURCES, Method
from edge_reader.finding.pipeline import Finder
from edge_reader.images import loading
from edge_reader_export.labels import read_folder
from edge_reader_export.study.sources import main, measure, with_boards
from edge_reader_export.study.spoil import blur, glare, shadow


def test_glare_lightens_shadow_darkens_and_blur_softens():
    pixels, rng = cv2.imread(str(PICTURE)), np.random.default_rng(0)
    veiled, shaded = glare(pixels, rng), shadow(pixels, rng)
    assert (veiled >= pixels).all() and veiled.mean() > pixels.mean() + 20
    assert (shaded <= pixels).all() and 0.1 < (shaded == pixels).mean() < 0.9
    assert cv2.Laplacian(blur(pixels, rng), cv2.CV_32F).std() < cv2.Laplacian(pixels, cv2.CV_32F).std() / 4


def test_the_boards_ink_really_reaches_the_detector():
    methods = Method(), Method(find_ink=with_boards)
    plain, both = (Finder(method=method).trace(PICTURE).stages["blobs"] for method in methods)
    assert len(both.quads) > len(plain.quads)


def test_every_source_gets_a_row(tmp_path, capsys):
    for path in (PICTURE, PICTURE.with_suffix(".txt")):
        shutil.copy(path, tmp_path)
    main([str(tmp_path)])
    header, *rows = (row.split() for row in capsys.readouterr().out.splitlines())
    assert header == ["source", "clean", "blur", "glare", "shadow", "ms"]
    assert [row[0] for row in rows] == [*SOURCES, "thorough", "thorough+signboard"]
    assert all(float(row[1]) > 0.5 for row in rows)


def test_a_photo_that_is_loaded_at_half_size_still_meets_its_labels(monkeypatch):
    for limit in ("FULL_SIZE_PIXELS", "DETECTION_AREA"):
        monkeypatch.setattr(loading, limit, 480 * 360)
    f, _ = measure({"default": Finder()}, [read_folder(PICTURE.parent)], "clean")["default"]
    assert f > 0.5


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(SystemExit, match="absent is not a folder"):
        main([str(tmp_path / "absent")])
