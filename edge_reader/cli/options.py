"""Turns the detector's options into flags, for every command that detects."""

from __future__ import annotations

import argparse
from typing import Any, Literal, get_args, get_origin

from ..options import Flag, Options, bare, kinds_of
from .cores import usual_threads


def comma_list(text: str) -> list[str]:
    return [word.strip().lower() for word in text.split(",") if word.strip()]


def add_detector_options(parser: argparse.ArgumentParser) -> None:
    """Every default is None, so that `Detector` and a settings file keep theirs."""
    group = parser.add_argument_group("finding and reading")
    for name, kind in kinds_of(Options).items():
        flag = next(note for note in get_args(kind) if isinstance(note, Flag))
        group.add_argument(
            "--" + name.replace("_", "-"), help=flag.help, metavar=flag.metavar, **_parsing(*bare(kind))
        )


def detector_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that the user gave, as keyword arguments for `Detector`."""
    return {name: value for name in kinds_of(Options) if (value := getattr(args, name)) is not None}


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The same, for the commands that read unless told not to."""
    return {"read": True} | detector_options(args)


def device_options(args: argparse.Namespace) -> dict[str, Any]:
    """The same, for the commands that also use the cores that there are."""
    return {"threads": usual_threads()} | reading_options(args)


def _parsing(kind: Any) -> dict[str, Any]:
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind)}
    return {"type": comma_list if get_origin(kind) is tuple else kind}
