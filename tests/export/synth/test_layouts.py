"""The label conventions, which a model trained on these signs takes for the truth."""

import re
from dataclasses import replace
from itertools import combinations, pairwise
from random import Random

import numpy as np
import pytest
from PIL import features

from edge_reader.scripts import Script, script_of_text
from edge_reader_export.synth import fonts, layouts
from edge_reader_export.synth.fonts import find_faces
from edge_reader_export.synth.scripts import OTHERS, SCRIPTS, Writing
from edge_reader_export.synth.typeset import Type, typeset
from edge_reader_export.synth.words import MadeUp
from edge_reader_export.synth.writer import Writer


def designs(layout, scripts, count=30):
    return (layout(rng, Writer(rng, scripts)) for rng in map(Random, range(count)))


def gaps(first, second):
    """Across and down; negative where the boxes overlap."""
    return (
        max(first.x - second.x - second.width, second.x - first.x - first.width),
        max(first.y - second.y - second.height, second.y - first.y - first.height),
    )


@pytest.mark.parametrize("layout", [*layouts.PRINTED, layouts.headline])
def test_lines_are_labelled_by_their_text_tight_and_clear_of_each_other(layout, scripts):
    for design in designs(layout, scripts, 15):
        for line in design.lines:
            script = script_of_text(line.text)
            assert line.script == (script if script in list(Script) else "other")
            assert all(edge.any() for edge in (*line.mask[[0, -1]], *line.mask.T[[0, -1]]))
        for first, second in combinations(design.lines, 2):
            assert max(gaps(first, second)) > 0


@pytest.mark.parametrize("layout", [layouts.side_by_side, layouts.fields])
@pytest.mark.parametrize("count", [1, 4])
def test_lines_on_one_baseline_are_never_as_close_as_words(layout, count, scripts):
    for design in designs(layout, scripts[:count]):
        for first, second in combinations(design.lines, 2):
            across, down = gaps(first, second)
            if down < 0:
                least = 2.5 if first.script == second.script else 0.6
                assert across >= least * min(first.height, second.height) - 1e-6


@pytest.mark.parametrize("layout", [layouts.departures, layouts.timetable, layouts.price_list, layouts.grid])
def test_the_cells_of_a_table_are_further_apart_than_words_and_its_rows_may_touch(layout, scripts):
    between_rows = []
    for design in designs(layout, scripts, 12):
        for first, second in combinations(design.lines, 2):
            across, down = gaps(first, second)
            assert down > 0 or across >= 0.6 * min(first.height, second.height)
            between_rows += [down] * (across < 0)
    assert min(between_rows) < 0.15 < 0.5 < np.median(between_rows)


def test_leader_dots_lie_between_a_dish_and_its_price(scripts):
    leaders = 0
    for design in designs(layouts.price_list, scripts, 12):
        for name, leader, price in zip(design.marks, design.marks[1:], design.marks[2:], strict=False):
            if name.script and price.script and not leader.script:
                assert name.x + name.width < leader.x < leader.x + leader.width < price.x
                assert np.count_nonzero(np.diff(leader.mask[0])) > 2
                leaders += 1
    assert leaders


def test_spaced_characters_stay_one_line_however_far_apart(scripts):
    widest = []
    for design in designs(layouts.spaced, scripts[1:3], 60):
        line = max(design.lines, key=lambda line: line.height)
        inked = np.flatnonzero(line.mask.any(axis=0))
        widest.append(np.diff(inked).max() / len(line.mask))
    assert np.quantile(widest, 0.1) < 1
    assert max(widest) > 1.5
    assert np.quantile(widest, 0.9) < 2  # Separate fields begin at 2.5 heights.


def test_only_three_or_more_square_characters_stand_as_far_apart_as_fields(scripts):
    widest = []
    for design in designs(layouts.justified, scripts[1:3]):
        (line,) = design.lines
        assert len(line.text) >= 3
        widest.append(np.diff(np.flatnonzero(line.mask.any(axis=0))).max() / len(line.mask))
    assert max(widest) > layouts.FIELD_GAP[0]


def test_the_lines_of_a_poster_almost_touch_and_run_both_ways(scripts):
    ways = set()
    for design in designs(layouts.poster, scripts):
        for first, second in pairwise(design.lines):
            across, down = gaps(first, second)
            assert max(across, down) <= 0.3
            ways.add(across > down)
    assert ways == {True, False}


@pytest.mark.parametrize("layout", [layouts.vertical, layouts.column_grid])
def test_columns_are_tall_and_read_from_the_right(layout, scripts):
    signs = [design.lines for design in designs(layout, scripts)]
    assert max(map(len, signs)) > 1
    for columns in signs:
        assert all(column.height > column.width for column in columns)
        assert [column.x for column in columns] == sorted((column.x for column in columns), reverse=True)


def test_an_emblem_is_labelled_by_its_character_alone(scripts):
    enclosed = 0
    for design in designs(layouts.lone_character, scripts[1:3]):
        character = design.lines[0]
        assert len(character.text) == 1
        for ring in (mark for mark in design.marks if not mark.script):
            assert ring.x < character.x and ring.y < character.y
            enclosed += 1
    assert enclosed


def test_a_ring_or_a_disc_is_not_part_of_its_digit(scripts):
    enclosed = 0
    for design in designs(layouts.lone_digit, scripts):
        (digit,) = (line for line in design.lines if line.script == "digit")
        assert len(digit.text) <= 2
        for ring in (mark for mark in design.marks if not mark.script and max(gaps(mark, digit)) < 0):
            assert ring.height > 1.2 * digit.height
            enclosed += 1
    assert enclosed


def test_japanese_mixes_kanji_with_kana_in_one_line(scripts):
    writer = Writer(Random(0), scripts)
    texts = [writer.line(SCRIPTS["kana"]).lines[0].text for _ in range(60)]
    assert all(re.search("[ぁ-ヺ]", text) for text in texts)
    assert 20 < sum(bool(re.search("[\u4e00-\u9fff]", text)) for text in texts) < 58


def test_cyrillic_is_not_other_for_a_model_that_knows_it(scripts):
    """The test's fonts lack Greek's accents, so its place is taken by a language of one letter."""
    russian = next(iter(OTHERS))
    other = replace(
        SCRIPTS["other"],
        variants={russian: 1, Writing("other", {MadeUp("λ", 3, 3): 1}, language="ja"): 1},
    )

    def drawn(*known):
        lines = (Writer(Random(seed), [other, *known]).line(other).lines[0] for seed in range(20))
        return {script_of_text(line.text) for line in lines}

    assert drawn() == {"cyrillic", "greek"}
    assert drawn(SCRIPTS["cyrillic"]) == {"greek"}


def test_a_word_and_its_number_are_one_line(scripts):
    for design in designs(layouts.numbered, scripts):
        (line,) = design.lines
        assert line.script != "digit"
        assert re.search(r"\d{4}", line.text)


def test_close_names_are_parted_by_a_rule_taller_than_they_are(scripts):
    for design in designs(layouts.divided, scripts):
        names = sorted(
            (line for line in design.lines if line.script == design.lines[0].script), key=lambda line: line.x
        )
        assert len(names) > 1
        for left, right in pairwise(names):
            (rule,) = (mark for mark in design.marks if not mark.script and left.x < mark.x < right.x)
            assert rule.height > max(left.height, right.height) + 0.3


def test_close_lines_without_a_rule_differ_plainly_in_size(scripts):
    for design in designs(layouts.size_jump, scripts):
        small, large = sorted(line.height for line in design.lines)
        assert large > 1.8 * small


def test_hollow_type_is_empty_where_solid_type_has_ink_and_a_brush_keeps_the_stroke(scripts):
    plain = Type(next(iter(find_faces(":lang=ja:weight=200"))))
    solid, hollow, brushed = (
        typeset("一", "han", style).lines[0].mask
        for style in (plain, replace(plain, hollow=2), replace(plain, brush=1))
    )
    across = hollow[:, hollow.shape[1] // 2]
    assert solid[len(solid) // 2].min() > 0
    assert min(across[1], across[-2]) > 200 > 50 > across[len(across) // 2]
    assert np.ptp((brushed[:, 8:-8] > 128).sum(axis=0)) > np.ptp((solid[:, 8:-8] > 128).sum(axis=0))
    assert brushed.any(axis=0).all()


def test_a_hand_gives_each_character_a_size_of_its_own(scripts):
    def widths(style):
        is_inked = np.pad(typeset("国" * 6, "han", style).lines[0].mask.any(axis=0), 1)
        return np.diff(np.flatnonzero(np.diff(is_inked)))[::2]

    plain = Type(next(iter(find_faces(":lang=ja"))), tracking=0.2)
    assert np.ptp(widths(plain)) == 0
    assert len(set(widths(replace(plain, hand=1)))) > 3


@pytest.mark.skipif(not features.check("raqm"), reason="needs Pillow with Raqm and FriBiDi")
def test_shaped_type_is_set_as_a_whole(scripts):
    """Only shaping makes one syllable of these three letters."""
    style = Type(next(iter(find_faces(":lang=ko"))), shaped=True)
    letters, syllable = (typeset(text, "other", style).lines[0].mask for text in ("\u1112\u1161\u11ab", "한"))
    assert np.array_equal(letters, syllable)
    assert typeset("\U00013000", "other", style) is None


def test_a_face_without_lower_case_is_told_by_its_shapes(scripts, monkeypatch):
    face, drawn = next(iter(find_faces(":lang=ko"))), fonts.glyph
    assert not replace(face).has_only_capitals
    monkeypatch.setattr(fonts, "glyph", lambda face, character: drawn(face, character.upper()))
    assert replace(face).has_only_capitals
    assert typeset("Exit", "latin", Type(replace(face))).lines[0].text == "EXIT"
