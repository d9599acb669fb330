from edge_reader import Line, Script
from edge_reader.live.events.repeats import FORGOTTEN_S, MOST_MESSAGES, Repeats

DELAY = "Trains to the airport are delayed by 10 minutes"


def are_new(*messages, is_piece=False):
    repeats = Repeats()
    lines = (Line((), Script.LATIN, 1, text=text, text_score=score) for text, score, _ in messages)
    return [repeats.is_new(line, clock, is_piece) for line, (*_, clock) in zip(lines, messages, strict=True)]


def test_a_repeat_may_be_misread_but_another_number_or_a_sure_word_is_new():
    others = [(DELAY.upper(), 0.9), (DELAY.replace("port", "part"), 0.3), (DELAY.replace("10", "15"), 0.3)]
    others.append((DELAY.replace("are", "not"), 0.9))
    assert are_new((DELAY, 0.9, 0), *((*other, 9) for other in others)) == [True, False, False, True, True]


def test_a_message_is_forgotten_only_once_it_has_stopped_coming():
    clocks = [0, 0.9 * FORGOTTEN_S, 1.8 * FORGOTTEN_S, 3 * FORGOTTEN_S]
    assert are_new(*((DELAY, 0.9, clock) for clock in clocks)) == [True, False, False, True]
    assert all(are_new(*((f"Train {n % (MOST_MESSAGES + 1)}", 0.9, 0) for n in range(2 * MOST_MESSAGES))))


def test_the_pieces_of_an_endless_loop_stop_being_new():
    pieces = [((DELAY * 4)[start : start + 40], 0.5, 0) for start in range(0, 160, 40)]
    assert are_new(*pieces, is_piece=True) == [True, True, False, False]
