"""Checks a value from a TOML file against a type annotation."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

PLAIN = {
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    float: "a number, without quotes",
    str: "some text in quotes",
    Path: "a path in quotes",
}


@dataclass(frozen=True)
class Rule:
    """A condition to put in `Annotated`. `wanted` completes the words "must be"."""

    holds: Callable[[Any], bool]
    wanted: str


def between(least: float, most: float) -> Rule:
    return Rule(lambda number: least <= number <= most, f"from {least} to {most}")


def one_of(choices: Collection[str]) -> Rule:
    return Rule(choices.__contains__, "one of " + ", ".join(choices))


def convert(value: Any, kind: Any, folder: Path) -> Any:
    """Return `value` as a `kind`, or raise a ValueError with what was wanted. Paths start at `folder`."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        wanted = []
        for part in (part for part in parts if part is not NoneType):
            try:
                return convert(value, part, folder)
            except ValueError as error:
                wanted.append(str(error))
        raise ValueError(", or ".join(wanted))
    if origin is Annotated:
        value = convert(value, parts[0], folder)
        if not parts[1].holds(value):
            raise ValueError(parts[1].wanted)
        return value
    if origin is tuple:
        if not isinstance(value, list):
            raise ValueError('a list, as in ["one", "two"]')
        return tuple(convert(item, parts[0], folder) for item in value)
    if kind is Path and isinstance(value, str | Path) and str(value).strip() and "\0" not in str(value):
        return folder / Path(value).expanduser()
    if (type(value) is kind and value != "") or (kind is float and type(value) is int):
        return value
    raise ValueError(PLAIN[kind])
