"""Labelled signs and single lines, drawn from the system's fonts. Both networks learn from these.

`phrases` makes up a text, `writer` chooses its type, `typeset` sets it as a `Design`, and `boards` paints
that. For the finder, `layouts` arranges several lines, `scenes` stands their boards before a background and
`dataset` saves the picture. For the recogniser, `strips` cuts one line out. `camera` then spoils either.
"""
