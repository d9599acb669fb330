"""What lines make up and what they say: signs, the glossary and romanisation."""

from .explainer import Explainer
from .romanization import romanize
from .signs import arrange, group_lines, make_signs

__all__ = ["Explainer", "arrange", "group_lines", "make_signs", "romanize"]
