import json
from importlib.util import find_spec

import cv2
import pytest
from PIL import ExifTags, Image

from edge_reader.demo import PICTURE
from edge_reader.errors import LabelError
from edge_reader_export.bench import text
from edge_reader_export.bench.listed import compare_listed, read_listed
from edge_reader_export.bench.peer import NativePeer
from edge_reader_export.cli import main

needs_peer = pytest.mark.skipif(not find_spec("faster_paddle"), reason="needs the bench extra")


@needs_peer
def test_the_race_has_both_settings_and_both_kinds_of_label(capsys, tmp_path):
    """The listed picture is the demo's sign, cut to a shape that the peers do not enlarge by much."""
    cv2.imwrite(str(tmp_path / "sign.png"), cv2.imread(str(PICTURE))[270:425, 150:950])
    (tmp_path / "sign.json").write_text(json.dumps({"texts": ["Hanbit Central", "中央车站", "出口", "없음"]}))
    assert main(["bench", "--text", "--json", str(tmp_path), str(PICTURE.parent)]) == 0
    record = json.loads(capsys.readouterr().out)
    ours, *peers = readers = record["readers"]
    names = ["PP-OCRv6 small", "PP-OCRv6 tiny", "PP-OCRv6 small, 640 px", "PP-OCRv6 tiny, 640 px"]
    assert [each["name"] for each in peers] == names
    assert [each["hangul"] for each in readers] == [1 / 2, 0, 0, 0, 0]
    assert all(each["folders"][str(PICTURE.parent)]["exact"] >= 2 / 3 for each in readers)
    assert all(each["folders"][str(tmp_path)]["exact"] == 2 / 3 for each in readers)
    assert all(each["times_ours"] == pytest.approx(each["cpu_ms"] / ours["cpu_ms"]) for each in readers)
    assert names[-1] in text.to_text(record)


@needs_peer
def test_a_peer_gets_a_turned_photo_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    Image.open(PICTURE).crop((240, 265, 700, 345)).rotate(180).save(tmp_path / "turned.jpg", exif=exif)
    assert NativePeer("tiny", 320)(tmp_path / "turned.jpg").texts == ["Hanbit Central"]


def test_a_listed_text_counts_only_if_whole_however_the_lines_are_split():
    wanted = ["New South Gate", "新南检票口", "Exit 2 출구", "→"]
    tally = compare_listed(wanted, ["NEW SOUTH", None, "gate", "新南检票囗", "Exit 2"])
    assert tally.labels == {"latin": 1, "han": 1, "hangul": 1}
    assert +tally.right == {"latin": 1}


def test_other_json_is_no_list_and_a_wrong_list_is_named(tmp_path):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "a.json").write_text('{"shapes": []}')
    assert read_listed(tmp_path) == {}
    (tmp_path / "a.json").write_text('{"texts": "EXIT"}')
    with pytest.raises(LabelError, match=r"a\.json.*a list of strings"):
        read_listed(tmp_path)
