"""Masks of arrows in the usual styles, and of the shapes that are most easily taken for them."""

from __future__ import annotations

import string
import unicodedata
from random import Random

import cv2
import numpy as np

from edge_reader.layout.arrows import LOOK_ALIKES
from edge_reader.result import Direction

from ..pictures import spread
from ..synth.chance import pick
from ..synth.fonts import faces_for, find_faces, glyph
from ..synth.pictograms import AIMLESS_ARROWS, ARROWS, CHEVRON, FIGURES, SYMBOLS, draw, logo, symbol
from ..synth.scripts import FEW_STROKES, HANZI, HIRAGANA, KATAKANA, SYLLABLES

TYPED_ARROWS = "→→→→➔➜➡⮕⇨🡲🡺➞➝"
"""All point to the right."""
MOST_FACES = 60  # for one symbol, since opening a face costs far more than drawing with it
OTHER_SYMBOLS = [
    symbol
    for symbol in SYMBOLS
    if not any(word in unicodedata.name(symbol) for word in ("ARROW", "POINTING"))
]
ALPHABETS = {
    ("en", string.ascii_letters + string.digits + "&?!/()#%*+=-~"): 3,
    ("ko", SYLLABLES): 2,
    ("ja", HIRAGANA + KATAKANA): 2,
    ("zh-Hans", HANZI): 1.5,
    ("zh-Hans", FEW_STROKES + "个" * 8 + "介千卜丫木不元份"): 2.5,
    ("ja", "".join(sorted(LOOK_ALIKES - set("<>〈〉《》＜＞«»")))): 1.5,
}
"""Each language with some of its characters, and how often they are drawn."""


def arrow(rng: Random) -> tuple[np.ndarray, Direction]:
    """Bare heads point only left or right. Otherwise they are more often letters, logos or buttons."""
    style = pick(rng, {_block: 3, _barbed: 3, _stroked: 3, _typed: 3, _bent: 1.2, _head: 1.3})
    ways = (Direction.LEFT, Direction.RIGHT) if style is _head else tuple(Direction)
    mask, direction = style(rng), rng.choice(ways)
    if rng.random() < 0.5:
        mask = cv2.flip(mask, 0)
    if style is _typed and (own := _glyph_of(rng, direction.symbol)) is not None and rng.random() < 0.5:
        return own, direction  # Fonts draw the diagonals anew.
    return turned(mask, 45 * list(Direction).index(direction)), direction


def other_shape(rng: Random) -> np.ndarray:
    styles = {character: 6, _figure: 2.5, _symbol: 0.8, logo: 0.7, _polygon: 1.5, _strokes: 1, _aimless: 1.3}
    return pick(rng, styles)(rng)


def character(rng: Random) -> np.ndarray:
    while True:
        language, alphabet = pick(rng, ALPHABETS)
        if drawn := glyph(faces_for(language)(rng), rng.choice(alphabet)):
            return drawn.ink


def turned(mask: np.ndarray, degrees: float) -> np.ndarray:
    """Clockwise, and cut to its ink."""
    margin = max(mask.shape) // 2
    mask = np.pad(mask, margin)
    turn = cv2.getRotationMatrix2D((mask.shape[1] / 2, mask.shape[0] / 2), -degrees, 1)
    mask = cv2.warpAffine(mask, turn, mask.shape[::-1])
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width]


def _mirrored(*points: tuple[float, float]) -> str:
    """The recipe of a polygon that is its own mirror image, from (x, distance above the axis)."""
    corners = [(x, 50 - up) for x, up in points] + [(x, 50 + up) for x, up in reversed(points)]
    return "fill " + " ".join(f"{x:.0f} {y:.0f}" for x, y in corners)


def _half_width(rng: Random) -> float:
    """Most arrows are about as wide as they are long, and some have a long shaft."""
    return rng.uniform(28, 48) if rng.random() < 0.75 else rng.uniform(11, 28)


def _block(rng: Random) -> np.ndarray:
    """A solid head, which may be swept back, on a shaft that may taper or end in a notch."""
    half = _half_width(rng)
    neck, shaft = 98 - min(half * rng.uniform(0.85, 1.9), 62), half * rng.uniform(0.12, 0.58)
    sweep = rng.choice((0, 0, rng.uniform(0, 0.35))) * half
    tail, notch = shaft * rng.choice((1, 1, 1, 0.4, 1.4)), rng.choice((0, 0, 0, shaft))
    return draw(_mirrored((2 + notch, 0), (2, tail), (neck, shaft), (neck - sweep, half), (98, 0)), 0)


def _barbed(rng: Random) -> np.ndarray:
    """The arrow of most stations: two barbs as thick as its shaft, cut off along it."""
    half = _half_width(rng)
    shaft, back = half * rng.uniform(0.13, 0.33), half * rng.uniform(0.85, 1.15)
    barb = shaft * rng.uniform(2.4, 3.4)
    neck, end = 98 - barb - shaft, 98 - back
    return draw(_mirrored((2, shaft), (neck, shaft), (end - barb, half), (end, half), (98, 0)), 0)


def _stroked(rng: Random) -> np.ndarray:
    half = round(0.85 * _half_width(rng))
    end = round(88 - half * rng.uniform(0.8, 1.4))
    recipe = f"line 10 50 86 50; line {end} {50 - half} 88 50 {end} {50 + half}"
    return draw(recipe, max(round(half * rng.uniform(0.15, 0.55)), 3))


def _bent(rng: Random) -> np.ndarray:
    """It points where its head does. Its tail comes from the side, square or at a slant."""
    half, bend, foot = rng.randint(17, 29), rng.randint(8, 30), rng.randint(72, 94)
    x, neck, level = rng.randint(12, 26), round(96 - half * rng.uniform(1, 1.5)), half + 3
    tail = f"{x} {foot} {x} {level + bend} {x + bend // 3} {level + bend // 3} {x + bend} {level}"
    if rng.random() < 0.3:
        tail = f"8 {level + 34} 42 {level}"
    barbs = f"{neck} {level - half} 94 {level} {neck} {level + half}"
    head = rng.choice((f"{neck} {level}; fill {barbs}", f"90 {level}; line {barbs}"))
    return draw(f"line {tail} {head}", rng.randint(7, 16))


def _head(rng: Random) -> np.ndarray:
    """A triangle, a dart or a chevron."""
    depth, thickness = rng.uniform(38, 56), rng.uniform(20, 40)
    recipes = (
        _mirrored((96 - rng.uniform(58, 90), 46), (96, 0)),
        _mirrored((rng.uniform(22, 42), 0), (6, 42), (96, 0)),
        _mirrored((2 + depth, 0), (2, 46), (2 + thickness, 46), (2 + depth + thickness, 0)),
        CHEVRON,
    )
    return draw(rng.choice(recipes), rng.randint(9, 20))


def _glyph_of(rng: Random, sign: str) -> np.ndarray | None:
    faces = spread(find_faces(f":charset={ord(sign):x}"), MOST_FACES)
    drawn = glyph(rng.choice(faces), sign) if faces else None
    return drawn.ink if drawn else None


def _typed(rng: Random) -> np.ndarray:
    mask = _glyph_of(rng, rng.choice(TYPED_ARROWS))
    return draw(rng.choice(ARROWS[:4]), rng.randint(7, 20)) if mask is None else mask


def _symbol(rng: Random) -> np.ndarray:
    return symbol(rng, OTHER_SYMBOLS)


def _figure(rng: Random) -> np.ndarray:
    mask = draw(rng.choice([figure for figure in FIGURES if figure != CHEVRON]), rng.randint(6, 12))
    return turned(mask, rng.choice((0, 0, 0, rng.uniform(0, 360))))


def _points(rng: Random, count: int) -> str:
    return " ".join(str(rng.randint(6, 94)) for _ in range(2 * count))


def _polygon(rng: Random) -> np.ndarray:
    return draw(f"fill {_points(rng, rng.randint(4, 7))}; line {_points(rng, 2)}", rng.randint(3, 14))


def _strokes(rng: Random) -> np.ndarray:
    recipe = ";".join(f"line {_points(rng, rng.randint(2, 3))}" for _ in range(rng.randint(2, 3)))
    return draw(recipe, rng.randint(5, 18))


def _aimless(rng: Random) -> np.ndarray:
    """What has an arrow's parts and shows no way: a U-turn, two heads, a lift's pair or a turned head."""
    kind = rng.random()
    if kind < 0.3:
        return turned(draw(rng.choice(AIMLESS_ARROWS), rng.randint(7, 16)), 45 * rng.randrange(8))
    if kind < 0.7:
        return turned(_head(rng), rng.choice((45, 90, 90, 135, 225, 270, 270, 315)))
    up = turned(rng.choice((_block, _barbed, _stroked))(rng), 270)
    # These touch. Two that stand apart are each an arrow, and layout tells that they are a pair.
    return np.maximum(
        np.pad(up, ((0, 0), (0, len(up.T) // 2))), np.pad(up[::-1], ((0, 0), (len(up.T) // 2, 0)))
    )
