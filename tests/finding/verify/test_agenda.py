"""The agenda and the scorer's inputs, against plain loops."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge_reader.finding.bands import make_bands
from edge_reader.finding.fit.members import Members
from edge_reader.finding.model import CONTEXT_FEATURES, LINE_FEATURES, RIVAL_FEATURES, TABLE_FEATURES
from edge_reader.finding.tables import PROPERTIES, as_matrix, join
from edge_reader.finding.verify._agenda import Agenda
from edge_reader.finding.verify._line_features import describe
from edge_reader.finding.verify._trace_lines import MEASURES
from edge_reader.finding.verify.strips import count_columns

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)
wild_bands = arrays(np.float32, st.tuples(st.integers(0, 6), st.just(6))).map(make_bands)


def crowded_bands(rng):
    """Level, so that the tests of overlap are short."""
    return make_bands(rng.uniform([0, 0, 0, 40, 14, 0], [30, 25, 0, 120, 26, 0], (rng.integers(0, 25), 6)))


def measures_of(rng, count):
    measures = np.zeros(count, MEASURES)
    as_matrix(measures)[:] = rng.random(as_matrix(measures).shape)
    measures["looks"], measures["open_start"] = rng.integers(1, 5, count), rng.random(count) < 0.2
    measures["open_end"] = measures["turn"] = measures["offset"] = 0
    measures["rescale"] = rng.uniform(-0.3, 0.3, count)
    return measures


def repeats(band, seen, slack):
    (x, y, _, length, height, _), (other_x, other_y, _, other_length, other_height, _) = (
        band.item(),
        seen.item(),
    )
    return (
        abs(y - other_y) < slack * other_height
        and abs(height - other_height) < slack * (height + other_height) / 2
        and abs(x - other_x) + (length - other_length) / 2 < 2 * slack * other_height
    )


def lies_in(band, line):
    def share(place, size):
        half, other_half, apart = band[size] / 2, line[size] / 2, band[place] - line[place]
        return (min(apart + half, other_half) - max(apart - half, -other_half)) / band[size]

    is_centred = abs(band["y"] - line["y"]) <= line["height"] / 2
    return is_centred and share("x", "length") > 0.8 and share("y", "height") > 0.65


def is_piece_of(band, line):
    is_alike = 1 / 1.4 < band["height"] / line["height"] < 1.4
    return is_alike and lies_in(band, line)


@given(generators, st.integers(0, 200))
def test_a_plan_is_what_a_plain_loop_picks(rng, allowance):
    bands, picks, is_starved, left = crowded_bands(rng), [], False, allowance
    costs = count_columns(bands, 1.25)
    for index, (band, cost) in enumerate(zip(bands, costs, strict=True)):
        if not any(repeats(band, other, 0.3) or lies_in(band, other) for other in bands[picks]):
            is_starved |= cost > left
            picks, left = ([*picks, index], left - cost) if cost <= left else (picks, left)
    agenda = Agenda(bands, 0, 1)
    rows, columns = agenda.plan(allowance, True)
    assert (rows.tolist(), columns.tolist(), agenda.is_starved) == (picks, costs[picks].tolist(), is_starved)


@given(generators, st.sampled_from([0, 0.5, 1]), st.sampled_from([1, 1, 1, 16]))
def test_each_unsettled_line_is_seen_again_once_and_the_likeliest_first(rng, sure_at_once, crowds):
    bands = join(*(crowded_bands(rng) for _ in range(crowds)))
    measures = measures_of(rng, len(bands))
    has_moved = (abs(measures["rescale"]) > 0.2) | (measures["open_start"] > 0)
    is_crowded = np.count_nonzero(measures["text"] > 0.85) >= 24
    is_unsure = (measures["text"] < sure_at_once) & (measures["looks"] == 1) & (not is_crowded)
    unsettled = (has_moved | is_unsure) & (measures["looks"] < 4)
    settled, queue = np.flatnonzero(~unsettled).tolist(), []
    is_dropped = np.zeros(len(bands), bool)
    for index in np.argsort(-(measures["logit"] + measures["rank"])):
        if not unsettled[index] or (is_crowded and measures["text"][index] < 0.6):
            continue
        wholes = [k for k in np.flatnonzero(measures["text"] > 0.85) if is_piece_of(bands[index], bands[k])]
        is_piece = is_crowded and any(
            (k in settled and bands["length"][index] > 0.8 * bands["length"][k])
            or (measures["open_start"][index] and bands["length"][index] < bands["length"][k])
            for k in wholes
            if not is_dropped[k]
        )
        is_dropped[index] = is_piece or any(
            repeats(bands[index], line, 0.15) for line in bands[settled + queue]
        )
        queue += [index] * (not is_dropped[index])
    agenda = Agenda(bands[:0], 0, sure_at_once, 24)
    agenda.file(bands, measures)
    assert agenda.lines().tolist() == sorted(settled + queue)
    assert agenda.plan(10**6, True)[0].tolist() == queue
    assert (agenda.lines().tolist(), agenda.is_done) == (settled, True)


@pytest.mark.parametrize(
    ("good", "sure", "crowded", "looks"),
    [(30, 0, 24, [35, 0]), (50, 23, 24, [50, 5]), (50, 24, 24, [50, 0]), (50, 24, np.inf, [55, 0])],
)
def test_marginal_proposals_get_a_look_unless_the_picture_proves_crowded(good, sure, crowded, looks):
    bands = make_bands([[100, 50 * k, 0, 90, 20, 0] for k in range(good + 5)])
    measures = np.zeros(sure, MEASURES)
    measures["text"], measures["looks"] = 0.99, 1
    agenda = Agenda(bands, 0, 0.95, crowded, np.arange(good, good + 5))
    first = agenda.plan(10**6, False)[0]
    agenda.file(bands[:sure], measures)
    assert [len(first), len(agenda.plan(10**6, False)[0])] == looks
    assert agenda.is_done


@pytest.mark.parametrize(("is_last", "looks"), [(False, [48, 252]), (True, [300, 0])])
def test_marginal_proposals_are_put_off_once_at_most(is_last, looks):
    bands = make_bands([[100, 50 * k, 0, 90, 20, 0] for k in range(300)])
    agenda = Agenda(bands, 0, 0.95, 24, np.arange(300))
    first = agenda.plan(10**6, is_last)[0]
    agenda.file(bands[:0], np.zeros(0, MEASURES))
    assert [len(first), len(agenda.plan(10**6, False)[0])] == looks


@pytest.mark.parametrize(("text", "is_done"), [(0.9, True), (0.8, False)])
def test_only_a_sure_line_explains_the_proposals_inside_it(text, is_done):
    bands, measures = make_bands([[200, 100, 0, 300, 40, 0], [150, 100, 0, 60, 15, 0]]), np.zeros(1, MEASURES)
    measures["text"], measures["looks"] = text, 2
    agenda = Agenda(bands, 0, 1)
    agenda.plan(1000, True)
    agenda.file(bands[:1], measures)
    assert agenda.is_done == is_done


@pytest.mark.parametrize(
    ("x", "angle", "text", "is_seen_again"),
    [
        (900, 0, 0.55, False),  # Faint.
        (900, 0, 0.7, True),
        (500, 0, 0.7, False),  # Weak, and in a sure line.
        (500, 0, 0.8, True),
        (100, 0, 0.8, False),  # The end of a band that has been shown whole.
        (100, 0, 0.9, True),
        (100, np.pi / 2, 0.8, True),
    ],
)
def test_a_doubtful_line_is_given_up_only_if_it_lay_in_a_strips_margin(x, angle, text, is_seen_again):
    for rank in (0, 0.5):
        agenda, measures = Agenda(make_bands([100, 50, 0, 200, 40, 0]), 0, 1), np.zeros(2, MEASURES)
        measures["text"], measures["looks"], measures["rank"] = (0.9, text), (2, 1), rank
        measures["open_end"] = 0, 1
        agenda.plan(1000, True)
        agenda.file(make_bands([[500, 50, 0, 200, 40, 0], [x, 50, angle, 30, 20, 0]]), measures)
        assert agenda.plan(1000, True)[0].tolist() == [2] * bool(is_seen_again or rank)


@given(wild_bands, wild_bands, generators, st.integers(-2, 8), st.integers(-5, 500))
def test_any_bands_stay_within_the_allowance(bands, found, rng, expected, allowance):
    agenda, count = Agenda(bands, expected, 1), len(bands)
    for _ in range(3):
        rows, columns = agenda.plan(allowance, False)
        assert set(rows) <= set(range(count))
        assert (columns > 0).all()
        assert columns.sum() <= max(allowance, 0)
        agenda.file(found, measures_of(rng, len(found)))
        count += len(found)


@given(generators)
def test_a_line_is_described_by_its_own_blobs_and_its_rivals(rng):
    bands, others, blobs = crowded_bands(rng), crowded_bands(rng), np.zeros(40, PROPERTIES)
    (blobs["x"], blobs["y"]), blobs["reach"] = rng.uniform(0, 60, (2, 40)), rng.uniform(2, 10, (40, 1))
    measures, members, text = (
        measures_of(rng, len(bands)),
        Members.of(bands, blobs),
        rng.random(40, np.float32),
    )
    scripts, reported = rng.random((len(bands), 3), np.float32), join(bands, others)
    vertical = rng.random(len(bands)) < 0.5
    rows = describe(
        bands, measures, scripts, vertical, ~vertical, members.rows, text, reported, others, 640, 480
    )
    assert rows[:, len(LINE_FEATURES) : -len(CONTEXT_FEATURES)].tolist() == scripts.tolist()
    for index, (band, row) in enumerate(zip(bands, rows, strict=True)):
        own = members.rows[members.line == index]
        tall = text[own["blob"]] * own["width"] * own["is_tall"]
        wanted = dict(zip(MEASURES.names, measures[index].item(), strict=True)) | {
            "vertical": float(vertical[index]),
            "script": scripts[index].max(),
            "border": min(band["x"] - (band["length"] - band["height"]) / 2, band["y"]) / band["height"],
            "second_logit": np.sort([0, *measures["logit"]])[-2],
            "mass": np.log1p(text[own["blob"]].sum()),
            "tall_gap": tall @ (abs(own["above"]) + abs(own["below"])) / (tall.sum() + 0.01),
            "seen_alike": np.log1p(sum(repeats(band, other, 0.15) for other in reported)),
            "asked": np.log1p(sum(repeats(band, other, 0.5) for other in others)),
        }
        assert {name: row[LINE_FEATURES.index(name)] for name in wanted} == pytest.approx(wanted, abs=1e-4)


def context_of_first(angle, places, sizes, crossing, logits, unstacked=()):
    """The context features of the first of some lines, by name. All are turned by `angle`."""
    places, indices = np.array(places) * np.exp(1j * angle) + 500 + 500j, np.arange(len(places))
    turns = angle + np.pi / 2 * np.isin(indices, crossing)
    bands = make_bands(np.column_stack([places.real, places.imag, turns, sizes, 0 * indices]))
    measures, members = np.zeros(len(bands), MEASURES), Members.of(bands, np.zeros(0, PROPERTIES)).rows
    measures["logit"], nothing = logits, np.zeros((len(bands), 1), np.float32)
    flags = indices < 0, np.isin(indices, unstacked)
    rows = describe(bands, measures, nothing, *flags, members, nothing[0], bands, bands, 999, 999)
    return dict(zip(CONTEXT_FEATURES, rows[0, -len(CONTEXT_FEATURES) :], strict=True))


@pytest.mark.parametrize("angle", [0, 0.6, 2])
def test_each_kind_of_rival_is_told_apart(angle):
    """The line, two rows inside it, one that holds it, a longer one, a column, a row below and a far one."""
    places = [0, -10j, 10j, 0, 20 + 2j, 50 + 40j, 70j, 900]
    sizes = [(200, 40), (200, 16), (100, 20), (260, 80), (260, 44), (160, 20), (200, 40), (200, 40)]
    context = context_of_first(angle, places, sizes, [5], np.arange(1, 9))
    wanted = [3, 2, 3, 2, 1.5, 4, 2, 5, 5, 0, 25 / 26 * np.log(1.1), 6, 6 * np.log(8), 7]
    assert [context[name] for name in RIVAL_FEATURES] == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("angle", [0, 0.6, np.pi / 2])
def test_each_place_in_a_table_is_told_apart(angle):
    """The line, two rows that point at it and one that crosses it, a piece of it, two lines further along,
    one below that starts with it, its twin above, and a row that is too unsure to count."""
    places = [0, -70 + 100j, -30 - 100j, 30, 40, 200, -200, -40 + 30j, -30j, 70 + 100j]
    sizes = [(160, 20), *[(60, 20)] * 3, *[(80, 20)] * 4, (160, 20), (60, 20)]
    context = context_of_first(angle, places, sizes, [1, 2, 3, 9], [*range(2, 11), 1], unstacked=[1, 5])
    wanted = [1 / 4, 1 / 8, 1 / 8, 0, 1 / 2, 8, 7, 10, 10]
    assert [context[name] for name in TABLE_FEATURES] == pytest.approx(wanted, abs=1e-3)
