"""Rows, on a board whose cells are given as text, at 10 frames a second on a made-up clock."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_reader.live.events.rows import PAGE_S, PATIENCE_S, Rows
from edge_reader.live.tracking.track import State
from edge_reader.live.tracking.transcript import Transcript, steady_key

BUSAN, MOKPO, SUWON, OSAKA = "10:05|Busan|3", "10:30|Mokpo|6", "10:42|Suwon|3", "11:10|Osaka|1"


class Cell:
    """What `Rows` needs of a track. A text that ends in ? is doubtful, and one in ~ is not sure."""

    def __init__(self, text, place, clock):
        self.given, self.text, self.state, self.is_over = text, text.rstrip("?~"), State.SHOWN, False
        score = {"?": 0.3, "~": 0.7}.get(text[-1], 0.99)
        self.transcript = Transcript()
        vars(self.transcript).update(key=steady_key(text), score=score, changed_at=clock)
        self.anchor, self.rest_s, self.has_moved = SimpleNamespace(same_at=clock), 0, False
        self.quad = np.array([(0, 0), (80, 0), (80, 20), (0, 20)]) + np.array(place[::-1]) * (200, 40)

    def note_move(self):
        self.has_moved = True

    def note_change(self, previous_text):
        pass


class Board:
    """As in the tracker, a cell keeps its track for as long as its text stays."""

    def __init__(self):
        self.rows, self.cells, self.frames = Rows(), {}, 0

    def show(self, *rows, seconds=3.0, is_busy=False):
        texts = {(y, x): text for y, row in enumerate(rows) for x, text in enumerate(row.split("|")) if text}
        for place, cell in list(self.cells.items()):
            if cell.given != texts.get(place):
                self.cells.pop(place).is_over = True
        self.cells = {p: self.cells.get(p) or Cell(text, p, self.frames / 10) for p, text in texts.items()}
        shown = [[cell for (y, _), cell in self.cells.items() if y == n] for n in range(len(rows))]
        told = []
        for _ in range(round(10 * seconds)):
            clock, self.frames = self.frames / 10, self.frames + 1
            for cell in self.cells.values():
                cell.anchor.same_at, cell.rest_s = clock, clock - cell.transcript.changed_at
            told += self.rows.update(shown, clock, is_busy)
        return [(c.kind, *("|".join(row) for row in (c.row, c.previous_row) if row)) for c in told]


def showing(*rows):
    board = Board()
    assert board.show(*rows) == [("added", row) for row in rows]
    return board


@pytest.mark.parametrize(
    "new", ["10:30|Mokpo|8", "10:45|Mokpo|6", "10:30|Mokpo|6|Delayed", "10:30|Mokpo", "10:30|Mokpa|6"]
)
def test_a_cell_that_changes_comes_or_goes_is_one_change_of_its_row(new):
    assert showing(BUSAN, MOKPO, SUWON).show(BUSAN, new, SUWON) == [("changed", new, MOKPO)]


@pytest.mark.parametrize("last", [OSAKA, "11:10|Busan|3", "11:10|부산|1"])
def test_rows_that_move_up_are_one_gone_and_one_new(last):
    board = showing(BUSAN, MOKPO, SUWON)
    assert board.show(MOKPO, SUWON, last) == [("removed", BUSAN), ("added", last)]
    assert [board.cells[y, 1].has_moved for y in range(3)] == [True, True, False]


def test_rows_that_move_up_one_after_another_are_one_gone_and_one_new():
    old, new = [BUSAN, MOKPO, SUWON, OSAKA], [MOKPO, SUWON, OSAKA, "11:25|Daegu|2"]
    board = showing(*old)
    told = [change for k in range(1, 5) for change in board.show(*new[:k], *old[k:], seconds=1)]
    assert told == [("removed", BUSAN), ("added", new[-1])]


def test_a_row_that_stays_twice_on_the_board_is_told():
    assert showing(BUSAN, MOKPO).show(MOKPO, MOKPO) == [("removed", BUSAN), ("added", MOKPO)]


def test_a_row_that_a_shorter_page_leaves_blank_has_not_gone():
    board = showing(BUSAN, MOKPO)
    blank = [board.cells.pop((1, x)) for x in range(3)]
    for cell in blank:
        cell.state = State.HIDDEN
    assert board.show(OSAKA) == [("added", OSAKA)]
    for cell in blank:
        cell.is_over = True
    assert board.show(OSAKA) == board.show(BUSAN, MOKPO) == []


def test_a_row_may_change_as_it_moves():
    told = showing(BUSAN, MOKPO, SUWON).show("10:30|Mokpo|8", SUWON)
    assert told == [("removed", BUSAN), ("changed", "10:30|Mokpo|8", MOKPO)]


def test_another_train_in_the_only_row_is_no_change_of_the_last():
    assert showing(BUSAN).show(OSAKA) == [("removed", BUSAN), ("added", OSAKA)]


def test_every_countdown_may_change_at_once():
    told = showing("3 min", "09:36").show("2 min", "09:38")
    assert told == [("changed", "2 min", "3 min"), ("changed", "09:38", "09:36")]


def test_a_change_that_is_taken_back_is_told_again():
    board = showing(BUSAN, MOKPO)
    board.show(BUSAN, "10:30|Mokpo|8")
    assert board.show(BUSAN, MOKPO) == [("changed", MOKPO, "10:30|Mokpo|8")]


def test_an_unsure_misreading_or_a_doubtful_speck_is_no_event():
    board = showing(BUSAN, MOKPO)
    assert board.show("10:30|Mokpa~|6") == [("removed", BUSAN)]
    assert board.show("10:30|Mokpa~|6|x?", "rn?") == []


def test_a_hidden_row_has_not_gone():
    board = showing(BUSAN, MOKPO)
    board.cells.pop((1, 1)).state = State.HIDDEN
    assert board.show(BUSAN, "10:30||6") == []


@pytest.mark.parametrize(
    "pages",
    [
        ((BUSAN, MOKPO), ("10:05|부산|3", "10:30|목포|6")),
        ((BUSAN,), ("10:05|釜山|3",)),
        ((BUSAN, MOKPO), (SUWON, OSAKA)),
        (("Departures", BUSAN, MOKPO), ("Departures", OSAKA)),
        (("Welcome", "Mind the gap"), ("No smoking", "Keep left")),
    ],
)
def test_pages_are_told_once_and_then_only_what_changes(pages):
    board = showing(*pages[0])
    assert board.show(*pages[1]) == [("added", row) for row in pages[1] if row not in pages[0]]
    assert [told for _ in range(8) for page in pages for told in board.show(*page)] == []
    longer = pages[0][-1] + "|Delayed"
    assert board.show(*pages[0][:-1], longer) == [("changed", longer, pages[0][-1])]
    assert board.show(*pages[1]) == []
    assert len(board.show(*pages[1], seconds=PAGE_S)) == len(set(pages[0]) - set(pages[1]))


def test_one_line_that_alternates_falls_silent():
    board = showing(BUSAN, "On time")
    counts = [len(board.show(BUSAN, text)) for text in ("Boarding", "On time") * 4]
    assert counts == [1, 1, 1, 0, 0, 0, 0, 0]


def test_a_busy_scene_delays_an_event_but_not_for_ever():
    board = Board()
    assert board.show(BUSAN, seconds=PATIENCE_S - 0.2, is_busy=True) == []
    assert board.show(BUSAN, seconds=0.4, is_busy=True) == [("added", BUSAN)]


ROWS = [BUSAN, MOKPO, SUWON, OSAKA, "10:30|Mokpo|8", "10:05|부산|3", "Welcome", "Gate 4", "Gate 5"]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(ROWS), max_size=4), min_size=1, max_size=6))
def test_the_events_replayed_give_the_board(states):
    board, held = Board(), Counter()
    for n, rows in enumerate(states, 1):
        wait = 1 + PATIENCE_S * (len(set(rows)) < len(rows))  # A row that stands twice may be moving.
        for kind, row, *previous in board.show(*rows, seconds=wait if n < len(states) else PAGE_S + 4):
            held[row] += -1 if kind == "removed" else 1
            held.subtract(previous)
            assert min(held.values()) >= 0
        assert held >= Counter(rows)
    assert +held == Counter(states[-1])
