from PIL import Image

from edge_reader.images import loading
from edge_reader_export.recogniser.photos import load_photos


def test_a_label_stays_on_its_text_in_a_photo_that_is_loaded_at_half_size(tmp_path, monkeypatch):
    for limit in ("FULL_SIZE_PIXELS", "DETECTION_AREA"):
        monkeypatch.setattr(loading, limit, 200 * 150)
    photo = Image.new("L", (400, 300))
    photo.paste(255, (100, 100, 200, 130))
    photo.save(tmp_path / "a.png")
    (tmp_path / "a.txt").write_text("100,100,200,100,200,130,100,130,Latin,Exit\n")
    (crop,) = load_photos([tmp_path]).crops
    (left, top), (right, bottom) = crop.quad[::2].astype(int)
    assert (right - left, bottom - top) == (50, 15)
    assert crop.pixels[top:bottom, left:right].min() == 255
