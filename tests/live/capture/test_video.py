"""Files as phones, recorders and editors leave them."""

import os
import shutil
import subprocess
from contextlib import closing, suppress
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from edge_reader.errors import CameraError
from edge_reader.live.capture import video
from edge_reader.live.capture.sources import find_source

PICTURE = cv2.resize(np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8), (96, 64))

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


def encode(path, frames=40, codec="libx264", pixels=PICTURE, options=None, **attributes):
    """Ten frames a second of a picture that slides, with one key frame."""
    muxing = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(path, "w", container_options=muxing) as file:
        track = file.add_stream(codec, 10, options=options or {})
        track.height, track.width = pixels.shape[:2]
        for name, value in attributes.items():
            setattr(track.codec_context, name, value)
        noise = np.random.default_rng(0)
        for number in range(frames):
            moved = cv2.add(np.roll(pixels, number, 1), noise.integers(0, 12, pixels.shape, np.uint8))
            file.mux(track.encode(av.VideoFrame.from_ndarray(moved, "bgr24")))
        file.mux(track.encode(None))
    return path


def play(path, most=1000, **options):
    """Each frame, and each position."""
    frames, positions = [], []
    with closing(find_source(path, **options).open()) as camera, suppress(EOFError):
        for _ in range(most):
            frames.append(camera.read())
            positions.append(camera.position)
    return frames, positions


def ffmpeg(words, folder):
    subprocess.run(
        ["ffmpeg", "-v", "error", *words.split()], cwd=folder, check=True, stdin=subprocess.DEVNULL
    )


def difference(one, other):
    return cv2.absdiff(one, np.ascontiguousarray(other)).mean()


@pytest.mark.parametrize(
    ("a", "b", "c", "d", "shown"),
    [
        (1, 0, 0, 1, PICTURE),
        (0, 1, -1, 0, np.rot90(PICTURE, -1)),  # This is a phone held upright.
        (-1, 0, 0, -1, np.rot90(PICTURE, 2)),
        (0, -1, 1, 0, np.rot90(PICTURE)),
        (-1, 0, 0, 1, PICTURE[:, ::-1]),
        (1, 0, 0, -1, PICTURE[::-1]),
        (0, 1, 1, 0, PICTURE.swapaxes(0, 1)),
        (0, -1, -1, 0, PICTURE.swapaxes(0, 1)[::-1, ::-1]),
    ],
    ids=lambda value: "" if isinstance(value, np.ndarray) else None,
)
def test_frames_are_turned_and_mirrored_as_a_player_shows_them_on_every_lap(tmp_path, a, b, c, d, shown):
    movie = bytearray(encode(tmp_path / "phone.mov", 1).read_bytes())
    matrix = movie.rindex(b"tkhd") + 44
    movie[matrix : matrix + 20] = (np.array([a, b, 0, c, d]) << 16).astype(">i4").tobytes()
    (tmp_path / "phone.mov").write_bytes(movie)
    frames, positions = play(tmp_path / "phone.mov", 3, loop=True)
    assert all(difference(frame, shown) < 10 and frame.flags.c_contiguous for frame in frames)
    assert positions == pytest.approx([0, 0.1, 0.2])


@pytest.mark.parametrize(("aspect", "size"), [(Fraction(4, 3), (128, 64)), (Fraction(1, 2), (96, 128))])
@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
def test_pixels_that_are_not_square_are_stretched_as_a_player_shows_them(tmp_path, suffix, aspect, size):
    frames, _ = play(encode(tmp_path / f"wide{suffix}", 2, sample_aspect_ratio=aspect))
    assert difference(frames[0], cv2.resize(PICTURE, size)) < 10


def test_a_video_that_changes_its_size_gives_each_frame_its_own(tmp_path, caplog):
    parts = [
        encode(tmp_path / f"{n}.ts", 15, pixels=p) for n, p in enumerate([PICTURE, cv2.transpose(PICTURE)])
    ]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames, positions = play(tmp_path / "both.ts")
    assert [frame.shape[:2] for frame in frames] == [(64, 96)] * 15 + [(96, 64)] * 15
    assert (positions, caplog.text) == (pytest.approx(np.arange(30) / 10), "")


@pytest.mark.parametrize(
    "kind",
    [
        {"codec": "libsvtav1"},
        # This is an iPhone's HDR: ten bits, BT.2020 and HLG.
        {"codec": "libx265", "pix_fmt": "yuv420p10le", "color_primaries": 9, "color_trc": 18},
    ],
    ids=["AV1", "HDR"],
)
def test_newer_codecs_play(tmp_path, kind):
    frames, _ = play(encode(tmp_path / "new.mp4", 3, **kind))
    assert (len(frames), difference(frames[0], PICTURE) < 12) == (3, True)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".ts"])
def test_a_file_is_called_cut_off_only_if_it_is(tmp_path, suffix, caplog):
    whole = encode(tmp_path / f"whole{suffix}", options={"crf": "10"})
    assert (len(play(whole)[0]), caplog.text) == (40, "")
    (tmp_path / f"cut{suffix}").write_bytes(whole.read_bytes()[: whole.stat().st_size * 3 // 5 | 1])
    assert 5 < len(play(tmp_path / f"cut{suffix}")[0]) < 35
    assert "may be cut off" in caplog.text


def test_an_avi_that_ends_between_two_frames_is_called_cut_off(tmp_path, caplog):
    whole = encode(tmp_path / "whole.avi")
    with av.open(whole) as container:
        ends = [packet.pos + packet.size for packet in container.demux() if packet.size]
    (tmp_path / "cut.avi").write_bytes(whole.read_bytes()[: ends[29]])
    assert len(play(tmp_path / "cut.avi")[0]) == 30 and "may be cut off" in caplog.text


@needs_ffmpeg
@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("-ss 2 -i whole.mp4 -c copy edited.mov", 20),
        ("-i whole.mp4 -f lavfi -i sine=d=6 -c:v copy -c:a aac edited.mkv", 40),
        ("-i whole.mp4 -c copy edited.h264", 40),
        ("-i whole.mp4 -c:v mjpeg -seekable 0 edited.avi", 40),
    ],
    ids=["trimmed losslessly", "with a longer sound track", "with no container", "written as to a pipe"],
)
def test_a_whole_file_that_was_edited_is_not_called_cut_off(tmp_path, words, count, caplog):
    encode(tmp_path / "whole.mp4")
    ffmpeg(words, tmp_path)
    assert (play(tmp_path / words.split()[-1])[1], caplog.text) == (pytest.approx(np.arange(count) / 10), "")


def test_damage_in_the_middle_costs_only_its_frames(tmp_path, caplog):
    path = encode(tmp_path / "scratched.avi", codec="mjpeg", pix_fmt="yuvj420p")
    with av.open(path) as file:
        packet = list(file.demux())[10]
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(bytes(packet.size))
    assert (len(play(path)[0]), caplog.text) == (39, "")


@pytest.mark.parametrize("name", ["rtsp:clip %d.mp4", os.fsdecode(b"caf\xe9.mp4")], ids=ascii)
def test_any_file_name_is_a_file_name(tmp_path, name):
    assert len(play(encode(tmp_path / "clip.mp4", 2).rename(tmp_path / name))[0]) == 2


@needs_ffmpeg
def test_a_title_in_another_encoding_does_no_harm(tmp_path):
    encode(tmp_path / "clip.mp4", 2)
    ffmpeg(os.fsdecode(b"-i clip.mp4 -c copy -metadata title=\xbc\xad\xbf\xef titled.mkv"), tmp_path)
    assert len(play(tmp_path / "titled.mkv")[0]) == 2


@needs_ffmpeg
def test_what_cannot_be_played_is_refused_with_its_cause(tmp_path, monkeypatch):
    ffmpeg("-f lavfi -i sine=d=0.1 sound.wav", tmp_path)
    (tmp_path / "empty.mp4").touch()
    unknown = encode(tmp_path / "clip.avi", 2).read_bytes().replace(b"H264", b"Qq99")
    (tmp_path / "unknown.avi").write_bytes(unknown)
    causes = {"sound.wav": "holds no video", "empty.mp4": "not a video", "unknown.avi": "codec"}
    for name, cause in (causes | {"clip.avi": "96x64, and the limit"}).items():
        monkeypatch.setattr(video, "MOST_PIXELS", 5000)
        with pytest.raises(CameraError, match=cause):
            play(tmp_path / name)
