from dataclasses import replace

import numpy as np

from edge_reader.demo import PICTURE
from edge_reader.finding.pipeline import Finder
from edge_reader.images import load_picture
from edge_reader.scripts import SCRIPTS


def test_a_scripts_odds_scale_its_probability_and_leave_the_quality(monkeypatch):
    finder, picture = Finder(), load_picture(PICTURE)
    usual = finder.find(picture, finder.start())[1][0].candidates
    monkeypatch.setitem(SCRIPTS, "han", replace(SCRIPTS["han"], odds=3))
    scaled = finder.find(picture, finder.start())[1][0].candidates
    wanted = usual.scripts * [3 if script == "han" else 1 for script in finder.model.scripts]
    np.testing.assert_allclose(scaled.scripts, wanted / wanted.sum(1, keepdims=True), rtol=1e-5)
    np.testing.assert_array_equal(scaled.quality, usual.quality)
