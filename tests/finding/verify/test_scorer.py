from dataclasses import replace

import numpy as np

from edge_reader.demo import PICTURE
from edge_reader.finding.pipeline import Finder
from edge_reader.images import load_picture


def candidates(model):
    finder = Finder(model=model)
    return finder.find(load_picture(PICTURE), finder.start())[1][0].candidates


def test_the_bundled_odds_scale_their_scripts_and_leave_the_quality():
    model = Finder().model
    plain, scaled = candidates(replace(model, script_odds={})), candidates(model)
    wanted = plain.scripts * [{"digit": 2, "kana": 3, "han": 1.5}.get(script, 1) for script in model.scripts]
    np.testing.assert_allclose(scaled.scripts, wanted / wanted.sum(1, keepdims=True), rtol=1e-5)
    np.testing.assert_array_equal(scaled.quality, plain.quality)
