"""Finds the blobs of a picture: connected patches of ink, which may be characters or parts of them."""
