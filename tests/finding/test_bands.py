import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.finding.bands import bands_of, make_bands, quads_of


def test_corners_run_clockwise_from_the_top_left_and_narrow_with_the_taper():
    quad = quads_of(make_bands([[50, 20, 0, 100, 20, -0.1]]))[0]
    np.testing.assert_allclose(quad, [[0, 7.5], [100, 12.5], [100, 27.5], [0, 32.5]], atol=1e-4)


@given(st.floats(-3, 3), st.floats(20, 400), st.floats(10, 80), st.floats(-0.02, 0.02))
def test_a_band_survives_the_trip_through_its_quad(angle, length, height, taper):
    band = make_bands([[300, 200, angle, length, height, taper]])
    assert bands_of(quads_of(band)).item() == pytest.approx(band.item(), abs=1e-3)
