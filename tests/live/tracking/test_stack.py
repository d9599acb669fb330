import cv2
import numpy as np
import pytest

from edge_reader.live.tracking.geometry import moved
from edge_reader.live.tracking.motion import Scene
from edge_reader.live.tracking.stack import Stack

QUAD = np.array([(98.0, 91), (292, 91), (292, 118), (98, 118)])


def stack_of(frames):
    stack = Stack(QUAD)
    stack.begin(Scene.of(frames[0]))
    for view in map(Scene.of, frames[1:]):
        fit = stack.fit(view, stack.pose)
        stack.pose = fit.pose
        stack.expect(fit)
        stack.add(view, fit)
    return stack


@pytest.mark.parametrize("seed", range(8))
def test_a_small_motion_is_recovered_to_a_fraction_of_a_pixel(sign, film, seed):
    rng, scene = np.random.default_rng(seed), sign("Seoul 10:45")
    true = cv2.getRotationMatrix2D((195, 105), rng.uniform(-0.8, 0.8), rng.uniform(0.985, 1.015))
    true[:, 2] += rng.uniform(-5, 5, 2)
    stack = stack_of([film(scene)])
    after = cv2.convertScaleAbs(cv2.warpAffine(scene, true, (480, 360)), alpha=rng.uniform(0.6, 1))
    found = stack.fit(Scene.of(film(after)), stack.pose).pose @ np.linalg.inv(stack.pose)
    assert np.abs(moved(QUAD, found) - moved(QUAD, true)).max() < 0.6


def test_shaken_frames_average_their_noise_away(sign, film):
    rng, scene = np.random.default_rng(0), sign("Seoul 10:45")
    frames = [film(scene)] + [film(scene, *rng.integers(-2, 3, 2)) for _ in range(15)]
    clean = stack_of([scene]).pixels
    assert (stack_of(frames).pixels - clean).std() < 0.5 * (stack_of(frames[:1]).pixels - clean).std()


def test_one_digit_is_a_difference_but_blur_and_light_are_not(sign, film):
    scene = sign("Seoul 10:48")
    stack = stack_of([film(scene) for _ in range(4)])
    others = (
        film(scene, blur=3),
        film(cv2.convertScaleAbs(scene, alpha=0.6, beta=30)),
        film(sign("Seoul 10:46")),
    )
    assert [stack.agrees_with(stack.fit(Scene.of(other), stack.pose)) for other in others] == [
        True,
        True,
        False,
    ]


def test_what_hides_a_part_is_told_from_its_being_erased(sign, film):
    stack, hidden = stack_of([film(sign("Seoul 10:45"))] * 2), sign("Seoul 10:45")
    hidden[:, 190:] = 170
    views = [Scene.of(film(scene)) for scene in (hidden, sign("Seoul"))]
    fits = [stack.fit(view, stack.pose) for view in views]
    assert not any(map(stack.agrees_with, fits))
    assert stack.cover(views[0], stack.pose) > 1 > 0.15 > stack.cover(views[1], stack.pose)
    assert all(np.abs(fit.pose - stack.pose).max() < 0.5 for fit in fits)


def test_a_board_that_changes_its_colour_covers_nothing(sign, film):
    stack = stack_of([film(sign("Seoul 10:45"))] * 2)
    for highlighted in (255 - sign("Seoul 10:46"), np.maximum(sign("Seoul 10:46"), np.uint8((40, 40, 200)))):
        assert stack.cover(Scene.of(film(highlighted)), stack.pose) < 0.2


def test_a_shadow_that_moves_does_not_carry_the_line_off(sign, film):
    def shaded(edge):
        faint = cv2.convertScaleAbs(sign("Seoul 10:45"), alpha=0.3, beta=140)
        light = np.interp(np.arange(480), (edge - 12, edge + 12), (1, 0.25))
        return film((faint * light[:, None]).astype(np.uint8))

    stack = stack_of([shaded(200)])
    pose = stack.pose
    for edge in (208, 216, 224, 232):
        pose = stack.fit(Scene.of(shaded(edge)), pose).pose
    assert np.abs(moved(QUAD, pose @ np.linalg.inv(stack.pose)) - QUAD).max() < np.ptp(QUAD[:, 1]) / 2


@pytest.mark.parametrize("quad", [QUAD * 0, QUAD - 1000, QUAD * (1, 0), QUAD * (50, 0.02), QUAD * 40 - 3000])
def test_a_degenerate_quad_is_no_error(sign, quad):
    view, stack = Scene.of(sign("EXIT")), Stack(quad)
    stack.begin(view)
    fit = stack.fit(view, stack.pose)
    assert fit is None or np.isfinite(fit.pose).all()
    assert stack.picture(3).size < 1e6
