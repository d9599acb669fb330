"""How lines lie together: signs, rows, arrows and reading order."""

from ._links import join_groups
from .arrows import ArrowFinder
from .directions import give_directions
from .signs import arrange, group_lines, make_signs

__all__ = ["ArrowFinder", "arrange", "give_directions", "group_lines", "join_groups", "make_signs"]
