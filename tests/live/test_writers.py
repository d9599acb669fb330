import csv
import io
import json
from dataclasses import replace

import numpy as np

from edge_reader import Line, Result, Script
from edge_reader.live import Counters, LiveFrame
from edge_reader.live.status import Status
from edge_reader.live.writers import Csv, Events, JsonLines, Table, clock_time
from edge_reader.sightings import Event, EventKind

LINE = Line(((0, 0), (40, 0), (40, 10), (0, 10)), Script.HANGUL, 0.9, track=7)


def frame(*lines, number=0):
    return LiveFrame(np.zeros((9, 9, 3), np.uint8), Result(lines, 9, 9), number, number / 30, 12.0, False)


def test_json_has_the_frame_its_time_and_the_tracks():
    record = json.loads(JsonLines("camera 0")(frame(LINE, number=45)))
    assert (record["source"], record["frame"], record["time"]) == ("camera 0", 45, 1.5)
    assert record["lines"][0]["track"] == 7


def test_csv_has_one_header_and_no_formula():
    write = Csv("=clip.avi")
    text = write(frame()) + write(frame(replace(LINE, text='=1+1,"x"'), number=1))
    (row,) = csv.DictReader(io.StringIO(text, newline=""))
    assert (row["frame"], row["track"], row["x2"]) == ("1", "7", "40.0")
    assert row["text"].endswith('=1+1,"x"')
    assert "=" not in (row["text"][0], row["source"][0])


def test_the_table_prints_only_what_is_new_and_no_control_codes():
    write = Table("camera 0")
    read = replace(LINE, text="출구\x1b[2J")
    printed = [write(frame(*lines)) for lines in ([], [LINE], [LINE], [], [LINE], [read], [read])]
    assert [text.count("\n") for text in printed] == [0, 2, 0, 0, 0, 1, 0]
    assert "출구" in printed[5]
    assert "\x1b" not in printed[5]


def test_a_position_rounds_into_the_next_minute():
    assert [clock_time(seconds) for seconds in (0, 59.97, 61.5)] == ["0:00.0", "1:00.0", "1:01.5"]


def test_the_status_shows_no_old_rate():
    status = Status()
    for i in range(100):
        status.add(frame(), i / 20)
    assert status.describe(Counters(100, 3), None, 5) == "20.0 frames/s, latency 12 ms, 3 dropped"
    assert status.describe(Counters(100, 3), None, 60) == "waiting for frames"
    assert status.describe(Counters(100, 3), "unplugged", 5) == "no camera: unplugged"


def test_json_and_csv_tell_what_a_line_replaced():
    changed = frame(replace(LINE, text="8", previous_text="=6", row_texts=("10:30", "Mokpo")))
    (line,) = json.loads(JsonLines("camera 0")(changed))["lines"]
    assert (line["previous_text"], line["row_texts"]) == ("=6", ["10:30", "Mokpo"])
    (row,) = csv.DictReader(io.StringIO(Csv("camera 0")(changed), newline=""))
    assert (row["previous_text"], row["row_texts"]) == ("'=6", "10:30 Mokpo")


def test_an_event_is_one_row_of_the_table_and_one_object_of_its_own_format():
    event = Event("a.avi", 1e9, EventKind.CHANGED, ("Mokpo\x1b", "8"), ("Mokpo", "6"), video_time=61.5)
    row = Table("a.avi").event(event)
    assert row.split()[:2] == ["1:01.5", "changed"]
    assert row.endswith(" | 8 (was Mokpo | 6)\n")
    assert "\x1b" not in row
    record = json.loads(Events("a.avi").event(event))
    assert (record["kind"], record["previous_row"], record["video_time"]) == ("changed", ["Mokpo", "6"], 61.5)
    assert Events("a.avi")(frame(LINE)) == JsonLines("a.avi").event(event) == ""


def test_a_message_shows_its_meaning_or_else_its_words():
    message = Event("a.avi", 1e9, EventKind.MESSAGE, text="운행 중지", glosses=("service", "stop"))
    assert message.summary == "운행 중지 (service · stop)"
    assert replace(message, meaning={"en": "Suspended"}).summary == "운행 중지 (Suspended)"
    assert json.loads(Events("a.avi").event(message))["glosses"] == ["service", "stop"]
