import cv2
import numpy as np
import pytest

from edge_reader.live.tracking.geometry import moved
from edge_reader.live.tracking.motion import Scene, camera_motion, has_changed


@pytest.mark.parametrize("seed", range(5))
def test_the_cameras_motion_is_recovered(sign, film, seed):
    rng, scene = np.random.default_rng(seed), sign("EXIT 4", seed=seed)
    true = cv2.getRotationMatrix2D((240, 180), rng.uniform(-3, 3), rng.uniform(0.96, 1.04))
    true[:, 2] += rng.uniform(-20, 20, 2)
    after = cv2.convertScaleAbs(cv2.warpAffine(scene, true, (480, 360)), alpha=rng.uniform(0.7, 1.3))
    found = camera_motion(Scene.of(film(scene)), Scene.of(film(after)))
    points = np.array([(60, 60), (420, 300)])
    assert np.abs(moved(points, found) - moved(points, true)).max() < 1.5


def test_a_covered_lens_is_a_cut(sign):
    scene, dark = Scene.of(sign("EXIT")), Scene.of(np.zeros((360, 480, 3), np.uint8))
    assert camera_motion(scene, dark) is None
    assert camera_motion(dark, scene) is None


def test_noise_is_no_change_but_a_small_mark_of_equal_brightness_is(film):
    grey = np.full((360, 480, 3), 128, np.uint8)
    marked = grey.copy()
    marked[100:106, 100:106] = (128, 103, 177)
    assert not has_changed(Scene.of(film(grey)), Scene.of(film(grey)))
    assert has_changed(Scene.of(film(grey)), Scene.of(film(marked)))
