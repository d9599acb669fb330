import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.finding.bands import make_bands, quads_of
from edge_reader.finding.classify.cascade import Likely
from edge_reader.finding.fit._terms import refit
from edge_reader.finding.fit.fusion import fuse_in_layers
from edge_reader.finding.fit.members import Members
from edge_reader.finding.fit.minimise import fit_lines
from edge_reader.finding.fit.terms import Candidates, Weights, price
from edge_reader.finding.tables import PROPERTIES

ROW = [300, 200, 0, 260, 30, 0]


@pytest.fixture(scope="module")
def row(blobs_in):
    return blobs_in(quads_of(make_bands([[x, 200, 0, 20, 29, 0] for x in range(180, 421, 30)])))


def choose(blobs, bands, quality, scripts=None, refits=0, least_narrowing=0, **weights):
    bands = make_bands(bands)
    scripts = np.float32([[0.9, 0.1]] * len(bands) if scripts is None else scripts)
    lines = Candidates(bands, np.float32(quality), scripts, np.zeros(len(bands), bool))
    probabilities = np.tile(np.float32([0.45, 0.45, 0.1]), (len(blobs), 1))
    members = Members.of(bands, blobs.properties)
    return fit_lines(
        lines,
        members,
        Likely(blobs, probabilities, None),
        Weights((0.5, 0.5), **weights),
        fuse_in_layers,
        refits=refits,
        least_narrowing=least_narrowing,
    )


def test_the_energy_keeps_one_of_two_copies_and_prefers_the_whole_to_a_surer_piece(row):
    lines, _ = choose(row, [ROW, [302, 201, 0, 262, 32, 0], [220, 200, 0, 110, 30, 0]], [0.9, 0.85, 0.99])
    assert lines.bands.tolist() == [tuple(ROW)]


def test_a_doubtful_line_and_a_line_without_blobs_are_left_out(row):
    assert not len(choose(row, [ROW, [300, 50, 0, 260, 30, 0]], [0.2, 0.99])[0])


def test_the_script_cost_settles_a_close_call_but_not_a_clear_one(row):
    halves = [[225, 200, 0, 120, 30, 0], [375, 200, 0, 120, 30, 0]]
    for second, expected in (([0.48, 0.52], [0, 0]), ([0.05, 0.95], [0, 1])):
        assert choose(row, halves, [0.9, 0.9], [[0.9, 0.1], second], script=0.2)[1].tolist() == expected


def test_a_refit_is_taken_when_it_lowers_the_energy(row):
    (band,) = choose(row, [[300, 205, 0, 260, 38, 0]], [0.9], refits=2, stiffness=0.01, inset=0)[0].bands
    assert [band["y"], band["height"]] == pytest.approx([200, 30], abs=1)


@pytest.mark.parametrize(("taper", "y"), [(0.01, 205), (0.02, 200), (-0.02, 200)])
def test_only_a_line_that_narrows_enough_is_refitted(row, taper, y):
    lines, _ = choose(row, [[300, 205, 0, 260, 38, taper]], [0.9], None, 1, 0.1, stiffness=0.01, inset=0)
    assert lines.bands["y"][0] == pytest.approx(y, abs=1)


def test_a_refit_finds_lines_that_are_not_parallel(blobs_in):
    blobs = blobs_in(
        quads_of(make_bands([[x, 200, 0, 16, 35 + 0.08 * (x - 300), 0] for x in range(180, 421, 30)]))
    )
    bands = make_bands([[300, 200, 0, 260, 38, 0]])
    members = Members.of(bands, blobs.properties)
    moved, strain = refit(bands, members.rows, np.ones(len(members.blob), np.float32), 0, 1e-4)
    assert moved["taper"][0] == pytest.approx(0.08, abs=0.01)
    assert strain[0] > 0


@given(st.floats(-3, 3), st.floats(40, 500), st.floats(20, 150))
def test_members_are_the_small_blobs_whose_centres_are_inside(angle, length, height):
    blobs, centres = np.zeros(600, PROPERTIES), np.random.default_rng(0).uniform(0, 400, (600, 2))
    (blobs["x"], blobs["y"]), blobs["reach"] = centres.T, 2
    band = make_bands([[200, 200, angle, length, height, 0.03]])
    depth = np.array([cv2.pointPolygonTest(np.float32(quads_of(band)[0]), p.tolist(), True) for p in centres])
    found = np.isin(np.arange(600), Members.of(band, blobs).blob)
    assert (found == (depth > 0))[abs(depth) > 0.01].all()


def random_problem(seed):
    rng = np.random.default_rng(seed)
    blobs, count = np.zeros(80, PROPERTIES), rng.integers(0, 6)
    (blobs["x"], blobs["y"]), blobs["reach"] = rng.uniform(0, 100, (2, 80)), rng.uniform(2, 14, (80, 1))
    bands = make_bands(rng.uniform([20, 20, -3, 40, 15, -0.05], [80, 80, 3, 90, 40, 0.05], (count, 6)))
    return rng, bands, Members.of(bands, blobs)


@given(st.integers(0, 2**32 - 1))
def test_the_terms_are_those_of_the_formula(seed):
    rng, bands, members = random_problem(seed)
    scripts, probabilities = (np.float32(rng.dirichlet(np.ones(k), n)) for k, n in ((2, len(bands)), (3, 80)))
    quality, strain, w = rng.random(len(bands), np.float32), rng.random(len(bands)), Weights((0.3, 0.7))
    energy, line_of = price(Candidates(bands, quality, scripts, None), members, probabilities, w, strain)
    labels = np.argwhere(scripts >= 0.5 * scripts.max(1, keepdims=True))
    assert labels.tolist() == np.column_stack([line_of, energy.line_scripts]).tolist()
    for label, (line, script) in enumerate(labels):
        own = members.rows[members.line == line]
        gaps, masses = np.array([own["above"], own["below"]]), w.masses(probabilities)[own["blob"]]
        errors = (np.where(own["is_tall"], gaps - w.inset, np.minimum(gaps, 0)) ** 2).sum(0).clip(max=0.25)
        misfit = (
            -w.classifier * np.log(probabilities[own["blob"], script] + 1e-4) + w.geometry[script] * errors
        )
        costs, offered = 1 + masses * (misfit - quality[line]), energy.offer_labels == label
        assert energy.offer_blobs[offered].tolist() == own["blob"][costs < 1].tolist()
        np.testing.assert_allclose(energy.offer_costs[offered], costs[costs < 1], atol=1e-5)
        share = w.share - w.evidence * np.log(scripts[line, script])
        share += w.stiffness * w.geometry[script] * strain[line]
        assert energy.line_costs[label] == pytest.approx(w.line + share * masses.sum(), 1e-5)


@given(st.integers(0, 2**32 - 1))
def test_a_refit_is_ridge_regression_on_each_edge(seed):
    rng, bands, members = random_problem(seed)
    masses = rng.random(len(members.blob), np.float32)
    moved, strain = refit(bands, members.rows, masses, 0.1, 2)
    for line, band in enumerate(bands):
        own, mass = members.rows[members.line == line], masses[members.line == line]
        basis, tilt = np.array([np.ones(len(own)), own["along"]]), np.diag([1, 0.15])
        weighted = basis * mass * own["is_tall"]
        gaps = np.column_stack([own["above"], own["below"]]) - 0.1
        moves = np.linalg.solve(weighted @ basis.T + (2 * mass.sum() + 1e-6) * tilt, weighted @ gaps)
        assert strain[line] == pytest.approx((tilt @ moves**2).sum(), abs=1e-6)
        assert moved["height"][line] == pytest.approx(band["height"] * max(1 - moves[0].sum(), 0.5), 1e-4)
