import io

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def flag():
    """96x64 RGB in four colours, so that no turn, flip or swap of channels leaves it as it was."""
    quarters = np.array([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (230, 230, 230)]], np.uint8)
    return Image.fromarray(quarters.repeat(32, axis=0).repeat(48, axis=1))


@pytest.fixture
def encode():
    def encode(image, kind, **options):
        file = io.BytesIO()
        image.save(file, kind, **options)
        return file.getvalue()

    return encode


@pytest.fixture
def difference():
    def difference(picture, image):
        """The mean difference in grey levels from a PIL image, whose size the picture must have."""
        expected = np.asarray(image.convert("RGB"))[..., ::-1]
        assert (picture.width, picture.height) == image.size
        return np.abs(np.atleast_3d(picture.pixels).astype(int) - expected).mean()

    return difference
