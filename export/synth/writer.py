"""Makes up single lines: their script, words and type."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from edge_reader.errors import SettingsError

from .chance import log_uniform, pick
from .design import Design
from .fonts import Face, FontError, find_faces
from .scripts import DIGIT, SCRIPTS, WordSource, Writing
from .typeset import Type, typeset
from .words import WordList

ATTEMPTS = 200
WIDEST_SPACING = 1.7
"""Character widths between the characters of one line, at most."""


def choose_scripts(names: Sequence[str]) -> tuple[Writing, ...]:
    """The named rows of the table, in the table's order, once each is known to have a font."""
    if unknown := [name for name in names if name not in SCRIPTS]:
        raise SettingsError(f"unknown script {unknown[0]!r}; choose from {', '.join(SCRIPTS)}")
    if not names:
        raise SettingsError(f"name at least one script of {', '.join(SCRIPTS)}")
    chosen = {name: script for name, script in SCRIPTS.items() if name in names}
    for name, script in chosen.items():
        if not _faces(script):
            raise FontError(f"no installed font writes {name}: apt install {script.font_packages}")
        _sources(script)
    return tuple(chosen.values())


def _faces(script: Writing) -> dict[Face, float]:
    return find_faces(f":lang={script.language}")


@cache
def _sources(script: Writing) -> dict[WordSource, float]:
    return {
        source: weight
        for source, weight in script.words.items()
        if not isinstance(source, WordList) or source.installed()
    }


class Writer:
    """Writes the lines of one sign, which mostly keeps to one style for each script."""

    def __init__(self, rng: Random, scripts: Sequence[Writing], *, plain: bool = False) -> None:
        self.rng = rng
        self.scripts = scripts
        self.plain = plain  # One undistorted face a script, as in small print or on LEDs.
        self._styles: dict[Writing, Type] = {}

    def script(self, *, unlike: Collection[Writing] = ()) -> Writing:
        """A script other than those of `unlike`, if there is one."""
        others = [script for script in self.scripts if script not in unlike] or self.scripts
        return pick(self.rng, {script: script.share for script in others})

    def mixed(self, count: int, *, unlike: Collection[Writing] = ()) -> list[Writing]:
        """Scripts that differ from each other, for as long as there are any."""
        chosen: list[Writing] = []
        for _ in range(count):
            used = [*unlike, *chosen]
            chosen.append(self.script(unlike=unlike if set(used) >= set(self.scripts) else used))
        return chosen

    def square_script(self) -> Writing:
        return pick(self.rng, {script: 5 * script.share if script.square else 1 for script in self.scripts})

    def line(
        self,
        script: Writing,
        size: float = 1.0,
        *,
        words: int | None = None,
        source: WordSource | None = None,
        longest: int = 80,
        spacing: float | None = None,
        vertical: bool = False,
    ) -> Design:
        """`spacing` is the gap between characters, in character widths; it makes the line one run of them."""
        for attempt in range(ATTEMPTS):
            text = source(self.rng) if source else self._phrase(script, words)
            if script not in self._styles or attempt or (not self.plain and self.rng.random() < 0.15):
                self._styles[script] = self._style(script)
            style = replace(self._styles[script], size=size)
            if spacing is not None:
                text = "".join(filter(str.isalnum, text))
                text = text.upper() if vertical or self.rng.random() < 0.75 else text
                # Side bearings already leave a little of the gap.
                tracking = spacing if vertical else max(0, spacing * (0.86 if script.square else 0.55) - 0.1)
                style = replace(style, tracking=tracking, vertical=vertical, shear=0)
                if len(text) < 2:
                    continue
            if design := typeset(text[:longest].strip(), script.label, style):
                return design
        raise FontError(
            f"the installed fonts lack {script.label} letters: apt install {script.font_packages}"
        )

    def _phrase(self, script: Writing, count: int | None) -> str:
        rng = self.rng
        count = 1 if script is DIGIT else count or rng.choice(script.word_counts)
        words = [pick(rng, _sources(script))(rng) for _ in range(count)]
        if script.punctuation and rng.random() < 0.04 * count:
            words[rng.randrange(count)] += rng.choice(script.punctuation)
        space = script.space if not script.square or rng.random() < 0.85 else " " * (not script.space)
        return pick(rng, {str.upper: 4, str.title: 4, str.capitalize: 1, str.lower: 1.2})(space.join(words))

    def _style(self, script: Writing) -> Type:
        rng = self.rng
        face = pick(rng, _faces(script))
        if self.plain:
            return Type(face, tracking=rng.uniform(0.02, 0.12))
        return Type(
            face,
            tracking=rng.choice((0, 0, rng.uniform(-0.05, 0.05), rng.uniform(0, 0.2))),
            space=rng.uniform(0.22, 0.42),
            stretch=log_uniform(rng, 0.65, 1.4) if rng.random() < 0.3 else 1,
            shear=rng.uniform(0.1, 0.28) if rng.random() < 0.04 and not face.slanted else 0,
            embolden=rng.randint(1, 2) if rng.random() < 0.15 else 0,
        )
