"""From views to a text and its score. Where odds matter, the views are made up so that they are known."""

from dataclasses import replace
from itertools import chain, count

import numpy as np
import pytest

from edge_reader import Detector, SettingsError
from edge_reader.deadline import Deadline
from edge_reader.images import load_picture
from edge_reader.meaning import Explainer
from edge_reader.meaning.numbers import chance_of_numbers
from edge_reader.options import Options
from edge_reader.reading import Evidence, Reader, Text
from edge_reader.reading._columns import Columns, View
from edge_reader.reading._pool import probability
from edge_reader.reading._vote import language_costs
from edge_reader.reading.language import ANY_LANGUAGE
from edge_reader.reading.score import DEFAULT_WEIGHTS
from edge_reader.reading.strips import Kind
from edge_reader.result import DOUBTFUL, Line, Script, as_quad

LINE = Line(((0, 0), (90, 0), (90, 30), (0, 30)), Script.LATIN, 0.95)


@pytest.fixture
def evidence_of(reader):
    def make(*places, other_script=1e-3, unknown=0):
        """Each place gives its characters' probabilities, the likeliest first. "" is a blank."""
        recogniser, nothing = reader.recogniser, {"": 1}
        places = [place if isinstance(place, dict) else {place: 0.999} for place in places]
        columns = [nothing, *(column for place in places for column in (place, nothing))]
        count, model = len(columns), recogniser.language
        kinds = np.full((count, len(Kind)), 1e-4, np.float32)
        kinds[:, [Kind.ROW, Kind.OTHER_SCRIPT]] = 1 - other_script, other_script
        table = Columns(np.zeros(count, "f"), np.zeros((count, 2), "f"), np.log(kinds), 4, model.index)
        table.blank[:] = np.log([column.get("", 1e-4) for column in columns])
        table.chances[:], table.barred[:] = -12, unknown
        for row, column in enumerate(columns):
            for rank, character in enumerate(filter(None, column)):
                table.classes[row, rank] = model.index[character]
                table.chances[row, rank] = np.log(column[character])
        view = View(table, 0, count, *model.search(table.blank, table.classes, table.chances, [0, count]))
        return Evidence(LINE, recogniser, (view,))

    return make


@pytest.fixture
def with_names(reader, tmp_path):
    (names := tmp_path / "names.csv").write_text("ko,en\n누솔,Nusol\n", "utf-8")
    return lambda evidence: Explainer(names).conclude(reader, [evidence])[0]


def test_a_mark_in_doubt_lowers_the_score_only_if_it_changes_a_number(evidence_of):
    def score(before, after):
        evidence = evidence_of(*before, {":": 0.6, "": 0.4}, *after)
        return probability(evidence.features()[evidence.best.text], {"constant": 3, "share": 3})

    assert score("10", "25") + 0.005 < score("Gate", "25") == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize(("last", "doubt"), [("o", {"other_script": 0.55}), ({"o": 0.1}, {"unknown": 0.9})])
def test_a_possible_other_script_or_unknown_character_makes_a_text_doubtful(reader, evidence_of, last, doubt):
    assert reader.conclude(evidence_of(*"Expo")).text_score > 0.85
    assert reader.conclude(evidence_of(*"Exp", last, **doubt)).text_score < DOUBTFUL


def test_the_rest_of_a_text_with_an_unknown_character_is_still_given(reader, evidence_of):
    line = reader.conclude(evidence_of(*"今日", {"有": 0.01}, "位", unknown=0.99))
    assert (line.text, line.is_doubtful) == ("今日有位", True)


@pytest.mark.parametrize(("witness", "gates"), [("opinion", "237"), ("opinion", "BDP"), ("listed", "BDP")])
def test_a_witness_raises_a_score_by_agreeing_and_wins_only_against_an_unsure_text(
    reader, evidence_of, witness, gates
):
    def concluded(evidence, said):
        line = reader.conclude(
            *((replace(evidence, opinion=said),) if witness == "opinion" else (evidence, said))
        )
        return Text(line.text, line.text_score)

    first, second, third = gates
    sure, unsure = (
        evidence_of(*"Gate ", first),
        evidence_of(*"Gate ", {first: 0.35, second: 0.33, third: 0.32}),
    )
    own = unsure.best
    agreed = concluded(unsure, Text(own.text.upper(), 0.95))
    assert agreed.text == own.text and agreed.score > own.score + 0.2
    assert concluded(unsure, Text(f"Gate {third}", 0.99)).text == f"Gate {third}" != own.text
    disputed = concluded(sure, Text(f"Gate {third}", 0.6))
    assert disputed.text == f"Gate {first}" and disputed.score < sure.best.score


@pytest.mark.parametrize(
    "number",
    [
        [{"3": 0.55, "8": 0.45}],
        [{"3": 0.62, "8": 0.38}],
        ["1", {"7": 0.52, "": 0.48}],
        *(["1", {mark: 0.55, "": 0.45}, "2"] for mark in "/~-"),
    ],
)
def test_a_listed_word_does_not_vouch_for_the_number_beside_it(number, reader, evidence_of):
    evidence = evidence_of(*"출구 ", *number)
    (line,) = Explainer().conclude(reader, [evidence])
    assert line.text == evidence.best.text and line.text_score < 0.8


@pytest.mark.parametrize(
    "name", [["누", {"술": 0.6, "솔": 0.4}], ["누", {"솔": 0.3, "술": 0.25, "슬": 0.23, "쏠": 0.22}]]
)
@pytest.mark.parametrize(
    ("places", "number"),
    [
        ([{"2": 0.58, "7": 0.42}], "2"),
        (["1", {"": 0.6, "-": 0.4}, "2"], "12"),
    ],
)
def test_a_name_is_corrected_and_the_number_beside_it_keeps_its_doubt(
    name, places, number, with_names, evidence_of
):
    clear, unclear = (with_names(evidence_of(*name, *"역 ", *own, *"번 출구")) for own in (number, places))
    assert clear.text == unclear.text == f"누솔역 {number}번 출구"
    assert 0.45 < unclear.text_score < 0.7 and clear.text_score > 0.85


def test_a_list_does_not_split_a_number(with_names, evidence_of):
    evidence = evidence_of("누", {"술": 0.7, "솔": 0.3}, *"역 1", {" ": 0.6, "": 0.4}, *"2번 출구")
    assert "12번" in evidence.best.text and with_names(evidence).text == "누솔역 12번 출구"


@pytest.mark.parametrize(
    "places",
    [
        [{"8": 0.55, "B": 0.45}],
        [{"₩": 0.55, "": 0.45}, "5"],
        ["5", {"": 0.55, "%": 0.45}],
        [{"①": 0.55, "②": 0.45}],
        ["1", {"": 0.55, "/": 0.45}, "2"],
    ],
)
def test_a_blurred_name_hides_no_doubt_about_a_number(places, with_names, evidence_of):
    name = {"솔": 0.3, "술": 0.25, "슬": 0.23, "쏠": 0.22}
    line = with_names(evidence_of("누", name, *"역 ", *places))
    assert line.text.startswith("누솔역") and 0.5 < line.text_score < 0.8


def test_a_listed_word_is_doubtful_if_a_character_of_it_is_unknown(reader, evidence_of):
    (line,) = Explainer().conclude(reader, [evidence_of(*"禁止吸", {"烟": 0.05}, unknown=0.95)])
    assert (line.text, line.is_doubtful) == ("禁止吸烟", True)


@pytest.mark.parametrize("characters", ["3589", "ABEH"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_listed_word_is_not_sure_beside_something_unread(characters, step, with_names, evidence_of):
    name, blur = ["누", {"술": 0.6, "솔": 0.4}], {"": 0.5} | dict.fromkeys(characters, 0.125)
    alone = with_names(evidence_of(*name))
    beside = with_names(evidence_of(*chain(*[name, [{"": 0.5, " ": 0.5}], [blur]][::step])))
    assert alone.text == beside.text == "누솔" and beside.text_score < 0.8 < 0.9 < alone.text_score


def test_a_mark_that_no_number_would_have_casts_less_doubt(evidence_of):
    def chance(mark):
        return chance_of_numbers(evidence_of("1", {"": 0.5, mark: 0.5}, *"30"), "130")

    assert chance("×") > chance(":") + 0.05


def test_weighing_a_long_blurred_number_stops_early_and_keeps_to_its_deadline(evidence_of):
    evidence, clock = evidence_of(*[{"1": 0.6, "7": 0.4}, {"3": 0.6, "8": 0.4}] * 50), count()
    assert chance_of_numbers(evidence, "13" * 50, Deadline(1e9, clock=clock.__next__)) < 0.01
    assert next(clock) < 150
    with pytest.raises(TimeoutError):
        chance_of_numbers(evidence, "13" * 50, Deadline(3, clock=count().__next__))


def test_views_that_differ_on_a_digit_leave_a_listed_text_in_doubt(with_names, evidence_of):
    def seen(*digits):
        first, second = (evidence_of("누", {"술": 0.55, "솔": 0.45}, *"역 ", each) for each in digits)
        return with_names(first + second)

    agreed, disputed = (seen({"2": 0.9, "7": 0.1}, {a: 0.85, b: 0.15}) for a, b in ("27", "72"))
    assert agreed.text == disputed.text == "누솔역 2"
    assert disputed.text_score < 0.7 and agreed.text_score > 0.85


@pytest.mark.parametrize(("ours", "theirs"), [(0.55, 0.99), (0.7, 0.95), (0.6, 0.9)])
def test_a_list_does_not_overrule_the_second_reader_on_a_digit(ours, theirs, with_names, evidence_of):
    evidence = replace(evidence_of(*"출구 ", {"3": ours, "8": 1 - ours}), opinion=Text("출구 8", theirs))
    assert (evidence.best.text, with_names(evidence).text) == ("출구 3", "출구 8")


def test_a_letter_that_shows_well_is_kept_in_a_code_and_an_unclear_one_is_a_digit_in_a_number(evidence_of):
    assert evidence_of({"A": 0.95, "4": 0.05}, "3").best.text == "A3"
    assert evidence_of("1", {"O": 0.7, "0": 0.3}, "5").best.text == "105"


def test_a_word_in_capitals_is_steered_like_any_other(reader):
    recogniser = reader.recogniser
    plain = recogniser.grams.steered(recogniser.steering, recogniser.alphabet, np.inf)
    assert recogniser.language.prior("HQTEL") == plain.prior("HQTEL")
    assert recogniser.language.prior("Q7") > plain.prior("Q7")


def test_the_features_of_a_score_are_those_of_their_formulas(evidence_of):
    seen = [
        evidence_of(*"Gat", {"e": 0.5, "E": 0.2, "o": 0.3}, other_script=0.2, unknown=0.1),
        evidence_of(*"Gat", {"e": 0.8, "o": 0.2}),
    ]
    evidence = replace(seen[0] + seen[1], is_at_edge=True)
    views, shares = evidence.views, dict(evidence.pool.candidates)
    kinds = np.exp(np.mean([view.kinds for view in views], 0))
    other, nothing = (kinds / kinds.sum())[[Kind.OTHER_SCRIPT, Kind.NOT_TEXT]]
    share = sum(chance for text, chance in shares.items() if text.lower() == "gate")
    fit = np.mean([view.likelihood("Gate") for view in views]) - np.log(shares["Gate"] / share)
    wanted = {
        "not_text": np.log(other + nothing + 1e-4),
        "other_script": other**2,
        "faint": 1 - LINE.score,
        "runs_on": np.mean([view.runs_on for view in views]),
        "at_edge": 1,
        "constant": 1,
        "share": np.log(share),
        "rivals": np.log(1 - share + 1e-4),
        "misfit": np.log(0.01 - fit),
        "agreement": 1,
        "one_view": 0,
        "unknown": np.mean([view.unknown for view in views]),
        "prior": evidence.recogniser.language.prior("Gate") / 4,
        "length": np.log(4),
        "one_letter": 0,
        "is_ascii": 1,
    }
    assert share < 1 and evidence.pool.features == pytest.approx(wanted, abs=1e-5)


def test_a_line_keeps_to_the_forms_of_one_language(evidence_of):
    either = {"鱈": 0.5, "鳕": 0.5}
    assert evidence_of(*"猪", "鸡", either).best.text[-1] == "鳕"
    assert evidence_of(*"豬", "雞", either).best.text[-1] == "鱈"


@pytest.mark.parametrize(("beside", "wanted"), [("电话号码", "鳕"), ("電話號碼", "鱈")])
def test_the_other_lines_of_a_sign_decide_between_forms(evidence_of, beside, wanted):
    own, *_ = language_costs(["鱈", *[beside] * 12])
    assert replace(evidence_of({"鱈": 0.5, "鳕": 0.5}), languages=own).best.text == wanted
    assert language_costs(["鱈"]) == [pytest.approx(ANY_LANGUAGE)]


def test_other_signs_have_no_say_on_a_lines_language(reader, sign):
    (above, first), (below, second) = sign("電話號碼"), sign("鱈")
    picture = load_picture(np.vstack([above.pixels, below.pixels]))
    lines = [first, first, replace(second, quad=as_quad(np.add(second.quad, (0, above.height))))]
    assert reader.observe(picture, lines, [[0, 1], [2]])[2].languages == ANY_LANGUAGE
    assert reader.observe(picture, lines, [[0, 1, 2]])[2].languages != ANY_LANGUAGE


@pytest.mark.parametrize("count", [1, 3])
def test_the_candidates_share_what_the_views_and_the_character_model_give_them(evidence_of, count):
    seen = [evidence_of(*"Gat", {"e": 0.9 - k / 4, "o": 0.1 + k / 4}) for k in range(count)]
    evidence = sum(seen[1:], seen[0])
    texts, shares = zip(*evidence.pool.candidates, strict=True)
    assert set(texts) == {text for view in evidence.views for text in view.texts} >= {"Gate", "Gato"}
    prior = evidence.recogniser.language.prior
    odds = np.exp([np.mean([v.likelihood(text) for v in evidence.views]) + prior(text) for text in texts])
    assert shares == pytest.approx(np.sort(odds / odds.sum())[::-1])
    agreeing = [view.texts[0] == texts[0] for view in evidence.views]
    assert evidence.pool.features["agreement"] == pytest.approx(np.mean(agreeing))
    assert evidence.pool.features.keys() <= DEFAULT_WEIGHTS.keys()


@pytest.mark.parametrize(
    ("seen", "wanted"),
    [
        ("司公限有", "有限公司"),
        ("有限公司", "有限公司"),
        ("場賣大", "大賣場"),
        ("口出", "口出"),
        ("行银国中", "行银国中"),
    ],
)
def test_han_that_makes_sense_only_from_right_to_left_is_given_so(reader, evidence_of, seen, wanted):
    evidence = evidence_of(*seen)
    assert reader.conclude(evidence).text == wanted
    ((first, _),) = evidence.parts(wanted, [(0, 1)])
    assert (first[0][0] > 45) == (seen != wanted)
    assert reader.conclude(replace(evidence, line=replace(LINE, vertical=True))).text == seen


@pytest.mark.parametrize("degrees", [0, 90, 180])
@pytest.mark.parametrize(
    ("text", "vertical"), [("地下鉄入口", False), ("地下鉄入口", True), ("20480", False)]
)
def test_each_character_is_placed_in_its_own_cell(reader, sign, text, vertical, degrees):
    picture, line = sign(text, degrees=degrees, vertical=vertical)
    (evidence,) = reader.observe(picture, [line])
    start, end = np.mean(np.array(line.quad)[[[0, 1], [3, 2]] if vertical else [[0, 3], [1, 2]]], axis=1)
    parts = evidence.parts(text, [(k, k + 1) for k in range(5)])
    for k, (quad, score) in enumerate(parts):
        assert np.mean(quad, axis=0) == pytest.approx(start + (k + 0.5) / 5 * (end - start), abs=9)
        assert score > 0.3
    assert evidence.parts(text, [(0, 5)])[0][0] == line.quad


def test_only_allowed_characters_are_read(sign):
    detector = Detector(allow="0123456789：")
    for text, wanted in (("12:3O", "12:30"), ("駅 14:05", "14:05")):
        picture, line = sign(text)
        (read,) = detector.read(picture.pixels, [line.quad]).lines
        assert (read.text, read.is_doubtful) == (wanted, False)
    with pytest.raises(SettingsError, match="allow has ж"):
        Detector(allow="12ж")


def test_threads_give_the_same_lines(reader, sign):
    picture, line = sign("Departures 출발")
    lines = [replace(line, quad=tuple((x + k, y + k) for x, y in line.quad)) for k in range(-12, 12, 2)]
    assert Reader(Options(threads=3)).read(picture, lines, [range(12)]) == reader.read(
        picture, lines, [range(12)]
    )
