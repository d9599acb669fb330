"""The real detector, reader and `Live`, on short drawn videos at 10 frames a second."""

import gc
import logging
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.journal import Journal, read_entries
from edge_reader.journal.rows import CROP_THICKNESS_PX
from edge_reader.live import Live
from edge_reader.live.tracking.track import Track
from edge_reader.live.tracking.transcript import VIEWS
from edge_reader.sightings import EventKind
from edge_reader.text import key_of, letters, similarity

SIZE = (480, 320)
BLUE = (110, 45, 20)


@pytest.fixture(scope="module")
def detector():
    return Detector(read=True)


def board(*cells, height=32, colour=BLUE):
    """White (x, y, text) cells, in the face that Pillow carries."""
    picture, font = Image.new("RGB", SIZE, colour), ImageFont.load_default(height)
    for x, y, text in cells:
        ImageDraw.Draw(picture).text((x, y), text, (245, 245, 245), font, stroke_width=height / 64)
    return np.array(picture)


def moved(scene, x=0.0, y=0.0, scale=1.0, degrees=0.0):
    motion = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), degrees, scale) + np.array(
        [[0, 0, x], [0, 0, y]]
    )
    return cv2.warpAffine(scene, motion, SIZE, borderMode=cv2.BORDER_REPLICATE)


def noisy(scenes, noise=3):
    rng = np.random.default_rng(0)
    return [
        (
            cv2.GaussianBlur(scene, (0, 0), 0.6)
            + noise * rng.standard_normal((*scene.shape[:2], 1), np.float32)
        )
        .clip(0, 255)
        .astype(np.uint8)
        for scene in scenes
    ]


@pytest.fixture
def play(detector, save_video):
    """Gives each frame's letters by track, and the sightings."""

    def run(scenes, detector=detector, noise=3):
        sightings = []
        frames = Live(save_video(noisy(scenes, noise), fps=10), detector, on_sighting=sightings.append)
        return [{line.track: letters(line.text or "") for line in f.result.lines} for f in frames], sightings

    return run


def told(sightings):
    return sorted(letters(sighting.line.text) for sighting in sightings)


def changes(sightings):
    return [
        (letters(s.previous_text), letters(s.line.text)) for s in sightings if s.previous_text is not None
    ]


SIGN = board((100, 70, "Central Station"), (100, 130, "Airport Express"))
NAMES = ["airportexpress", "centralstation"]


@pytest.mark.parametrize(("height", "sway"), [(20, 0), (32, 4)])
@pytest.mark.parametrize(
    ("old", "new"), [("14:08", "14:09"), ("12 min", "2 min"), ("Gate 4", "Gate 42"), ("On time", "Departed")]
)
def test_a_change_in_place_is_shown_and_told(play, height, sway, old, new):
    states = [board((100, 70, "Central Station"), (100, 150, text), height=height) for text in (old, new)]
    frames, sightings = play(moved(states[n >= 7], sway * np.sin(n / 2)) for n in range(14))
    assert list(frames[6].values()) == ["centralstation", letters(old)]
    assert list(frames[-1].values()) == ["centralstation", letters(new)]
    assert changes(sightings) == [(letters(old), letters(new))]
    assert len(sightings) == len({sighting.line.track for sighting in sightings}) == 3


def test_a_change_reaches_the_journal_with_its_row(detector, save_video, tmp_path):
    def timetable(platform):
        rows = [(50, ("09:45", "Busan", "14")), (150, ("10:30", "Mokpo", platform))]
        return board(
            *((x, y, text) for y, row in rows for x, text in zip((40, 210, 390), row, strict=True)), height=24
        )

    video = save_video(noisy([timetable("26")] * 8 + [timetable("28")] * 8), fps=10)
    with Journal(tmp_path / "seen.db") as journal:
        last = list(Live(video, detector, on_sighting=journal.add))[-1]
    (entry,) = (entry for entry in read_entries(tmp_path / "seen.db") if entry.previous_text)
    assert (entry.previous_text, entry.line.text, entry.video_time) == ("26", "28", 0.8)
    assert list(map(letters, entry.row_texts)) == ["1030", "mokpo"]
    assert [(line.text, line.row_texts) for line in last.result.lines if line.previous_text] == [
        ("28", entry.row_texts)
    ]


def test_a_board_that_goes_blank_between_two_texts_still_tells_of_the_change(play):
    states = [board((100, 70, "Central Station"), (100, 150, text)) for text in ("Boarding", "", "Departed")]
    frames, sightings = play([states[0]] * 7 + [states[1]] * 6 + [states[2]] * 6)
    assert list(frames[8].values()) == ["centralstation"]
    assert changes(sightings) == [("boarding", "departed")]


def test_a_line_that_came_in_from_the_edge_can_still_change(play):
    old, new = (board((100, 70, "Central Station"), (100, 150, text)) for text in ("14:08", "14:09"))
    _, sightings = play([moved(old, x) for x in (-80, -60, -40, -20, *[0] * 6)] + [new] * 5)
    assert changes(sightings) == [("1408", "1409")]


def test_a_blinking_colon_and_a_new_colour_are_no_change(play):
    states = [board((100, 70, "14"), (140, 70, mark), (150, 70, "35")) for mark in (":", "")]
    red = board((100, 70, "14"), (140, 70, ":"), (150, 70, "35"), colour=(20, 20, 150))
    _, sightings = play([states[n // 4 % 2] for n in range(16)] + [red] * 5)
    assert told(sightings) == ["1435"]


def train_under_the_sign():
    rng, train = np.random.default_rng(0), np.full((130, 1500, 3), 170, np.uint8)
    for x in range(0, 1500, 70):
        cv2.rectangle(train, (x + 8, 10), (x + int(rng.integers(35, 60)), 50), (25, 20, 20), -1)
        cv2.rectangle(
            train, (x + int(rng.integers(25)), 65), (x + 50, int(rng.integers(85, 120))), (30, 30, 30), -1
        )
    return [np.vstack([SIGN[:190], train[:, 45 * max(n - 3, 0) :][:, : SIZE[0]]]) for n in range(16)]


def hidden_by(left, right, frames):
    hidden = SIGN.copy()
    hidden[:, left:right] = (60, 130, 150)
    return [SIGN] * 7 + [hidden] * frames + [SIGN] * 4


SCENES = {
    "slides in": lambda: [moved(SIGN, x) for x in [*range(380, 0, -20), *[0] * 5]],
    "waits half in view": lambda: [moved(SIGN, x) for x in [*[265] * 25, *range(265, 0, -40), *[0] * 4]],
    "is walked up to": lambda: [
        moved(SIGN, n % 3, n % 2, s) for n, s in enumerate(np.geomspace(0.25, 1.2, 30))
    ],
    "has a train pass under it": train_under_the_sign,
    "is hidden for a moment": lambda: hidden_by(0, 480, 8),
    "is half hidden for long": lambda: hidden_by(215, 400, 40),
    "has a pole put before it": lambda: hidden_by(196, 212, 8),
    "leaves by the top and comes back": lambda: [
        moved(SIGN, 0, y) for y in [*[0] * 7, -40, -70, *[-90] * 8, -50, 0, 0]
    ],
    "goes out of focus": lambda: [SIGN] * 7 + [cv2.GaussianBlur(SIGN, (0, 0), 3.5)] * 8 + [SIGN] * 4,
    "is tilted": lambda: [moved(SIGN, n, degrees=20 + n) for n in range(10)],
    "is lost in a jerk": lambda: [SIGN] * 7 + [moved(SIGN, 70, 95)] * 5,
}


@pytest.mark.parametrize("name", SCENES)
def test_each_line_gives_one_whole_sighting_when_the_sign(play, name):
    frames, sightings = play(SCENES[name]())
    assert sorted(frames[-1].values()) == told(sightings) == NAMES
    assert {sighting.line.track for sighting in sightings} == set(frames[-1])
    assert not changes(sightings)


def test_a_line_that_the_edge_cut_ends_up_as_one_whole_row(detector, save_video):
    events, _ = events_of(detector, save_video(noisy(SCENES["waits half in view"]()[15:]), fps=10))
    rows = {event.row for event in events} - {event.previous_row for event in events}
    assert sorted(letters("".join(row)) for row in rows) == NAMES


def test_a_sign_that_slides_out_before_it_settles_is_told_whole(play):
    frames, sightings = play(moved(SIGN, x) for x in [0, 0, *range(0, 460, 25)])
    assert (frames[-1], told(sightings)) == ({}, NAMES)
    assert all(np.max(sighting.line.quad) <= SIZE[0] for sighting in sightings)


@pytest.mark.parametrize("degrees", [0, 180])
def test_a_large_line_keeps_its_detail_in_its_crop(play, detector, degrees):
    scene = board((70, 110, "Exit 24"), height=96)
    _, (sighting,) = play(moved(scene, n, degrees=degrees) for n in range(6))
    assert len(sighting.crop) >= CROP_THICKNESS_PX
    (line,) = detector.read(sighting.crop).lines
    assert letters(line.text) == "exit24"
    assert line.quad[0][0] < line.quad[1][0]


def test_a_large_lines_crop_shows_its_new_text(play, detector, monkeypatch):
    monkeypatch.setattr("edge_reader.live.tracking.stack.Stack.agrees_with", lambda *_: True)
    old, new = (board((130, 110, text), height=80) for text in ("14:08", "14:09"))
    _, sightings = play(moved(old if n < 10 else new, n % 2) for n in range(90))
    assert [letters(detector.read(s.crop).lines[0].text) for s in sightings] == ["1408", "1409"]


@pytest.mark.parametrize(("first", "score"), [("", 0.0), ("Cemtnal", 0.2), ("Cent", 0.8)])
def test_a_line_told_unread_or_in_part_is_told_again_once_it_is_legible(
    detector, save_video, monkeypatch, first, score
):
    def conclude(reader, seen, deadline):
        text, text_score = ("Central", 0.8) if sightings else (first, score)
        return [replace(each.line, text=text, text_score=text_score) for each in seen]

    sightings = []
    monkeypatch.setattr(detector.explainer, "conclude", conclude)
    video = save_video(noisy(moved(board((100, 70, "Central")), 2 * (n % 2)) for n in range(30)), fps=1)
    list(Live(video, detector, on_sighting=sightings.append))
    assert [(s.line.text, s.previous_text) for s in sightings] == [(first, None), ("Central", None)]


def test_a_track_reads_more_than_its_frames_do(play, detector):
    words = ["Museum 3846", "Harbour 9057", "Library 6283", "Terminal 5938"]
    words += ["Station 7124", "Market 4719", "Garden 2473", "Bridge 1742"]
    scene = board(
        *((60 + 200 * (n // 4), 50 + 60 * (n % 4), word) for n, word in enumerate(words)), height=16
    )
    faint = cv2.convertScaleAbs(cv2.GaussianBlur(scene, (0, 0), 0.8), alpha=0.45, beta=60)
    scenes = [moved(faint, 0.7 * np.sin(n), 0.7 * np.cos(2 * n)) for n in range(20)]
    wanted = set(map(letters, words))
    alone = [
        len(wanted & {letters(line.text) for line in detector.detect(f).lines}) for f in noisy(scenes, 11)
    ]
    together = len(wanted & set(play(scenes, noise=11)[0][-1].values()))
    assert together >= max(np.mean(alone) + 2, 5)


def test_frames_and_sightings_are_explained_as_stills_are(save_video):
    detector, sightings = Detector(read=True, romanize=True), []
    picture = cv2.imread(str(PICTURE))
    picture[-80:, :240] = board((40, 20, "Way out"))[:80, :240]
    last = list(Live(save_video([picture] * 6), detector, on_sighting=sightings.append))[-1].result
    explained, signs = detector.explainer.explain(last.lines, last.signs)
    assert (explained, signs) == (last.lines, last.signs)
    assert any(line.meaning for line in explained)
    assert any(line.romanized for line in explained)
    assert [sign.lines for sign in last.signs] == [sign.lines for sign in detector.detect(picture).signs]
    assert {s.line.track: s.line.meaning for s in sightings} == {
        line.track: line.meaning for line in explained
    }


def test_a_line_that_cannot_be_read_stops_neither_the_camera_nor_the_others(
    play, detector, monkeypatch, caplog
):
    def observe(picture, lines, *rest, **named):
        if any(np.ptp(line.quad, axis=0)[0] < 4 * np.ptp(line.quad, axis=0)[1] for line in lines):
            raise MemoryError
        return real(picture, lines, *rest, **named)

    real = detector.reader.observe
    monkeypatch.setattr(detector.reader, "observe", observe)
    frames, sightings = play([board((100, 70, "Central Station"), (100, 150, "Exit"))] * 15)
    assert list(frames[-1].values()) == ["centralstation", ""]
    assert [sighting.line.text is None for sighting in sightings] == [False, True]
    assert [record.levelno for record in caplog.records] == [logging.ERROR]


def test_tracks_that_have_ended_are_let_go(detector, save_video):
    video = save_video(noisy([SIGN] * 4 + [255 - SIGN[::-1]] * 4), fps=1)
    gc.collect()
    of_other_tests = sum(type(each) is Track for each in gc.get_objects())
    with Live(video, detector, loop=True, on_sighting=lambda _: None) as live:
        for frame in live:
            if frame.number == 50:
                assert frame.result.lines[0].track > 10
                assert sum(type(each) is Track for each in gc.get_objects()) <= of_other_tests + 8
                break


def test_a_change_too_faint_for_the_thumbnail_is_noticed(play, monkeypatch):
    monkeypatch.setattr("edge_reader.live.follower.has_changed", lambda *_: False)
    _, sightings = play([board((100, 70, "14:08"))] * 12 + [board((100, 70, "14:09"))] * 8)
    assert changes(sightings) == [("1408", "1409")]


def test_a_change_that_the_pixels_let_pass_is_found_by_reading(play, monkeypatch):
    monkeypatch.setattr("edge_reader.live.tracking.stack.Stack.agrees_with", lambda *_: True)
    old, new = board((100, 70, "14:08")), board((100, 70, "14:09"))
    _, sightings = play(moved(old if n < 10 else new, n % 2) for n in range(90))
    assert changes(sightings) == [("1408", "1409")]


def test_a_still_scene_is_seldom_read(play, detector, monkeypatch):
    calls, real = [], detector.reader.observe
    monkeypatch.setattr(detector.reader, "observe", lambda *a, **k: calls.append(a) or real(*a, **k))
    play([SIGN] * 45)
    assert len(calls) <= len(NAMES) * VIEWS


def test_lines_that_the_budget_left_unread_are_read_when_it_stops(play, detector, monkeypatch):
    monkeypatch.setattr(detector.reader, "seconds_for", lambda _: 1e9)
    monkeypatch.setattr(detector, "budget_ms", 1e6)
    monkeypatch.setattr("edge_reader.live.tracking.readings.PAUSE_S", np.inf)
    frames, sightings = play([SIGN] * 4)
    assert (list(frames[-1].values()), told(sightings)) == (["", ""], NAMES)


def test_a_budget_with_no_room_for_reading_still_reads_a_line_a_second(play, detector, monkeypatch):
    monkeypatch.setattr(detector, "budget_ms", 1e-3)
    frames, _ = play([SIGN] * 25)
    assert [sum(map(bool, frames[n].values())) for n in (9, 13, 24)] == [0, 1, 2]


@pytest.mark.parametrize(
    ("old", "new", "left", "first"),
    [
        ("Now -5", "Now 5", 100, 7),
        ("Fare 1.50", "Fare 15.0", 100, 7),
        ("Exit 2", "Exit 3", 100, 1),
        ("Osaka 15:34", "Suwon 18:43", 10, 12),
        ("Service", "Service ended", 20, 12),
    ],
)
def test_a_mark_a_change_after_one_frame_and_one_at_the_edge_all_count(play, old, new, left, first):
    states = [board((left, 140, text)) for text in (old, new)]
    _, sightings = play([states[0]] * first + [states[1]] * 8)
    assert [key_of(s.line.text) for s in sightings] == [key_of(old)] * (first > 1) + [key_of(new)]
    assert sightings[-1].video_time == pytest.approx(first / 10, abs=0.11)


def test_reading_that_always_raises_is_a_fault_until_it_mends(detector, save_video, monkeypatch):
    monkeypatch.setattr(detector.reader, "observe", lambda *_, **__: 1 / 0)
    live, faults = Live(save_video(noisy([SIGN] * 6), fps=1), detector), []
    for frame in live:
        faults.append(live.reading_fault)
        if frame.number == 3:
            monkeypatch.undo()
    assert faults[0] is faults[-1] is None
    assert "ZeroDivisionError" in faults[3]


def events_of(detector, video):
    events, sightings = [], []
    list(Live(video, detector, on_event=events.append, on_sighting=sightings.append))
    return events, sightings


def test_a_train_that_leaves_is_one_row_gone_and_one_new(detector, save_video):
    trains = [("09:45", "Busan"), ("10:30", "Mokpo"), ("11:20", "Suwon"), ("12:15", "Osaka")]
    states = [
        board(
            *(
                (x, 50 + 56 * n, text)
                for n, row in enumerate(rows)
                for x, text in zip((80, 240), row, strict=True)
            ),
            height=28,
        )
        for rows in (trains[:3], trains[1:])
    ]
    events, sightings = events_of(detector, save_video(noisy([states[0]] * 9 + [states[1]] * 9), fps=10))
    kinds = ["added"] * 3 + ["removed", "added"]
    assert [(event.kind, event.row) for event in events] == [
        *zip(kinds, [*trains[:3], *trains[::3]], strict=True)
    ]
    assert [event.video_time for event in events] == pytest.approx([0, 0, 0, 0.8, 0.9], abs=0.3)
    assert told(sightings) == sorted(letters(cell) for row in trains for cell in row)
    assert not changes(sightings)


def scrolling(text, step=14, start=0, is_dotted=False):
    """The text passes through a window in a grey wall, beside a label that stands still."""
    font = ImageFont.load_default(32)
    strip = Image.new("RGB", (round(font.getlength(text)) + 500, 48), BLUE)
    ImageDraw.Draw(strip).text((270, 4), text, (245, 245, 245), font, stroke_width=0.5)
    wall = board((20, 144, "Info"), colour=(70, 70, 70))
    for n, x in enumerate(range(start, strip.width - 260, step)):
        window = np.array(strip)[:, x : x + 260]
        if is_dotted:
            dots = cv2.resize(window, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            window = np.kron(dots, np.array([(1, 0.3), (0.3, 0.1)])[..., None])
        wall[140:188, 150:410] = window
        yield moved(wall, 2 * np.sin(n / 2), 2 * np.cos(n / 3))


@pytest.mark.parametrize("is_dotted", [False, True])
def test_a_scrolling_message_is_told_whole_and_once(detector, save_video, is_dotted):
    """The video begins in the middle of another message."""
    frames = [*scrolling("Please stand behind the line", start=320, is_dotted=is_dotted)]
    frames += [*scrolling("No entry during the works", is_dotted=is_dotted)] * (1 if is_dotted else 2)
    events, sightings = events_of(detector, save_video(noisy(frames), fps=10))
    assert [(e.kind, letters(e.summary)) for e in events] == [
        ("added", "info"),
        ("message", "noentryduringtheworks"),
    ]
    assert told(sightings) == ["info"]


def test_a_cell_that_changes_beside_a_window_is_one_change_of_its_row(detector, save_video):
    frames = list(scrolling("Calling at Daejeon and Iksan only"))
    frames = [frames[0].copy() for _ in range(6)] + frames[:34]
    for n, frame in enumerate(frames):
        frame[:, 420:] = board((445, 144, "68"[n >= 24]), colour=(70, 70, 70))[:, 420:]
    events, _ = events_of(detector, save_video(noisy(frames), fps=10))
    assert [(e.previous_row[-1], e.row[-1]) for e in events if e.kind != "added"] == [("6", "8")]


def test_a_ticker_that_never_ends_is_told_in_pieces_of_bounded_length(detector, save_video, monkeypatch):
    monkeypatch.setattr("edge_reader.live.events.scrolling.LONGEST", 350)
    words = "Busan Mokpo Suwon Osaka Kyoto Seoul Daegu Nagoya Sendai Taipei"
    events, _ = events_of(detector, save_video(noisy(scrolling(words, step=24)), fps=10))
    pieces = [event.text for event in events if event.text]
    assert len(pieces) > 2
    assert similarity(letters("".join(pieces)), letters(words)) > 0.9


def test_a_pan_along_signs_with_blurred_frames_is_no_message_and_loses_no_sighting(detector, save_video):
    street = np.hstack([board((60, 140, "Central Station")), board((0, 140, "Airport Express")), board()])
    frames = [cv2.blur(street[:, x : x + SIZE[0]], (1 + 8 * (x % 100 == 40), 1)) for x in range(0, 480, 20)]
    events, sightings = events_of(detector, save_video(noisy(frames), fps=10))
    assert EventKind.MESSAGE not in [event.kind for event in events]
    assert told(sightings) == NAMES
