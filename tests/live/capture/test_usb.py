import cv2
import numpy as np
import pytest

from edge_reader.errors import CameraError
from edge_reader.live.capture.usb import MOST_BAD_FRAMES, UsbCamera


class Webcam:
    """Gives some broken frames first, and states no frame rate."""

    def __init__(self, broken):
        self.broken = broken

    def get(self, _):
        return -1.0

    def grab(self):
        return True

    def retrieve(self):
        self.broken -= 1
        if self.broken == 0:
            raise cv2.error("!buf.empty()")
        return (False, None) if self.broken > 0 else (True, np.zeros((4, 4, 3), np.uint8))


def test_a_few_broken_frames_do_not_lose_a_camera():
    assert UsbCamera(Webcam(3), "camera 0").read().shape == (4, 4, 3)
    with pytest.raises(CameraError, match="cannot be decoded"):
        UsbCamera(Webcam(MOST_BAD_FRAMES), "camera 0").read()
