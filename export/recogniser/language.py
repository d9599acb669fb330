"""Counts the character model's n-grams in made-up lines of real words."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

import numpy as np

from edge_reader.reading._search import NATS, ORDER
from edge_reader.reading.language import Grams

DISCOUNT = 0.85
MOST_GRAMS = 650_000
BITS = np.uint64(16)
GROUPS = ("mark", "digit", "capital", "small", "HANGUL", "CJK", "HIRAGANA", "KATAKANA")
ORDINARY_SURPRISE, MOST_SURPRISE = 2.0, 6.0
"""Nats. A change of group is free up to the first, so that only odd ones cost, such as Han to Hangul."""


def group_of(character: str) -> int:
    if not character.isalpha():
        return GROUPS.index("digit" if character.isdigit() else "mark")
    if character.isupper() or character.islower():
        return GROUPS.index("capital" if character.isupper() else "small")
    name = unicodedata.name(character, "")
    return next((k for k, group in enumerate(GROUPS) if name.startswith(group)), GROUPS.index("CJK"))


def count_grams(lines: Sequence[str], alphabet: str, most: int = MOST_GRAMS) -> Grams:
    """Absolute discounting, interpolated. An n-gram that tells little leaves its share to shorter ones."""
    index = {character: k for k, character in enumerate(alphabet)}
    symbols = np.array(
        [1 + index.get("0" if c.isdigit() else c.lower(), index[c]) for c in alphabet], np.uint16
    )
    groups = np.array([group_of(c) for c in alphabet], np.uint8)
    classes = np.array([index.get(c, -1) for line in lines for c in f"\n {line}"])
    stream = np.where(classes < 0, 0, symbols[classes]).astype(np.uint64)

    keys = np.unique(symbols).astype(np.uint64)
    seen = np.bincount(stream.astype(int), minlength=len(alphabet) + 1)[keys] + 1.0
    levels = [(keys, seen / seen.sum(), np.ones(len(keys)))]
    running, is_whole = stream, stream > 0
    for length in range(2, ORDER + 1):
        running, is_whole = (
            running[:-1] << BITS | stream[length - 1 :],
            is_whole[:-1] & (stream[length - 1 :] > 0),
        )
        keys, counts = np.unique(running[is_whole], return_counts=True)
        contexts, context = np.unique(keys >> BITS, return_inverse=True)
        totals = np.bincount(context, counts)
        shorter_keys, shorter_chances, backoffs = levels[-1]
        # A key can be kept only if its beginning and its end were.
        ends, has_end = _find(shorter_keys, keys & np.uint64((1 << 16 * (length - 1)) - 1))
        beginnings, has_beginning = _find(shorter_keys, contexts)
        own = (counts - DISCOUNT) / totals[context]
        worth = np.where(has_end & has_beginning[context], counts * np.log1p(own / shorter_chances[ends]), 0)
        room = (
            (most - sum(len(level[0]) for level in levels))
            // (ORDER + 1 - length)
            * (1 + (length < ORDER) / 3)
        )
        kept = worth > (np.sort(worth)[-int(room)] if room < len(worth) else 0)
        spare = 1 - np.bincount(context, own * kept)
        backoffs[beginnings[has_beginning]] = spare[has_beginning]
        levels.append((keys[kept], (own + spare[context] * shorter_chances[ends])[kept], np.ones(kept.sum())))

    keys, chances, backoffs = map(np.concatenate, zip(*levels, strict=True))
    return Grams(
        keys,
        _as_bytes(chances),
        _as_bytes(backoffs),
        symbols,
        groups,
        _changes(groups[classes[classes >= 0]]),
    )


def extended(grams: Grams, alphabet: str) -> Grams:
    """The same counts for a longer alphabet. Each further character is as rare as the rarest known one."""
    further = np.arange(len(grams.symbols), len(alphabet))
    at = int(np.searchsorted(grams.keys, np.uint64(1) << BITS))
    return Grams(
        np.insert(grams.keys, at, (further + 1).astype(np.uint64)),
        np.insert(grams.chances, at, np.full(len(further), grams.chances[:at].max())),
        np.insert(grams.backoffs, at, np.zeros(len(further), np.uint8)),
        np.append(grams.symbols, (further + 1).astype(np.uint16)),
        np.append(grams.groups, np.array([group_of(alphabet[k]) for k in further], np.uint8)),
        grams.changes,
    )


def _find(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return places, keys[places] == wanted


def _as_bytes(chances: np.ndarray) -> np.ndarray:
    return np.rint(-np.log(chances) / NATS).clip(0, 255).astype(np.uint8)


def _changes(groups: np.ndarray) -> np.ndarray:
    pairs = np.ones((len(GROUPS),) * 2)
    np.add.at(pairs, (groups[:-1], groups[1:]), 1)
    odds = np.log(pairs * pairs.sum() / pairs.sum(axis=0) / pairs.sum(axis=1, keepdims=True))
    changes = (odds + ORDINARY_SURPRISE).clip(-MOST_SURPRISE, 0).astype(np.float32)
    changes[0] = changes[:, 0] = 0  # Anything may stand beside a space or a mark.
    return changes
