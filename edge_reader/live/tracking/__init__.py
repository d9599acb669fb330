"""Follows lines from frame to frame."""
