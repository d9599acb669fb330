"""Labelled pictures of signs, drawn from the system's fonts.

A picture is made in this order: `layouts` arranges text and pictograms into a `Design`, `boards` paints
it, `scenes` stands several boards before a background, `camera` spoils the picture, and `dataset` saves it.
"""
