"""Reads the settings file, and lays the command's flags over it."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from operator import attrgetter
from pathlib import Path
from typing import Any

from ..errors import SettingsError
from ..live.capture.sources import find_source
from ..options import checked, kinds_of
from .settings import NEEDS, Settings

VERSION = 1
MOST_CHARACTERS = 1_000_000
TABLES = kinds_of(Settings)
KINDS = {f"{name}.{key}": kind for name, table in TABLES.items() for key, kind in kinds_of(table).items()}
SECRETS = ("server.token", "mqtt.password")


def load_settings(
    path: Path | None = None, flags: Mapping[str, Any] | None = None, *, threads: int = 1
) -> Settings:
    """`flags` are keyed as in "server.port". They override the file, unless they are None.

    `threads` holds if neither sets `detector.threads`.
    """
    values: dict[str, Any] = {"detector.read": True, "detector.romanize": True, "detector.threads": threads}
    values |= _read(path) if path else {}
    values |= {key: _checked(key, value, Path()) for key, value in (flags or {}).items() if value is not None}
    tables: dict[str, dict[str, Any]] = {name: {} for name in TABLES}
    for dotted, value in values.items():
        name, key = dotted.split(".")
        tables[name][key] = value
    settings = Settings(**{name: TABLES[name](**table) for name, table in tables.items()})
    for key, other in NEEDS.items():
        if key in values and ((needed := attrgetter(other)(settings)) is None or needed is False):
            raise SettingsError(f"{key} does nothing without {other}")
    return settings


def describe(settings: Settings) -> str:
    """Each setting that has a value, one a row, with the secrets hidden."""
    values = {key: attrgetter(key)(settings) for key in KINDS}
    values |= {key: "***" for key in SECRETS if values[key]}
    if (source := settings.camera.source) is not None:
        values["camera.source"] = find_source(source).name
    return "\n".join(
        f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}"
        for key, value in values.items()
        if value is not None
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            content = file.read(MOST_CHARACTERS + 1)
        if len(content) > MOST_CHARACTERS:
            raise SettingsError("this is too large to be a settings file")
        return _flatten(tomllib.loads(content), path.parent)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: the file is not UTF-8; save it again in that encoding") from None
    except ValueError as error:  # A TOMLDecodeError, or a number of thousands of digits.
        pasted = "; look for curly quotes and no-break spaces" if set(content) & set("“”‘’\xa0\u3000") else ""
        raise SettingsError(f"{path}: this is not valid TOML: {error}{pasted}") from None
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None


def _flatten(document: dict[str, Any], folder: Path) -> dict[str, Any]:
    version = document.pop("version", VERSION)
    if type(version) is not int or version != VERSION:
        raise SettingsError(
            f"version is {version!r}; this edge-reader reads {VERSION}, written without quotes"
        )
    values: dict[str, Any] = {}
    for name, table in document.items():
        if not isinstance(table, dict):
            raise _unknown(name)
        if name not in TABLES:
            raise SettingsError(f"unknown table [{name}]; the tables are {', '.join(TABLES)}")
        values |= {f"{name}.{key}": _checked(f"{name}.{key}", value, folder) for key, value in table.items()}
    return values


def _checked(key: str, value: object, folder: Path) -> Any:
    if key not in KINDS:
        raise _unknown(key)
    value = checked(key, value, KINDS[key], folder, is_secret=key in SECRETS)
    if key == "detector.reader" and value != "rapidocr":
        return str(checked(key, value, Path, folder))
    # A source is a path only if it names a file: it may also be a camera or a URL.
    if key == "camera.source" and "://" not in str(value) and (folder / str(value)).is_file():
        return str(folder / str(value))
    return value


def _unknown(key: str) -> SettingsError:
    misplaced = [known for known in KINDS if known.split(".")[1] == key.split(".")[-1]]
    for known in misplaced or get_close_matches(key, KINDS):
        table, name = known.split(".")
        return SettingsError(f"unknown setting {key}; did you mean {name} under [{table}]?")
    return SettingsError(f"unknown setting {key}")
