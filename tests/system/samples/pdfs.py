"""PDF documents."""

import base64
import re
import struct
import zlib

from .tools import through

_CATALOG = b"<</Type/Catalog/Pages 2 0 R%s>>"
_PAGE = (
    b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"
    b"/Resources<</Font<</F1 %d 0 R>>>>>>"
)
_FONT = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
_END = b"startxref\n%d\n%%%%EOF\n"


def _string(text: bytes) -> bytes:
    return b"(" + re.sub(rb"[()\\]", rb"\\\g<0>", text) + b")"


def _showing(text: bytes) -> bytes:
    return b"BT /F1 12 Tf 72 720 Td " + _string(text) + b" Tj ET"


def _stream(data: bytes, keys: bytes = b"") -> bytes:
    return b"<</Length %d%s>>\nstream\n%s\nendstream" % (len(data), keys, data)


def _flate(data: bytes, keys: bytes = b"") -> bytes:
    return _stream(zlib.compress(data), b"/Filter/FlateDecode" + keys)


def _object(number: int, content: bytes) -> bytes:
    return b"%d 0 obj\n%s\nendobj\n" % (number, content)


def _one_page(contents: bytes, catalog_keys: bytes = b"") -> list[bytes]:
    pages = b"<</Type/Pages/Kids[3 0 R]/Count 1>>"
    return [_CATALOG % catalog_keys, pages, _PAGE % (4, 5), contents, _FONT]


def _document(objects: list[bytes]) -> bytes:
    size = len(objects) + 1
    body = bytearray(b"%PDF-1.4\n")
    table = bytearray(b"xref\n0 %d\n0000000000 65535 f \n" % size)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += _object(number, content)
    return bytes(body + table) + b"trailer\n<</Size %d/Root 1 0 R>>\n" % size + _END % len(body)


def pdf_of(text: bytes) -> bytes:
    return _document(_one_page(_stream(_showing(text))))


def flate(text: bytes) -> bytes:
    return _document(_one_page(_flate(_showing(text))))


def ascii85_flate(text: bytes) -> bytes:
    data = base64.a85encode(zlib.compress(_showing(text)), wrapcol=72) + b"~>"
    return _document(_one_page(_stream(data, b"/Filter[/ASCII85Decode/FlateDecode]")))


def in_object_stream(text: bytes) -> bytes:
    """The text is the title, in a dictionary that is itself compressed."""
    objects = _one_page(_flate(_showing(b"Cover")))
    objects.append(_flate(b"8 0 <</Title %s>>" % _string(text), b"/Type/ObjStm/N 1/First 4"))
    body, rows = b"%PDF-1.5\n", [(0, 0, 65535)]
    for number, content in enumerate(objects, 1):
        rows.append((1, len(body), 0))
        body += _object(number, content)
    rows += [(1, len(body), 0), (2, 6, 0)]
    table = b"".join(struct.pack(">BIH", *row) for row in rows)
    keys = b"/Type/XRef/W[1 4 2]/Size 9/Root 1 0 R/Info 8 0 R"
    return body + _object(7, _flate(table, keys)) + _END % len(body)


def with_attachment(name: bytes, body: bytes) -> bytes:
    names = b"/Names<</EmbeddedFiles<</Names[(%s) 6 0 R]>>>>" % name
    specification = b"<</Type/Filespec/F(%s)/UF(%s)/EF<</F 7 0 R>>>>" % (name, name)
    page = _one_page(_flate(_showing(b"See the attachment")), names)
    return _document([*page, specification, _flate(body, b"/Type/EmbeddedFile")])


def superseded(text: bytes) -> bytes:
    """An incremental update replaces the only stream that holds the text."""
    first = flate(text)
    second = first + _object(4, _flate(_showing(b"Withdrawn")))
    table = b"xref\n0 1\n0000000000 65535 f \n4 1\n%010d 00000 n \n" % len(first)
    trailer = b"trailer\n<</Size 6/Root 1 0 R/Prev %d>>\n" % int(first.split()[-2])
    return second + table + trailer + _END % len(second)


def contents_as_picture(text: bytes) -> bytes:
    return _document(_one_page(_flate(_showing(text), b"/Subtype/Image/Width 9999/Height 9999")))


def many_pages(count: int) -> bytes:
    numbers = range(4, 4 + 2 * count, 2)
    kids = b" ".join(b"%d 0 R" % number for number in numbers)
    objects = [_CATALOG % b"", b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, count), _FONT]
    for page, number in enumerate(numbers, 1):
        objects += [_PAGE % (number + 1, 3), _flate(_showing(b"Page %d" % page))]
    return _document(objects)


def with_shifted_offsets(text: bytes) -> bytes:
    """What is left by a program that adds a line and does not rewrite the table."""
    return flate(text).replace(b"\n", b"\n%edited\n", 1)


def locked(document: bytes, user_password: str, bits: int = 256, *options: str) -> bytes:
    encryption = ["--encrypt", user_password, "owner", str(bits), *options, "--"]
    command = ["qpdf", "--allow-weak-crypto", *encryption, "in", "out.pdf"]
    return through(command, {"in": document}, "out.pdf")


def print_restricted_for_the_web(document: bytes) -> bytes:
    """ClamAV cannot open this one, though it needs no password."""
    command = ["qpdf", "--linearize", "--allow-weak-crypto", "--encrypt", "", "owner", "40", "--"]
    return through([*command, "in", "out.pdf"], {"in": document}, "out.pdf")


def with_string(written: bytes) -> bytes:
    return _document(_one_page(_flate(_showing(b"Cover")), b"/Note " + written))


def with_contents(contents: bytes) -> bytes:
    return _document(_one_page(_flate(contents)))


def with_pictures(*pictures: bytes) -> bytes:
    """Each is 2,000 pixels wide, and is given compressed."""
    keys = b"/Subtype/Image/Width 2000/Height 3000/BitsPerComponent 8/Filter/FlateDecode"
    return _document([*_one_page(_flate(_showing(b"Scan"))), *[_stream(p, keys) for p in pictures]])


def with_jpeg_in_ascii85(jpeg: bytes) -> bytes:
    picture = _stream(base64.a85encode(jpeg) + b"~>", b"/Filter[/ASCII85Decode/DCTDecode]")
    return _document([*_one_page(_flate(_showing(b"Photo"))), picture])


def with_plain_trailer(document: bytes) -> bytes:
    """A further revision, whose trailer leaves /Encrypt out."""
    trailer = b"xref\n0 0\ntrailer\n<</Size 7/Root 1 0 R/Prev %s>>\n" % document.split()[-2]
    return document + trailer + _END % len(document)


def without_header(document: bytes) -> bytes:
    return document.replace(b"%PDF-", b"%XYZ-")


def rewritten(document: bytes, *options: str) -> bytes:
    return through(["qpdf", *options, "in", "out.pdf"], {"in": document}, "out.pdf")
