"""A listing as an .xlsx workbook. Its text cells are typed as text, so that a spreadsheet converts none."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import IO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter

from ..errors import OutputError
from ..formats.spreadsheet import values_of
from .listings import Listing, Record

MOST_ROWS = 1_048_576  # of a worksheet, with its header
TEXT_FORMAT = "@"
EDITABLE_COLOUR = "FFF2CC"
WIDTHS = {"time": 30, "source": 28, "text": 36}  # in characters
OTHER_WIDTH = 13
# A workbook spells as _xHHHH_ what XML cannot hold, and also an underscore that would start such a spelling.
ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)")


def write_xlsx(listing: Listing, records: Iterable[Record], out: IO[bytes]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(listing.noun)

    def text_cell(text: str) -> WriteOnlyCell:
        cell = WriteOnlyCell(sheet, ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text))
        cell.data_type, cell.number_format = "s", TEXT_FORMAT  # Otherwise =1+1 would be a formula.
        return cell

    header = list(map(text_cell, listing.columns))
    for number, (name, cell) in enumerate(zip(listing.columns, header, strict=True), 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        # What is typed into an empty cell or a new row then stays text too.
        column.width, column.number_format = WIDTHS.get(name, OTHER_WIDTH), TEXT_FORMAT
        cell.font = Font(bold=True)
        if name in listing.editable:
            cell.fill = PatternFill("solid", EDITABLE_COLOUR)
    sheet.freeze_panes = "B2"
    sheet.append(header)
    try:
        for number, row in enumerate(map(values_of, records), 2):
            if number > MOST_ROWS:
                raise OutputError(
                    f"a workbook holds {MOST_ROWS - 1:,} {listing.noun}; choose fewer, or a CSV file"
                )
            values = map(row.get, listing.columns)
            sheet.append([text_cell(value) if isinstance(value, str) else value for value in values])
    finally:
        book.save(out)  # Saving also deletes the temporary file in which openpyxl keeps the rows.
