"""What became of one input: the thing that every format's writer is given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..result import Result


@dataclass(frozen=True, slots=True)
class Report:
    source: str
    result: Result
    page: int | None = None
    """From 1, in a file of several pages."""

    @property
    def title(self) -> str:
        return self.source if self.page is None else f"{self.source}, page {self.page}"


@dataclass(frozen=True, slots=True)
class Failure:
    source: str
    error: str


def successes(reports: Iterable[Report | Failure]) -> Iterator[Report]:
    """For the formats that have no place for an error."""
    return (report for report in reports if isinstance(report, Report))
