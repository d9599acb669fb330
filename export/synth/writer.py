"""Makes up single lines: their script, words and type."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from PIL import features

from edge_reader.errors import SettingsError
from edge_reader.scripts import script_of_text

from .chance import log_uniform, pick
from .design import Design
from .fonts import KOREAN_MAKERS, NOT_FOR_TEXT, Face, FontError, find_faces
from .scripts import DIGIT, SCRIPTS, WordSource, Writing
from .typeset import Type, typeset
from .words import Numbers, WordList, looks_latin

log = logging.getLogger(__name__)

ATTEMPTS = 200
WIDEST_SPACING = 1.7
"""Character widths between the characters of one line, at most, unless it is justified."""
BRUSHES = re.compile("Brush|Kouzan|Kai\\b|Gungseo|Pen\\b|Kaushan|Yuji|Dokdo|Potta|Ma Shan|Zhi Mang")
BRUSH_SHARE, HOLLOW_SHARE = 0.13, 0.06  # of the styles
NUMBERED_SHARE, LATIN_SHARE, ENDING_SHARE = 0.1, 0.05, 0.35  # of the phrases, and the last of the words
SHORT_NUMBERS = Numbers(("N", "N", "N#", "N#", "N##", "N-N", "N###"))


def choose_scripts(names: Sequence[str]) -> tuple[Writing, ...]:
    """The named rows of the table, in the table's order, once each is known to have a font."""
    if unknown := [name for name in names if name not in SCRIPTS]:
        raise SettingsError(f"unknown script {unknown[0]!r}; choose from {', '.join(SCRIPTS)}")
    if not names:
        raise SettingsError(f"name at least one script of {', '.join(SCRIPTS)}")
    chosen = {name: script for name, script in SCRIPTS.items() if name in names}
    for name, script in chosen.items():
        if not _ways(script):
            raise FontError(f"no installed font writes {name}: apt install {script.font_packages}")
        for way in _ways(script):
            _sources(way)
    return tuple(chosen.values())


@cache
def _faces(script: Writing) -> dict[Face, float]:
    if script.families:
        return {
            face: weight for face, weight in find_faces("").items() if re.match(script.families, face.family)
        }
    return {
        face: weight
        for face, weight in find_faces(f":lang={script.language}").items()
        if not NOT_FOR_TEXT.search(f"{face.family} {Path(face.path).name}")
        and not (script.language == "ja" and KOREAN_MAKERS.match(face.family))
    }


@cache
def _ways(script: Writing) -> dict[Writing, float]:
    """The script and its variants, as far as this machine can draw them."""
    ways = {script: 1.0, **script.variants} if script.words else dict(script.variants)
    usable = {
        way: weight
        for way, weight in ways.items()
        if _faces(way) and (not way.shaped or features.check("raqm"))
    }
    if usable and not script.words and (missing := [way.language for way in ways if way not in usable]):
        log.warning(
            "%s is drawn without the languages %s: apt install %s libfribidi0",
            script.script,
            ", ".join(missing),
            script.font_packages,
        )
    return usable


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
        self._ways: dict[Writing, Writing] = {}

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
        number: WordSource | None = None,
    ) -> Design:
        """`spacing` is the gap between characters, in character widths; it makes the line one run of them.

        With `number`, the line has one beside its words.
        """
        way = self._way(script, is_spaced=spacing is not None)
        if way not in self._styles or (not self.plain and self.rng.random() < 0.15):
            self._styles[way] = self._style(way)
        for _ in range(ATTEMPTS):
            text = source(self.rng) if source else self._phrase(way, words)
            if not source and spacing is None and script is not DIGIT:
                text = self._with_extras(way, text, number)
            style = replace(self._styles[way], size=size)
            if spacing is not None and not way.shaped:
                text = "".join(filter(str.isalnum, text))
                text = text.upper() if vertical or self.rng.random() < 0.75 else text
                # Side bearings already leave a little of the gap.
                tracking = spacing if vertical else max(0, spacing * (0.86 if script.square else 0.55) - 0.1)
                style = replace(style, tracking=tracking, vertical=vertical, shear=0)
                if len(text) < 2:
                    continue
            text = text[:longest].strip()
            if not _shows_script(text, script):
                continue
            if design := typeset(text, script.label, style):
                return design
            self._styles[way] = self._style(way)
        raise FontError(
            f"the installed fonts lack {script.label} letters: apt install {script.font_packages}"
        )

    def _way(self, script: Writing, *, is_spaced: bool) -> Writing:
        """One sign keeps to one language, as far as it can."""
        ways = _ways(script)
        if any(other.script == "cyrillic" for other in self.scripts):
            ways = {way: weight for way, weight in ways.items() if way.language != "ru"} or ways
        if is_spaced:
            ways = {way: weight for way, weight in ways.items() if not way.shaped} or ways
        if self._ways.get(script) not in ways:
            self._ways[script] = pick(self.rng, ways)
        return self._ways[script]

    def _with_extras(self, script: Writing, text: str, number: WordSource | None) -> str:
        """A number, or a Latin word among square characters, is part of the line."""
        rng, chance = self.rng, self.rng.random()
        if number:
            extra = number(rng)
        elif chance < NUMBERED_SHARE:
            extra = SHORT_NUMBERS(rng)
            extra += rng.choice(script.counters) if script.counters and rng.random() < 0.5 else ""
        elif chance < NUMBERED_SHARE + LATIN_SHARE and script.square:
            extra = self._phrase(SCRIPTS["latin"], 1)[:6]
        else:
            return text
        space = " " if not script.square or rng.random() < 0.6 else ""
        return space.join([text, extra][:: rng.choice((1, 1, -1))])

    def _phrase(self, script: Writing, count: int | None) -> str:
        rng = self.rng
        count = 1 if script.script == "digit" else count or rng.choice(script.word_counts)
        words = [pick(rng, _sources(script))(rng) for _ in range(count)]
        if script.endings:
            words = [word + rng.choice(script.endings) * (rng.random() < ENDING_SHARE) for word in words]
        if script.punctuation and rng.random() < 0.04 * count:
            words[rng.randrange(count)] += rng.choice(script.punctuation)
        space = script.space if not script.square or rng.random() < 0.85 else " " * (not script.space)
        return pick(rng, {str.upper: 4, str.title: 4, str.capitalize: 1, str.lower: 1.2})(space.join(words))

    def _style(self, script: Writing) -> Type:
        rng = self.rng
        faces = _faces(script)
        if self.plain or script.families:
            return Type(pick(rng, faces), tracking=rng.uniform(0.02, 0.12), shaped=script.shaped)
        is_brushed = rng.random() < BRUSH_SHARE * (1 if script.square else 0.4)
        if is_brushed and rng.random() < 0.7:
            faces = {face: weight for face, weight in faces.items() if BRUSHES.search(face.family)} or faces
        face = pick(rng, faces)
        hollow = rng.randint(2, 3) if rng.random() < HOLLOW_SHARE else 0
        return Type(
            face,
            tracking=rng.choice((0, 0, rng.uniform(-0.05, 0.05), rng.uniform(0, 0.2))),
            space=rng.uniform(0.22, 0.42),
            stretch=log_uniform(rng, 0.65, 1.4) if rng.random() < 0.3 else 1,
            shear=rng.uniform(0.1, 0.28) if rng.random() < 0.04 and not face.slanted else 0,
            embolden=rng.randint(1, 2) if hollow or rng.random() < 0.15 else 0,
            shaped=script.shaped,
            hollow=hollow,
            brush=rng.getrandbits(32) if is_brushed and rng.random() < 0.6 else 0,
            hand=rng.getrandbits(32) if rng.random() < (0.5 if is_brushed else 0.03) else 0,
        )


def _shows_script(text: str, script: Writing) -> bool:
    """Kanji without kana are Han, and a word that is cut short may leave only its number."""
    if script.script == "other":
        return not looks_latin(text)
    return script_of_text(text) == script.script
