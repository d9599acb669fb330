"""The detector that we measure against: PP-OCR's, as the RapidOCR wheel ships it."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from .race import Found

USUAL_SIDE = 640
SIDES = (192, 256, 320, USUAL_SIDE)


class Peer:
    """On one thread, and given every help: no enlarging of its own, and the boxes that score best."""

    def __init__(self, side: int = USUAL_SIDE) -> None:
        """`side` is the longer side, in pixels, at which it sees a picture."""
        from rapidocr import RapidOCR

        self.side, self.name = side, f"PP-OCR {side} px"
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
        ocr(np.zeros((64, 64, 3), np.uint8), use_cls=False, use_rec=False)  # loads the detector alone
        self._detect: Any = ocr.text_det

    def __call__(self, pixels: np.ndarray) -> Found:
        zoom = self.side / max(pixels.shape[:2])
        size = np.maximum(np.rint(zoom * np.array(pixels.shape[1::-1])), 1).astype(int).tolist()
        seen = cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC if zoom >= 1 else cv2.INTER_AREA)
        boxes = self._detect(seen if seen.ndim == 3 else cv2.cvtColor(seen, cv2.COLOR_GRAY2BGR)).boxes
        return Found([] if boxes is None else list(boxes / zoom))
