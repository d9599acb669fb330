"""The numbers that set how hard the detector works. Those fitted by training are in the model folder."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from ..errors import SettingsError
from ..options import EffortName

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Effort:
    """A point on the curve of accuracy against time. Limits are for each tile of a picture."""

    area: int
    """Pixels of the working picture."""
    least_gate: float
    """A blob that the first trees find less likely than this to be text is not described in full."""
    ample_blobs: int
    """If more pass the gate, as in foliage, it is raised to pass this many, up to LIKELY_AT_GATE."""
    least_text: float
    """A blob less likely than this to be text goes no further."""
    least_seed: float
    """A blob less likely than this may join a line, but does not start one."""
    least_rank: float
    """A proposal that the ranker scores lower is never verified, unless it is `large`."""
    large: float
    """A proposal higher than this share of the picture's shorter side needs that much less rank. Few are."""
    rounds: int
    """Calls of the verifier for the proposals, and again for each set of bands that follow lines."""
    least_followed: float
    """An unexplained blob this likely to be text gets a band, if it lies in a line's row or column.
    A crowded picture asks less: see CROWDED_SHARE."""
    sure_at_once: float
    """A line that the first look did not move is verified again, unless it is this sure or one of many."""
    refits: int
    most_probes: int
    """Spots in a large picture at which the verifier looks for far text."""
    zoom_area: int
    """Pixels of all the zoom's windows."""
    crowded: float = 24
    """With this many sure lines a picture is crowded, and gets fewer looks for each: see `Agenda`."""
    ample_rank: float = 0
    """Stands for `least_rank` in a crowded picture, where following the lines finds what the rest hold."""

    # Limits far above what photos need. A picture that reaches one is `cut_short`.
    most_blobs: int = 20_000
    most_likely: int = 12_000
    most_proposals: int = 16_000
    most_columns: int = 200_000
    """What the verifier sees. A line ten times as long as it is high takes about 50 columns a look."""

    def tiled(self, tiles: float) -> Effort:
        caps = (
            "most_blobs",
            "ample_blobs",
            "most_likely",
            "most_proposals",
            "most_columns",
            "most_probes",
            "zoom_area",
        )
        return replace(self, **{cap: round(tiles * getattr(self, cap)) for cap in caps})


EFFORTS: dict[EffortName, Effort] = {
    "fast": Effort(
        area=320 * 240,
        least_gate=0.18,
        ample_blobs=80,
        least_text=0.2,
        least_seed=0.4,
        least_rank=0.21,
        large=1,
        rounds=2,
        least_followed=math.inf,
        sure_at_once=0,
        refits=0,
        most_probes=0,
        zoom_area=0,
    ),
    "balanced": Effort(
        area=800 * 600,
        least_gate=0.05,
        ample_blobs=500,
        least_text=0.03,
        least_seed=0.3,
        least_rank=0.19,
        ample_rank=0.3,
        large=0.1,
        rounds=4,
        least_followed=0.8,
        sure_at_once=0.95,
        refits=1,
        most_probes=64,
        zoom_area=960 * 720,
    ),
    "thorough": Effort(
        area=960 * 720,
        least_gate=0.012,
        ample_blobs=800,
        least_text=0.025,
        least_seed=0.1,
        least_rank=0.04,
        crowded=math.inf,
        large=1,
        rounds=4,
        least_followed=0.6,
        sure_at_once=1,
        refits=1,
        most_probes=160,
        zoom_area=1600 * 1200,
    ),
}


def look_up(setting: str, name: str, choices: Mapping[str, T]) -> T:
    if not isinstance(name, str) or name not in choices:
        raise SettingsError(f"{setting} is {name!r}; it must be one of {', '.join(choices)}")
    return choices[name]
