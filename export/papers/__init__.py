"""Milevskiy's own measures (chapter 7), and what each part of the method is worth."""
