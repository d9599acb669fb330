"""Decides what candidates are to the numbered tracks in whose place they stand. Text is the test."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from ...result import DOUBTFUL
from .geometry import sides, thickness
from .track import SLACK, Match, Track
from .transcript import SURE

BETTER = 1.15  # times the worth, with which another framing of unchanged pixels wins at once
NO_WORSE = 0.75  # times the worth, with which it wins once the detector has long preferred it
JOINING_MISSES, SPLITTING_MISSES = 3, 8  # detections that count as long
STEADY_S = 0.1  # for which new pixels must hold still. A passer-by, or a board in mid-change, does not.
RESTLESS_S = 1.0  # after which pixels that never hold still are judged as they are
HELD_S = 0.25  # for which a text must have stood before it can be said to change
BLURRED = 1.5  # times the crispness, past which focus may explain a difference
REWRITTEN = 0.1  # the least misfit that is a change, where there is no text to ask
CLOSER_LOOK = 4  # frames of new text that are stacked before a doubtful reading counts as a change
TOUCHING = np.array([0.2, 0.05])  # line heights from the frame's edge


class Verdict(Enum):
    WAIT = auto()
    SAME = auto()
    """The same line, from now on framed and read as the candidates are."""
    CHANGED = auto()


def judge(olds: Sequence[Track], news: Sequence[Track], size: tuple[int, int], clock: float) -> Verdict:
    """Both are in reading order. Where there is a reader, it has seen the candidates."""
    if _is_entering(olds, news, size):
        return Verdict.SAME
    if all(old.match is Match.SAME for old in olds):
        return Verdict.SAME if _frames_it_better(olds, news) else Verdict.WAIT
    was, now = letters_of(olds), letters_of(news)
    if was and was == now:
        return Verdict.SAME
    if not all(_is_steady(new, clock) for new in news):
        return Verdict.WAIT

    was_sure, now_sure = (min(track.transcript.score for track in side) >= DOUBTFUL for side in (olds, news))
    is_one_line = len(olds) == len(news) == 1
    differs = was != now and (not is_one_line or olds[0].transcript.contradicts(news[0].transcript))
    fits = [old.framing.fit for old in olds if old.match is not Match.SAME]
    is_cut_off = any(old.framing.began_whole for old in olds) and not all(
        new.framing.is_clear_of(size, TOUCHING) for new in news
    )
    is_covered = is_cut_off or all(fit and fit.is_covered for fit in fits)
    if is_covered and was and was in now:
        return Verdict.SAME  # Something has stopped hiding a part of it.
    if is_covered and (now in was or not now_sure):
        return Verdict.WAIT
    is_beyond_doubt = min(track.transcript.score for track in (*olds, *news)) >= SURE
    if (
        not is_beyond_doubt
        and all(_is_unsettled(old) for old in olds)
        and _crispness(news) > _crispness(olds) / BLURRED
    ):
        return Verdict.SAME
    if differs and was_sure and now_sure:
        return Verdict.CHANGED

    focus = _crispness(news) / _crispness(olds)
    if focus < 1 / BLURRED:
        return Verdict.WAIT
    if focus > BLURRED:
        return Verdict.SAME
    if not (was_sure or now_sure):
        is_rewritten = any(not fit or fit.misfit > REWRITTEN * max(focus, 1 / focus) ** 4 for fit in fits)
        has_text = bool(was or now)
        return (
            Verdict.CHANGED
            if is_rewritten and (differs or not has_text) and not _is_noise(olds)
            else Verdict.SAME
        )
    if not now_sure and min(new.framing.stack.frames for new in news) < CLOSER_LOOK:
        return Verdict.WAIT
    return Verdict.CHANGED if was and (differs or not now) else Verdict.SAME


def _is_unsettled(old: Track) -> bool:
    """Its reading or its picture was still improving, so another reading is no sign of another text."""
    framing = old.framing
    return not old.reported and framing.same_at - max(old.transcript.changed_at, framing.improved_at) < HELD_S


def _is_noise(olds: Sequence[Track]) -> bool:
    """The reader has seen these and made nothing of them, so it is no news that they look different."""
    return all(old.transcript.readings and old.transcript.score < DOUBTFUL / 2 for old in olds)


def letters_of(tracks: Sequence[Track]) -> str:
    return "".join(track.transcript.letters for track in tracks)


def length_of(tracks: Sequence[Track]) -> float:
    """From the start of the first to the end of the last."""
    corners = np.concatenate([track.quad for track in tracks])
    axis = max((track.quad for track in tracks), key=lambda quad: sides(quad)[0])
    return float(np.ptp(corners @ (axis[1] - axis[0]))) / max(float(np.hypot(*(axis[1] - axis[0]))), 1e-6)


def _growth(olds: Sequence[Track], news: Sequence[Track]) -> float:
    """In line heights."""
    return (length_of(news) - length_of(olds)) / thickness(olds[0].quad)


def _is_entering(olds: Sequence[Track], news: Sequence[Track], size: tuple[int, int]) -> bool:
    """The line was cut by the frame's edge, and has since come further in."""
    return any(old.framing.has_come_in(size) for old in olds) and _growth(olds, news) > -SLACK


def reads_better(olds: Sequence[Track], news: Sequence[Track]) -> bool:
    was, now = (sum(track.transcript.worth for track in side) for side in (olds, news))
    return now > BETTER * was and min(new.transcript.readings for new in news) > 1


def _frames_it_better(olds: Sequence[Track], news: Sequence[Track]) -> bool:
    if min(new.hits for new in news) < 2:
        return False
    was, now = (sum(track.transcript.worth for track in side) for side in (olds, news))
    is_shorter = _growth(olds, news) < -SLACK
    if reads_better(olds, news):
        return True
    if is_shorter and was:
        return False
    patience = SPLITTING_MISSES if is_shorter or len(news) > len(olds) else JOINING_MISSES
    return now >= NO_WORSE * was and max(old.misses for old in olds) >= patience


def _is_steady(new: Track, clock: float) -> bool:
    framing = new.framing
    holds = framing.stack.frames > 1 and clock - framing.began_at > 0.99 * STEADY_S
    return (holds and new.transcript.readings != 1) or clock - new.began_at >= RESTLESS_S


def _crispness(tracks: Sequence[Track]) -> float:
    return max(*(track.framing.stack.crispness for track in tracks), 1e-6)
