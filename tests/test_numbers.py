"""A number that no float or database holds is used or refused in our own words, wherever it comes in."""

import json
import math
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import edge_reader
from edge_reader import Detector, Line, Script
from edge_reader.errors import EdgeReaderError
from edge_reader.journal import Journal, Photo, read_entries, read_events, read_photos, read_signs
from edge_reader.kiosk.settings_file import load_settings
from edge_reader.live import CameraSetup
from edge_reader.sightings import Event, EventKind, Sighting
from edge_reader_export.labels import read_folder

MODELS = Path(edge_reader.__file__).with_name("models")
BLANK = np.zeros((40, 60, 3), np.uint8)
LINE = Line(((0, 0), (9, 0), (9, 9), (0, 9)), Script.LATIN, 1, text="a")
SEEN = Sighting("camera", 0, LINE, None)

pytestmark = pytest.mark.parametrize(
    "number", [10**400, -(10**400), math.nan], ids=["huge", "negative", "nan"]
)


def quad_with(number):
    return ((number, 0), *LINE.quad[1:])


def each_is_used_or_refused(*calls):
    for call in calls:
        with suppress(EdgeReaderError):
            call()


def test_in_python(number):
    detector = Detector(read=True, budget_ms=1000)
    each_is_used_or_refused(
        lambda: Detector(budget_ms=number),
        lambda: Detector(threads=number),
        lambda: detector.read(BLANK, [quad_with(number)]),
        lambda: detector.detect(BLANK, prior=[replace(LINE, quad=quad_with(number))]),
        lambda: detector.detect(BLANK, prior=[replace(LINE, score=number)]),
        lambda: detector.detect(BLANK, spent_ms=number),
        lambda: CameraSetup(region=(number, 0, 0.5, 0.5)),
        lambda: CameraSetup(region=(0.1, 0.1, number, number)),
        lambda: CameraSetup(exposure_ms=number),
    )


def test_in_a_journal_it_holds_up_nothing_else(number, tmp_path):
    lines = [replace(LINE, **{name: number}) for name in ("score", "text_score", "track")]
    items = [
        *(replace(SEEN, line=line) for line in [*lines, replace(LINE, quad=quad_with(number))]),
        *(replace(SEEN, **{name: number}) for name in ("time", "video_time")),
        replace(SEEN, position=(number, 0)),
        *(replace(Photo("0", "a.jpg", 0), **{name: number}) for name in ("time", "utc_offset", "page")),
        Event("camera", number, EventKind.ADDED),
    ]
    with Journal(path := tmp_path / "seen.db") as journal:
        each_is_used_or_refused(*(lambda item=item: journal.add(item) for item in items))
        journal.add(replace(SEEN, source="after"))
    assert len(list(read_entries(path, source="after"))) == 1
    each_is_used_or_refused(
        lambda: Journal(path, keep_days=number),
        *(
            lambda read=read, name=name: list(read(path, **{name: number}))
            for read in (read_entries, read_signs, read_photos, read_events)
            for name in ("after", "last", "since", "before")
        ),
    )


@pytest.mark.parametrize("name", ["a.json", "Label.txt"])
def test_in_a_label_file(number, tmp_path, name):
    (tmp_path / "a.jpg").touch()
    shape = {"points": quad_with(number), "label": "a", "transcription": "a"}
    labelme = json.dumps({"imagePath": "a.jpg", "shapes": [shape]})
    (tmp_path / name).write_text(labelme if name == "a.json" else f"a.jpg\t{json.dumps([shape])}")
    with pytest.raises(EdgeReaderError, match=name):
        read_folder(tmp_path)


@pytest.mark.parametrize(
    "key", ["detector.budget_ms", "journal.keep_days", "server.port", "camera.exposure_ms"]
)
def test_in_the_settings_file(number, tmp_path, key):
    for written in (str(number), str(number).replace("0", "0" * 20)):
        (path := tmp_path / "settings.toml").write_text(f"{key} = {written}")
        with pytest.raises(EdgeReaderError):
            load_settings(path)


@pytest.mark.parametrize("manifest", ["model.json", "reader.json"])
def test_in_a_model_folder(number, tmp_path, manifest):
    change = {"taper_gain": number} if manifest == "model.json" else {"calibration": {"bias": number}}
    for part in ("default", "reader"):
        shutil.copytree(MODELS / part, tmp_path, dirs_exist_ok=True)
    path = tmp_path / manifest
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(EdgeReaderError, match=manifest):
        Detector(model=tmp_path, read=True)
