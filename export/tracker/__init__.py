"""Fits the score by which the tracker tells a changed line from one that only looks different."""
