"""Draws the kinds of sign that other tools fail on. It shares no code with the signs that training sees."""

from pathlib import Path
from random import Random

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

FONTS = sorted(Path("/usr/share/fonts/opentype/noto").glob("NotoS*CJK-[BR][oe]*.ttc"))  # Bold and Regular
PLACES = [
    ("매표소", "Tickets", "售票处"),
    ("도서관", "Library", "图书馆"),
    ("주차장", "Car Park", "停车场"),
    ("병원", "Hospital", "医院"),
    ("입구", "Entrance", "入口"),
    ("박물관", "Museum", "博物馆"),
    ("버스정류장", "Bus Stop", "公交车站"),
    ("식당", "Restaurant", "餐厅"),
]
SCRIPTS = ("hangul", "latin", "han")
COLOURS = [
    ((90, 40, 10), (255,) * 3),
    ((240,) * 3, (30,) * 3),
    ((30,) * 3, (20, 210, 250)),
    ((60, 110, 10), (250,) * 3),
]


class Sign:
    """Ink on a canvas, and the box and script of each line in reading order."""

    def __init__(self, seed):
        self.rng = Random(seed)
        self.font, self.places = self.rng.choice(FONTS), self.rng.sample(PLACES, 6)
        self.ground, self.colour = self.rng.choice(COLOURS)
        self.canvas = Image.new("L", (1700, 1100))
        self.pen, self.lines = ImageDraw.Draw(self.canvas), []

    def ink(self, text, x, y, size):
        glyphs = Image.new("L", (size * (len(text) + 1), 2 * size))
        ImageDraw.Draw(glyphs).text((5, 0), text, 255, ImageFont.truetype(self.font, size))
        glyphs = glyphs.crop(glyphs.getbbox())
        self.canvas.paste(255, (int(x), int(y)), glyphs)
        return x, y, x + glyphs.width, y + glyphs.height

    def line(self, text, script, x, y, size=70):
        self.lines.append((box := self.ink(text, x, y, size), script))
        return box

    def spread(self, text, script, x, y, step):
        boxes = np.array([self.ink(c, x + i * step[0], y + i * step[1], 70) for i, c in enumerate(text)])
        self.lines.append(((*boxes[:, :2].min(0), *boxes[:, 2:].max(0)), script))

    def stack(self, x=300, y=100, place=0):
        for text, script, size in zip(self.places[place], SCRIPTS, (76, 56, 62), strict=True):
            y = self.line(text, script, x, y, size)[3] + 18
        return y

    def lay_out(self, kind):
        rng, first = self.rng, self.places[0]
        which = rng.choice((0, 2))
        if kind == "side_by_side":
            x = 60
            for text, script in zip(first, SCRIPTS, strict=True):
                x = self.line(text, script, x, 100)[2] + 70
        elif kind == "wide_spacing":
            self.spread(first[which], SCRIPTS[which], 100, 100, (70 * rng.uniform(2, 2.4), 0))
        elif kind == "justified":
            name = next(place[which] for place in self.places if len(place[which]) == 3)
            self.spread(name, SCRIPTS[which], 100, 100, (70 * rng.uniform(3, 3.6), 0))
        elif kind == "size_jump":
            right = self.line(first[which], SCRIPTS[which], 60, 100, 130)[2]
            self.line(self.places[1][which], SCRIPTS[which], right + 45, 168, 55)
        elif kind == "far_fields":
            right = self.line(first[which], SCRIPTS[which], 60, 100)[2]
            self.line(self.places[1][which], SCRIPTS[which], right + 370, 100)
        elif kind == "vertical":
            for x, index in ((330, 0), (200, 2)):
                self.spread(first[index], SCRIPTS[index], x, 100, (0, 80))
        elif kind == "lone_digit":
            left, top, right, bottom = self.line(rng.choice("234569"), "digit", 115, 150, 190)
            if rng.random() < 0.5:
                self.pen.circle(((left + right) / 2, (top + bottom) / 2), 115, outline=255, width=9)
            self.stack()
        elif kind == "dot_matrix":
            self.ground, self.colour = (15, 15, 15), (20, 160, 255)
            for row in range(3):
                self.line(f"{rng.randint(10, 23)}:{rng.randint(10, 59)}", "digit", 100, 105 + 110 * row, 80)
                self.line(self.places[row][0], "hangul", 400, 100 + 110 * row, 80)
        elif kind == "columns":
            for index, place in enumerate(self.places):
                self.line(place[which], SCRIPTS[which], 100 + 560 * (index // 3), 100 + 100 * (index % 3))
        elif kind == "huge_text":
            self.line(first[which][:2], SCRIPTS[which], 100, 100)
        elif kind == "two_polarities":
            self.stack(y=self.stack() + 90, place=1)
        else:
            self.stack()
            if kind == "pictograms":
                self.pen.polygon(
                    [(90, 200), (170, 120), (170, 175), (255, 175), (255, 225), (170, 225), (170, 280)], 255
                )

    def board(self, kind):
        left, top, right, bottom = np.add(self.canvas.getbbox(), (-30, -30, 30, 30))
        ink = np.float32(self.canvas)[top:bottom, left:right] / 255
        if kind == "dot_matrix":
            lit = cv2.resize(ink, None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA) > 0.3
            ink = np.kron(lit, np.pad(np.ones((4, 4)), (0, 1)))
        if kind == "two_polarities":
            middle = self.lines[2][0][3] + 50 - top
            ink[middle:] = 1 - ink[middle:]
        if kind == "equal_luma":
            self.ground, self.colour = self.rng.sample([(40, 150, 40), (50, 50, 235), (230, 110, 50)], 2)
        boxes = np.float32([box for box, _ in self.lines]) - (left, top, left, top)
        return self.ground + ink[..., None] * np.subtract(self.colour, self.ground), boxes

    def pose(self, kind, width, height):
        rng, corners = self.rng, np.array([0, width, width + 1j * height, 1j * height])
        seen = corners - corners.mean()
        if kind == "perspective":
            yaw = np.radians(rng.uniform(35, 55)) * rng.choice((-1, 1))
            seen = (seen.real * np.cos(yaw) + 1j * seen.imag) / (1 + seen.real * np.sin(yaw) / (1.6 * width))
        degrees = {"tilted": rng.uniform(20, 45), "sideways": 90}.get(kind, rng.uniform(0, 3)) * rng.choice(
            (-1, 1)
        )
        seen = seen * np.exp(1j * np.radians(degrees))
        room = min(880 / np.ptp(seen.real), 660 / np.ptp(seen.imag))
        seen = (
            seen * min({"tiny_text": 0.23, "huge_text": 3.6}.get(kind, rng.uniform(0.8, 1.2)), room)
            + 480
            + 360j
        )
        return cv2.getPerspectiveTransform(*(np.float32([z.real, z.imag]).T for z in (corners, seen)))

    def spoil(self, kind, pixels):
        y, x = np.indices((720, 960))
        if kind == "glare":
            patch = 0.8 * np.exp(-(((x - 450) / 110) ** 2) - ((y - 350) / 170) ** 2)
            pixels += (255 - pixels) * patch[..., None]
        elif kind == "shadow":
            pixels[x + 0.4 * y > 590] *= 0.4
        elif kind == "motion_blur":
            pixels = cv2.blur(pixels, (11, 3))
        elif kind == "low_light":
            pixels *= 0.15
        noise = np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
        return np.uint8(np.clip(pixels + noise * (6 if kind == "low_light" else 2), 0, 255))


def draw_sign(kind, seed, backdrop=None):
    """Return a picture, its lines' quads and their scripts."""
    sign = Sign(f"{kind} {seed}")
    sign.lay_out(kind)
    board, boxes = sign.board(kind)
    warp = sign.pose(kind, *board.shape[1::-1])
    if backdrop is None:
        backdrop = np.random.default_rng(seed).integers(40, 200, (18, 24, 3), np.uint8)
    pixels = np.float32(cv2.resize(backdrop, (960, 720)))
    board = cv2.GaussianBlur(np.float32(board), (0, 0), 1.6 if kind == "tiny_text" else 0.5)
    cv2.warpPerspective(board, warp, (960, 720), pixels, borderMode=cv2.BORDER_TRANSPARENT)
    quads = cv2.perspectiveTransform(np.float32(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]]).reshape(-1, 4, 2), warp)
    return sign.spoil(kind, pixels), quads, [script for _, script in sign.lines]


@pytest.fixture(scope="session")
def sign():
    if not FONTS:
        pytest.skip("needs the fonts-noto-cjk package")
    return draw_sign
