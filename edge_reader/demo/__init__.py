"""The bundled demo picture: a drawn station sign, with its labels beside it in `sign.txt`."""

from pathlib import Path

PICTURE = Path(__file__).with_name("sign.jpg")
