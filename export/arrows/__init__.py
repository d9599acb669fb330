"""Trains the small network that tells arrows from other shapes, and says where they point."""
