import argparse
import inspect
from dataclasses import fields
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from edge_reader import Detector, Script, SettingsError
from edge_reader.cli.options import add_detector_options, detector_options
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.methods import METHODS, SOURCES
from edge_reader.kiosk.settings_file import load_settings
from edge_reader.options import BlobsName, EffortName, MethodName, Options


def from_flags(*words):
    parser = argparse.ArgumentParser()
    add_detector_options(parser)
    return detector_options(parser.parse_args(words))


def test_python_flags_and_the_settings_file_say_the_same(tmp_path):
    wanted = Options(
        "fast",
        30,
        model=tmp_path / "m",
        scripts=["hangul", "latin"],
        characters=True,
        read=False,
        romanize=False,
    )
    words = [
        "--effort",
        "fast",
        "--budget-ms",
        "30",
        "--scripts",
        "Hangul, latin",
        "--characters",
        "--no-read",
        "--no-romanize",
    ]
    assert Options(**from_flags(*words, "--model", str(tmp_path / "m"))) == wanted
    (tmp_path / "settings.toml").write_text(
        '[detector]\neffort = "fast"\nbudget_ms = 30\nmodel = "m"\nscripts = ["hangul", "latin"]\n'
        "characters = true\nread = false\nromanize = false"
    )
    assert load_settings(tmp_path / "settings.toml").detector == wanted


def test_python_may_pass_its_own_kinds_of_value():
    options = Options(budget_ms=np.float64(5), model="m", scripts=Script.HAN, reader=Path("r"))
    assert options == Options(budget_ms=5, model=Path("m"), scripts=("han",), reader="r")
    assert Options(scripts={Script.HAN}).scripts == ("han",)


def test_naming_a_reader_turns_reading_on_unless_it_is_refused():
    assert [Options().reads, Options(reader="r").reads, Options(reader="r", read=False).reads] == [0, 1, 0]


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("effort", "max", "one of fast, balanced, thorough"),
        ("blobs", "mser", "one of pyramid, sobel"),
        ("scripts", [], "a list that is not empty"),
        ("scripts", 3, "a list"),
        *(("budget_ms", value, "a number above 0") for value in (0, float("nan"), float("inf"), "30", True)),
        *(("threads", value, "a whole number from 1 to 64") for value in (0, 65, 1.5)),
        *(("model", value, "a path") for value in ("", 3, "a\0b")),
    ],
)
def test_python_and_the_settings_refuse_the_same_values(name, value, wanted):
    with pytest.raises(SettingsError, match=f"{name} must be {wanted}"):
        Detector(**{name: value})
    with pytest.raises(SettingsError, match=f"detector.{name} must be {wanted}"):
        load_settings(None, {f"detector.{name}": value})


def test_each_name_has_its_effort_method_or_source():
    assert (get_args(EffortName), get_args(MethodName)) == (tuple(EFFORTS), tuple(METHODS))
    assert get_args(BlobsName) == tuple(SOURCES)


def test_help_shows_the_options_as_the_arguments_of_a_detector():
    assert list(inspect.signature(Detector).parameters) == [field.name for field in fields(Options)]
