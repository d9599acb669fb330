"""Chooses among the verified lines by minimising one energy, and puts them in reading order."""
