"""The variants of the stages that an option can choose: the blob sources, and the method as published."""

from __future__ import annotations

from dataclasses import dataclass

from .blobs.ink import BlobSource, find_ink
from .blobs.table import Regrouping
from .fit.fusion import Chooser, fuse_in_layers
from .fit.members import TALL
from .paper import signboard, thresholds
from .paper.stages import add_merged, fuse_one_by_one

SOURCES: dict[str, BlobSource] = {
    "pyramid": find_ink,
    "sobel": thresholds.at_every_level(thresholds.sobel),
    "niblack": thresholds.at_every_level(thresholds.niblack),
    "sauvola": thresholds.at_every_level(thresholds.sauvola),
    "signboard": signboard.find_ink,
}


@dataclass(frozen=True, slots=True)
class Method:
    """Which variant of each stage runs."""

    model: str = "default"
    """The bundled model folder."""
    find_ink: BlobSource = SOURCES["pyramid"]
    regroup: Regrouping | None = None
    choose: Chooser = fuse_in_layers
    tall: float = TALL
    """Without a verifier, a blob that fills this share of a line's height pays for missing its edges."""


METHODS = {
    "default": Method(),
    "paper": Method("paper", SOURCES["sobel"], regroup=add_merged, choose=fuse_one_by_one, tall=0),
}
