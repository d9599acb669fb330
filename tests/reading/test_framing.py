from dataclasses import replace

import numpy as np
import pytest

from edge_reader.images import Frame
from edge_reader.reading import Reader, strips
from edge_reader.reading.framing import LETTER_PITCH, Cut, take_views
from edge_reader.reading.strips import Kind


@pytest.mark.parametrize("squeeze", [0.55, 1.2])
def test_a_further_view_brings_condensed_type_nearer_to_the_usual_pitch(reader, sign, squeeze):
    picture, line = sign("PLATFORM")
    columns = (np.arange(int(squeeze * picture.width)) / squeeze).astype(int)
    pixels = np.ascontiguousarray(picture.pixels[:, columns])
    first = Cut.first(replace(picture, pixels=pixels), Frame.of_line(line))
    (view,) = take_views(reader.recogniser, [first])
    (second,) = take_views(reader.recogniser, [first.again(view, Kind.ROW, 0.1, 1)])
    pitches = (np.median(np.diff(each.centres)) * each.width * strips.STRIDE for each in (view, second))
    before, after = (abs(pitch - LETTER_PITCH) for pitch in pitches)
    assert after < before


@pytest.mark.parametrize(("text", "views"), [("Platform", 2), ("나가는 곳", 4)])
def test_an_unsure_line_of_square_characters_gets_most_views(sign, text, views):
    picture, line = sign(text)
    reader = Reader()
    for odds, wanted in ((-1, views), (9, 1)):
        reader.recogniser.calibration = {"constant": odds}
        assert len(reader.observe(picture, [line])[0].views) == wanted
