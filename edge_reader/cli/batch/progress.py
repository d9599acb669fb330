"""A progress bar that shares the terminal with the results."""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], total: int) -> Generator[Item, None, None]:
    """The bar is off the screen while the caller has an item, so that it may print."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm  # Slow to import, and most runs show no bar.

    with tqdm(total=total, unit=" pictures", leave=False, dynamic_ncols=True) as bar:
        for item in items:
            bar.update()
            bar.clear()
            yield item
            bar.refresh()
