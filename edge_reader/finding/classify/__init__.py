"""Describes each blob, and asks AdaBoost which script it is in, if any."""
