from collections.abc import Iterable, Sequence

from ..images import Picture
from ._outlines import Outlines

def link_lines(lines: Outlines, is_number: Sequence[bool], picture: Picture | None) -> list[list[int]]: ...
def join_groups(groups: Sequence[Sequence[int]], pairs: Iterable[tuple[int, int]]) -> list[list[int]]: ...
