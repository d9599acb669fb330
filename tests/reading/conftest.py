import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edge_reader.errors import ReaderError
from edge_reader.formats.fonts import font_for
from edge_reader.images import load_picture
from edge_reader.reading import Reading
from edge_reader.result import Line, Script, as_quad

SIDE, TYPE_SIZE = 600, 56


@pytest.fixture(scope="session")
def reading():
    try:
        return Reading(Script)
    except ReaderError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def sign():
    def draw(text, script="latin", *, ink="black", board="white", degrees=0, vertical=False):
        """A picture with one line on it, and that line."""
        font = ImageFont.load_default(TYPE_SIZE) if text.isascii() else font_for(text, TYPE_SIZE)
        if font is None:
            pytest.skip("needs a font with Hangul and Han: fonts-noto-cjk")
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
