"""Holds a track to the picture: the one place where its position is kept."""

from __future__ import annotations

from enum import Enum, auto

import numpy as np

from ...images import Picture
from ...result import Line
from .geometry import NO_MOTION, TURNS, inverse, moved, nearest_turn, shift, sides
from .motion import Scene
from .stack import CERTAIN, CLOSEUP, DEPTH, HEIGHT, MARGIN, Fit, Stack
from .vote import Vote

STEADY_GAIN = 0.15  # the share of the way to a new detection that an outline goes
GROWTH = 1.03  # a smaller gain in size is no reason to wait for more
BETTER = 1.15  # times the sharpness or the worth, from which one view of a line is better than another
FULL_STACK = 4  # frames, from which a line that reads surely is settled
SETTLED_PAUSE_S = 0.25  # between two frames that a settled line takes, to add or to inspect
LARGE = 1.25  # times the canvas, from which one frame shows more of a line than its stack does

# In line heights.
SLACK = 0.45
"""A detection with an end further than this from the outline's frames the line in another way."""
CLEARANCE = np.array([1.2, 0.1])
"""From the frame's edge, at the ends and the sides. A space and half a letter may lie unseen at an end."""
TOUCHING = np.array([0.2, 0.05])
"""A line that is this near to the frame's edge, at an end or a side, is probably cut by it."""


class Match(Enum):
    """How the pixels last compared with the track's stack."""

    SAME = auto()
    ALTERED = auto()
    """The line is there, but some of it looks different."""
    GONE = auto()


class Anchor:
    """Where a line is and how it looks. Pixels move the stack's pose, and detections the outline on it."""

    def __init__(self, line: Line, clock: float, size: tuple[int, int]) -> None:
        quad = np.array(line.quad)
        width, height = sides(quad)
        first = int(line.vertical or height > 2 * width)
        self.stack = Stack(quad[TURNS[first]])
        self.outline = moved(quad[TURNS[first]], inverse(self.stack.pose))
        """The line's corners on the stack's canvas."""
        self.drift = NO_MOTION
        """The camera's motion since the pixels last showed the line."""
        self._same_pose = self.stack.pose
        self.match = Match.SAME
        self.fit: Fit | None = None
        self.layout = Vote((-first % 4, line.vertical))
        """The corner of the outline that is the text's top-left, and whether the line is a column."""
        self.characters: np.ndarray | None = None
        self.detections = 0
        self.began_at = self.same_at = self.added_at = self.improved_at = clock
        self.frame_size = size
        self._first_outline, self._first_overhang = self.outline, self._overhang(self.outline)
        self.is_whole = self._first_overhang < 0
        """It has been detected clear of the frame's edge, so the outline holds all of the line."""
        self.whole_quad = self.quad
        """Where the line last was with all of it in the frame, or with as much as has been seen."""
        self._best_scale, self._best_sharpness = self.stack.scale, 0.0
        self._closeup: np.ndarray | None = None
        self._closeup_worth = 0.0

    @property
    def pose(self) -> np.ndarray:
        return self.drift @ self.stack.pose

    @property
    def quad(self) -> np.ndarray:
        return moved(self.outline, self.pose)

    @property
    def matched_quad(self) -> np.ndarray:
        """Where the line was when its pixels last matched."""
        return moved(self.outline, self._same_pose)

    def is_clear(self, clearance: np.ndarray = CLEARANCE) -> bool:
        return self._overhang(self.outline, clearance) < 0

    @property
    def touches_edge(self) -> bool:
        return not self.is_clear(TOUCHING)

    @property
    def is_partial(self) -> bool:
        """Whether the frame's edge cuts the line, and has done so since it was found."""
        return not self.is_whole and self.touches_edge

    @property
    def has_come_in(self) -> bool:
        """Whether the frame's edge may have cut the line, and the line has since moved away from it."""
        return not self.is_whole and self._overhang(self._first_outline) < self._first_overhang - HEIGHT / 4

    def _overhang(self, outline: np.ndarray, clearance: np.ndarray = CLEARANCE) -> float:
        """Return how far an outline and its clearance stick out of the frame, in pixels of the canvas."""
        outwards = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * clearance * HEIGHT
        corners = moved(outline + outwards, self.pose)
        return float(max(-corners.min(), (corners - self.frame_size).max())) / self.stack.scale

    def carry(self, motion: np.ndarray | None) -> None:
        """Move with the camera, until the pixels say where the line is."""
        if motion is not None and motion is not NO_MOTION:
            self.drift = motion @ self.drift

    def lose(self) -> None:
        self._settle_on(None)

    def turn_to(self, corner: int, vertical: bool) -> None:
        """Overrule the votes on the way up."""
        self.layout = Vote((corner % 4, vertical))

    def follow(self, scene: Scene) -> bool:
        """Look where the line was, and then where the camera's motion would take it. Say if it stayed."""
        stack = self.stack
        if not stack.frames:
            stack.pose, self.drift = self.pose, NO_MOTION
            return False
        way = np.abs(self.quad - moved(self.outline, stack.pose)).max() / stack.scale
        stayed = stack.fit(scene, stack.pose) if way > HEIGHT / 8 or self.drift is NO_MOTION else None
        if self.drift is NO_MOTION or (stayed and stayed.correlation > CERTAIN):
            fit = stayed
        else:
            fits = filter(None, (stayed, stack.fit(scene, self.pose)))
            fit = max(fits, key=lambda each: each.correlation, default=None)
        self._settle_on(fit)
        return fit is not None and fit is stayed

    def find_at(self, scene: Scene, quad: np.ndarray) -> bool:
        """Try a detection's place, for a line that moves by itself."""
        fit = self.stack.fit(scene, shift(*(quad.mean(0) - self.quad.mean(0))) @ self.pose)
        if found := bool(fit and fit.correlation > CERTAIN and self.stack.agrees_with(fit)):
            self._settle_on(fit)
        return found

    def _settle_on(self, fit: Fit | None) -> None:
        self.fit = fit
        self.match = Match.GONE if not fit else Match.SAME if self.stack.agrees_with(fit) else Match.ALTERED
        if fit:
            self.stack.pose, self.drift = fit.pose, NO_MOTION

    def absorb(self, scene: Scene, clock: float, is_known: bool) -> None:
        """Add a frame that shows the same text."""
        stack, fit = self.stack, self.fit
        self.match, self.same_at, self._same_pose = Match.SAME, clock, self.pose
        if not stack.frames:
            stack.begin(scene)
            self._best_sharpness = stack.sharpness
        elif fit:
            stack.expect(fit)
            rests = is_known and stack.frames >= FULL_STACK and clock - self.added_at < SETTLED_PAUSE_S
            if fit.is_complete and not (rests and fit.sharpness < BETTER * stack.sharpness):
                stack.add(scene, fit)
                self.added_at = clock
                self._keep_closeup(scene, fit)
        if stack.scale > GROWTH * self._best_scale or stack.sharpness > BETTER * self._best_sharpness:
            self._best_scale = max(self._best_scale, stack.scale)
            self._best_sharpness, self.improved_at = max(self._best_sharpness, stack.sharpness), clock
        if not self.is_whole or self.is_clear(np.zeros(2)):
            self.whole_quad = self.quad

    def _keep_closeup(self, scene: Scene, fit: Fit) -> None:
        """Keep a large line's best frame. It is renewed as the stack is, so that both show one text."""
        stack = self.stack
        if stack.frames % DEPTH == 0:
            self._closeup_worth = 0
        worth = fit.sharpness * min(stack.scale, CLOSEUP)
        is_sharp = BETTER * fit.sharpness > stack.sharpness
        if stack.scale > LARGE and is_sharp and worth > BETTER * self._closeup_worth:
            self._closeup, self._closeup_worth = stack.closeup(scene), worth
        elif not self._closeup_worth:
            self._closeup = None

    def place(self, line: Line) -> tuple[np.ndarray, int]:
        """Return a detection on the canvas, in the outline's corner order, and its former first corner."""
        quad = moved(np.array(line.quad), inverse(self.pose))
        turn = nearest_turn(quad, self.outline)
        return quad[TURNS[turn]], -turn % 4

    def frames_alike(self, line: Line) -> bool:
        """Say whether a detection holds the same characters as the outline, and the canvas holds it."""
        quad = self.place(line)[0]
        ends = np.abs((quad - self.outline)[[0, 1], 0] + (quad - self.outline)[[3, 2], 0]) / 2
        beyond = np.maximum(-quad.min(0), quad.max(0) - self.stack.size) + MARGIN / 4
        return bool(ends.max() < SLACK * HEIGHT and beyond.max() < 0)

    def observe(self, line: Line, was_followed: bool, votes: bool) -> None:
        quad, turn = self.place(line)
        self.detections += 1
        if not self.is_whole and self.is_clear():  # Its last character may be new, and deserves a reading.
            self.is_whole, self.improved_at = True, self.same_at
        if was_followed:
            self.outline = self.outline + max(STEADY_GAIN, 1 / self.detections) * (quad - self.outline)
        else:
            self.drift = shift(*(np.mean(line.quad, axis=0) - self.quad.mean(0)) / 2) @ self.drift
        if votes:
            self.layout.add((turn, line.vertical), line.score)
        if line.characters is not None:
            self.characters = moved(np.reshape(line.characters, (-1, 4, 2)), inverse(self.pose))

    def upright(self, sharpening: float) -> tuple[Picture, np.ndarray]:
        """Return the stack with its text upright, and the line's corners from the text's top-left."""
        return self._turned(self.stack.picture(sharpening), self.outline)

    def portrait(self) -> tuple[Picture, np.ndarray]:
        """Return the same for people to look at, with as much detail as has been kept."""
        if self._closeup is None:
            return self.upright(0)
        return self._turned(self._closeup, CLOSEUP * self.outline)

    def _turned(self, pixels: np.ndarray, outline: np.ndarray) -> tuple[Picture, np.ndarray]:
        turn = self.layout.winner[0]
        for _ in range(turn):
            pixels, outline = (
                np.rot90(pixels),
                np.column_stack([outline[:, 1], pixels.shape[1] - outline[:, 0]]),
            )
        return Picture(np.ascontiguousarray(pixels), *pixels.shape[1::-1]), outline[TURNS[turn]]
