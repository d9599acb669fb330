"""Our own JSON, one object a picture. `result.schema.json`, beside this file, describes it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from ..result import Arrow, Line, Quad, Result, Sign, Word
from .report import Failure, Report

VERSION = 1
SCHEMA = Path(__file__).with_name("result.schema.json")


def to_record(result: Result, source: str | None = None, page: int | None = None) -> dict[str, Any]:
    """Plain lists, numbers and strings, ready for `json.dumps`. What does not apply is left out."""
    boards = [{"quad": corners(board.quad), "lines": list(board.lines)} for board in result.boards]
    return present(
        version=VERSION,
        source=source,
        page=page,
        width=result.width,
        height=result.height,
        lines=[line_record(line) for line in result.lines],
        signs=[sign_record(sign) for sign in result.signs],
        text=result.text,
        arrows=[arrow_record(arrow) for arrow in result.arrows],
        boards=boards or None,
        cut_short=bool(result.cut_short),
        timing_ms={stage: round(float(ms), 2) for stage, ms in result.timing_ms.items()},
    )


def line_record(line: Line) -> dict[str, Any]:
    return present(
        quad=corners(line.quad),
        script=str(line.script),
        score=round(float(line.score), 3),
        vertical=bool(line.vertical),
        text=line.text,
        text_score=None if line.text_score is None else round(float(line.text_score), 3),
        language=line.language,
        romanized=line.romanized,
        meaning=line.meaning,
        words=[word_record(word) for word in line.words] or None,
        direction=line.direction and str(line.direction),
        track=line.track,
        previous_text=line.previous_text,
        row_texts=list(line.row_texts) or None,
        characters=None if line.characters is None else [corners(quad) for quad in line.characters],
    )


def word_record(word: Word) -> dict[str, Any]:
    return present(
        text=word.text,
        quad=corners(word.quad),
        score=round(float(word.score), 3),
        gloss=word.gloss,
        romanized=word.romanized,
    )


def sign_record(sign: Sign) -> dict[str, Any]:
    return present(
        quad=corners(sign.quad),
        lines=list(sign.lines),
        scripts=list(map(str, sign.scripts)),
        rows=list(map(list, sign.rows)),
        text=sign.text,
        meaning=sign.meaning,
    )


def arrow_record(arrow: Arrow) -> dict[str, Any]:
    return {"quad": corners(arrow.quad), "direction": str(arrow.direction), "score": round(arrow.score, 3)}


def error_record(error: str, source: str | None = None) -> dict[str, Any]:
    return present(version=VERSION, source=source, error=error)


def write_jsonl(reports: Iterable[Report | Failure], out: TextIO) -> None:
    for report in reports:
        if isinstance(report, Failure):
            record = error_record(report.error, report.source)
        else:
            record = to_record(report.result, report.source, report.page)
        out.write(json.dumps(record, ensure_ascii=False) + "\n")


def corners(quad: Quad) -> list[list[float]]:
    return [[round(float(x), 1), round(float(y), 1)] for x, y in quad]


def present(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
