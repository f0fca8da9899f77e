"""Harmless files that cannot be read to the end, by the reason they should be refused for."""

import base64
import bz2
import struct
import zlib

from . import mail, media, office, pdfs, stores, zips
from . import protected_workbooks as workbooks
from .archives import ar, bsdtar, pax_sparse_tar, seven_zip, tar_of
from .basic import numbered_members
from .compressors import brotli, gz, lzma_alone, nested_gz, unprimed_zstd, xz
from .payloads import PASSWORD, PROSE, noise
from .tools import openssl_enc
from .zips import note_zip, zipcrypto

_BLOCK = 4 << 20
_BLOCKS_IN_10_GIB = (10 << 30) // _BLOCK


def _block() -> bytes:
    return PROSE.ljust(_BLOCK, b"\0")


def _varied() -> bytes:
    # Compresses badly, so that the middle of a file is data and not a header or a trailer.
    return PROSE + noise(100_000).hex().encode()


def _cut_short(wrap):
    def make() -> bytes:
        whole = wrap(_varied())
        return whole[: len(whole) // 2]

    return make


def _flipped(whole: bytes) -> bytes:
    out = bytearray(whole)
    out[len(out) // 2] ^= 0xFF
    return bytes(out)


def _squashfs() -> bytes:
    data = zlib.compress(PROSE)
    size = 96 + len(data)
    fields = struct.pack("<4I6H", 1, 0, 1 << 17, 0, 1, 17, 0, 1, 4, 0)
    return (b"hsqs" + fields + struct.pack("<8Q", 0, *[size] * 7) + data).ljust(4096, b"\0")


def _arj() -> bytes:
    def header(fields: bytes, name: bytes) -> bytes:
        basic = fields.ljust(30, b"\0") + name + b"\0\0"
        checksum = struct.pack("<I", zlib.crc32(basic))
        return b"\x60\xea" + struct.pack("<H", len(basic)) + basic + checksum + b"\0\0"

    data = zlib.compress(PROSE)
    member = struct.pack("<8B4I", 30, 11, 1, 2, 0, 1, 0, 0, 0, len(data), len(PROSE), 0)
    main = header(bytes([30, 11, 1, 2, 0, 0, 2]), b"note.arj")
    return main + header(member, b"note.txt") + data + b"\x60\xea\0\0"


def _wim() -> bytes:
    fields = struct.pack("<4I16s2HI", 208, 0x10D00, 0x40002, 1 << 15, noise(16), 1, 1, 1)
    return (b"MSWIM\0\0\0" + fields).ljust(208, b"\0") + zlib.compress(PROSE)


def _small_secret() -> bytes:
    return openssl_enc(b"A short note, as a file of its own.")


def _disguised_pdf(old: bytes, new: bytes):
    return lambda: b" " + pdfs.locked(pdfs.pdf_of(PROSE), PASSWORD).replace(old, new)


def _locked() -> bytes:
    return pdfs.locked(pdfs.pdf_of(PROSE), PASSWORD)


def _restricted() -> bytes:
    return pdfs.print_restricted_for_the_web(pdfs.flate(b"Statement"))


def _xz_with_dictionary_of_2_gib() -> bytes:
    stream = bytearray(xz(PROSE))
    block = stream[12:20]
    block[block.index(b"\x21\x01") + 2] = 38
    stream[12:24] = block + struct.pack("<I", zlib.crc32(block))
    return bytes(stream)


_ARMOUR = b"-----BEGIN PGP MESSAGE-----\n\n%s-----END PGP MESSAGE-----\n" % base64.encodebytes(
    noise(90)
)

_BY_REASON = {
    "encrypted": {
        "zipcrypto.zip": lambda: zipcrypto(PROSE),
        "aes.zip": lambda: zips.by_7z(PROSE, f"-p{PASSWORD}", "-mem=AES256"),
        "encrypted-data.7z": lambda: seven_zip({"note.txt": PROSE}, f"-p{PASSWORD}"),
        "encrypted-headers.7z": lambda: seven_zip({"note.txt": PROSE}, f"-p{PASSWORD}", "-mhe=on"),
        "user-password.pdf": lambda: pdfs.locked(pdfs.pdf_of(PROSE), PASSWORD),
        "encrypted.docx": lambda: office.encrypted_ooxml(PROSE),
        "encrypted.doc": lambda: office.doc(PROSE, encrypted=True),
        "encrypted.xls": lambda: office.xls(PROSE, encrypted=True),
        "encrypted.odt": lambda: office.encrypted_odt(PROSE),
        "pgp-mime.eml": lambda: mail.pgp_mime(PROSE),
        "smime-enveloped.eml": lambda: mail.smime_enveloped(PROSE),
        "openssl.enc": lambda: openssl_enc(PROSE),
        "openssl-base64.enc": lambda: openssl_enc(PROSE, "-a"),
        "small.enc.base64": lambda: base64.encodebytes(_small_secret()),
        "small-secret.cpio": lambda: bsdtar("newc", {"a.enc": _small_secret()}),
        "small-secret.ar": lambda: ar({"a.enc/": _small_secret()}),
        "small-secret.tar.lzma": lambda: lzma_alone(tar_of({"a.enc": _small_secret()}, "w")),
        "small-secret.tar.br": lambda: brotli(tar_of({"a.enc": _small_secret()}, "w")),
        "armour-after-blank-line.asc": lambda: b"\r\n" + _ARMOUR,
        "inline-pgp.eml": lambda: b"Content-Type: text/plain\n\n" + _ARMOUR,
        "escaped-name.pdf": _disguised_pdf(b"/Encrypt ", b"/Encr#79pt "),
        "no-startxref.pdf": _disguised_pdf(b"startxref", b"startxxxx"),
        "second-header.pdf": _disguised_pdf(b"trailer", b"%PDF-1.7\ntrailer"),
        "locked-then-restricted.pdf": lambda: _locked() + _restricted(),
        "restricted-then-locked.pdf": lambda: _restricted() + _locked(),
        "restricted-then-no-header.pdf": lambda: _restricted() + pdfs.without_header(_locked()),
        "no-header-then-restricted.pdf": lambda: pdfs.without_header(_locked()) + _restricted(),
        "plain-trailer.pdf": lambda: pdfs.with_plain_trailer(_locked()),
        "plain-trailer-beside-restricted.zip": lambda: zips.zip_of(
            {"b.pdf": pdfs.with_plain_trailer(_locked()), "a.pdf": _restricted()}
        ),
        "locked-in-restricted.pdf": lambda: pdfs.print_restricted_for_the_web(
            pdfs.with_attachment(b"a.pdf", _locked())
        ),
        "no-header.pdf": lambda: pdfs.without_header(_locked()),
        "no-header-no-root.pdf": lambda: pdfs.without_header(_locked()).replace(
            b"/Root", b"/R#6fot"
        ),
        "no-header-after.jpg": lambda: media.jpeg() + pdfs.without_header(_locked()),
        "standard-password.xlsx": lambda: workbooks.standard_xlsx(PROSE, PASSWORD),
        "agile-password.xlsx": lambda: workbooks.agile_xlsx(PROSE, PASSWORD),
        "rc4-password.xls": lambda: workbooks.rc4_xls(PROSE, PASSWORD),
        "crypto-api-password.xls": lambda: workbooks.crypto_api_xls(PROSE, PASSWORD),
        "xor-password.xls": lambda: workbooks.xor_xls(PROSE, "fifteen letters"),
        "password-beside-protected.zip": lambda: zips.zip_of(
            {"a.xls": workbooks.rc4_xls(PROSE), "b.xls": workbooks.rc4_xls(PROSE, PASSWORD)}
        ),
        "encrypted-zip-inside.tar.gz": lambda: tar_of({"note.zip": zipcrypto(PROSE)}),
        "encrypted-zip-attached.eml": lambda: mail.with_attachment(b"note.zip", zipcrypto(PROSE)),
        "encrypted-zip-after.jpg": lambda: media.jpeg() + zipcrypto(PROSE),
    },
    "damaged": {
        "cut-short.gz": _cut_short(gz),
        "cut-short.xz": _cut_short(xz),
        "cut-short.zst": _cut_short(unprimed_zstd),
        "cut-short.bz2": _cut_short(bz2.compress),
        "cut-short.sqlar": _cut_short(stores.sqlar),
        "cut-short.lzma": _cut_short(lzma_alone),
        "cut-short.p7m": _cut_short(lambda body: mail.signed_opaquely(body, "-outform", "DER")),
        "flipped-byte-deflate64.zip": lambda: _flipped(zips.by_7z(_varied(), "-mm=Deflate64")),
        "cut-short.7z": _cut_short(lambda body: seven_zip({"note.txt": body})),
        "cut-short.tar": _cut_short(lambda body: tar_of({"note.txt": body}, "w")),
        "cut-short.zip": _cut_short(note_zip),
        "cut-short.cpio": _cut_short(lambda body: bsdtar("newc", {"note.txt": body})),
        "flipped-xz-inside.ar": lambda: ar({"note.xz/": _flipped(xz(_varied()))}),
        "flipped-byte.zip": lambda: _flipped(note_zip(_varied())),
    },
    "unsupported": {
        "image.squashfs": _squashfs,
        "note.arj": _arj,
        "image.wim": _wim,
        "unknown-method.zip": lambda: note_zip(PROSE).replace(b"\0\0\x08\0", b"\0\0\x13\0"),
    },
    "too_large": {
        "10-gib.gz": lambda: gz(_block()) * _BLOCKS_IN_10_GIB,
        "10-gib.zst": lambda: unprimed_zstd(_block()) * _BLOCKS_IN_10_GIB,
        "10-gib-overlapping.zip": lambda: zips.overlapping(_BLOCKS_IN_10_GIB, _block()),
        "wide-xz-after.elf": lambda: media.program() + _xz_with_dictionary_of_2_gib(),
        "1-tib-sparse.tar": lambda: pax_sparse_tar("disk.img", PROSE, 1 << 40),
    },
    "too_deep": {"nested-25-deep.gz": lambda: nested_gz(PROSE, 25)},
    "too_many_members": {"12000-members.tar": lambda: tar_of(numbered_members(12_000), "w")},
}

UNREADABLE = {
    name: (make, reason) for reason, files in _BY_REASON.items() for name, make in files.items()
}
