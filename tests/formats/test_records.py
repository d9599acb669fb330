import json
from dataclasses import fields, replace

import jsonschema
import numpy as np
import pytest

from edge_reader.formats.records import SCHEMA, to_record
from edge_reader.formats.report import Failure, Report
from edge_reader.result import Board, Direction, Line, Result, Script, Word


@pytest.fixture
def schema():
    """The published schema, made to refuse a field that it does not describe."""
    schema = json.loads(SCHEMA.read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    for definition in schema["$defs"].values():
        if "properties" in definition:
            definition["additionalProperties"] = False
    return schema


def test_every_kind_of_record_fits_the_schema(schema, result, menu, written):
    reports = [Report("a.tif", result, 2), Report("b.jpg", Result((), 1, 1)), Failure("c.jpg", "empty")]
    reports.append(Report("d.jpg", menu))
    records = [json.loads(row) for row in written("jsonl", reports).splitlines()]
    assert [record["source"] for record in records] == ["a.tif", "b.jpg", "c.jpg", "d.jpg"]
    for record in records:
        jsonschema.validate(record, schema)


@pytest.mark.parametrize("change", [{"score": 1.5}, {"quad": [[0, 0]]}, {"script": None}])
def test_the_schema_refuses_a_wrong_line(change, schema, result):
    record = to_record(result)
    record["lines"][0].update(change)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(record, schema)


def test_no_field_of_a_result_is_lost(result, schema):
    words = (Word("출구", result.lines[0].quad, 0.9, "exit", "chulgu"),)
    changed = replace(
        result.lines[0], previous_text="입구", row_texts=("2",), direction=Direction.UP, words=words
    )
    record = to_record(replace(result, lines=(changed, *result.lines[1:])))
    for kind, objects in ((Result, [record]), (Line, record["lines"]), (Board, record["boards"])):
        assert {field.name for field in fields(kind)} <= set().union(*objects)
    assert [*record["lines"][0]["words"][0]] == [field.name for field in fields(Word)]
    jsonschema.validate(record, schema)
    assert record["cut_short"] is True
    assert record["lines"][3] == {
        "quad": [[380, 20], [380, 160], [350, 160], [350, 20]],
        "script": "kana",
        "score": 0.6,
        "vertical": False,
        "track": 7,
    }


def test_numpy_numbers_become_json():
    line = Line(np.full((4, 2), 0.1, np.float32), Script.DIGIT, np.float32(0.3), np.True_)
    (record,) = json.loads(json.dumps(to_record(Result((line,), 9, 9))))["lines"]
    assert record == {"quad": [[0.1, 0.1]] * 4, "script": "digit", "score": 0.3, "vertical": True}
