"""Trains the recogniser. `run.py` has the steps in order."""
