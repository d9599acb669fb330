import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.finding.bands import make_bands, quads_of
from edge_reader.finding.fit.order import agree_on_direction, reading_order
from edge_reader.result import Line, as_quad
from edge_reader.scripts import Script

# Each layout is in reading order: (x, y, length, height, kind).
LAYOUTS = {
    "stack": [(200, 50, 300, 40, ""), (150, 100, 200, 30, ""), (120, 140, 140, 30, "")],
    "side by side": [(100, 52, 150, 40, ""), (300, 48, 150, 40, ""), (500, 50, 150, 40, "")],
    "columns": [(x, y, 150, 30, "") for x in (100, 400) for y in (50, 100, 150)],
    "heading": [(250, 0, 450, 30, ""), *((x, y, 150, 30, "") for x in (100, 400) for y in (50, 100))],
    "timetable": [(x, y, 150, 30, kind) for y in (50, 100, 150) for x, kind in ((100, "number"), (400, ""))],
    "exit number": [(50, 100, 70, 130, "number"), *((220, y, 200, 30, "") for y in (55, 100, 145))],
    "upper board on the right": [(500, 40, 150, 30, ""), (500, 80, 150, 30, ""), (100, 300, 150, 30, "")],
    "panels": [(x, y + down, 150, 30, "") for x, y in ((100, 0), (400, 130), (100, 260)) for down in (0, 40)],
    "offset columns": [(x, y + x // 16, 150, 30, "") for x in (100, 400) for y in (50, 90, 130)],
    "vertical": [(300, 200, 300, 50, "vertical"), (200, 150, 200, 50, "vertical")],
}


@pytest.mark.parametrize("name", LAYOUTS)
@given(st.floats(-1.6, 1.6), st.randoms(use_true_random=False))
def test_the_order_holds_however_the_sign_is_turned(name, angle, random):
    layout = LAYOUTS[name]
    shuffle = random.sample(range(len(layout)), len(layout))
    x, y, length, height, kind = map(np.array, zip(*(layout[i] for i in shuffle), strict=True))
    centre, vertical = (x + 1j * y) * np.exp(1j * angle), kind == "vertical"
    bands = np.stack([centre.real, centre.imag, angle + vertical * np.pi / 2, length, height, 0 * x], 1)
    order = reading_order(
        [
            Line(
                as_quad(np.roll(quad, is_column, 0)),
                Script("digit" if k == "number" else "han"),
                1,
                is_column,
            )
            for quad, is_column, k in zip(quads_of(make_bands(bands)), vertical.tolist(), kind, strict=True)
        ]
    )
    assert [shuffle[i] for i in order] == list(range(len(layout)))


def test_a_short_sideways_line_follows_its_neighbours_and_a_distant_one_does_not():
    up, down = -np.pi / 2, np.pi / 2
    bands = make_bands([[100, 200, up, 300, 40, 0], [160, 300, down, 80, 40, 0], [600, 200, down, 80, 40, 0]])
    assert np.sin(agree_on_direction(bands, np.zeros(3, bool))["angle"]).round().tolist() == [-1, -1, 1]
