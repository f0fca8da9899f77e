"""Everyday files that a careless unpacker would refuse."""

import base64
import bz2
import hashlib
import json
import struct
import zlib

from . import mail, media, office, pdfs, zips
from .archives import tar_of
from .compressors import gz, unprimed_zstd, xz
from .payloads import PROSE, noise, pieces
from .tools import through
from .zips import zip_of


def _text(line: bytes):
    return lambda: line + b"\n" + PROSE


def _digests() -> list[bytes]:
    return [hashlib.sha256(b"%d" % n).hexdigest().encode() for n in range(20_000)]


def _pem_bundle() -> bytes:
    def certificate(seed: int) -> bytes:
        sequence = b"\x30\x82" + struct.pack(">H", 900) + noise(900, seed)
        lines = b"\n".join(pieces(base64.b64encode(sequence), 64))
        return b"-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n" % lines

    return b"".join(certificate(seed) for seed in range(150))


def _json_with_base64() -> bytes:
    # So many random tokens that some decode to the first bytes of a compressed format.
    tokens = [base64.b64encode(token).decode() for token in pieces(noise(48 * 15_000), 48)]
    return json.dumps({"avatar": base64.b64encode(media.png()).decode(), "tokens": tokens}).encode()


def _macos_zip() -> bytes:
    apple_double = struct.pack(
        ">II16sH3I32x", 0x51607, 0x20000, b"Mac OS X".ljust(16), 1, 9, 38, 32
    )
    return zips.streamed(
        {
            "Invoices/": b"",
            "Invoices/1042.pdf": pdfs.flate(b"Invoice 1042"),
            "Invoices/old.zip": zips.note_zip(PROSE),
            "__MACOSX/Invoices/._1042.pdf": apple_double,
            "__MACOSX/Invoices/._old.zip": apple_double,
        }
    )


def _jar() -> bytes:
    return zips.streamed(
        {
            "META-INF/": b"",
            "META-INF/MANIFEST.MF": b"Manifest-Version: 1.0\r\n\r\n",
            "org/example/messages.properties": b"greeting=Hello\n",
        }
    )


def _epub() -> bytes:
    container = (
        b'<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        b'<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/>'
        b"</rootfiles></container>"
    )
    members = {
        "META-INF/container.xml": container,
        "book.opf": b'<package xmlns="http://www.idpf.org/2007/opf" version="3.0"/>',
        "one.xhtml": b'<html xmlns="http://www.w3.org/1999/xhtml"><body>%s</body></html>' % PROSE,
        "cover.jpg": media.jpeg(),
    }
    return zips.package(b"application/epub+zip", members)


def _tar_with_links() -> bytes:
    script = "ln -s note.txt soft && ln note.txt hard && tar -cf out note.txt soft hard"
    return through(["sh", "-c", script], {"note.txt": PROSE}, "out")


def log_of_values(last: bytes = b"done") -> bytes:
    values = [b'{"request": %d, "state": "paid"}' % number for number in range(11_999)] + [last]
    return b"".join(b"2026-03-02 body=%s\n" % base64.b64encode(gz(value)) for value in values)


LOOKALIKES = {
    "mentions-pk.txt": _text(b"A zip file starts with PK, as in PK\\x03\\x04."),
    "mentions-pdf.txt": _text(b"A PDF starts with %PDF-1.7, may say /Encrypt and ends in %%EOF."),
    "mentions-begin-644.txt": _text(b"Look for the line\nbegin 644 name\nand decode the rest."),
    "mentions-pgp.txt": _text(b'Paste everything from "-----BEGIN PGP MESSAGE-----" onwards.'),
    "mentions-data-uri.txt": _text(b"Write data:application/zip;base64, and then the file."),
    "starts-with-pk.txt": _text(b"PKI migration plan"),
    "starts-like-zlib.txt": _text(b"x^2 + y^2 = z^2"),
    "starts-like-bzip2.txt": _text(b"BZh is how a bzip2 file starts."),
    "starts-like-mbox.txt": _text(b"From the desk of the treasurer"),
    "starts-like-mail.txt": _text(b"From: the treasurer\nTo: all staff\nSubject: invoices\n"),
    "starts-like-cab.txt": _text(b"MSCF is a thousand standard cubic feet."),
    "starts-like-cpio.csv": _text(b"070701,Ada,paid"),
    "starts-like-lzip.txt": _text(b"LZIP is on the list of formats."),
    "starts-like-program.txt": _text(b"MZ is the code of Mozambique."),
    "starts-like-vmdk.txt": _text(b"KDMV radio is on the air."),
    "pdf-notes.md": _text(b"# PDF\nAfter %PDF-1.7 comes an obj, maybe /Encrypt, then startxref."),
    "pdf-tutorial.txt": _text(
        b"5 0 obj\n<< /Filter /Standard >>\nendobj\ntrailer\n<< /Root 1 0 R /Encrypt 5 0 R >>"
    ),
    "utf16.txt": lambda: PROSE.decode().encode("utf-16"),
    "starts-like-id3.txt": _text(b"ID3 tags name the artist."),
    "digests.csv": lambda: b"".join(b"%d.txt,%s\n" % row for row in enumerate(_digests())),
    "bare-digests.txt": lambda: b"\n".join(_digests()) + b"\n",
    "bundle.pem": _pem_bundle,
    "base64-fields.json": _json_with_base64,
    "picture.png": media.png,
    "picture.jpg": media.jpeg,
    "inline-picture.html": lambda: media.html(b"image/png", media.png()),
    "zeros.bin": lambda: bytes(1 << 20),
    "zero-padded.gz": lambda: gz(PROSE).ljust(10240, b"\0"),
    "zero-padded.xz": lambda: xz(PROSE).ljust(10240, b"\0"),
    "zero-padded.zip": lambda: zips.note_zip(PROSE).ljust(10240, b"\0"),
    "empty.gz": lambda: gz(b""),
    "empty.bz2": lambda: bz2.compress(b""),
    "empty.xz": lambda: xz(b""),
    "empty.zst": lambda: unprimed_zstd(b""),
    "empty.tar": lambda: tar_of({}, "w"),
    "empty.tar.gz": lambda: tar_of({}),
    "links.tar": _tar_with_links,
    "made-by-macos.zip": _macos_zip,
    "misleading-names.zip": lambda: zip_of({"a.zip": PROSE, "b.gz": PROSE, "c.pdf": PROSE}),
    "library.jar": _jar,
    "book.epub": _epub,
    "3000-pages.pdf": lambda: pdfs.many_pages(3000),
    "wrong-xref.pdf": lambda: pdfs.with_shifted_offsets(b"Invoice 1042"),
    "about-encryption.odt": lambda: office.odt(b"Look for manifest:encryption-data.", {}),
    "about-encryption.doc": lambda: office.doc("EncryptedPackage".encode("utf-16-le") + PROSE),
    "unencrypted.xls": lambda: office.xls(PROSE),
    "1700-recipients.msg": lambda: office.circular(1700),
    "12000-values.log": log_of_values,
    "blank-scans.pdf": lambda: pdfs.with_pictures(*[zlib.compress(b"\xff" * 18_000_000)] * 20),
    "no-attachment.eml": lambda: mail.message(mail.text_part(PROSE)),
    # These hold the signatures of the formats that they write.
    "zip-program.elf": lambda: media.program("zip"),
    "tar-program.elf": lambda: media.program("tar"),
}
