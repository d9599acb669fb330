"""Reads a table that a person keeps in a spreadsheet, as CSV or as an .xlsx workbook, a row at a time."""

from __future__ import annotations

import codecs
import csv
import io
import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

HEADER_WITHIN_ROWS = 30
DELIMITERS = ",;\t"
MOST_ROW_CHARACTERS = 1_000_000
MOST_UNPACKED_BYTES = 2**31  # of a workbook
ZIP_START, OLD_EXCEL_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Under each of these names, Windows saves more characters than Python's codec of that name knows.
WIDER_CODECS = {
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
}
# These are left behind by exports, and by pasting from a page.
UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\ufeff]")
# A real question mark ends a sentence, right after its last word. After kana or Han it has full width.
LOST_LETTER = re.compile(r"\ufffd|(^|\s)\?\?|\?\w|[\u3041-\u30ff\u3400-\u9fff]\?")

Rows = Iterator[tuple[int, list[str]]]
"""Each row's number in a spreadsheet, and its cells."""


class SheetError(ValueError):
    """Why a table cannot be read. The caller adds the file's name, and raises an error of its own kind."""


class Value(str):
    """A workbook's cell that holds a number, a date or a truth value. It may have been typed otherwise."""


class Header(NamedTuple):
    number: int
    names: list[str | None]
    """For each column, the name that the caller knows it by, if any."""

    @property
    def known(self) -> int:
        return sum(name is not None for name in self.names)


@dataclass(frozen=True, slots=True)
class Sheet:
    columns: list[str]
    """The known columns of the header. It is empty if no header was found."""
    rows: Iterator[tuple[int, dict[str, str]]]
    """The number of each row that holds anything, and its `tidy` cells by column."""
    codec: str | None
    """Python's name for the encoding of a CSV file. None for a workbook."""


@contextmanager
def open_sheet(
    path: Path,
    name_of: Callable[[str], str | None],
    encoding: str | None = None,
    encoding_option: str = "--encoding",
) -> Iterator[Sheet]:
    """Open a table, or raise a `SheetError`, as reading its rows may too.

    Args:
        name_of: Gives the column that a heading stands for, or None. The header is the row near the top
            that has most such headings, so a title may stand above it.
        encoding: Of a CSV file that has no byte order mark.
        encoding_option: How the user names that encoding, for the error message.
    """
    try:
        with path.open("rb") as file:
            start = file.peek(4)[:4]
            if start == OLD_EXCEL_START:
                raise SheetError("it is an .xls file or has a password; save it as .xlsx with none")
            if start == ZIP_START:
                with _workbook(file) as book:
                    yield _sheet(*_best_worksheet(book, name_of), None)
            else:
                shown = json.detect_encoding(start)  # It is "utf-8" if the file does not show its encoding.
                codec = _codec(encoding) if encoding and shown == "utf-8" else shown
                with io.TextIOWrapper(file, codec, newline="") as text:
                    yield _sheet(*_best_delimiter(_lines(text), name_of), codec)
    except UnicodeError:
        raise SheetError(
            f'it is not {encoding or "UTF-8"}; save it as .xlsx or "CSV UTF-8", or name its encoding with '
            f"{encoding_option}, such as cp949, shift-jis, gbk or big5"
        ) from None
    except OSError as error:
        raise SheetError(error.strerror or str(error)) from None


def tidy(cell: str) -> str:
    """Return a cell composed, with single spaces and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", UNSEEN.sub("", cell)).split())


def has_lost_letters(cell: str) -> bool:
    """Say whether a cell looks saved in an encoding that lacks some of its letters, as 韩光 becomes ?光."""
    return bool(LOST_LETTER.search(cell))


def _sheet(header: Header, rows: Rows, codec: str | None) -> Sheet:
    columns = [name for name in header.names if name is not None]
    if twice := [name for name in columns if columns.count(name) > 1]:
        raise SheetError(f"it has two columns for {twice[0]}; keep one")
    places = {name: header.names.index(name) for name in columns}

    def records() -> Iterator[tuple[int, dict[str, str]]]:
        headings = {}
        for number, cells in rows:
            record = {name: _tidied(cells[place]) for name, place in places.items() if place < len(cells)}
            if number == header.number:
                headings = record
            elif number > header.number and any(record.values()) and record != headings:
                yield number, record

    return Sheet(columns, records(), codec)


def _tidied(cell: str) -> str:
    return cell if not cell or isinstance(cell, Value) else tidy(cell)


def _header_in(rows: Rows, name_of: Callable[[str], str | None]) -> Header:
    best = Header(0, [])
    # The wrong delimiter can spoil the quoting. The right one's error comes later.
    with suppress(SheetError):
        for number, cells in islice(rows, HEADER_WITHIN_ROWS):
            header = Header(number, [name_of(tidy(cell)) for cell in cells])
            best = header if header.known > best.known else best
    return best


def _codec(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise SheetError(f"{encoding!r} is no encoding; try cp949, shift-jis, gbk or big5") from None
    name = codecs.lookup(encoding).name
    return WIDER_CODECS.get(name, name)


def _lines(text: io.TextIOBase) -> Iterator[str]:
    for line in iter(partial(text.readline, MOST_ROW_CHARACTERS), ""):
        if len(line) == MOST_ROW_CHARACTERS:
            raise SheetError(f"it has a row of more than {MOST_ROW_CHARACTERS:,} characters")
        yield line.removeprefix("\ufeff")


def _best_delimiter(lines: Iterator[str], name_of: Callable[[str], str | None]) -> tuple[Header, Rows]:
    top = list(islice(lines, HEADER_WITHIN_ROWS))
    headers = {each: _header_in(_csv_rows(top, each, Header(0, [])), name_of) for each in DELIMITERS}
    delimiter = max(headers, key=lambda each: headers[each].known)
    return headers[delimiter], _csv_rows(chain(top, lines), delimiter, headers[delimiter])


def _csv_rows(lines: Iterable[str], delimiter: str, header: Header) -> Rows:
    """Under the header, a row whose cells may have slipped into other columns or rows is an error."""
    last_line = "\0"  # It is a row of its own, unless an open quotation mark takes it in.
    number = 0

    def holds_a_row(cell: str) -> bool:
        return "\n" in cell and cell.count(delimiter) >= max(len(header.names) // 2, 1)

    try:
        for number, cells in enumerate(
            csv.reader(chain(lines, ["\n", last_line]), delimiter=delimiter, skipinitialspace=True), 1
        ):
            if 0 < header.number < number and cells and cells != [last_line]:
                if any(map(str.strip, cells[len(header.names) :])):
                    raise SheetError(
                        f"row {number}: it has more cells than the header; "
                        f"put quotes around a cell with {delimiter!r}"
                    )
                known = (cell for name, cell in zip(header.names, cells, strict=False) if name)
                if cells[-1].endswith(f"\n{last_line}") or any(map(holds_a_row, known)):
                    raise SheetError(f"row {number}: a quotation mark is never closed")
            yield number, cells
    except csv.Error as error:
        raise SheetError(f"row {number + 1}: {error}; is a quotation mark never closed?") from None


@contextmanager
def _damage_named() -> Iterator[None]:
    """openpyxl passes on whatever its ZIP and XML readers raise."""
    try:
        yield
    except SheetError:
        raise
    except Exception:
        raise SheetError('it is not a whole workbook; save it as .xlsx or "CSV UTF-8"') from None


@contextmanager
def _workbook(file: io.BufferedReader) -> Iterator[Any]:
    import openpyxl  # It takes a tenth of a second to load.

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles that it would not keep.
        with _damage_named():
            if sum(part.file_size for part in ZipFile(file).infolist()) > MOST_UNPACKED_BYTES:
                raise SheetError(f"it unpacks to more than {MOST_UNPACKED_BYTES // 2**30} GiB")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield book


def _best_worksheet(book: Any, name_of: Callable[[str], str | None]) -> tuple[Header, Rows]:
    headers = {sheet.title: _header_in(_worksheet_rows(sheet), name_of) for sheet in book.worksheets}
    most = max((header.known for header in headers.values()), default=0)
    if not most:
        return Header(0, []), iter(())
    title, *others = (title for title, header in headers.items() if header.known == most)
    if others:
        raise SheetError(f"its sheets {title!r} and {others[0]!r} both have such a table; keep one")
    return headers[title], _worksheet_rows(book[title])


def _worksheet_rows(sheet: Any) -> Rows:
    from openpyxl.utils.escape import unescape

    with _damage_named():
        sheet.reset_dimensions()  # Some programs state too small a size, and rows would go unread.
        width = 0
        for number, values in enumerate(sheet.values, 1):
            width = max(width, len(values))  # A workbook leaves out the empty cells at a row's end.
            cells = [unescape(v or "") if isinstance(v, str | None) else Value(v) for v in values]
            yield number, cells + [""] * (width - len(cells))
