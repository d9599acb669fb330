import numpy as np

from edge_reader.finding.paper.signboard.planes import LEAST_DEVIATION, STEPS_PER_NAT, data_costs, fit_models

Y, X = np.mgrid[:40, :61] + 0.5
PLACES = np.stack([X, Y, np.ones_like(X)], axis=2)
LABELS = np.where(X < 30, 0, np.where(Y < 30, 1, -1)).astype(np.intc)
LAB = (np.random.default_rng(0).normal(100, 15, (3, 40, 61)) + np.stack([X, -Y, 90 * LABELS])).astype("f4")


def test_planes_equal_numpys_least_squares():
    models = fit_models(LAB, LABELS, 2)
    for label in range(2):
        mine = label == LABELS
        planes, squares, *_ = np.linalg.lstsq(PLACES[mine], LAB[:, mine].T, rcond=None)
        np.testing.assert_allclose(models.planes[label], planes, rtol=0.005)
        np.testing.assert_allclose(models.deviations[label], np.sqrt(squares / mine.sum()), rtol=0.005)


def test_a_single_pixel_gives_a_level_plane_with_room_for_noise():
    models = fit_models(LAB, np.arange(40 * 61, dtype=np.intc).reshape(40, 61), 1)
    np.testing.assert_allclose(models.planes[0], [[0] * 3, [0] * 3, LAB[:, 0, 0]], atol=1e-3)
    np.testing.assert_array_equal(models.deviations[0], LEAST_DEVIATION)


def test_costs_equal_the_negative_log_likelihood():
    models = fit_models(LAB, LABELS, 2)
    misses = LAB.transpose(1, 2, 0) - PLACES @ models.planes[:, None]
    deviations = models.deviations[:, None, None]
    nats = (misses**2 / (2 * deviations**2) + np.log(deviations)).sum(axis=3)
    np.testing.assert_allclose(data_costs(LAB, models), np.minimum(STEPS_PER_NAT * nats, 255), atol=1.01)
