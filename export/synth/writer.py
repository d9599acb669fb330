"""Chooses the script, the words and the type of single lines."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from PIL import features

from edge_reader.errors import SettingsError
from edge_reader.scripts import script_of_text

from . import phrases
from .chance import either_sign, log_uniform, pick
from .design import Design
from .fonts import BRUSHES, FontError, faces_for
from .scripts import LATIN, SCRIPTS, Writing
from .typeset import BOLD_SYMBOLS, FULL_WIDTH, HALF_WIDTH, WIDE_LETTERS, Type, typeset
from .words import WordSource

log = logging.getLogger(__name__)

ATTEMPTS = 200
WIDEST_SPACING = 1.7
"""Character widths between the characters of one line, at most, unless it is justified."""
BRUSH_SHARE, HOLLOW_SHARE, ARC_SHARE = 0.12, 0.05, 0.04  # of the styles
WITH_SYMBOLS = re.compile("Noto S(ans|erif) CJK")
OTHER_NAMES = ("cyrillic", "greek", "thai", "arabic", "devanagari", "hebrew", "other")


def choose_scripts(names: Sequence[str]) -> tuple[Writing, ...]:
    """The named rows of the table, in the table's order, once each is known to have a font."""
    if unknown := [name for name in names if name not in SCRIPTS]:
        raise SettingsError(f"unknown script {unknown[0]!r}; choose from {', '.join(SCRIPTS)}")
    if not names:
        raise SettingsError(f"name at least one script of {', '.join(SCRIPTS)}")
    chosen = {name: script for name, script in SCRIPTS.items() if name in names}
    for name, script in chosen.items():
        if not ways_of(script):
            raise FontError(f"no installed font writes {name}: apt install {script.font_packages}")
    return tuple(chosen.values())


@cache
def ways_of(script: Writing) -> dict[Writing, float]:
    """The script and its variants, as far as this machine can draw them."""
    ways = {script: 1.0, **script.variants} if script.words else dict(script.variants)
    installed = (way for way in ways if faces_for(way.language, way.families) and way.sources)
    usable = {way: ways[way] for way in installed if not way.shaped or features.check("raqm")}
    if usable and not script.words and (missing := [way.language for way in ways if way not in usable]):
        advice = f"apt install {script.font_packages} libfribidi0"
        log.warning("%s is drawn without the languages %s: %s", script.script, ", ".join(missing), advice)
    return usable


def choose_type(rng: Random, writing: Writing, *, plain: bool = False) -> Type:
    """A `plain` type is one undistorted face, as in small print or on LEDs."""
    faces, symbols = faces_for(writing.language, writing.families), faces_for("ja", WITH_SYMBOLS)
    spare = symbols(rng) if symbols else None
    if plain or writing.families:
        return Type(faces(rng), tracking=rng.uniform(0.02, 0.12), shaped=writing.shaped, symbols=spare)
    is_brushed = rng.random() < BRUSH_SHARE * (1 if writing.square else 0.4)
    face = faces(rng)
    if is_brushed and writing.square and rng.random() < 0.5:
        face = (faces_for(writing.language, BRUSHES) or faces)(rng)
    hollow = rng.randint(2, 3) if rng.random() < HOLLOW_SHARE else 0
    weights = (-1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2) if writing.square else (-1, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4)
    start, end = sorted((rng.choice((0, 1)), rng.uniform(0.1, 0.9)))
    return Type(
        face,
        tracking=rng.choice((0, 0, rng.uniform(-0.06, 0.04), rng.uniform(0, 0.2))),
        space=log_uniform(rng, 0.2, 0.5),
        stretch=log_uniform(rng, 0.5, 1.4) if rng.random() < 0.35 else 1,
        shear=rng.uniform(0.1, 0.35) if rng.random() < 0.06 and not face.slanted else 0,
        embolden=rng.randint(1, 2) if hollow else rng.choice(weights),
        shaped=writing.shaped,
        hollow=hollow,
        brush=rng.getrandbits(32) if is_brushed and rng.random() < 0.6 else 0,
        hand=rng.getrandbits(32) if rng.random() < (0.5 if is_brushed else 0.06) else 0,
        latin=faces_for("en")(rng) if writing.square and rng.random() < 0.5 else None,
        symbols=spare,
        forms=_forms(rng, writing),
        kerned=writing.square and rng.random() < 0.3,
        smaller=(start, end, rng.uniform(0.55, 0.9) if rng.random() < 0.12 else 1),
        arc=either_sign(rng, 0.4, 1.7) if rng.random() < ARC_SHARE else 0,
    )


def _forms(rng: Random, writing: Writing) -> dict[str, str]:
    is_japanese = writing.language == "ja"
    shares = (
        (BOLD_SYMBOLS, 0.25),
        (FULL_WIDTH, 0.6 * (writing.script in ("han", "kana"))),
        (WIDE_LETTERS, 0.12 * is_japanese),
        (HALF_WIDTH, 0.08 * is_japanese),
    )
    return {key: form for forms, share in shares if rng.random() < share for key, form in forms.items()}


def spaced_out(style: Type, writing: Writing, spacing: float, *, vertical: bool) -> Type:
    """`spacing` is the gap between characters, in character widths."""
    # Side bearings already leave a little of the gap.
    tracking = spacing if vertical else max(0, spacing * (0.86 if writing.square else 0.55) - 0.1)
    return replace(style, tracking=tracking, vertical=vertical, shear=0, arc=0, forms={}, smaller=(0, 0, 1))


class Writer:
    """Writes the lines of one sign, which mostly keeps to one style for each script."""

    def __init__(self, rng: Random, scripts: Sequence[Writing], *, plain: bool = False) -> None:
        self.rng = rng
        self.scripts = scripts
        self.plain = plain
        self._latin = next((script for script in scripts if script.script == "latin"), LATIN)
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
        words: int = 0,
        source: WordSource | None = None,
        longest: int = 80,
        spacing: float | None = None,
        vertical: bool = False,
        number: WordSource | None = None,
        is_alone: bool = False,
    ) -> Design:
        """`spacing` is the gap between characters, in character widths; it makes the line one run of them.

        With `number`, the line has one beside its words. Only a line that `is_alone` has room for an arc.
        """
        rng, way = self.rng, self._way(script, is_spaced=spacing is not None)
        if way not in self._styles or (not self.plain and rng.random() < 0.15):
            self._styles[way] = choose_type(rng, way, plain=self.plain)
        for _ in range(ATTEMPTS):
            style = replace(self._styles[way], size=size, arc=self._styles[way].arc * is_alone)
            if spacing is None or way.shaped:
                text = source(rng) if source else phrases.phrase(rng, way, words, number, self._latin)
            else:
                text = "".join(filter(str.isalnum, source(rng) if source else phrases.words(rng, way, words)))
                text = text.upper() if vertical or rng.random() < 0.75 else text
                style = spaced_out(style, way, spacing, vertical=vertical)
                if len(text) < 2:
                    continue
            text = text[:longest].strip()
            # Kanji without kana are Han, and a word that is cut short may leave only its number.
            if script_of_text(text) not in (OTHER_NAMES if script.script == "other" else (script.script,)):
                continue
            if design := typeset(text, script.script, style):
                return design
            self._styles[way] = choose_type(rng, way, plain=self.plain)
        raise FontError(f"the installed fonts lack {way.script} letters: apt install {way.font_packages}")

    def _way(self, script: Writing, *, is_spaced: bool) -> Writing:
        """One sign keeps to one language, as far as it can."""
        ways = ways_of(script)
        if any(other.script == "cyrillic" for other in self.scripts):
            ways = {way: weight for way, weight in ways.items() if way.language != "ru"} or ways
        if is_spaced:
            ways = {way: weight for way, weight in ways.items() if not way.shaped} or ways
        if self._ways.get(script) not in ways:
            self._ways[script] = pick(self.rng, ways)
        return self._ways[script]
