"""Blob sources. Each is a module with `find_ink(pyramid)`; see layers.py."""

from importlib import import_module
from typing import get_args

from ...options import BlobsName
from .layers import Source

SOURCES: tuple[BlobsName, ...] = get_args(BlobsName)


def load_source(name: str) -> Source:
    find_ink: Source = import_module(
        ".pyramid" if name == "pyramid" else f"..paper.{name}", __name__
    ).find_ink
    return find_ink
