from types import SimpleNamespace

import numpy as np
import pytest

from edge_reader.errors import SettingsError
from edge_reader.live import CameraSetup
from edge_reader.live.capture.mounting import ROTATIONS, MountedCamera
from edge_reader.live.capture.sources import find_source

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def seen(setup, pixels=PIXELS):
    return MountedCamera(lambda: SimpleNamespace(fps=30, patience_s=3, read=lambda: pixels), setup).read()


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("rotation", ROTATIONS)
def test_the_picture_is_turned_then_mirrored_then_cut(rotation, mirror):
    shown = np.rot90(PIXELS, -rotation // 90)[:, :: -1 if mirror else 1]
    assert np.array_equal(seen(CameraSetup(rotation, mirror)), shown)
    rng, (rows, columns) = np.random.default_rng(rotation), shown.shape[:2]
    for _ in range(20):
        (left, right), (top, bottom) = np.sort(rng.choice(11, (2, 2), replace=False)).tolist()
        region = left / 10, top / 10, (right - left) / 10, (bottom - top) / 10
        part = shown[top * rows // 10 : bottom * rows // 10, left * columns // 10 : right * columns // 10]
        assert np.array_equal(seen(CameraSetup(rotation, mirror, region)), part)


def test_a_region_of_a_tiny_frame_is_not_empty():
    assert seen(CameraSetup(region=(0.95, 0.95, 0.05, 0.05)), PIXELS[:2, :2]).shape == (1, 1, 3)


@pytest.mark.parametrize(
    "wrong",
    [
        {"rotation": 45},
        {"region": (100, 50, 640, 360)},
        {"region": (0.25, 0.25, 0.8, 0.5)},
        {"region": (0, 0, 1)},
        {"region": (0, 0, 1, 0)},
        {"region": (float("nan"), 0, 1, 1)},
        {"exposure_ms": 10_000},
    ],
    ids=str,
)
def test_a_value_that_cannot_be_meant_is_refused(wrong):
    with pytest.raises(SettingsError, match=f"^{next(iter(wrong))} must be"):
        CameraSetup(**wrong)


def test_an_exposure_is_not_ignored_in_silence():
    with pytest.raises(SettingsError, match="only with picamera"):
        find_source(0, setup=CameraSetup(exposure_ms=10))
