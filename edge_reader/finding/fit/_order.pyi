from collections.abc import Sequence

from ...result import Quad

def order_quads(
    quads: Sequence[Quad], is_vertical: Sequence[bool], is_number: Sequence[bool]
) -> list[int]: ...
