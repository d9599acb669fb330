"""A table is a structured array, whose dtype is a struct of the kernels. _tables.pxd describes the fields.

NumPy indexes and concatenates such arrays a field at a time, which is up to twenty times slower than moving
whole rows. So the stages use `take` and `join`.
"""

from __future__ import annotations

import numpy as np

from ._tables import BAND, COMPONENT, PROPERTIES, RUN

__all__ = [
    "BAND",
    "COMPONENT",
    "PROPERTIES",
    "RUN",
    "as_matrix",
    "join",
    "names_of",
    "points_of",
    "ranges",
    "take",
]


def take(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The same as `table[rows]`, for indices or a mask."""
    return table.compress(rows, 0) if rows.dtype == bool else table.take(rows, 0)


def join(*tables: np.ndarray) -> np.ndarray:
    """A new table with the rows of one or more of the same dtype."""
    return np.frombuffer(bytearray().join([table.tobytes() for table in tables]), tables[0].dtype)


def as_matrix(table: np.ndarray) -> np.ndarray:
    """A table of floats as the (rows, fields) view that a network takes."""
    return np.ndarray((len(table), table.itemsize // 4), np.float32, table)


def names_of(row: np.dtype) -> list[str]:
    return list(row.names or ())


def points_of(table: np.ndarray) -> np.ndarray:
    """The `x` and `y` of each row, as x + iy."""
    return table["x"] + 1j * table["y"]


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The indices that run on from each start for its count, end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)
