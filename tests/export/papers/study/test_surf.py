import cv2
import numpy as np
import pytest

from edge_reader_export.papers.study.surf import Integral, hessian, surf


def texture(seed, side=320):
    rng = np.random.default_rng(seed)
    picture = np.full((side, side), 128, np.uint8)
    for _ in range(300):
        centre, axes = rng.integers(0, side, 2).tolist(), rng.integers(3, 18, 2).tolist()
        cv2.ellipse(picture, centre, axes, rng.uniform(0, 180), 0, 360, int(rng.integers(256)), -1)
    return cv2.GaussianBlur(picture, (0, 0), 1)


def test_hessian_equals_the_box_filters_written_out():
    grey = texture(0, 64)
    dyy, dxy = np.zeros((2, 9, 9), np.float32)
    dyy[:, 2:7], dyy[3:6, 2:7] = 1, -2
    dxy[1:4, 1:4] = dxy[5:8, 5:8] = 1
    dxy[1:4, 5:8] = dxy[5:8, 1:4] = -1
    xx, yy, xy = (
        cv2.filter2D(grey, cv2.CV_32F, kernel / 81, borderType=cv2.BORDER_REPLICATE)
        for kernel in (dyy.T, dyy, dxy)
    )
    np.testing.assert_allclose(hessian(Integral(grey), 3, 1), xx * yy - (0.9 * xy) ** 2, atol=0.01)


def test_haar_equals_the_difference_of_two_halves():
    grey = texture(1, 64)
    patch = grey[27:35, 17:25].astype(int)
    response = Integral(grey).haar(np.array([20.5 + 30.5j]), np.array([4.0]))[0]
    assert response.real == patch[:, 4:].sum() - patch[:, :4].sum()
    assert response.imag == patch[4:].sum() - patch[:4].sum()


def test_a_spot_is_found_at_its_centre_and_its_scale_grows_with_it():
    y, x = np.mgrid[:160, :160]
    scales = []
    for sigma in (3, 6, 12):
        spot = 255 * np.exp(-((x - 70.3) ** 2 + (y - 85.6) ** 2) / (2 * sigma**2))
        found = surf(spot.astype(np.uint8), 1)
        np.testing.assert_allclose(found.points[0], (70.3, 85.6), atol=0.5)
        scales.append(found.scales[0])
    np.testing.assert_allclose(np.divide(scales[1:], scales[:-1]), 2, rtol=0.15)


@pytest.mark.parametrize(
    ("degrees", "zoom"), [(20, 1), (45, 1), (90, 1), (200, 1), (0, 0.7), (0, 1.5), (0, 2), (30, 1.4)]
)
def test_points_still_match_after_turning_and_scaling(degrees, zoom):
    grey = texture(2)
    side = round(320 * zoom)
    warp = cv2.getRotationMatrix2D((160, 160), degrees, zoom)
    warp[:, 2] += side / 2 - 160
    before, after = surf(grey, 400), surf(cv2.warpAffine(grey, warp, (side, side), borderValue=128), 600)
    visible = (np.hypot(*(before.points - 160).T) < 120) & (before.scales * zoom > 2) & (before.scales < 5)
    nearest = (before.descriptors[visible] @ after.descriptors.T).argmax(axis=1)
    expected = before.points[visible] @ warp[:, :2].T + warp[:, 2]
    right = np.hypot(*(after.points[nearest] - expected).T) < 3 * zoom
    assert right.sum() >= 30 and right.mean() > 0.7
    turned = np.exp(1j * (before.angles[visible] - after.angles[nearest] - np.radians(degrees)))
    assert np.median(np.abs(np.angle(turned[right]))) < np.radians(10)
    assert np.median((after.scales[nearest] / before.scales[visible])[right]) == pytest.approx(zoom, rel=0.12)


def test_a_flat_picture_has_no_points():
    assert surf(np.full((85, 256), 90, np.uint8), 50).descriptors.shape == (0, 64)
