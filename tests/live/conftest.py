"""A drawn sign, a camera that films it, and a detector simple enough to be told when to err."""

import time

import cv2
import numpy as np
import pytest

from edge_reader import Line, Result, Script
from edge_reader.layout import ArrowFinder
from edge_reader.live.capture import feeds, picamera, usb
from edge_reader.options import Options
from edge_reader.result import as_quad
from edge_reader.workers import Workers

WIDTH, HEIGHT = 480, 360


def draw_sign(*rows, seed=0):
    """Bright rows of text on a dark, blotchy wall. Each seed is another wall."""
    blotches = np.random.default_rng(seed).integers(0, 110, (18, 24, 3), np.uint8)
    pixels = cv2.resize(blotches, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST)
    for i, row in enumerate(rows):
        pixels[75 + 80 * i : 135 + 80 * i, 80:380] = 40
        cv2.putText(pixels, row, (100, 115 + 80 * i), cv2.FONT_HERSHEY_SIMPLEX, 1, (255,) * 3, 2, cv2.LINE_AA)
    return pixels


class BrightText:
    """Finds bright text. `err(frame_count, lines)` may change what it finds."""

    def __init__(self, err=lambda _, lines: lines, budget_ms=None):
        self.err, self.budget_ms = err, budget_ms
        self.reader = self.explainer = None
        self.options, self.workers = Options(), Workers()
        self.priors, self.finder, self.arrow_finder = [], self, ArrowFinder()

    def detect_with_scans(self, pixels, *, prior, **options):
        return self.detect(pixels, prior=prior(), **options), []

    def detect(self, pixels, *, prior=(), **_):
        self.priors.append(prior)
        pixels = getattr(pixels, "pixels", pixels)
        # Without room at the sides, closing would draw out ink near the frame's edge as far as the edge.
        bright = np.pad(cv2.inRange(pixels[..., 1], 135, 255), ((0, 0), (35, 35)))
        ink = cv2.morphologyEx(bright, cv2.MORPH_CLOSE, np.ones((3, 35)))[:, 35:-35]
        boxes = map(cv2.boundingRect, cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
        lines = [
            Line(as_quad([(x, y), (x + w, y), (x + w, y + h), (x, y + h)]), Script.LATIN, 0.99)
            for x, y, w, h in sorted(boxes, key=lambda box: box[1])
            if h > 10
        ]
        return Result(tuple(self.err(len(self.priors) - 1, lines)), *pixels.shape[1::-1], {"total": 0.0})


@pytest.fixture
def sign():
    return draw_sign


@pytest.fixture
def bright_text():
    return BrightText


@pytest.fixture
def film():
    """One frame of a scene, with the camera moved and its sensor's noise added."""
    rng = np.random.default_rng(0)
    grain = rng.normal(0, 5, (HEIGHT + 50, WIDTH + 50, 3)).astype(np.int16)

    def frame(scene, x=0.0, y=0.0, blur=1):
        shift = np.float32([[1, 0, x], [0, 1, y]])
        pixels = cv2.blur(cv2.warpAffine(scene, shift, (WIDTH, HEIGHT)), (blur, blur))
        top, left = rng.integers(0, 50, 2)
        return cv2.add(pixels, grain[top : top + HEIGHT, left : left + WIDTH], dtype=cv2.CV_8U)

    return frame


@pytest.fixture
def save_video(tmp_path):
    def save(frames, name="video.avi", fps=30):
        codec, size = cv2.VideoWriter.fourcc(*"MJPG"), frames[0].shape[1::-1]
        writer = cv2.VideoWriter(str(tmp_path / "new.avi"), codec, fps, size)
        for frame in frames:
            writer.write(frame)
        writer.release()
        return (tmp_path / "new.avi").rename(tmp_path / name)

    return save


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return wait


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(feeds, "FIRST_RETRY_S", 0.02)
    monkeypatch.setattr(feeds, "LONGEST_RETRY_S", 0.16)


@pytest.fixture(autouse=True)
def devices(tmp_path, monkeypatch):
    """No test sees this machine's cameras, or sends a stream through a proxy."""
    folder = tmp_path / "dev"
    folder.mkdir()
    monkeypatch.setattr(usb, "DEVICES", folder)
    monkeypatch.setattr(picamera, "DEVICES", folder)
    monkeypatch.delenv("http_proxy", raising=False)
    return folder
