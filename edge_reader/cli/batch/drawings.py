"""The overlays, crops and stage drawings of a picture.

Each says in its comment which photo it was drawn from. So a later run knows it from a photo, and knows
whether it may replace it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ...errors import PictureError
from ...finding.trace import Stage, Trace
from ...formats.atomic import atomic_writer
from ...formats.overlay import draw_overlay, draw_stage
from ...images import Picture
from ...images.crops import straighten
from ...images.files import open_image
from ...images.sizes import shrink, working_size
from . import names

DRAWING_AREA = 2048 * 1536  # pixels a tile
LONGEST_JPEG = 65_000  # pixels
JPEG_QUALITY = 95
COMMENT = "Drawn by edge-reader from the file with SHA-256 "


class Folders(NamedTuple):
    overlay: Path | None = None
    crops: Path | None = None
    debug: Path | None = None


def drawn_from(path: Path) -> str | None:
    """The digest of a drawing's photo. None for any other file."""
    try:
        with open_image(path) as image:
            comment = image.info.get("comment", "")
    except PictureError:
        return None
    text = comment.decode("latin-1") if isinstance(comment, bytes) else str(comment)
    return text.removeprefix(COMMENT) if text.startswith(COMMENT) else None


def save_drawings(
    picture: Picture, trace: Trace, folders: Folders, name: str, digest: str, *, overwrite: bool
) -> None:
    """Where `name` belongs to another photo's drawings, or to a user's file, the digest sets it apart."""
    drawings = list(_drawings(picture, trace, folders))

    def is_taken(path: Path) -> bool:
        return not overwrite and path.exists() and drawn_from(path) != digest

    if any(is_taken(folder / (name + ending)) for folder, ending, _ in drawings):
        name = f"{name}~{digest[:8]}"
    for folder, ending, draw in drawings:
        _save(folder / (name + ending), draw(), COMMENT + digest)
    if folders.crops:
        # An earlier run may have found more lines, and its last crops would pass for this one's.
        for number in count(len(trace.result.lines) + 1):
            stale = folders.crops / (name + names.CROP.format(number))
            if not stale.is_file() or is_taken(stale):
                break
            stale.unlink()


def _drawings(
    picture: Picture, trace: Trace, folders: Folders
) -> Iterator[tuple[Path, str, Callable[[], np.ndarray]]]:
    """Each drawing's folder, the end of its name, and a function that draws it."""
    result = trace.result
    pixels = _backdrop(picture) if folders.overlay or folders.debug else picture.pixels
    if folders.overlay:
        yield folders.overlay, names.OVERLAY, partial(draw_overlay, pixels, result)
    if folders.crops:
        for number, line in enumerate(result.lines, 1):
            yield folders.crops, names.CROP.format(number), partial(straighten, picture, line)
    if folders.debug:
        stages = dict(trace.stages)
        if result.boards:
            quads = np.array([board.quad for board in result.boards])
            stages.setdefault("boards", Stage(quads, np.ones(len(quads))))
        for number, (title, stage) in enumerate(stages.items(), 1):
            draw = partial(draw_stage, pixels, result, title, stage)
            yield folders.debug, names.STAGE.format(number, title), draw


def _backdrop(picture: Picture) -> np.ndarray:
    """The picture at a size that suits a screen."""
    height, width = picture.pixels.shape[:2]
    size = np.array(working_size(width, height, DRAWING_AREA))
    width, height = np.ceil(size * min(LONGEST_JPEG / size.max(), 1)).astype(int).tolist()
    return shrink(picture.pixels, (width, height))


def _save(path: Path, pixels: np.ndarray, comment: str) -> None:
    image = Image.fromarray(pixels if pixels.ndim == 2 else pixels[..., ::-1])
    with atomic_writer(path) as file:
        if path.suffix == ".png":
            text = PngInfo()
            text.add_text("comment", comment)
            image.save(file, "PNG", pnginfo=text, compress_level=1)
        else:
            image.save(file, "JPEG", comment=comment, quality=JPEG_QUALITY)
