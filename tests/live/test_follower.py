"""Tracking without a reader, from pixels to lines, at 30 frames a second on a made-up clock."""

import threading
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge_reader import Detector, Line, Script
from edge_reader.finding import pipeline
from edge_reader.live.follower import REFRESH_S, Follower
from edge_reader.live.tracking.track import BRIDGED_MISSES
from edge_reader.live.tracking.tracker import Tracker
from edge_reader.result import Board, as_quad
from edge_reader.workers import Task


def follow(detector, frames):
    follower = Follower(detector)
    return [follower.follow(frame, i / 30)[0] for i, frame in enumerate(frames)]


def tracks(results):
    return [[line.track for line in result.lines] for result in results]


@pytest.fixture
def pan(sign, film):
    scene = sign("EXIT 4", "Seoul 10:45", "GATE")
    return [film(scene, 30 * np.sin(i / 3), 10 * np.sin(i / 4)) for i in range(24)]


def test_lines_keep_their_numbers_through_a_pan(pan, bright_text):
    assert tracks(follow(bright_text(), pan)) == [[1, 2, 3]] * len(pan)


def test_a_spare_thread_moves_the_tracks_while_the_finder_works_and_changes_no_line(pan, monkeypatch):
    alone = [result.lines for result in follow(Detector(read=True), pan)]
    together, move, propose = threading.Barrier(2, timeout=10), Tracker.follow, pipeline.propose
    monkeypatch.setattr(Tracker, "follow", lambda *given: (together.wait(), move(*given))[1])
    monkeypatch.setattr(pipeline, "propose", lambda *given: (together.wait(), propose(*given))[1])
    assert [result.lines for result in follow(Detector(read=True, threads=2), pan)] == alone
    assert len(alone[-1]) == 3


def test_tracks_that_no_thread_was_free_to_move_still_get_their_share(pan, bright_text, monkeypatch):
    now, left, move = [0.0], [], Tracker.follow
    detector = bright_text(budget_ms=1000)
    detector.workers, find = SimpleNamespace(count=2, start=Task), detector.detect_with_scans

    def slowly(*given, **options):
        now[0] += 0.3
        return find(*given, **options)

    detector.detect_with_scans = slowly
    monkeypatch.setattr(Tracker, "follow", lambda *given: (left.append(given[-1].left), move(*given))[1])
    follower = Follower(detector, timer=lambda: now[0])
    results = [follower.follow(frame, i / 30)[0] for i, frame in enumerate(pan[:4])]
    assert len(left) == 4 and min(left) > 0.1
    assert [result.timing_ms["motion"] for result in results] == [0] * 4


def test_jitter_is_removed_without_lag(pan, bright_text):
    rng = np.random.default_rng(0)

    def jitter(_, lines):
        return [replace(line, quad=as_quad(line.quad + rng.normal(0, 2, (4, 2)))) for line in lines]

    true = np.array([[line.quad for line in bright_text().detect(frame).lines] for frame in pan])
    steadied = np.array([[line.quad for line in result.lines] for result in follow(bright_text(jitter), pan)])
    assert (steadied - true)[4:].std() < 1.2
    assert np.abs((steadied - true).mean((1, 2)))[4:].max() < 1.5  # the camera moves by up to 10 a frame


def test_a_line_that_moves_before_a_still_camera_is_followed(sign, film, bright_text):
    def train(x):
        scene = sign()
        scene[75:135, 20 + x : 200 + x] = sign("KTX 101")[75:135, 80:260]
        return film(scene)

    frames = [train(x) for x in range(0, 200, 8)]
    results = follow(bright_text(), frames)
    assert tracks(results) == [[1]] * len(frames)
    true = bright_text().detect(frames[-1]).lines[0]
    assert np.abs(np.subtract(results[-1].lines[0].quad, true.quad)).max() < 4


def test_the_detector_is_told_to_expect_the_last_lines_moved_by_the_camera(pan, bright_text):
    detector = bright_text()
    follow(detector, pan[:3])
    assert detector.priors[0] == ()
    true = [line.quad for line in bright_text().detect(pan[2]).lines]
    assert np.abs(np.subtract([line.quad for line in detector.priors[2]], true)).max() < 2


def test_a_cut_drops_old_lines_at_once_even_where_new_ones_lie(sign, film, bright_text):
    detector = bright_text()
    frames = [film(sign("EXIT 4", "GATE"), i) for i in range(5)] + [film(sign("Busan", seed=1), 4)]
    assert tracks(follow(detector, frames))[-2:] == [[1, 2], [3]]
    assert detector.priors[-1] == ()


@pytest.mark.parametrize("size", [(240, 180), (1, 1), (2000, 1), (3, 2)])
def test_a_change_of_size_is_a_cut(pan, bright_text, size):
    other = cv2.resize(pan[0], size)
    later = tracks(follow(bright_text(), [*pan[:4], other, 255 - other]))[4:]
    assert not {1, 2, 3} & {number for numbers in later for number in numbers}


def test_a_stray_script_is_outvoted_and_a_lasting_one_wins(pan, bright_text):
    def scripts(wrong):
        def err(i, lines):
            return [replace(line, script=Script.HAN) if i in wrong else line for line in lines]

        return [result.lines[0].script for result in follow(bright_text(err), pan)]

    assert set(scripts({3, 7, 8, 9, 14, 16, 18, 20})) == {Script.LATIN}
    assert set(scripts({0})[2:]) == {Script.LATIN}
    assert scripts(range(5, 99))[-1] == Script.HAN


@pytest.mark.parametrize("turn", [1, 2])
@pytest.mark.parametrize("wrong", [{0}, {5, 6, 9}])
def test_a_quad_that_is_sometimes_turned_neither_collapses_nor_flips(pan, bright_text, wrong, turn):
    def err(i, lines):
        return [replace(one, quad=as_quad(np.roll(one.quad, turn * (i in wrong), 0))) for one in lines]

    for frame, result in list(zip(pan, follow(bright_text(err), pan[:12]), strict=False))[2:]:
        assert np.abs(np.subtract(result.lines[0].quad, bright_text().detect(frame).lines[0].quad)).max() < 3


def test_missed_lines_are_bridged_in_reading_order_but_not_for_ever(pan, bright_text):
    seen = tracks(follow(bright_text(lambda i, lines: lines[2:] if i >= 5 else lines), pan))
    assert seen[: 5 + BRIDGED_MISSES] == [[1, 2, 3]] * (5 + BRIDGED_MISSES)
    assert seen[5 + BRIDGED_MISSES] == [3]


def test_a_hidden_line_goes_at_once_and_comes_back_with_its_number(pan, bright_text):
    for frame in pan[6:18]:
        frame[60:145] = 20
    assert tracks(follow(bright_text(), pan)) == [[1, 2, 3]] * 6 + [[2, 3]] * 12 + [[1, 2, 3]] * 6


def test_a_line_that_is_hidden_after_a_long_stillness_keeps_its_number_too(sign, film, bright_text):
    follower, scenes = Follower(bright_text()), [sign("EXIT 4")] * 22 + [sign("")] * 3 + [sign("EXIT 4")] * 3
    seen = tracks(follower.follow(film(scene), i / 5)[0] for i, scene in enumerate(scenes))
    assert (seen[21], seen[24], seen[-1]) == ([1], [], [1])


def test_a_column_of_figures_does_not_swallow_the_cells_of_several_rows(sign, film, bright_text):
    def as_column(i, lines):
        (a, b, _, _), (_, _, c, d) = lines[0].quad, lines[-1].quad
        return [Line(as_quad([a, b, c, d]), Script.DIGIT, 0.99, vertical=True)] if i > 3 else lines

    frames = [film(sign("3", "6", "4"), 3 * (i % 2)) for i in range(16)]
    assert tracks(follow(bright_text(as_column), frames))[-1] == [1, 2, 3]


def test_a_line_found_in_pieces_for_a_moment_stays_whole(pan, bright_text):
    def shatter(i, lines):
        a, b, _, d = np.array(lines[1].quad)
        step = (b - a) / 3
        pieces = [replace(lines[1], quad=as_quad([a, a + step, d + step, d] + k * step)) for k in range(3)]
        return [lines[0], *pieces, lines[2]] if i in (6, 7) else lines

    assert tracks(follow(bright_text(shatter), pan)) == [[1, 2, 3]] * len(pan)


def test_a_doubtful_flicker_is_not_shown_and_uses_no_number(pan, bright_text):
    ghost = Line(as_quad([(10, 10), (90, 10), (90, 30), (10, 30)]), Script.HAN, 0.6)
    seen = tracks(follow(bright_text(lambda i, lines: [ghost] * (i == 0) + lines), pan[:4]))
    assert seen == [[1, 2, 3]] * 4


@pytest.mark.parametrize("sway", [0, 3])
def test_one_rewritten_digit_begins_a_new_track(sign, film, bright_text, sway):
    scenes = [sign("EXIT 4", "Seoul 10:45")] * 10 + [sign("EXIT 4", "Seoul 10:46")] * 5
    seen = tracks(follow(bright_text(), [film(scene, sway * i) for i, scene in enumerate(scenes)]))
    assert seen[:10] == [[1, 2]] * 10
    assert seen[13:] == [[1, 3]] * 2


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("Seoul 10:45", -100), ("Seoul 10:46", -100)),  # against the frame's edge
        (("Seoul", 20), ("to Busan", 0)),  # centred
        (("Seoul 10:45", 0), ("Busan 11:20", 12)),
    ],
)
def test_rewritten_text_begins_a_new_track_wherever_it_lies(sign, film, bright_text, before, after):
    def board(text, x):
        scene = sign()
        scene[75:135] = 40
        scene[75:135, 100 + x : 380 + x] = sign(text)[75:135, 100:380]
        return film(scene)

    seen = tracks(follow(bright_text(), [board(*before)] * 12 + [board(*after)] * 8))
    assert (seen[11], seen[-1]) == ([1], [2])


def test_blur_light_and_a_passer_by_do_not_begin_new_tracks(sign, film, bright_text):
    scene = sign("Seoul 10:45")
    frames = [film(scene)] * 5 + [film(scene, blur=5)] * 4 + [film(scene)] * 3
    frames += [film(cv2.convertScaleAbs(scene, alpha=0.7))] * 4
    for x in range(90, 330, 20):
        frames.append(film(scene))
        frames[-1][:, x : x + 12] = 70
    assert {line.track for result in follow(bright_text(), frames) for line in result.lines} == {1}


def test_a_noisy_still_scene_is_detected_only_to_settle_and_to_refresh(sign, film, bright_text):
    detector, scene = bright_text(), sign("EXIT 4")
    results = follow(detector, [film(scene) for _ in range(int(30 * REFRESH_S) + 20)])
    assert len(detector.priors) == 4
    assert tracks(results) == [[1]] * len(results)


def test_a_drift_too_slow_to_see_between_frames_is_followed(sign, film, bright_text):
    results = follow(bright_text(), [film(sign("EXIT 4"), i / 20) for i in range(101)])
    assert results[-1].lines[0].quad[0][0] - results[0].lines[0].quad[0][0] == pytest.approx(5, abs=1.2)


def test_boards_point_at_the_lines_that_are_shown(pan, bright_text):
    class WithBoard(bright_text):
        def detect(self, pixels, **options):
            result = super().detect(pixels, **options)
            return replace(result, boards=(Board(result.lines[-1].quad, (len(result.lines) - 1,)),))

    last = follow(WithBoard(lambda i, lines: lines[1:] if i == 5 else lines), pan[:6])[-1]
    assert (len(last.lines), last.boards[0].lines) == (3, (2,))


def test_a_step_that_keeps_running_over_is_given_less_time(pan, bright_text):
    now = [0.0]

    class Slow(bright_text):
        def detect(self, pixels, *, spent_ms, **options):
            now[0] += (self.budget_ms - spent_ms + 12) / 1e3
            return super().detect(pixels, **options)

    follower, taken = Follower(Slow(budget_ms=100), lambda: now[0]), []
    for i in range(100):
        began = now[0]
        follower.follow(pan[i % 2], i / 30)
        taken.append(now[0] - began)
    assert 0.09 < max(taken) < 0.1


def test_tracks_do_not_pile_up(pan, bright_text):
    rng = np.random.default_rng(0)

    def anywhere(*_):
        box = np.array([(0, 0), (60, 0), (60, 20), (0, 20)])
        return [Line(as_quad(box + rng.uniform(-50, 500, 2)), Script.HAN, 0.95) for _ in range(5)]

    follower = Follower(bright_text(anywhere))
    for i in range(200):
        follower.follow(pan[i % 2], i / 30)
    assert len(follower.tracker.tracks) < 30


@pytest.mark.parametrize(("chance", "frames"), [(0.9, range(2, 5)), (0.4, range(20, 24)), (0.1, [45])])
def test_a_likely_change_is_declared_once_steady_a_possible_one_late_and_an_unlikely_one_never(
    sign, film, bright_text, chance, frames
):
    follower = Follower(bright_text(), tracker=Tracker(lambda _: chance))
    scenes = [sign("Seoul 10:45")] * 5 + [sign("Seoul 10:46")] * 45
    seen = tracks(follower.follow(film(scene), i / 30)[0] for i, scene in enumerate(scenes))
    assert seen[5:].count([1]) in frames
    assert seen[-1] == [1 if chance < 0.2 else 2]
