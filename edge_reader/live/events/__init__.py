"""What happens on a board: rows that come, go and change, and messages that scroll."""
