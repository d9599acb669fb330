"""Accuracy on labelled folders: the figures, where lines are lost, and the misses to look at."""
