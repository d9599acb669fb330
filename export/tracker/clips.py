"""Short simulated videos of one line, whose text may change while something else alters its appearance."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from ..synth.camera import as_jpeg, noisy, shaded, shaken
from ..synth.chance import log_uniform
from ..synth.fonts import FontError, find_faces
from ..synth.typeset import Type, typeset

SIZE = WIDTH, HEIGHT = 400, 144
WALL = 28  # rows of pixels above and below the board, by which the camera's motion shows
PENUMBRA = 15  # pixels
FRAMES, RATE = 18, 10
FAMILIES = "Noto Sans CJK KR", "Noto Serif CJK KR"
FORMS = (
    *("{n}{n}", "{n}{n}:{n}{n}", "Gate {n}", "{n}{n} min", "{n}분 후", "{n}番線", "${n}.{n}0", "-{n}°C"),
    *("{w}", "{w}", "{w} {w}", "{w} {n}", "1{n}:{n}0 {w}"),
)
WORDS = (
    *("Delayed", "On time", "Boarding", "Airport", "Central", "Local", "Express", "Way out", "Closed"),
    *(
        "광주",
        "운행",
        "중지",
        "급행",
        "인천공항",
        "快速",
        "各駅停車",
        "しながわ",
        "遅れ",
        "正在检票",
        "晚点",
        "南京",
    ),
)


@dataclass(frozen=True)
class Appearance:
    """How one frame shows the board. Lengths are in pixels of the frame."""

    x: float = 0
    y: float = 0
    scale: float = 1
    defocus: float = 0
    smear: float = 0
    gain: float = 1
    shadow: float = 0
    """The share of the light that a shadow takes. It lies where `cover` is, and stands in for it."""
    cover: tuple[float, float] = (0, 0)
    """The left and the right of something that stands in front."""


Trouble = Callable[[int], Appearance]


@dataclass(frozen=True)
class Clip:
    frames: Iterator[np.ndarray]
    changes_at: float
    """Seconds from the start at which the text changes, or infinity."""


def simulate(rng: Random) -> Clip:
    faces = [face for family in FAMILIES for face in find_faces(family)]
    if not faces:
        raise FontError("the clips are drawn in Noto CJK, which is missing: apt install fonts-noto-cjk")
    style, em = Type(rng.choice(faces)), log_uniform(rng, 13, 44)
    old = _text(rng)
    masks = [_mask(text, style, em) for text in (old, _changed(rng, old))]
    room = WIDTH - max(mask.shape[1] for mask in masks)
    left, align = rng.choice((rng.uniform(4, 40), room / 2, room / 2)), rng.choice((0, 0, 0.5, 1))
    ground = np.array([rng.uniform(0, 110) for _ in range(3)], np.float32)
    colours = rng.sample([ground, ground + rng.uniform(60, 145)], 2)
    lefts = [left + align * (WIDTH - room - mask.shape[1]) for mask in masks]
    before, after = (_board(mask, x, *colours) for mask, x in zip(masks, lefts, strict=True))
    if rng.random() < 0.1:  # A board may highlight what is new.
        tinted = colours[0] + [rng.uniform(-60, 60) for _ in range(3)], colours[1]
        after = _board(masks[1], lefts[1], *rng.choice((tinted, colours[::-1]))).clip(0, 255)

    will_change = rng.random() < 0.28
    change = rng.choice((1, *range(4, 11))) if will_change else FRAMES
    between = rng.choice(([], [], [], [], [(before + after) / 2], [np.zeros_like(before) + colours[0]] * 4))
    boards = ([before] * change + between + [after] * FRAMES)[:FRAMES]
    is_calm = will_change and rng.random() < 0.92
    trouble = (lambda _: Appearance()) if is_calm else _trouble(rng, lefts[0], masks[0].shape[1], em)
    return Clip(_filmed(rng, boards, trouble), change / RATE if will_change else math.inf)


def _text(rng: Random) -> str:
    text = rng.choice(FORMS)
    while "{" in text:
        text = text.replace("{n}", str(rng.randrange(10)), 1).replace("{w}", rng.choice(WORDS), 1)
    return text


def _changed(rng: Random, text: str) -> str:
    """Return the text with another digit, with more or less at one end, or a different text altogether."""
    digits = [k for k, character in enumerate(text) if character.isdigit()]
    ways = [
        _text(rng),
        f"{text} {rng.choice(WORDS)}",
        f"{text}{rng.randrange(10)}",
        text[1:],
        text.split()[0],
    ]
    ways += [f"{text[:k]}{rng.randrange(10)}{text[k + 1 :]}" for k in digits[-1:] * 4]
    return rng.choice([way for way in ways if way.strip() and way != text])


def _mask(text: str, style: Type, em: float) -> np.ndarray:
    """Return the text's ink as high as a frame, on a baseline that is the same for every text."""
    design = typeset(text, "", style)
    assert design
    ink = design.marks[0].stencil(em)[0]
    top = round(HEIGHT / 2 + em * (0.35 - design.baseline))
    return np.pad(ink, ((top, HEIGHT - top - len(ink)), (0, 0)))


def _board(mask: np.ndarray, left: float, ground: np.ndarray, ink: np.ndarray) -> np.ndarray:
    placed = cv2.warpAffine(mask, np.array([(1.0, 0, round(left)), (0, 1, 0)]), SIZE)
    return ground + placed[..., None] / np.float32(255) * (ink - ground)


def _trouble(rng: Random, left: float, width: float, em: float) -> Trouble:
    """Return something that is no change of the text, and that comes, goes or passes within the clip."""
    start, length, side = rng.randint(3, 7), rng.choice((1, 1, 3, 6, 10)), rng.choice((-1, 1))
    spot, hidden = left + rng.uniform(0.2, 0.8) * width, rng.uniform(0.3, 0.9) * width
    pole = spot, spot + rng.uniform(0.3, 1.5) * em
    worst = rng.choice(
        (
            Appearance(x=WIDTH - left - width + hidden),
            Appearance(x=-left - hidden),
            Appearance(y=side * (HEIGHT / 2 - rng.uniform(0, 0.3) * em)),
            Appearance(scale=rng.uniform(8, 12) / em),
            Appearance(defocus=rng.uniform(0.06, 0.16) * em),
            Appearance(defocus=rng.uniform(0.04, 0.1) * em, gain=rng.uniform(0.4, 1.6)),
            Appearance(smear=rng.uniform(0.15, 0.5) * em),
            Appearance(cover=(spot, spot + hidden), shadow=rng.uniform(0.4, 0.8)),
            Appearance(cover=pole),
            Appearance(cover=(spot, spot + hidden)),
            Appearance(cover=(spot, WIDTH) if side > 0 else (0, spot)),
        )
    )
    course = rng.choice(((0, 1, 1, 1), (0, 1, 1, 1), (1, 0, 0, 0), (1, 0, 0, 0), (0, 1, 1, 0)))
    walk = rng.choice((0, 0, 0, side * em / 2))

    def appearance(frame: int) -> Appearance:
        share = float(
            np.interp(frame, (start, start + length, start + length + 5, start + length + 6), course)
        )
        mixed = {
            name: calm + share * (getattr(worst, name) - calm)
            for name, calm in vars(Appearance()).items()
            if name != "cover"
        }
        near, far = (edge + walk * (frame - start) for edge in worst.cover)
        return replace(Appearance(**mixed), cover=(near, far) if share > 0.5 else (0, 0))

    return appearance


def _filmed(rng: Random, boards: list[np.ndarray], trouble: Trouble) -> Iterator[np.ndarray]:
    sway, noise, lens = rng.choice((0, 0, 1, 4)), log_uniform(rng, 2, 14), rng.uniform(0.4, 1.1)
    grain = np.random.default_rng(rng.getrandbits(32))
    obstacle = (boards[0][HEIGHT // 2, 0] + grain.uniform(30, 225, 3)) % 255
    wall = cv2.resize(grain.uniform(40, 200, (6, 16, 3)), SIZE, interpolation=cv2.INTER_NEAREST)
    for frame, board in enumerate(boards):
        board[:WALL], board[-WALL:] = wall[:WALL], wall[-WALL:]
        appearance = trouble(frame)
        motion = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 0, appearance.scale)
        motion[:, 2] += appearance.x + sway * math.sin(frame / 2), appearance.y + sway * math.cos(frame / 3)
        pixels = cv2.warpAffine(board, motion, SIZE, borderMode=cv2.BORDER_REPLICATE)
        pixels, cover = cv2.convertScaleAbs(pixels, alpha=appearance.gain), np.zeros(SIZE[::-1], np.uint8)
        cover[:, slice(*(max(round(edge), 0) for edge in appearance.cover))] = 255
        if appearance.shadow:
            pixels = shaded(pixels, cv2.blur(cover, (PENUMBRA, 1)), appearance.shadow)
        else:
            pixels[cover > 0] = obstacle
        if appearance.smear > 1:
            pixels = shaken(rng, pixels, appearance.smear)
        blur = math.hypot(lens * rng.uniform(0.85, 1.15), appearance.defocus)
        pixels = noisy(rng, cv2.GaussianBlur(pixels, (0, 0), blur), noise)
        yield cv2.imdecode(as_jpeg(pixels, 85), cv2.IMREAD_COLOR)
