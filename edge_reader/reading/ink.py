"""Separates a crop's ink from its board, whatever the colours and the light.

An ink map is uint8: 0 is board, 255 is ink. Distances are in heights of the crop.
"""

from __future__ import annotations

import cv2
import numpy as np

from .crops import MARGIN, to_height

HEIGHT = 64  # pixels at which the ink is found
THICKEST_STROKE = 0.5
WIDEST_CHARACTERS = 3.0  # a wider region is a board or a rule, not letters that touch
BOARD_LEVEL, INK_LEVEL = 0.12, 0.95  # of the contrast: what is fainter is board, what is stronger is ink
LEAST_INSIDE = 0.6  # of a region's area, for it to belong to this line and not to a neighbour
FAINTEST = 4  # grey levels between ink and board
SLANTS = np.linspace(-0.45, 0.45, 19)  # sideways for each step up
RIM = round(HEIGHT * MARGIN / (1 + 2 * MARGIN))
INSIDE = np.s_[RIM:-RIM, RIM:-RIM]


def find_ink(crop: np.ndarray) -> np.ndarray | None:
    """The ink map of a crop from `straighten`, cut to the ink's extent. None if the crop is blank."""
    crop = to_height(crop, HEIGHT)
    if crop.shape[1] <= 2 * RIM:
        return None
    shade = _most_contrast(crop)
    if np.ptp(shade[INSIDE]) < FAINTEST:
        return None
    ink = _stretch(level_board(_light_on_dark(shade)))
    return None if ink is None else _own_ink(ink)


def plain_ink(crop: np.ndarray) -> np.ndarray:
    """Brightness alone, with nothing wiped out. It keeps the faint strokes that `find_ink` can lose."""
    crop = to_height(crop, HEIGHT)
    return _light_on_dark(crop if crop.ndim == 2 else cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY))


def level_board(ink: np.ndarray) -> np.ndarray:
    """Take away whatever is broader than a stroke."""
    reach = int(THICKEST_STROKE * HEIGHT) | 1
    return _full_range(cv2.morphologyEx(ink, cv2.MORPH_TOPHAT, np.ones((reach, reach), np.uint8)))


def unslant(ink: np.ndarray) -> np.ndarray:
    """Shear until the stems stand upright, which is when the ink's columns change most sharply.

    Italics lean, and so does any line seen from below and from one side.
    """
    height, width = ink.shape

    def shear(slant: float) -> np.ndarray:
        room = round(abs(slant) * height / 2)
        matrix = np.array([[1, slant, room - slant * height / 2], [0, 1, 0]])
        return np.asarray(cv2.warpAffine(ink, matrix, (width + 2 * room, height)))

    def sharpness(sheared: np.ndarray) -> float:
        columns = np.pad(sheared.sum(axis=0, dtype=np.float32), 2)
        return float(np.square(columns[2:] - columns[:-2]).sum())

    upright = max(map(shear, SLANTS), key=sharpness)
    left, _, width, _ = cv2.boundingRect((upright > 63).astype(np.uint8))
    return upright[:, left : left + width] if width else ink


def close_gaps(ink: np.ndarray, widest: float) -> np.ndarray:
    """Narrow the gaps between characters to `widest`. Readers invent characters in wide ones."""
    inked = (ink > 127).any(axis=0, keepdims=True).astype(np.uint8)
    near_ink = cv2.dilate(inked, np.ones((1, max(int(widest * len(ink)), 1)), np.uint8))
    return ink[:, near_ink[0] > 0] if inked.any() else ink


def _most_contrast(crop: np.ndarray) -> np.ndarray:
    """Project colours on the axis along which they vary most: red on green may be no brighter."""
    pixels = crop.astype(np.float32)
    if crop.ndim == 2:
        return pixels
    axes = np.linalg.eigh(np.cov(pixels[INSIDE].reshape(-1, 3).T))[1]
    return np.asarray(cv2.transform(pixels, axes[:, -1:].T))


def _full_range(shade: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.normalize(shade, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U))


def _light_on_dark(shade: np.ndarray) -> np.ndarray:
    grey = _full_range(shade)
    light = grey > _threshold(grey)
    return grey if _character_area(light) >= _character_area(~light) else 255 - grey


def _threshold(grey: np.ndarray) -> float:
    return float(cv2.threshold(grey[INSIDE], 0, 255, cv2.THRESH_OTSU)[0])


def _regions(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The label picture, OpenCV's statistics, and each region's area inside the margin. 0 is the rest."""
    count, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    inside = np.bincount(labels[INSIDE].ravel(), minlength=count)
    inside[0] = 0
    return labels, statistics, inside


def _character_area(mask: np.ndarray) -> float:
    """How much of a mask looks like characters. The board runs out to the crop's edges; they do not."""
    _, statistics, inside = _regions(mask)
    left, top, width, height, _ = statistics.T
    edges = np.sum([left == 0, top == 0, left + width == mask.shape[1], top + height == HEIGHT], axis=0)
    is_wide = width > min(WIDEST_CHARACTERS * HEIGHT, 0.85 * mask.shape[1])
    return float((inside * np.maximum(1 - edges / 2, 0) * np.where(is_wide, 0.2, 1)).sum())


def _stretch(grey: np.ndarray) -> np.ndarray | None:
    """Bring the ink to full strength all along the line, through shade, glare and changes of colour."""
    inside = grey[INSIDE]
    is_ink = inside > _threshold(grey)
    if is_ink.all() or not is_ink.any():
        return None
    board, typical = np.median(inside[~is_ink]), np.percentile(inside[is_ink], 70)
    peaks = cv2.blur(grey, (3, 3))[RIM:-RIM].max(axis=0, keepdims=True).astype(np.float32)
    nearby = cv2.blur(cv2.dilate(peaks, np.ones((1, HEIGHT // 2), np.uint8)), (HEIGHT // 2, 1))
    strength = (grey - board) / np.maximum(nearby - board, (typical - board) / 2)
    return np.asarray(np.clip((strength - BOARD_LEVEL) / (INK_LEVEL - BOARD_LEVEL), 0, 1) * 255, np.uint8)


def _own_ink(ink: np.ndarray) -> np.ndarray | None:
    """Wipe out what reaches in from outside the line: frames, and the lines above and below."""
    labels, statistics, inside = _regions(ink > 127)
    if not inside.any():
        return None
    is_own = inside >= np.maximum(LEAST_INSIDE * statistics[:, cv2.CC_STAT_AREA], 1)
    if inside[is_own].sum() < inside.sum() / 2:  # the characters hang on a frame
        return ink[RIM // 2 : -RIM // 2, RIM // 2 : -RIM // 2]
    mask = is_own[labels].astype(np.uint8)
    left, top, width, height = cv2.boundingRect(mask)
    own = ink * cv2.dilate(mask, np.ones((5, 5), np.uint8))
    return np.asarray(own[top : top + height, left : left + width])
