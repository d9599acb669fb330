"""The character model: counts of four characters running, which steer the search towards real words."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ._decode import NATS, CharacterModel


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

    def steered(self, steering: Steering, space: int) -> CharacterModel:
        """`space` is the class of the space, which is taken to stand before a line."""
        rarity = NATS * self.chances[np.searchsorted(self.keys, self.symbols.astype(np.uint64))]
        bonuses = (steering.length + steering.commonness * rarity).astype(np.float32)
        changes = (steering.change * self.changes).astype(np.float32)
        return CharacterModel(
            self.keys, self.chances, self.backoffs, self.symbols, self.groups, changes, bonuses,
            steering.context, int(self.symbols[space]),
        )  # fmt: skip
