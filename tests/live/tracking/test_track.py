from dataclasses import replace
from itertools import count, product

from edge_reader.live.tracking.track import Cue, State, Track
from edge_reader.reading.evidence import Evidence
from edge_reader.result import Line, Script

FOUND = Line(((10, 10), (90, 10), (90, 30), (10, 30)), Script.KANA, 0.7)


def test_the_script_does_not_flicker_with_a_doubtful_text():
    track, shown = Track(FOUND, 0, (320, 240), count(1)), []
    for clock, (script, text) in enumerate([("kana", ""), ("latin", "Oto"), ("kana", ""), ("han", "出口")]):
        read = replace(FOUND, script=Script(script), text=text, text_score=0.1 * bool(text))
        track.transcript.add(Evidence(FOUND, None), lambda _, read=read: read, clock)
        shown.append(track.line().script)
    assert shown == ["kana", "latin", "latin", "han"]


def test_a_lone_character_is_no_column():
    track, shown = Track(replace(FOUND, vertical=True), 0, (320, 240), count(1)), []
    for text in ("8", "出口"):
        track.transcript.add(Evidence(FOUND, None), lambda _, text=text: replace(FOUND, text=text), 0)
        shown.append(track.line().vertical)
    assert shown == [False, True]


def test_a_number_is_taken_once_and_only_by_a_line_that_is_shown():
    numbers = count(1)
    flicker, line = (Track(FOUND, 0, (320, 240), numbers) for _ in range(2))
    flicker.on(Cue.LOST)
    states = [
        line.on(cue) or line.state for cue in (Cue.SEEN, Cue.LOST, Cue.CUT, Cue.LOST, Cue.SEEN, Cue.OVER)
    ]
    assert states == [State.SHOWN, State.HIDDEN, State.ADRIFT, State.ADRIFT, State.SHOWN, State.ENDED]
    assert (flicker.state, flicker.number, line.number) == (State.DROPPED, None, 1)


def test_no_cues_revive_a_track_or_end_one_without_a_number_as_due_a_sighting():
    for cues in product(Cue, repeat=3):
        track, was_over = Track(FOUND, 0, (320, 240), count(1)), False
        for cue in cues:
            track.on(cue)
            assert track.is_over >= was_over
            assert track.number or track.state in (State.CANDIDATE, State.DROPPED)
            was_over = track.is_over
