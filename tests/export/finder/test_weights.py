from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

from edge_reader.demo import PICTURE
from edge_reader.finding.bands import make_bands, quads_of
from edge_reader.finding.model import BUNDLED, USUAL_TAPER_GAIN, load_model
from edge_reader.finding.verify import strips
from edge_reader_export.finder import scorer, weights
from edge_reader_export.finder.recipe import RECIPES
from edge_reader_export.finder.shots import load_shots
from edge_reader_export.finder.truth import truth_of
from edge_reader_export.labels import read_folder

MODEL = load_model(BUNDLED / "default")
RECIPE = replace(RECIPES["default"], scripts=MODEL.scripts, fitted=("line",))


@pytest.fixture(scope="module")
def shot():
    return load_shots([read_folder(PICTURE.parent)], RECIPE.scripts, 0, 1, alter=False)[0]


def test_the_stand_in_for_the_weights_learns_from_no_held_out_picture(shot, monkeypatch):
    """Each folder has its own weight, by which the rows that a network learns from are known."""
    shots = [replace(shot, folder=k, weight=k + 1, held_out=k == 1) for k in range(3)]
    monkeypatch.setattr(scorer, "train_perceptron", lambda _, rows, targets, weights, seed: set(weights - 1))
    monkeypatch.setattr(scorer, "Network", lambda learnt: learnt)
    assert scorer.train_scorer(shots, MODEL, RECIPE) == ({0, 1, 2}, {0, 2})


def test_a_row_of_words_is_well_framed_but_two_rows_are_not(shot):
    words = make_bands([[x, y, 0, 80, 20, 0] for y in (100, 122) for x in (100, 190, 280, 370, 460)])
    labels = [replace(shot.labels[0], quad=np.float32(quad), script="latin") for quad in quads_of(words)]
    bands = make_bands([[280, 100, 0, 440, 20, 0], [145, 100, 0, 170, 20, 0], [145, 111, 0, 170, 38, 0]])
    for is_exact, wanted in ((False, [1, 1, 0]), (True, [1, 0.1, 0])):
        truth = replace(truth_of(labels, RECIPE.scripts), is_exact=is_exact)
        assert scorer.framing(bands, replace(shot, labels=labels, truth=truth)) == pytest.approx(
            wanted, abs=0.01
        )


def test_weights_are_fitted_with_the_chooser_that_the_model_runs_with(shot):
    """This chooser finds nothing until a line costs less than at the start."""
    recipe, model = replace(RECIPES["paper"], fitted=("line",)), load_model(BUNDLED / "paper")

    def choose(energy, start, labels, expired):
        is_cheap = energy.line_costs.max() < model.weights.line
        return recipe.method.choose(energy, start, labels, expired) if is_cheap else start

    def fitted(choose):
        return weights.fit_weights(
            [shot], model, replace(recipe, method=replace(recipe.method, choose=choose))
        )

    assert fitted(choose).line < model.weights.line
    assert fitted(lambda energy, start, *_: start) == model.weights


def test_the_taper_gain_undoes_what_the_verifier_understates(shot):
    def understating(pixels):
        """Sees a line of 20 heights, that narrows by a third of what the label does."""
        along = (np.arange(pixels.shape[2] // strips.STRIDE) - 49.5) / strips.COLUMNS_PER_HEIGHT
        verdict = np.zeros((1, strips.FIRST_SCRIPT + len(MODEL.scripts), 1, len(along)), np.float32)
        half = (1 + 0.01 * along) / 2
        verdict[0, : strips.FIRST_POSE, 0] = np.where(abs(along) < 10, 9, -9), -half, half
        return verdict

    truth = replace(shot.truth, bands=make_bands([300, 200, 0, 400, 20, 0.03]), is_exact=True)
    shots, model = [replace(shot, truth=truth)] * weights.LEAST_TAPERS, replace(MODEL, verifier=understating)
    assert weights.fit_taper_gain(shots, model) == pytest.approx(3, abs=0.05)
    assert weights.fit_taper_gain(shots[:5], model) == USUAL_TAPER_GAIN
