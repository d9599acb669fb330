from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_reader.cli.batch import names
from edge_reader.cli.batch.inputs import find_inputs


def named(*paths):
    return names.unique_names([(path, Path(path).name) for path in paths])


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["a/x.jpg", "b/y.v2.jpg"], ["x", "y.v2"]),
        (["trip/a/x.jpg", "trip/b/x.jpg"], ["a/x", "b/x"]),
        (["x.jpg", "x.heic"], ["x.jpg", "x.heic"]),
        (["x.jpg", "X.JPG"], ["x.jpg", "X.JPG~2"]),
        (["x.jpg", "x.overlay.jpg"], ["x.jpg", "x.overlay"]),
    ],
)
def test_a_name_grows_only_as_far_as_it_must(paths, expected):
    assert named(*paths) == expected


ENDINGS = [".jpg", ".JPG", ".txt", ".overlay.jpg", ".line-01.png", ".page-2", "~2", ".stage-1-blobs.jpg"]
PATHS = st.builds(
    lambda start, endings: start + "".join(endings),
    st.sampled_from(["x", "X", "a/x", "../x", "한", "\u1112\u1161\u11ab"]),
    st.lists(st.sampled_from(ENDINGS), max_size=3),
)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(PATHS, min_size=1, max_size=8))
def test_no_output_is_named_like_another_or_like_an_input(paths):
    endings = [names.OVERLAY, names.CROP.format(1), names.STAGE.format(1, "blobs"), ".txt"]
    pages = ["", names.PAGE.format(2)]
    outputs = [names.fold(name + page + end) for name in named(*paths) for page in pages for end in endings]
    assert len(set(outputs)) == len(outputs)
    assert not {Path(output).name for output in outputs} & {names.fold(Path(path).name) for path in paths}
    assert not any(output.startswith(("/", "..")) for output in outputs)


def test_an_input_behind_a_link_bars_its_real_name(tmp_path):
    (link := tmp_path / "link.jpg").symlink_to("x.overlay.jpg")
    assert named(str(tmp_path / "x.jpg"), str(link))[0] != "x"


def test_a_walk_is_sorted_and_takes_only_the_users_pictures(tmp_path):
    wanted = ["B.JPG", "a.heic", "a.overlay.jpg", "day 1/c.png", "out/own.jpg"]
    for name in [*wanted, "._a.heic", "notes.txt", ".thumbs/a.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    found = find_inputs([str(tmp_path)])
    assert [item.source for item in found] == [str(tmp_path / name) for name in wanted]
    assert found[3].name == "day 1/c"
