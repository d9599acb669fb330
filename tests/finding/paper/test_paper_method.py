"""The method as published is a setting of the same stages."""

from dataclasses import replace

import pytest

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.finding.methods import METHODS, SOURCES
from edge_reader.finding.model import BUNDLED, load_model
from edge_reader.finding.paper.stages import add_merged, fuse_one_by_one
from edge_reader.finding.pipeline import Finder
from edge_reader_export.labels import read_icdar
from edge_reader_export.scoring import match


def test_the_model_has_the_papers_features_and_none_of_our_additions():
    model = load_model(BUNDLED / "paper")
    assert set(model.groups) == {"histogram", "hog", "gabor", "geometry"}
    assert (model.ranker, model.verifier, model.scorer) == (None, None, None)
    assert (model.weights.share, model.weights.evidence, model.weights.least_mass) == (0, 0, 1)


def test_the_default_becomes_the_paper_by_its_settings_alone():
    method = replace(
        METHODS["default"], find_ink=SOURCES["sobel"], regroup=add_merged, choose=fuse_one_by_one, tall=0
    )
    paper = Detector(method="paper").finder.trace(PICTURE)
    assert Finder(method=method, model=load_model(BUNDLED / "paper")).detect(PICTURE) == paper.result
    assert list(paper.stages) == list(Detector().trace(PICTURE).stages)
    assert match(read_icdar(PICTURE.with_suffix(".txt")), paper.result.lines).recall >= 0.5


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("script", ["digit", "hangul"])
def test_limiting_the_scripts_drops_no_line(method, script):
    every, limited = (
        Detector(method=method, scripts=names).detect(PICTURE).lines for names in (None, [script])
    )
    assert sorted(line.quad for line in limited) == sorted(line.quad for line in every)
    assert {line.script for line in limited} == {script}
