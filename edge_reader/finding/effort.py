"""The numbers that set how hard the detector works. Those fitted by training are in the model folder."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from ..errors import SettingsError
from ..options import EffortName

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Effort:
    """A point on the curve of accuracy against time. Caps are for each tile of a picture."""

    area: int
    """Pixels of the working picture."""
    most_blobs: int
    least_gate: float
    """A blob that the first trees find less likely than this to be text is not described in full."""
    ample_blobs: int
    """If more pass the gate, as in foliage, it is raised to pass this many, up to LIKELY_AT_GATE."""
    least_text: float
    """A blob less likely than this to be text goes no further."""
    most_likely: int
    """The cap on blobs that go further."""
    least_seed: float
    """A blob less likely than this may join a line, but does not start one."""
    most_proposals: int
    least_rank: float
    """A proposal that the ranker scores lower is never verified."""
    most_columns: int
    """The cap on what the verifier sees. A line ten times as long as it is high takes about 50 columns."""
    rounds: int
    """Calls of the verifier."""
    sure_at_once: float
    """A line that the first look did not move is verified again, unless its probability is this high."""
    refits: int
    most_probes: int
    """Spots in a large picture at which the verifier looks for far text."""
    zoom_area: int
    """Pixels of all the windows that get a closer look."""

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
        area=344 * 258,
        most_blobs=2500,
        least_gate=0.18,
        ample_blobs=80,
        least_text=0.2,
        most_likely=2000,
        least_seed=0.4,
        most_proposals=1000,
        least_rank=0.21,
        most_columns=10000,
        rounds=2,
        sure_at_once=0,
        refits=0,
        most_probes=0,
        zoom_area=0,
    ),
    "balanced": Effort(
        area=800 * 600,
        most_blobs=5000,
        least_gate=0.05,
        ample_blobs=500,
        least_text=0.03,
        most_likely=3000,
        least_seed=0.3,
        most_proposals=2000,
        least_rank=0.19,
        most_columns=24000,
        rounds=4,
        sure_at_once=0.94,
        refits=1,
        most_probes=64,
        zoom_area=960 * 720,
    ),
    "thorough": Effort(
        area=960 * 720,
        most_blobs=10000,
        least_gate=0.012,
        ample_blobs=800,
        least_text=0.025,
        most_likely=6000,
        least_seed=0.1,
        most_proposals=4000,
        least_rank=0.04,
        most_columns=48000,
        rounds=4,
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
