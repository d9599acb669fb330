"""Proposes lines from neighbouring blobs."""
