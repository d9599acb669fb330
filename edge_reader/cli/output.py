"""What the commands share in writing to standard output and to `--output`."""

from __future__ import annotations

import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from ..errors import SettingsError
from ..formats.text import printable


def standard_output(format_name: str) -> TextIO:
    """Only a table is for the terminal. Every other format is UTF-8, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if format_name == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    return sys.stdout


def discard_output() -> None:
    """For when a pipe's reader has left. Python flushes again on exit, and would complain a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def check_output(path: Path, overwrite: bool, flag: str = "--output") -> None:
    if path.exists() and not path.is_file():
        raise SettingsError(f"{flag} must name an ordinary file, and {path} is not one")
    if path.exists() and not overwrite:
        raise SettingsError(f"{path} exists; --overwrite replaces it")


def say(message: str) -> None:
    with suppress(BrokenPipeError):  # A message that nobody reads is no reason to stop the work.
        print(f"edge-reader: {printable(message)}", file=sys.stderr)
