"""Mends the lines that finding cut short, missed or took the wrong way, by what has been read of them."""
