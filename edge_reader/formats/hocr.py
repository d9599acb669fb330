"""hOCR 1.2, with a page for each picture."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape
from itertools import chain
from typing import TextIO
from urllib.parse import quote

from ..layout import make_signs
from ..result import Line, Result, Sign
from ..scripts import info_of
from .geometry import angle, bounds, whole_corners
from .report import Failure, Report, successes
from .text import UNPRINTABLE, printable

HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title>Lines of text</title>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<meta name="ocr-system" content="edge-reader"/>
<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_lang ocrp_poly"/>
</head>
<body>
"""
# hOCR's readers split a title at semicolons and quotes, and know no way to escape them.
NOT_IN_A_PATH = re.compile(rf'[";%\\]|{UNPRINTABLE.pattern}')


def write_hocr(reports: Iterable[Report | Failure], out: TextIO) -> None:
    out.write(HEAD)
    for index, report in enumerate(successes(reports)):
        result = report.result
        path = NOT_IN_A_PATH.sub(lambda match: quote(match[0], errors="surrogateescape"), report.source)
        title = f'bbox 0 0 {result.width} {result.height}; ppageno {index}; image "{path}"'
        signs = result.signs or make_signs(result.lines, [[each] for each in range(len(result.lines))])
        lines = "".join(sign_element(sign, result) for sign in signs)
        out.write(f'<div class="ocr_page" id="page_{index + 1}" title="{escape(title)}">\n{lines}</div>\n')
    out.write("</body>\n</html>\n")


def sign_element(sign: Sign, result: Result) -> str:
    box = "bbox {} {} {} {}".format(*bounds(sign.quad, result))
    rows = enumerate(sign.rows or [(index,) for index in sign.lines], 1)
    lines = "".join(line_element(result.lines[k], number, result) for number, row in rows for k in row)
    return f'<div class="ocr_carea" title="{box}">\n{lines}</div>\n'


def line_element(line: Line, row: int, result: Result) -> str:
    """Readers look for words in lines in paragraphs. They put spaces between words, so a line is one word."""
    box = "bbox {} {} {} {}".format(*bounds(line.quad, result))
    polygon = " ".join(map(str, chain(*whole_corners(line.quad, result))))
    title = f"{box}; poly {polygon}; textangle {-angle(line.quad) % 360}"
    confidence = "" if line.text_score is None else f"; x_wconf {round(100 * line.text_score)}"
    text = escape(printable(line.text or "").strip())
    word = f'<span class="ocrx_word" title="{box}{confidence}">{text}</span>' if text else ""
    # A script alone does not settle the language, and BCP 47 has a tag for that.
    language = line.language or f"und-{info_of(line.script).iso_15924}"
    notes = {"script": line.script, "row": str(row), "direction": line.direction, "romanized": line.romanized}
    notes |= {f"meaning-{tag.lower()}": words for tag, words in (line.meaning or {}).items()}
    data = "".join(f' data-{name}="{escape(printable(note))}"' for name, note in notes.items() if note)
    return (
        f'<p class="ocr_par" lang="{language}" title="{box}">'
        f'<span class="ocr_line"{data} title="{title}">{word}</span></p>\n'
    )
