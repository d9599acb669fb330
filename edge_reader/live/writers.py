"""Live results as text. A writer returns what to print for each frame, and for each event."""

from __future__ import annotations

import csv
import io
import json
import time
from collections.abc import Callable
from itertools import chain

from ..formats.events import event_record
from ..formats.records import line_record, to_record
from ..formats.spreadsheet import CORNERS
from ..formats.text import printable, spreadsheet_cell
from ..result import Line
from ..sightings import Event
from .loop import LiveFrame

LONGEST_RECORDING_S = 1e8  # a frame's time past this is a date
REMEMBERED_TRACKS = 1000


class Writer:
    def __init__(self, source: str) -> None:
        self._source = source

    def __call__(self, frame: LiveFrame) -> str:
        return ""

    def event(self, event: Event) -> str:
        return ""


class JsonLines(Writer):
    """An object for each frame."""

    def __call__(self, frame: LiveFrame) -> str:
        record = to_record(frame.result, self._source) | {"frame": frame.number, "time": round(frame.time, 3)}
        return json.dumps(record, ensure_ascii=False) + "\n"


class Csv(Writer):
    """A row for each line of each frame."""

    COLUMNS = (
        "source",
        "frame",
        "time",
        "track",
        "script",
        "score",
        "text",
        "text_score",
        "vertical",
        *CORNERS,
        "previous_text",
        "row_texts",
    )
    _begun = False

    def __call__(self, frame: LiveFrame) -> str:
        out = io.StringIO()
        writer = csv.DictWriter(out, self.COLUMNS, extrasaction="ignore")
        if not self._begun:
            writer.writeheader()
            self._begun = True
        for line in frame.result.lines:
            row = line_record(line)
            row.update(zip(CORNERS, chain(*row["quad"]), strict=True))
            row.update(source=spreadsheet_cell(self._source), frame=frame.number, time=round(frame.time, 3))
            row.update(text=spreadsheet_cell(line.text or ""), vertical=int(line.vertical))
            row.update(previous_text=spreadsheet_cell(line.previous_text or ""))
            row.update(row_texts=spreadsheet_cell(" ".join(line.row_texts)))
            writer.writerow(row)
        return out.getvalue()


class Events(Writer):
    """An object for each event, and nothing for a frame."""

    def event(self, event: Event) -> str:
        return json.dumps(event_record(event), ensure_ascii=False) + "\n"


class Table(Writer):
    """A row for each track and each event, since nobody reads thirty tables a second."""

    ROW = "{:>10}  {:>5}  {:<7}  {:>5}  {:>9}  {}"

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self._printed: dict[int | None, tuple[str, str]] = {}

    def __call__(self, frame: LiveFrame) -> str:
        """A track gets a further row when its script is outvoted, or its reading improves."""
        header = "" if self._printed else self._row("time", "track", "script", "score", "centre", "")
        rows = ""
        for line in filter(self._needs_row, frame.result.lines):
            x, y = (round(sum(values) / 4) for values in zip(*line.quad, strict=True))
            cells = str(line.track), line.script, f"{line.score:.2f}", f"{x},{y}", line.text or ""
            rows += self._row(clock_time(frame.time), *cells)
        return rows and header + rows

    def event(self, event: Event) -> str:
        when = event.time if event.video_time is None else event.video_time
        return self._row(clock_time(when), "", event.kind, "", "", event.summary)

    def _row(self, *cells: str) -> str:
        return printable(self.ROW.format(*cells)).rstrip() + "\n"

    def _needs_row(self, line: Line) -> bool:
        """Note the line, and say whether it differs from what was last printed for its track."""
        before = self._printed.pop(line.track, None)
        self._printed[line.track] = line.script, line.text or ""
        if len(self._printed) > REMEMBERED_TRACKS:
            del self._printed[next(iter(self._printed))]
        return before != self._printed[line.track]


def clock_time(seconds: float) -> str:
    if seconds > LONGEST_RECORDING_S:
        return time.strftime("%H:%M:%S", time.localtime(seconds))
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


WRITERS: dict[str, Callable[[str], Writer]] = {
    "table": Table,
    "jsonl": JsonLines,
    "csv": Csv,
    "events": Events,
}
