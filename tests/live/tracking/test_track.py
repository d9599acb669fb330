from dataclasses import replace

from edge_reader.live.tracking.track import Track
from edge_reader.reading.evidence import Evidence
from edge_reader.result import Line, Script

FOUND = Line(((10, 10), (90, 10), (90, 30), (10, 30)), Script.KANA, 0.7)


def test_the_script_does_not_flicker_with_a_doubtful_text():
    track, shown = Track(FOUND, 0, (320, 240)), []
    for clock, (script, text) in enumerate([("kana", ""), ("latin", "Oto"), ("kana", ""), ("han", "出口")]):
        read = replace(FOUND, script=Script(script), text=text, text_score=0.1 * bool(text))
        track.transcript.add(Evidence(FOUND, None), lambda _, read=read: read, clock)
        shown.append(track.line().script)
    assert shown == ["kana", "latin", "latin", "han"]
