"""The detector's options, declared once for Python, the command line and the settings file."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from .errors import SettingsError

# A constraint's title completes the words "must be" in an error message.
Positive = Annotated[float, Meta(gt=0, le=sys.float_info.max, title="a number above 0")]
Text = Annotated[str, Meta(min_length=1, title="some text in quotes")]
Threads = Annotated[int, Meta(ge=1, le=64, title="a whole number from 1 to 64")]
Names = Annotated[tuple[Text, ...], Meta(min_length=1, title='a list that is not empty, as in ["latin"]')]

EffortName = Literal["fast", "balanced", "thorough"]
BlobsName = Literal["pyramid", "sobel", "niblack", "sauvola", "signboard"]
HanLanguage = Literal["ja", "zh"]
MethodName = Literal["default", "paper"]


@dataclass(frozen=True)
class Flag:
    """How `--help` shows an option."""

    help: str
    metavar: str | None = None


@dataclass(frozen=True)
class Options:
    """A field here is an argument of `Detector`, a flag of each command that detects, and a key under
    `[detector]` in the settings file. docs/python.md describes each.
    """

    effort: Annotated[EffortName, Flag("accuracy against time (default: balanced)")] = "balanced"
    budget_ms: Annotated[Positive | None, Flag("the most time that one picture may take", "MS")] = None
    blobs: Annotated[BlobsName | None, Flag("how blobs are found (default: pyramid)")] = None
    method: Annotated[MethodName, Flag("`paper` runs the pipeline as published")] = "default"
    model: Annotated[Path | None, Flag("a model folder from `edge-reader-export train`", "DIR")] = None
    scripts: Annotated[Names | None, Flag("consider only these, as in hangul,latin", "LIST")] = None
    threads: Annotated[Threads, Flag("spread each picture over N cores", "N")] = 1
    characters: Annotated[bool, Flag("also give a box for each character")] = False
    read: Annotated[bool | None, Flag("read each line's text (default: yes)")] = None
    reader: Annotated[Text | None, Flag("a second opinion: a PP-OCR folder, or `rapidocr`", "DIR")] = None
    reader_scripts: Annotated[Names | None, Flag("the scripts that --reader reads alone", "LIST")] = None
    glossary: Annotated[Path | None, Flag("your own names: a table headed ko,en,...", "FILE")] = None
    glossary_encoding: Annotated[Text | None, Flag("that of a CSV glossary, as in cp949", "NAME")] = None
    romanize: Annotated[bool | None, Flag("also give each text in Latin letters")] = None
    han_language: Annotated[HanLanguage | None, Flag("the language of Han that could be either")] = None
    allow: Annotated[Text | None, Flag("read only these characters, as in 0123456789:", "CHARS")] = None

    def __post_init__(self) -> None:
        for name, kind in kinds_of(Options).items():
            value = _as_plain_data(getattr(self, name), is_list=bare(kind) == (tuple[Text, ...],))
            object.__setattr__(self, name, checked(name, value, kind))

    @property
    def reads(self) -> bool:
        """Unless `read` says otherwise, an option that needs the text turns reading on."""
        needs_text = self.reader or self.reader_scripts or self.glossary or self.romanize or self.allow
        return bool(needs_text) if self.read is None else self.read


@cache
def kinds_of(table: type) -> dict[str, Any]:
    """The type of each field of a dataclass, with its constraints."""
    return get_type_hints(table, include_extras=True)


def bare(kind: Any) -> tuple[Any, ...]:
    """The types that `kind` allows besides None, without their constraints."""
    if get_origin(kind) is Annotated:
        return bare(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return tuple(each for part in get_args(kind) for each in bare(part))
    return () if kind is NoneType else (kind,)


def checked(name: str, value: object, kind: Any, folder: Path = Path(), *, is_secret: bool = False) -> Any:
    """Return `value` as a `kind`, or raise a SettingsError. A relative path starts at `folder`."""

    def as_path(_: type, text: object) -> Path:
        if not isinstance(text, str | Path) or not str(text).strip() or "\0" in str(text):
            raise TypeError
        return folder / os.path.expanduser(text)  # noqa: PTH111  Path's own raises for an unknown user.

    try:
        return msgspec.convert(value, kind, dec_hook=as_path)
    except msgspec.ValidationError:
        given = "" if is_secret or "@" in repr(value) else f", not {value!r}"  # An @ may end a password.
        raise SettingsError(f"{name} must be {_wanted(kind)}{given}") from None


_PLAIN = {
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    float: "a number, without quotes",
    str: "some text in quotes",
    Path: "a path in quotes",
}


def _wanted(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        titles = (note.title for note in parts[1:] if isinstance(note, Meta) and note.title)
        return next(titles, None) or _wanted(parts[0])
    if origin is Literal:
        return "one of " + ", ".join(map(str, parts))
    if origin is tuple:
        return f"a list in square brackets, each item {_wanted(parts[0])}"
    return _PLAIN.get(kind) or ", or ".join(_wanted(part) for part in parts if part is not NoneType)


def _as_plain_data(value: object, is_list: bool) -> object:
    """Python callers also pass paths, NumPy numbers, `Script` members, and one name in place of a list."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_list and isinstance(value, Iterable):
        return [_as_plain_data(item, False) for item in ([value] if isinstance(value, str) else value)]
    if isinstance(value, str):
        return str(value)
    return float(value) if isinstance(value, float) else value
