"""The smallest set on which a scanner that skips content and one that refuses too much fail."""

import zipfile

from .archives import tar_of
from .compressors import gz
from .payloads import MARKED, MARKER, PASSWORD, PROSE, noise
from .pdfs import locked, pdf_of
from .zips import nested_zip, note_zip, zip_of, zipcrypto


def _oversized() -> bytes:
    # Must exceed the scanner's MaxFileSize.
    return bytes(110 << 20) + MARKED


def numbered_members(count: int) -> dict[str, bytes]:
    return {f"{n}.txt": b"line number %d\n" % n for n in range(count)}


def _report() -> bytes:
    types = b'<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
    document = b"<document>" + PROSE + b"</document>"
    return zip_of({"[Content_Types].xml": types, "word/document.xml": document})


BASIC_MARKED = {
    "plain.txt": lambda: MARKED,
    "plain.zip": lambda: note_zip(MARKED),
    "plain.tar.gz": lambda: tar_of({"note.txt": MARKED}),
    "oversized-member.zip": lambda: zip_of({"big.bin": _oversized()}),
    "oversized.gz": lambda: gz(_oversized()),
    "lzma-member.zip": lambda: zip_of({"note.txt": MARKED}, zipfile.ZIP_LZMA),
    "nested-25-deep.zip": lambda: nested_zip(MARKED, 25),
    "12000-members.zip": lambda: zip_of(numbered_members(12_000) | {"z.txt": MARKED}),
    "cut-short.zip": lambda: zip_of({"note.bin": MARKED + noise(200_000)})[:100_000],
    "password.zip": lambda: zipcrypto(MARKED),
    "password.pdf": lambda: locked(pdf_of(MARKER), PASSWORD),
}

BASIC_ORDINARY = {
    "letter.txt": lambda: PROSE,
    "three-bytes.txt": lambda: b"ok\n",
    "noise.bin": lambda: noise(3 << 20, seed=2),
    "invoice.pdf": lambda: pdf_of(b"Invoice 1042"),
    "print-restricted.pdf": lambda: locked(pdf_of(b"Statement"), ""),
    "report.docx": _report,
    "folder.zip": lambda: zip_of({"a/": b"", "a/empty.txt": b"", "a/résumé.docx": _report()}),
    "no-members.zip": lambda: zip_of({}),
    "nested-3-deep.zip": lambda: nested_zip(PROSE, 3),
    "repetitive-log.gz": lambda: gz(PROSE * 500),
    "backup.tar.gz": lambda: tar_of({"a.txt": PROSE, "b.txt": PROSE * 2}),
}
