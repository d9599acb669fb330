"""The bundled pictures, which are drawn and show no real place."""

from pathlib import Path

PICTURE = Path(__file__).with_name("sign.jpg")
"""A station's sign, with its labels beside it in `sign.txt`."""
NAMES = Path(__file__).with_name("names.csv")
"""That station's name, as an operator's own glossary would give it."""
SAMPLE = Path(__file__).with_name("sample.jpg")
"""For the kiosk's page: two signs whose words are all in the bundled glossary."""
