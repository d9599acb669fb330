from datetime import UTC, datetime

import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from edge_reader.images import load_picture


def exif_with(group, tags):
    exif = Image.Exif()
    exif[group] = tags
    return exif.tobytes()


@pytest.mark.parametrize(
    ("latitude", "longitude", "position"),
    [
        (("N", (37, 33, 36)), ("E", (126, 58, 12)), (37.56, 126.97)),
        (("S", (33, 27, 0)), ("W", (70, 39, 0)), (-33.45, -70.65)),
        (("N", (0, 0, 0)), ("E", (0, 0, 0)), None),
        (("N", (IFDRational(0, 0),) * 3), ("E", (IFDRational(0, 0),) * 3), None),
        (("N", (95, 0, 0)), ("E", (10, 0, 0)), None),
    ],
)
@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "TIFF"])
def test_a_position_has_its_sign_and_no_fix_is_none(kind, latitude, longitude, position, flag, encode):
    names = GPS.GPSLatitudeRef, GPS.GPSLatitude, GPS.GPSLongitudeRef, GPS.GPSLongitude
    exif = exif_with(IFD.GPSInfo, dict(zip(names, latitude + longitude, strict=True)))
    assert load_picture(encode(flag, kind, exif=exif)).position == position


@pytest.mark.parametrize(
    ("clock", "zone", "expected"),
    [
        ("2024:05:01 09:30:00", "+09:00", datetime(2024, 5, 1, 0, 30, tzinfo=UTC).timestamp()),
        ("2024:05:01 09:30:00", "   :  ", datetime(2024, 5, 1, 9, 30).timestamp()),
        ("0000:00:00 00:00:00", "", None),
        ("0001:01:01 00:00:00", "+09:00", None),
        ("9999:12:31 23:59:59", "-09:00", None),
    ],
)
def test_the_time_taken_honours_its_zone(clock, zone, expected, flag, encode):
    exif = exif_with(IFD.Exif, {Base.DateTimeOriginal: clock, Base.OffsetTimeOriginal: zone})
    assert load_picture(encode(flag, "JPEG", exif=exif)).taken == expected


@pytest.mark.parametrize(
    ("zone", "fix", "hours"), [("-03:30", (0, 30, 0), -3.5), ("", (0, 29, 20), 9), ("", (0, 23, 0), None)]
)
def test_the_offset_comes_from_the_file_or_from_a_fresh_gps_fix(zone, fix, hours, flag, encode):
    exif = Image.Exif()
    exif[IFD.Exif] = {Base.DateTimeOriginal: "2024:05:01 09:30:00", Base.OffsetTimeOriginal: zone}
    exif[IFD.GPSInfo] = {GPS.GPSDateStamp: "2024:05:01", GPS.GPSTimeStamp: fix}
    picture = load_picture(encode(flag, "JPEG", exif=exif.tobytes()))
    own = datetime(2024, 5, 1, 9, 30).astimezone().utcoffset().total_seconds()
    assert picture.utc_offset == (own if hours is None else hours * 3600)
    assert picture.taken + picture.utc_offset == datetime(2024, 5, 1, 9, 30, tzinfo=UTC).timestamp()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("exif", [b"Exif\0\0nonsense", b"Exif\0\0II*\0\x08\0\0\0\xff\xff"])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_damaged_exif_does_not_cost_the_picture(kind, exif, flag, encode, difference):
    picture = load_picture(encode(flag, kind, exif=exif))
    assert difference(picture, flag) < 4 and picture.position is None
