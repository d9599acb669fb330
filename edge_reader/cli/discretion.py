"""Keeps the secrets on a command line out of the messages that quote it."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

HIDDEN = "..."


def discreet(message: str, words: Sequence[str]) -> str:
    """Return the message with each address among `words` cut down to its host, however it is quoted."""
    values = (re.sub(r"^(--[\w-]+=|-\w=?)", "", word) for word in words)
    for value in sorted((value for value in values if ":" in value), key=len, reverse=True):
        from ..live.capture.addresses import SCHEME, is_address, without_secrets  # `live` is slow to load.

        if is_address(value):
            # A path loses its double slashes, and an error may name only a folder of it.
            login = SCHEME.sub("", value.strip(), 1).rpartition("@")[0]
            message = _replaced(message, [value, str(Path(value))], without_secrets(value.strip()))
            message = _replaced(message, [f"{login}@"], "") if login else message
    return message


def _replaced(message: str, texts: Sequence[str], replacement: str) -> str:
    forms = (form for text in texts for form in (text, repr(text)[1:-1]))
    return re.sub("|".join(map(re.escape, forms)), lambda _: replacement, message, flags=re.IGNORECASE)


class DiscreetParser(argparse.ArgumentParser):
    """Parses `words`. The value of a flag that it does not know may be a token, so no error shows that."""

    def __init__(self, *, words: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        self._words = words

    def parse(self) -> argparse.Namespace:
        args, strays = self.parse_known_args(self._words)
        if strays:
            shown = (
                HIDDEN if before.startswith("-") and not word.startswith("--") else word
                for before, word in zip(["", *strays], strays, strict=False)
            )
            self.error(f"unrecognized arguments: {' '.join(shown)}")
        return args

    def error(self, message: str) -> NoReturn:
        for word in self._words:
            if flag := re.match(r"--?[\w-]+=", word):
                message = message.replace(word, flag.group() + HIDDEN)
        super().error(discreet(message, self._words))
