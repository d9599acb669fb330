"""Draws the bundled demo pictures: `python -m edge_reader_export.synth.demo edge_reader/demo`."""

from __future__ import annotations

import argparse
from pathlib import Path
from random import Random

import cv2
import numpy as np

from . import paint
from .boards import Board
from .camera import as_jpeg
from .design import MIDDLE, Design, row, stack
from .fonts import FontError, find_faces
from .labelling import save
from .pictograms import ARROWS, TRAIN, draw, tight
from .scenes import Scene, Sign, seen_from
from .typeset import Type, typeset

WIDTH, HEIGHT = 960, 720
NAVY, WHITE, AMBER = (74.0, 42.0, 20.0), (248.0, 248.0, 246.0), (50.0, 200.0, 255.0)


def write_demo(folder: Path) -> None:
    sign = _hung([_placed(_design(), 830, 1.8, (WIDTH / 2 - 27, HEIGHT * 0.47))])
    save(folder / "sign.jpg", as_jpeg(sign.pixels, 90).tobytes(), sign.lines)
    texts = (
        [_line("갈아타는 곳", "hangul", 1.0), _line("换乘", "han", 1.0, "SC")],
        [_line("お手洗い", "kana", 1.0, "JP"), _line("화장실", "hangul", 1.0)],
    )
    signs = []
    for lines, arrow, (x, y) in zip(texts, ARROWS, ((0.42, 0.27), (0.56, 0.68)), strict=False):
        design = row([stack(lines, 0.42), tight(draw(arrow, 15), 1.4)], 1.3, MIDDLE)
        signs.append(_placed(design.padded(0.8, 0.6, 0.7, 0.9), 540, 2.4, (WIDTH * x, HEIGHT * y)))
    (folder / "sample.jpg").write_bytes(as_jpeg(_hung(signs).pixels, 85).tobytes())


def _placed(design: Design, width: int, distance: float, centre: tuple[float, float]) -> Sign:
    corners = seen_from(design, roll=-1, yaw=16, pitch=-5, distance=distance)
    return Sign(design, False, corners * width / np.ptp(corners[:, 0]) + centre)


def _hung(signs: list[Sign]) -> Scene:
    scene = Scene(_station_wall(signs[0].corners))
    for sign in signs:
        scene.mount(sign.design, _board(sign.design, 100), sign.corners)
    return scene


def _line(text: str, script: str, size: float, region: str = "KR") -> Design:
    faces = find_faces(f"Noto Sans CJK {region}:style=Bold")
    if not faces or not (line := typeset(text, script, Type(faces[0], size, tracking=0.02))):
        raise FontError("the demo picture is set in Noto Sans CJK: apt install fonts-noto-cjk")
    return line


def _design() -> Design:
    lines = [
        _line("한빛 중앙역", "hangul", 1.15),
        _line("Hanbit Central", "latin", 0.82),
        _line("韩光中央车站", "han", 0.86, "SC"),
        _line("05:30-23:45", "digit", 0.72),
    ]
    train, arrow = tight(draw(TRAIN, 8), 2.1), tight(draw(ARROWS[0], 15), 1.25)
    return row([train, stack(lines, 0.42), arrow], 0.95, MIDDLE).padded(0.8, 0.7, 0.7, 1.0)


def _board(design: Design, scale: int) -> Board:
    width, height = round(design.width * scale), round(design.height * scale)
    face = paint.gradient([paint.scaled(NAVY, 1.25), paint.scaled(NAVY, 0.85)], width, height, across=False)
    face[-scale // 3 :] = (110, 170, 20)
    cv2.rectangle(face, (0, 0), (width, height), (176, 172, 168), scale // 6)
    ink, boxes = np.zeros((height, width), np.uint8), []
    for mark in design.marks:
        mask, x, y = mark.stencil(scale)
        paint.brush(face, mask, x, y, AMBER if mark.script in (None, "digit") else WHITE)
        if mark.script:
            paint.brush(ink, mask, x, y, WHITE)
            boxes.append((x, y, x + mask.shape[1], y + mask.shape[0]))
    return Board(cv2.cvtColor(face, cv2.COLOR_BGR2BGRA), ink, boxes)


def _station_wall(corners: np.ndarray) -> np.ndarray:
    """Glazed tiles, out of focus, with the sign's shadow and the rods that it hangs from."""
    rng, wall = Random(0), paint.flat((168, 176, 182), 1400, 1000)
    for number, y in enumerate(range(0, 1000, 50)):
        glaze = (120.0, 150.0, 50.0) if number in (16, 17) else (212.0, 224.0, 231.0)
        for x in range(-55 * (number % 2), 1400, 110):
            cv2.rectangle(wall, (x, y, 107, 47), paint.scaled(glaze, rng.uniform(0.96, 1.03)), cv2.FILLED)
    view = np.array([[0.72, 0.0, -10], [-0.04, 0.82, -10], [-0.00012, 0, 1]])
    pixels = cv2.GaussianBlur(cv2.warpPerspective(wall, view, (WIDTH, HEIGHT)), (0, 0), 1.8)
    shade = cv2.resize(np.array([[20, 0, 30], [25, 5, 45], [80, 55, 100]], np.uint8), (WIDTH, HEIGHT))
    shadow = cv2.fillConvexPoly(np.zeros_like(shade), (corners + np.array([10, 26])).astype(np.int32), 110)
    paint.brush(pixels, cv2.add(shade, cv2.GaussianBlur(shadow, (0, 0), 16)), 0, 0, (30, 24, 22))
    for share in (0.2, 0.8):
        x, y = (corners[0] + share * (corners[1] - corners[0])).astype(int).tolist()
        rod = paint.gradient([(70, 68, 66), (190, 188, 185), (60, 58, 56)], 10, y + 5, across=True)
        pixels[: y + 5, x : x + 10] = rod
    return pixels


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Draw the demo pictures and their labels.")
    parser.add_argument("folder", type=Path)
    write_demo(parser.parse_args().folder)
