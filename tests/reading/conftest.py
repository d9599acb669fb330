import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edge_reader.formats.fonts import system_font
from edge_reader.images import load_picture
from edge_reader.result import Line, Script, as_quad

SIDE, TYPE_SIZE = 700, 48


@pytest.fixture(scope="session")
def sign():
    def draw(text, script="latin", *, ink="black", board="white", degrees=0, vertical=False):
        """A picture with one line on it, and that line."""
        font = ImageFont.load_default(TYPE_SIZE)
        if not text.isascii() and not (font := system_font("NotoSansCJK-Regular.ttc", TYPE_SIZE)):
            pytest.skip("needs fonts-noto-cjk")
        mask = Image.new("L", (SIDE, SIDE))
        rows = list(text) if vertical else [text]
        for k, row in enumerate(rows):
            y = SIDE / 2 + 1.1 * TYPE_SIZE * (k - (len(rows) - 1) / 2)
            ImageDraw.Draw(mask).text((SIDE / 2, y), row, 255, font, anchor="mm")
        left, top, right, bottom = mask.getbbox()
        corners = np.float32([[(left, top), (right, top), (right, bottom), (left, bottom)]])
        quad = cv2.transform(corners, cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), degrees, 1))
        image = Image.new("RGB", mask.size, board)
        image.paste(ink, mask=mask.rotate(degrees, Image.Resampling.BICUBIC))
        return load_picture(image), Line(as_quad(quad), Script(script), 0.9, vertical)

    return draw
