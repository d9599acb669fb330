"""Compares the blob sources, on clean and on damaged pictures."""
