"""Following the ink: from a line to the unexplained blobs in its row and its column."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.finding.bands import make_bands
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.fit.members import Members
from edge_reader.finding.pipeline import Finder
from edge_reader.finding.tables import PROPERTIES, as_matrix
from edge_reader.finding.verify import search
from edge_reader.finding.verify._neighbours import follow
from edge_reader.finding.verify.further import bands_beside, slices_of
from edge_reader.finding.verify.verifier import Findings
from edge_reader.images import load_picture

ORIGIN = 500 + 500j


def discs(places, diameter=20):
    blobs = np.zeros(len(places), PROPERTIES)
    blobs["x"], blobs["y"], blobs["reach"] = np.real(places), np.imag(places), diameter / 2
    return blobs


def guide(angle):
    return make_bands([ORIGIN.real, ORIGIN.imag, angle, 100, 20, 0])


@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 2])
def test_blobs_in_a_lines_row_or_column_get_bands_like_it_and_others_get_none(angle):
    turn = np.exp(1j * angle)
    blobs = discs(ORIGIN + turn * np.array([200, 250, 30j, 200 + 30j, 100j, 600]))
    bands, is_taken = follow(guide(angle), blobs, np.zeros(6, bool))
    assert is_taken.tolist() == [True, True, True, False, False, False]
    centres = ORIGIN + turn * np.array([225, 30j])
    wanted = [[at.real, at.imag, angle, length, 20, 0] for at, length in zip(centres, (70, 20), strict=True)]
    np.testing.assert_allclose(as_matrix(bands), wanted, atol=1e-3)


@pytest.mark.parametrize("diameter", [8, 30])
def test_a_blob_of_another_size_is_not_followed(diameter):
    assert not len(follow(guide(0), discs([ORIGIN + 200], diameter), np.zeros(1, bool))[0])


@pytest.mark.parametrize(("angle", "count"), [(0, 1), (np.pi / 2, 0)])
def test_only_a_row_leads_into_a_column(angle, count):
    blobs = discs([ORIGIN + 200 * np.exp(1j * angle)])
    assert len(follow(guide(angle), blobs, np.ones(1, bool))[0]) == count


@given(st.integers(0, 2**32 - 1).map(np.random.default_rng))
def test_each_blob_that_is_taken_lies_in_a_band(rng):
    blobs = discs(ORIGIN + rng.uniform(-200, 200, (30, 2)) @ [1, 0.4j])
    bands, is_taken = follow(guide(rng.uniform(-0.5, 0.5)), blobs, rng.random(30) < 0.5)
    assert set(np.flatnonzero(is_taken)) <= set(Members.of(bands, blobs).blob)
    assert len(bands) <= is_taken.sum()


@pytest.mark.parametrize("angle", [0, 0.5])
def test_only_a_high_and_doubtful_row_is_sliced(angle):
    """A block, a sure line as high, a doubtful one as low as the guide, and a column."""
    bands = make_bands([[500, 500, angle, 300, height, 0] for height in (60, 60, 20, 60)])
    lines = Findings.unseen(bands, np.zeros(4), 1)
    lines.measures["logit"], lines.vertical[3] = (2, 6, 2, 2), True
    centres = ORIGIN + 1j * np.exp(1j * angle) * np.array([-20, 0, 20])
    wanted = [[at.real, at.imag, angle, 300, 20, 0] for at in centres]
    np.testing.assert_allclose(as_matrix(slices_of(lines, guide(0))), wanted, atol=1e-3)


@pytest.fixture(scope="module")
def page():
    pixels = np.full((900, 1200), 240, np.uint8)
    for row, column in np.ndindex(30, 8):
        corner = 15 + 148 * column, 24 + 29 * row
        cv2.putText(pixels, f"Gate {row}{column}", corner, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 20, 1, cv2.LINE_AA)
    return pixels


def test_a_crowded_page_loses_no_line(page):
    result = Finder().detect(page)
    assert len(result.lines) >= 0.99 * 240 and not result.cut_short


@pytest.mark.parametrize("limit", ["most_blobs", "most_likely", "most_proposals", "most_columns"])
def test_a_picture_that_reaches_a_limit_is_cut_short(page, limit):
    assert Finder(effort=replace(EFFORTS["balanced"], **{limit: 100})).detect(page[:200]).cut_short


def test_only_a_crowded_picture_has_its_fainter_blobs_followed(page, monkeypatch):
    def offered(crowded):
        counts = []

        def counting(guides, blobs):
            counts.append(len(blobs))
            return bands_beside(guides, blobs)

        monkeypatch.setattr(search, "bands_beside", counting)
        finder = Finder(effort=replace(EFFORTS["balanced"], crowded=crowded))
        _, (scan,) = finder.detect_with_scans(load_picture(cv2.blur(page[:300], (3, 3))))
        return counts[0], np.count_nonzero(scan.likely.text >= finder.effort.least_followed)

    (many, sure), (few, _) = offered(24), offered(np.inf)
    assert few == sure < many
