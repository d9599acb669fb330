"""Scans again the places in a large picture that promise text too small for the working size."""
