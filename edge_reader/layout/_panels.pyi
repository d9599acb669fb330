from ..images import Picture
from ..result import Quad
from ._outlines import Outlines

def lines_on_panel(
    lines: Outlines, picture: Picture, quad: Quad
) -> list[tuple[int, float, float, float, bool]]: ...
