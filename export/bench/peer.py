"""What we measure against: PP-OCRv6 small in RapidOCR, and small and tiny in faster-paddle."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image

from edge_reader.images.pixels import as_bgr

from ..pictures import load_named
from .race import Found

USUAL_SIDE = 640
SIDES = (192, 256, 320, USUAL_SIDE)
SIZES = ("small", "tiny")
LEAST_SCORE = 0.5
"""PP-OCR's own default: a text that scores less is dropped."""


def _sample() -> np.ndarray:
    """A small picture of one word, to warm a peer up with."""
    return cv2.putText(np.zeros((64, 256, 3), np.uint8), "OPEN", (20, 48), 0, 1.5, (255, 255, 255), 3)


class Peer:
    """On one thread, and given every help: no enlarging of its own, and the boxes that score best."""

    def __init__(self, side: int = USUAL_SIDE, *, read: bool = False) -> None:
        """`side` is the longer side, in pixels, at which it sees a picture."""
        from rapidocr import RapidOCR

        self.side, self.name = side, "PP-OCRv6 small" if read else f"PP-OCR {side} px"
        settings = {
            "Det.limit_type": "min",
            "Det.limit_side_len": 32,
            "Det.use_dilation": False,
            "Det.unclip_ratio": 1.0 if side < USUAL_SIDE else 1.3,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "Global.log_level": "error",
        }
        ocr = RapidOCR(params=settings)
        # Each network is loaded when it is first needed.
        ocr(_sample(), use_cls=False, use_rec=read)
        self._detect: Any = ocr.text_det
        self._recognise: Any = ocr.text_rec if read else None

    def __call__(self, pixels: np.ndarray) -> Found:
        quads = self.find(pixels, self.side)
        if not self._recognise:
            return Found(quads)
        readings = (self.read(pixels, quad) for quad in quads)
        return Found(quads, texts=[text if score >= LEAST_SCORE else "" for text, score in readings])

    def find(self, pixels: np.ndarray, side: int) -> list[np.ndarray]:
        """The (4, 2) quads of the lines that show when the picture's longer side is `side` pixels."""
        zoom = side / max(pixels.shape[:2])
        size = np.maximum(np.rint(zoom * np.array(pixels.shape[1::-1])), 1).astype(int).tolist()
        seen = cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC if zoom >= 1 else cv2.INTER_AREA)
        boxes = self._detect(as_bgr(seen)).boxes
        return [] if boxes is None else list(boxes / zoom)

    def read(self, pixels: np.ndarray, quad: np.ndarray) -> tuple[str, float]:
        """A line's text, and the mean probability of its characters.

        One line a call is its quickest way on one core, because a batch is padded to its longest line.
        """
        from rapidocr.ch_ppocr_rec import TextRecInput
        from rapidocr.utils.process_img import get_rotate_crop_image

        crop = get_rotate_crop_image(pixels, quad.astype(np.float32))
        read = self._recognise(TextRecInput(img=[as_bgr(crop)]))
        return str(read.txts[0]), float(read.scores[0])


class NativePeer:
    """From a file to its text in faster-paddle, the quickest pipeline for PP-OCR, on one thread."""

    def __init__(self, size: str, side: int | None = None) -> None:
        """`side` limits the longer side at which it looks for lines. Without it, all is at its default."""
        from faster_paddle import OcrEngine

        self.name = f"PP-OCRv6 {size}" + (f", {side} px" if side else "")
        limits = {"det_max_side": side, "det_min_side": 0} if side else {}
        self._engine = OcrEngine(model_size=size, threads=1, **limits)
        self._engine.ocr(cv2.imencode(".bmp", _sample())[1].tobytes())

    def __call__(self, path: Path) -> Found:
        found = self._engine.ocr(_upright_file(path))["bounds"].values()
        boxes = [(*each["topLeftCoord"], *each["bottomRightCoord"]) for each in found]
        quads = [np.array(box, np.float32)[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2) for box in boxes]
        return Found(quads, texts=[each["text"] for each in found])


def _upright_file(path: Path) -> bytes:
    """faster-paddle ignores EXIF rotation and knows few formats, so it gets other pictures as a BMP."""
    if path.suffix.lower() in (".jpg", ".jpeg", ".png"):
        with Image.open(path) as image:
            if (
                Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1) == 1
            ):  # A PNG's own would decode it.
                return path.read_bytes()
    return cv2.imencode(".bmp", load_named(path, full_size=True).pixels)[1].tobytes()
