"""Where the signs stand, as an SVG drawing with north at the top. It needs no map."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator

import numpy as np

WIDTH, MOST_HEIGHT, MARGIN = 600, 420, 36
RADIUS = 6
METRES_A_DEGREE = 111_195
LEAST_SPAN_M = 100


class Plot:
    """Collects points at a few bytes each."""

    def __init__(self) -> None:
        self._points = array("d")

    def add(self, position: tuple[float, float], sign: int, kind: int) -> None:
        if all(map(math.isfinite, position)):
            self._points.extend((*position, sign, kind))

    def __len__(self) -> int:
        return len(self._points) // 4

    def svg(self, colours: dict[int, str]) -> Iterator[str]:
        """`colours` has one for each kind. Each dot links to its sign."""
        latitudes, longitudes, signs, kinds = np.frombuffer(self._points).reshape(-1, 4).T
        middle = (latitudes.min() + latitudes.max()) / 2
        # Counted from the first point, so that a survey across the date line stays in one piece.
        east = ((longitudes - longitudes[0] + 180) % 360 - 180) * math.cos(math.radians(middle))
        x, y = (METRES_A_DEGREE * (axis - (axis.min() + axis.max()) / 2) for axis in (east, -latitudes))
        scale = min(
            (WIDTH - 2 * MARGIN) / max(np.ptp(x), LEAST_SPAN_M),
            (MOST_HEIGHT - 2 * MARGIN) / max(np.ptp(y), LEAST_SPAN_M),
        )
        height = round(np.ptp(y) * scale) + 3 * MARGIN
        x, y = WIDTH / 2 + x * scale, (height - MARGIN) / 2 + y * scale
        yield f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="Where the signs stand">'
        # One dot stands for all that it would hide.
        spots = np.rint(x / RADIUS) * WIDTH + np.rint(y / RADIUS)
        _, firsts, counts = np.unique(spots, return_index=True, return_counts=True)
        for index, count in zip(firsts, counts, strict=True):
            sign, more = int(signs[index]), f" and {count - 1:,} more" if count > 1 else ""
            yield (
                f'<a href="#sign-{sign}"><circle cx="{x[index]:.0f}" cy="{y[index]:.0f}" '
                f'r="{RADIUS + (count > 1) * 2}" '
                f'fill="{colours[int(kinds[index])]}"><title>Sign {sign}{more}</title></circle></a>'
            )
        yield _scale_bar(scale, height - 14)
        yield f'<text x="{WIDTH - 14}" y="{height - 14}" text-anchor="end">N ↑</text></svg>'


def _scale_bar(scale: float, y: int) -> str:
    """The longest round distance that takes no more than a quarter of the width."""
    most = WIDTH / 4 / scale
    power = 10 ** math.floor(math.log10(most))
    metres = max(step * power for step in (1, 2, 5) if step * power <= most)
    label, length = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m", round(metres * scale)
    return f'<path d="M14 {y - 6}v6h{length}v-6"/><text x="{22 + length}" y="{y}">{label}</text>'
