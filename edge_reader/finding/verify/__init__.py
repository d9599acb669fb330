"""Looks at the pixels along each proposal, and keeps the lines that are really there."""
