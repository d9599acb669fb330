"""The character model: counts of four characters running, which steer the search towards real words.

Beside it, the national character sets keep a line and its sign to the forms of one language.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..scripts import Script, script_of_character
from ._search import NATS, CharacterModel

LANGUAGES = (
    ("gb2312", b"\xff", Script.HAN),
    ("big5", b"\xc9", Script.HAN),
    ("euc_jp", b"\xd0", Script.KANA),
    ("euc_kr", b"\xca", Script.HANGUL),
)
"""Simplified and traditional Chinese, Japanese and Korean. Each has its national character set, the code from
which that holds only seldom used characters, and its own script."""
FOREIGN_FORM, SELDOM_FORM = 3.0, 1.0
"""Nats against a character that a language does not have, and against one that it seldom uses."""
MOST_IN_A_CODE = 0.5
"""The most nats against a digit beside a capital or a digit. No list of words has the codes of rooms."""
ANY_LANGUAGE = (0.0,) * len(LANGUAGES)


@dataclass(frozen=True, slots=True)
class Steering:
    """How much the character model counts beside the network. Training fits these."""

    context: float = 0.4
    """The weight of a character's log chance after those before it."""
    commonness: float = 0.35
    """The weight, taken off, of its log chance anywhere. The network has learnt much of that already."""
    change: float = 0.2
    """The weight of the odds that one group of characters, such as capitals or Hangul, follows another."""
    length: float = 0.4
    """Nats for each character, to make up for what the others take."""


@dataclass(frozen=True, slots=True)
class Grams:
    """An n-gram model in backoff form. A key packs up to four symbols, 16 bits each, the last one lowest."""

    keys: np.ndarray
    """uint64, ascending."""
    chances: np.ndarray
    """uint8: the log chance of a key's last symbol after its others, in steps of -NATS."""
    backoffs: np.ndarray
    """uint8: the cost of a symbol that was not seen after the key, in the same steps."""
    symbols: np.ndarray
    """uint16, from 1: each class's symbol. A letter's cases share one, and so do all digits."""
    groups: np.ndarray
    """uint8: each class's group. Spaces and punctuation are group 0, which also stands before a line."""
    changes: np.ndarray
    """(groups, groups) float32: nats, at most 0, for a character of the second after one of the first."""

    @classmethod
    def load(cls, path: Path) -> Grams:
        with np.load(path) as file:
            arrays = dict(file)
        return cls(keys=np.cumsum(arrays.pop("key_steps").T.copy().view("<u8")), **arrays)

    def save(self, path: Path) -> None:
        # Differences, byte by byte, compress to less than half of what the keys would.
        steps = np.diff(self.keys, prepend=np.uint64(0)).astype("<u8").view(np.uint8).reshape(-1, 8).T.copy()
        others = {
            name: getattr(self, name) for name in ("chances", "backoffs", "symbols", "groups", "changes")
        }
        np.savez_compressed(path, key_steps=steps, **others)

    def steered(self, steering: Steering, alphabet: str, in_a_code: float = MOST_IN_A_CODE) -> CharacterModel:
        rarity = NATS * self.chances[np.searchsorted(self.keys, self.symbols.astype(np.uint64))]
        bonuses = (steering.length + steering.commonness * rarity).astype(np.float32)
        changes = (steering.change * self.changes).astype(np.float32)
        floors = np.full_like(changes, -np.inf)
        for pair in ("A0", "0A", "00"):
            if all(each in alphabet for each in pair):
                floors[tuple(self.groups[alphabet.index(each)] for each in pair)] = -in_a_code
        return CharacterModel(self, alphabet, changes, floors, bonuses, steering.context)


@lru_cache(1 << 14)
def character_costs(character: str) -> tuple[float, ...]:
    """The nats against a character in each of LANGUAGES."""

    def cost(encoding: str, seldom_from: bytes, own: Script) -> float:
        if script is not Script.HAN:
            return FOREIGN_FORM * (script is not own)
        code = character.encode(encoding, "ignore")
        return SELDOM_FORM * (code >= seldom_from) if len(code) == 2 else FOREIGN_FORM

    if (script := script_of_character(character)) not in (Script.HAN, Script.KANA, Script.HANGUL):
        return ANY_LANGUAGE
    costs = [cost(*language) for language in LANGUAGES]
    return tuple(each - min(costs) for each in costs)
