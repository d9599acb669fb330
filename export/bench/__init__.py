"""Time and memory. A time means something only beside the peer's from the same run."""
