import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import cv2
import numpy as np
import pytest

from edge_reader.cli import main
from edge_reader.demo import PICTURE
from edge_reader.journal import read_entries, read_events

COMMAND = [sys.executable, "-c", "from edge_reader.cli import main; raise SystemExit(main())", "live"]
FRAMES = 15


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path, sign = (
        tmp_path_factory.mktemp("live") / "sign.avi",
        cv2.resize(cv2.imread(str(PICTURE)), (640, 480)),
    )
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, (640, 480))
    for i in range(FRAMES):
        writer.write(np.roll(sign, i, axis=1))
    writer.release()
    return str(path)


def frames_in(path):
    return cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT)


def test_a_file_gives_an_object_a_frame_a_recording_and_a_journal(video, tmp_path, capsys):
    assert main(["live", video, "--record", f"{tmp_path}/out.mp4", "--journal", f"{tmp_path}/seen.db"]) == 0
    rows = [json.loads(row) for row in capsys.readouterr().out.splitlines()]
    assert [row["frame"] for row in rows] == list(range(FRAMES))
    assert frames_in(tmp_path / "out.mp4") == FRAMES
    tracks = [{line["track"] for line in row["lines"]} for row in rows]
    lasting = set.intersection(*tracks[4:])
    assert 3 <= len(lasting) <= len(list(read_entries(tmp_path / "seen.db"))) <= len(set.union(*tracks))


def test_events_go_to_the_output_and_the_journal_and_need_reading(video, tmp_path, capsys):
    assert main(["live", video, "--format", "events", "--journal", f"{tmp_path}/seen.db"]) == 0
    printed = [json.loads(row) for row in capsys.readouterr().out.splitlines()]
    assert {event["kind"] for event in printed} == {"added"}
    saved = [list(entry.event.row) for entry in read_events(tmp_path / "seen.db")]
    assert sorted(saved) == sorted(event["row"] for event in printed)
    assert main(["live", video, "--format", "events", "--no-read"]) != 0
    assert "--no-read" in capsys.readouterr().err


def test_frames_have_text_and_signs_unless_told_not_to_read(video, capsys):
    assert main(["live", video]) == 0
    output = capsys.readouterr()
    rows = [json.loads(row) for row in output.out.splitlines()]
    assert any(line.get("text") for line in rows[-1]["lines"])
    for row in rows:
        assert sorted(i for sign in row["signs"] for i in sign["lines"]) == list(range(len(row["lines"])))
    assert main(["live", video, "--no-read"]) == 0
    last = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert last["signs"]
    assert all("track" in line and "text" not in line for line in last["lines"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_it_with_the_recording_and_the_journal_whole(video, tmp_path, number):
    words = [*COMMAND, video, "--realtime", "--loop", "--record", "out.mp4", "--journal", "seen.db"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        for _ in range(8):
            child.stdout.readline()
        child.send_signal(number)
        child.send_signal(number)
        errors = child.communicate(timeout=120)[1]
    assert (child.returncode, errors) == (0, b"")
    assert frames_in(tmp_path / "out.mp4") > 0
    assert list(read_entries(tmp_path / "seen.db"))


def test_closing_the_terminal_stops_it_with_the_recording_and_the_journal_whole(video, tmp_path):
    screen, terminal = pty.openpty()
    words = [
        *COMMAND,
        video,
        "--realtime",
        "--loop",
        "--format=jsonl",
        "--record=out.mp4",
        "--journal=seen.db",
    ]
    with subprocess.Popen(words, cwd=tmp_path, preexec_fn=lambda: os.login_tty(terminal)) as child:
        os.close(terminal)
        shown = b""
        while shown.count(b'"frame"') < 8:
            shown += os.read(screen, 4096)
        os.close(screen)
        assert child.wait(120) == 0
    assert frames_in(tmp_path / "out.mp4") > 0
    assert list(read_entries(tmp_path / "seen.db"))


def test_under_nohup_it_outlives_its_terminal(video):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(["nohup", *COMMAND, video, "--realtime", "--loop"], **pipes) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGHUP)
        assert all(child.stdout.readline() for _ in range(10))
        child.terminate()
        child.communicate(timeout=120)


def test_the_picture_can_be_turned_and_cut(video, capsys):
    assert main(["live", video, "--rotation", "90", "--region", "0.5, 0, 0.5, 0.25"]) == 0
    first = json.loads(capsys.readouterr().out.splitlines()[0])
    assert (first["width"], first["height"]) == (240, 160)


def test_a_closed_pipe_ends_it_quietly(video):
    with subprocess.Popen(
        [*COMMAND, video, "--loop"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait(120)) == (b"", 0)


def test_a_closed_pipe_that_cuts_a_journal_short_is_a_failure(video, tmp_path):
    words = [*COMMAND, video, "--loop", "--journal", tmp_path / "seen.db"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert b"pipe was closed" in child.stderr.read()
    assert child.returncode == 1


def test_a_terminal_gets_a_table_and_a_status_line(video):
    screen, terminal = pty.openpty()
    words, shown = [*COMMAND, video, "--realtime", "--loop"], b""
    with subprocess.Popen(
        words, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as child:
        os.close(terminal)
        while b"frames/s" not in shown:
            shown += os.read(screen, 4096)
        child.terminate()
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert b"track  script" in shown
    assert shown.rstrip().endswith(b"dropped")


def test_a_recording_replaces_nothing_unasked(video, tmp_path, capsys):
    (tmp_path / "old.avi").write_text("precious")
    refusals = {
        "also the source": ["--record", video, "--overwrite"],
        "--overwrite": ["--record", f"{tmp_path}/old.avi"],
        ".mp4": ["--record", f"{tmp_path}/out.gif"],
        "is missing": ["--record", f"{tmp_path}/gone/out.avi"],
    }
    for cause, words in refusals.items():
        assert main(["live", video, *words]) != 0
        assert cause in capsys.readouterr().err
    assert (frames_in(video), (tmp_path / "old.avi").read_text()) == (FRAMES, "precious")
