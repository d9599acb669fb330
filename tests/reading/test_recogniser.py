import json
import shutil

import numpy as np
import pytest

from edge_reader import ModelError
from edge_reader.images import Frame
from edge_reader.reading.framing import Cut, take_views
from edge_reader.reading.recogniser import BUNDLED, COLUMNS, IMPLIED_BY_FORMAT_2, MANIFEST, Recogniser
from edge_reader.reading.strips import MID_GREY, SPREAD, normalise


def two_inks():
    """Black and red bars on white."""
    strip = np.full((32, 64, 3), 255, np.uint8)
    strip[6:26, 4:30:3], strip[6:26, 34:60:3] = 0, (0, 0, 255)
    return strip


@pytest.mark.parametrize("kind", [np.uint8, np.float32])
@pytest.mark.parametrize("rows", [32, 48])
def test_a_strip_has_bright_ink_and_a_second_channel_for_a_third_colour(kind, rows):
    strip = two_inks()[np.arange(rows) * 32 // rows].astype(kind)
    both = normalise(strip, 2)
    assert (both.shape, both.dtype) == ((rows, 64, 2), np.uint8)
    assert (both[..., :1] == normalise(strip, 1)).all()
    assert (both.mean(), both[..., 0].std()) == pytest.approx((MID_GREY, SPREAD), abs=1)
    board, black, red = both[rows // 2, [0, 4, 34]].astype(int)
    assert min(black[0], red[0]) > board[0]
    # The three colours lie in one plane, so one gain for both axes keeps the ratios of their distances.
    assert np.linalg.norm(black - board) / np.linalg.norm(black - red) == pytest.approx(3**0.5, abs=0.05)


@pytest.mark.parametrize("width", [1, 37, 300])
@pytest.mark.parametrize("ink", [(90, -40, 20), (-60, -60, -60), (50, 0, -50)])
def test_the_channels_are_the_principal_axes(ink, width):
    rng = np.random.default_rng(width)
    is_ink = (rng.random((32, width, 1)) < 0.7) & (abs(np.arange(32) - 15.5) < 9)[:, None, None]
    strip = (128 + is_ink * ink + rng.normal(0, (2, 12, 1), (32, width, 3))).astype(np.uint8)
    centred = strip - strip.mean(axis=(0, 1))
    planes = centred @ np.linalg.svd(centred.reshape(-1, 3), full_matrices=False)[2][:2].T
    signs = np.sign(planes[8:24].mean(axis=(0, 1)) - planes[[0, 1, 2, -3, -2, -1]].mean(axis=(0, 1)))
    wanted = MID_GREY + planes * signs * SPREAD / (planes[..., 0].std() + 1.5)
    assert np.abs(normalise(strip, 2) - wanted.clip(0, 255)).max() < 0.6


def test_a_grey_strip_has_a_flat_second_channel():
    grey = two_inks()[..., 2]
    for strip in (grey, np.dstack([grey] * 3)):
        assert (normalise(strip, 2)[..., 1] == MID_GREY).all()


@pytest.mark.parametrize("change", [{"score_step": 0}, {"score_step": 40}, {"stride": 0}])
def test_a_manifest_with_an_impossible_number_is_refused(tmp_path, change):
    (tmp_path / MANIFEST).write_text(json.dumps(json.loads((BUNDLED / MANIFEST).read_bytes()) | change))
    with pytest.raises(ModelError, match=f"{MANIFEST} is missing or damaged"):
        Recogniser(tmp_path)


def view_of(recogniser, sign, *texts):
    """The view of the first text, when all are looked at together."""
    cuts = [Cut.first(picture, Frame.of_line(line)) for picture, line in map(sign, texts)]
    return take_views(recogniser, cuts)[0]


@pytest.mark.parametrize("other", ["Platform 9", "1/5/3"])
def test_a_view_does_not_depend_on_the_other_strips_whether_or_not_they_are_as_wide(reader, sign, other):
    alone, beside = (view_of(reader.recogniser, sign, *texts) for texts in (["1/2/3"], ["1/2/3", other]))
    assert (alone.width == view_of(reader.recogniser, sign, other).width) == (other == "1/5/3")
    assert all(map(np.array_equal, alone.table, beside.table))
    assert alone.kinds == beside.kinds


def test_a_folder_of_format_2_reads_as_the_same_network_does_in_format_3_on_a_padded_strip(tmp_path, sign):
    onnx = pytest.importorskip("onnx")

    def reshaped(name, manifest, rank):
        """The bundled network behind an input of one channel, with or without an axis for it."""
        folder = shutil.copytree(BUNDLED, tmp_path / name)
        model = onnx.load(folder / COLUMNS)
        graph, inner = model.graph, model.graph.input.pop()
        shape = [size.dim_value or -1 for size in inner.type.tensor_type.shape.dim]
        constants = {"as_grey": [1, 32, -1, 1][: len(shape)], "copies": [1, 1, 1, *shape[3:]]}
        graph.initializer.extend(onnx.numpy_helper.from_array(np.int64(v), k) for k, v in constants.items())
        graph.input.append(
            onnx.helper.make_tensor_value_info("x", onnx.TensorProto.UINT8, [1, 32, "w", 1][:rank])
        )
        graph.node.insert(0, onnx.helper.make_node("Tile", ["grey", "copies"], [inner.name]))
        graph.node.insert(0, onnx.helper.make_node("Reshape", ["x", "as_grey"], ["grey"]))
        onnx.save(model, folder / COLUMNS)
        (folder / MANIFEST).write_text(json.dumps(manifest))
        return Recogniser(folder)

    bundled = json.loads((BUNDLED / MANIFEST).read_bytes())
    bare = {key: value for key, value in bundled.items() if key not in IMPLIED_BY_FORMAT_2}
    old = reshaped("old", bare | {"format": 2}, 3)
    new = reshaped("new", bare | IMPLIED_BY_FORMAT_2 | {"format": 3}, 4)
    assert (old.height, old.stride, old.channels, old.scripts) == (32, 4, 1, new.scripts)
    assert old.stretches == (1, 1) != Recogniser().stretches
    picture, line = sign("Gate 7")
    strip = normalise(Cut.first(picture, Frame.of_line(line)).crop(32), 1)
    (padded,) = new.views_of([np.pad(strip, ((0, 0), (8, 8), (0, 0)), constant_values=MID_GREY)], [0])
    seen = view_of(old, sign, "Gate 7", "Gate 7")
    assert all(map(np.array_equal, seen.table, (part[2:-2] for part in padded.table)))
    with pytest.raises(ModelError, match="different models"):
        reshaped("wrong", bare | IMPLIED_BY_FORMAT_2 | {"format": 3, "channels": 2}, 4)
