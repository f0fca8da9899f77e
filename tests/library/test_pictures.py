"""The size of a picture, which decides how much memory its scan is given."""

import io

from PIL import Image
from scan_command import reports_of

FORMS = {
    "a.png": {},
    "a.gif": {},
    "a.bmp": {},
    "a.jpg": {"exif": b"Exif\0\0\xff\xc0\0\x11\x08\0\1\0\1"},
    "progressive.jpg": {"progressive": True},
    "a.tiff": {"save_all": True, "append_images": [Image.new("RGB", (2, 2))]},
    "a.webp": {},
    "lossless.webp": {"lossless": True},
    "extended.webp": {"exif": b"II*\0"},
    "a.pdf": {},
}


def picture(name):
    kind = Image.registered_extensions()[name[name.rindex(".") :]]
    Image.new("RGB", (301, 7), "teal").save(file := io.BytesIO(), kind, **FORMS[name])
    return file.getvalue()


def test_pixels_are_read_from_each_kind_of_header(clamd):
    files = {name: picture(name) for name in FORMS} | {"cars.txt": b"BMW and other cars. " * 9}
    reports = reports_of(files, AID_CLAMD_ADDRESS=clamd.address)
    pixels = {name: report["parts"][0]["pixels"] for name, report in reports.items()}
    assert pixels == dict.fromkeys(FORMS, 301 * 7) | {"cars.txt": None}
