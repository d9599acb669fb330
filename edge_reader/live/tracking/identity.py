"""Decides what candidates are to the numbered tracks in whose place they stand. Text is the test."""

from __future__ import annotations

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import accumulate

import numpy as np

from ...result import DOUBTFUL
from .anchor import SLACK, Anchor, Match
from .geometry import sides, thickness
from .stack import Fit
from .track import Track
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
SLIGHT = 0.3  # a misfit that is averaged into the stack, once the text is known to be the same
TOUCHING = np.array([0.2, 0.05])  # line heights from the frame's edge


class Verdict(Enum):
    WAIT = auto()
    SAME = auto()
    """The same line, from now on framed and read as the candidates are."""
    CHANGED = auto()


def judge(olds: Sequence[Track], news: Sequence[Track], clock: float) -> Verdict:
    """Both are in reading order. Where there is a reader, it has seen the candidates."""
    if any(old.anchor.has_come_in for old in olds) and _growth(olds, news) > -SLACK:
        return Verdict.SAME
    if all(old.match is Match.SAME for old in olds):
        return Verdict.SAME if _frames_it_better(olds, news) else Verdict.WAIT
    was, now = letters_of(olds), letters_of(news)
    if was and was == now:
        return Verdict.SAME
    if not all(_is_steady(new, clock) for new in news):
        return Verdict.WAIT
    if _is_cut_off(olds, news) or all(fit and fit.is_covered for fit in _fits(olds)):
        if is_part(was, now):
            return Verdict.SAME  # Something has stopped hiding a part of it.
        if is_part(now, was) or _score(news) < SURE:
            return Verdict.WAIT
    # The detector may have found more, less or another stretch of a line that only looks a little different.
    if is_part(was, now) or is_part(now, was):
        if not _was_rewritten(olds, news, SLIGHT):
            is_as_sharp = _crispness(news) > 0.9 * _crispness(olds)
            return Verdict.SAME if len(now) > len(was) or is_as_sharp else Verdict.WAIT
    elif was and not _is_framed_alike(olds, news) and not _was_rewritten(olds, news, REWRITTEN):
        return Verdict.SAME if _frames_it_better(olds, news) else Verdict.WAIT
    return _judge_new_look(olds, news)


def _judge_new_look(olds: Sequence[Track], news: Sequence[Track]) -> Verdict:
    """The pixels are not as they were, they hold still, and nothing is in front of the line."""
    was, now = letters_of(olds), letters_of(news)
    is_one_line = len(olds) == len(news) == 1
    differs = was != now and (not is_one_line or olds[0].transcript.contradicts(news[0].transcript))
    lower, higher = sorted((_score(olds), _score(news)))
    was_steady = not all(map(_is_unsettled, olds))
    if differs and lower >= (DOUBTFUL if was_steady else SURE):
        return Verdict.CHANGED

    # The readings leave it open, so the pixels decide, unless the focus explains them.
    focus = _crispness(news) / _crispness(olds)
    if focus < 1 / BLURRED:
        return Verdict.WAIT
    if focus > BLURRED or not was_steady or _is_noise(olds):
        return Verdict.SAME
    if higher < DOUBTFUL:
        least = REWRITTEN * max(focus, 1 / focus) ** 4
        is_rewritten = any(not fit or fit.misfit > least for fit in _fits(olds))
        return Verdict.CHANGED if is_rewritten and (differs or not (was or now)) else Verdict.SAME
    if _score(news) < DOUBTFUL and min(new.anchor.stack.frames for new in news) < CLOSER_LOOK:
        return Verdict.WAIT
    return Verdict.CHANGED if differs or not now else Verdict.SAME


def _was_rewritten(olds: Sequence[Track], news: Sequence[Track], least_misfit: float) -> bool:
    """Whether the pixels have changed by more than the focus explains, or have gone for another text."""
    was, now = letters_of(olds), letters_of(news)
    is_another_text = SequenceMatcher(None, was, now, False).find_longest_match().size < min(
        len(was), len(now), 4
    )

    def has_changed(anchor: Anchor) -> bool:
        if not anchor.fit:
            return is_another_text or min(new.began_at for new in news) - anchor.same_at < HELD_S
        focus = anchor.fit.crispness / anchor.stack.crispness
        return anchor.fit.misfit > least_misfit * max(focus, 1 / focus) ** 4

    return any(has_changed(old.anchor) for old in olds)


def _is_framed_alike(olds: Sequence[Track], news: Sequence[Track]) -> bool:
    anchor = olds[0].anchor
    return len(olds) == len(news) == 1 and anchor.frames_alike(anchor.place(news[0].line())[0])


def _score(tracks: Sequence[Track]) -> float:
    return min(track.transcript.score for track in tracks)


def _fits(olds: Sequence[Track]) -> list[Fit | None]:
    return [old.anchor.fit for old in olds if old.match is not Match.SAME]


def is_part(part: str, whole: str) -> bool:
    """One letter may be wrong: the one that is half hidden."""
    shared = sum(block.size for block in SequenceMatcher(None, part, whole, False).get_matching_blocks())
    return 0 < len(part) < len(whole) and shared >= max(len(part) - 1, 1)


def unchanged_parts(was: str, parts: Sequence[str]) -> list[bool]:
    """Which pieces of a changed row stand as they did. Order counts: platform 3 is not the 3 of 10:30."""
    blocks = SequenceMatcher(None, was, "".join(parts), False).get_matching_blocks()
    kept = [
        bool(part) and any(start <= end - len(part) and end <= start + size for _, start, size in blocks)
        for part, end in zip(parts, accumulate(map(len, parts)), strict=True)
    ]
    # Where letters have only gone, as from 12 to 2, any piece may have lost them.
    return [False] * len(parts) if all(kept) else kept


def _is_cut_off(olds: Sequence[Track], news: Sequence[Track]) -> bool:
    return any(old.anchor.is_whole for old in olds) and not all(new.anchor.is_clear(TOUCHING) for new in news)


def _is_unsettled(old: Track) -> bool:
    """Its reading or its picture was still improving, so another reading is no sign of another text."""
    anchor = old.anchor
    return not old.reported and anchor.same_at - max(old.transcript.changed_at, anchor.improved_at) < HELD_S


def looks_no_better(old: Track, new: Track) -> bool:
    """Whether the old stack, with all its frames, is still the better picture of the line."""
    fit = old.anchor.fit
    if not fit or old.match is not Match.ALTERED or old.transcript.letters != new.transcript.letters:
        return False
    is_blurred = fit.crispness * math.sqrt(BLURRED) < old.anchor.stack.crispness
    return (is_blurred or fit.misfit < SLIGHT) and _is_framed_alike([old], [new])


def _is_noise(olds: Sequence[Track]) -> bool:
    """The reader has seen these and made nothing of them, so it is no news that they look different."""
    return all(old.transcript.readings and old.transcript.score < DOUBTFUL / 2 for old in olds)


def letters_of(tracks: Sequence[Track]) -> str:
    return "".join(track.transcript.letters for track in tracks)


def _length_of(tracks: Sequence[Track]) -> float:
    """From the start of the first to the end of the last."""
    corners = np.concatenate([track.quad for track in tracks])
    axis = max((track.quad for track in tracks), key=lambda quad: sides(quad)[0])
    return float(np.ptp(corners @ (axis[1] - axis[0]))) / max(float(np.hypot(*(axis[1] - axis[0]))), 1e-6)


def _growth(olds: Sequence[Track], news: Sequence[Track]) -> float:
    """In line heights."""
    return (_length_of(news) - _length_of(olds)) / thickness(olds[0].quad)


def reads_better(olds: Sequence[Track], news: Sequence[Track]) -> bool:
    was, now = (sum(track.transcript.worth for track in side) for side in (olds, news))
    return (
        now > BETTER * was
        and min(new.transcript.readings for new in news) > 1
        and not _is_cut_off(olds, news)
    )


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
    anchor = new.anchor
    holds = anchor.stack.frames > 1 and clock - anchor.began_at > 0.99 * STEADY_S
    return (holds and new.transcript.readings != 1) or clock - new.began_at >= RESTLESS_S


def _crispness(tracks: Sequence[Track]) -> float:
    return max(*(track.anchor.stack.crispness for track in tracks), 1e-6)
