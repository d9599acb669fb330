"""What lines say: the glossary and romanisation."""

from .explainer import Explainer
from .romanization import romanize

__all__ = ["Explainer", "romanize"]
