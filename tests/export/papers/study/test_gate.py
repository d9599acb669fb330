import numpy as np
import pytest

from edge_reader_export.papers.study.gate import Frames


def test_a_threshold_trades_lines_for_time():
    frames = Frames(
        has_sign=np.array([True, True, True, False, False]),
        margin=np.array([1.0, -0.5, -3.0, -0.2, -2.0]),
        lines=np.array([2, 3, 0, 1, 0]),
        gate_ms=np.full(5, 1.0),
        detector_ms=np.full(5, 4.0),
    )
    assert (frames.lost_lines(0), frames.skipped_share(0)) == (3, 1)
    assert frames.time_ratio(0, ~frames.has_sign) == pytest.approx(0.25)
    assert frames.lossless_threshold == -0.5
    assert (frames.lost_lines(-0.5), frames.skipped_share(-0.5)) == (0, 0.5)
    assert frames.time_ratio(-0.5, ~frames.has_sign) == pytest.approx(0.75)
