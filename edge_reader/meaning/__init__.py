"""What lines and signs say: their words, their meaning and their romanisation."""

from .explainer import Explainer
from .explanation import Explanation, explain, romanize

__all__ = ["Explainer", "Explanation", "explain", "romanize"]
