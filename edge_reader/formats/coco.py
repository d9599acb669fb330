"""A COCO data set, in which a category is a script."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterable
from itertools import chain
from typing import Any, TextIO

import cv2
import numpy as np

from ..result import Line, Result, Script
from .geometry import bounds, whole_corners
from .records import line_record, present
from .report import Failure, Report, successes


def write_coco(reports: Iterable[Report | Failure], out: TextIO) -> None:
    """The annotations wait in a temporary file while the pictures are listed, so memory stays flat."""
    categories = {str(script): number for number, script in enumerate(Script, 1)}
    count = 0
    out.write('{"info": {"description": "Lines of text, model-labelled by edge-reader"}, "licenses": [],\n')
    out.write('"images": [')
    with tempfile.TemporaryFile("w+", encoding="ascii") as annotations:
        for image_id, report in enumerate(successes(reports), 1):
            result = report.result
            image = present(
                file_name=report.source, page=report.page, width=result.width, height=result.height
            )
            out.write(element(image_id, image))
            for line in result.lines:
                count += 1
                category_id = categories.setdefault(str(line.script), len(categories) + 1)
                links = {"image_id": image_id, "category_id": category_id}
                annotations.write(element(count, links | annotation(line, result)))
        out.write('],\n"annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, out)
    out.write('],\n"categories": [')
    out.writelines(
        element(number, {"name": name, "supercategory": "text"}) for name, number in categories.items()
    )
    out.write("]}\n")


def annotation(line: Line, result: Result) -> dict[str, Any]:
    left, top, right, bottom = bounds(line.quad, result)
    corners, record = whole_corners(line.quad, result), line_record(line)
    return {
        "bbox": [left, top, right - left, bottom - top],
        "segmentation": [list(chain(*corners))],
        "area": cv2.contourArea(np.array(corners, np.int32)),
        "iscrowd": 0,
        "score": record["score"],
        "attributes": {name: record[name] for name in ("text", "text_score", "vertical") if name in record},
    }


def element(number: int, fields: dict[str, Any]) -> str:
    """The `number`th object of an array. In ASCII, since pycocotools reads in the locale's encoding."""
    return (",\n" if number > 1 else "\n") + json.dumps({"id": number} | fields)
