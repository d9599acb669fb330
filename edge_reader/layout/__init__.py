"""How lines lie together: signs, rows, arrows and reading order."""

from .signs import arrange, group_lines, make_signs

__all__ = ["arrange", "group_lines", "make_signs"]
