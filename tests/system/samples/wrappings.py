"""Ways to wrap a payload so that only unpacking shows it.

Formats that merely store hold a compressed payload. Only the "ignored-" entries leave it plain.
"""

import base64
import bz2
import struct
import tarfile
import zipfile
import zlib

from . import archives, compressors, mail, media, office, old_zips, pdfs, stores, zips
from . import protected_workbooks as workbooks
from .archives import bsdtar, seven_zip, tar_of
from .compressors import gz, lz4, xz, zstd
from .ole import MINI_CUTOFF, compound_file
from .payloads import PROSE, noise, pieces
from .tools import piped
from .zips import note_zip, zip_of

_OTHER = b"Nothing of interest.\n" * 20
_LONG_NAME = "folder/" * 40 + "résumé.xz"


def _among_others(body: bytes) -> dict[str, bytes]:
    return {"a.txt": _OTHER, "note.txt": body, "z.txt": _OTHER * 2}


def _tar_zst(body: bytes) -> bytes:
    # The primer goes inside the member, so that the frame holds a tar and nothing else.
    return compressors.unprimed_zstd(tar_of({"note.txt": compressors.primed(body)}, "w"))


def _attached(body: bytes) -> bytes:
    return mail.with_attachment(b"note.txt", body)


def _mailbox(body: bytes) -> bytes:
    other = mail.message(mail.text_part(_OTHER))
    return mail.mbox(other, _attached(body), other)


def _owner_locked(bits: int, *options: str):
    return lambda body: pdfs.locked(pdfs.with_attachment(b"note.txt", body), "", bits, *options)


def _beyond_mini_stream(body: bytes) -> bytes:
    # Noise keeps the stream large. As raw bytes it could make xz store the payload uncompressed.
    return xz(noise(2 * MINI_CUTOFF).hex().encode() + body)


def _with_tail(body: bytes) -> bytes:
    return body + noise(2000).hex().encode()


def _among_junk(wrap):
    return lambda body: noise(1501) + wrap(body) + noise(300, seed=2)


def _in_a_scan(body: bytes) -> bytes:
    white = b"\xff" * 1_000_001
    return pdfs.with_pictures(zlib.compress(white + body + white))


def _after(start: bytes):
    return lambda body: start + body


def _wide_zstd(body: bytes) -> bytes:
    """It asks for a window of 2 GiB."""
    return piped(["zstd", "--long=31"], compressors.primed(body))


def _wide_lzma(body: bytes) -> bytes:
    stream = compressors.lzma_alone(body)
    return stream[:1] + struct.pack("<I", 1 << 30) + stream[5:]


def _base64(change):
    """The noise makes sure that every digit occurs."""
    return lambda body: b"<a>%s</a>" % change(
        base64.b64encode(xz(noise(600).hex().encode() + body))
    )


def _lines(width: int, between: bytes):
    return _base64(lambda text: between.join(pieces(text, width)))


_ZIP = {
    "deflate.zip": note_zip,
    "bzip2.zip": lambda body: zip_of({"note.txt": body}, zipfile.ZIP_BZIP2),
    "lzma.zip": lambda body: zip_of({"note.txt": body}, zipfile.ZIP_LZMA),
    "ppmd.zip": lambda body: zips.by_7z(body, "-mm=PPMd"),
    "deflate64.zip": lambda body: zips.by_7z(body, "-mm=Deflate64"),
    "shrunk.zip": old_zips.shrunk,
    "reduced-1.zip": lambda body: old_zips.reduced(1, body),
    "reduced-4.zip": lambda body: old_zips.reduced(4, body),
    "imploded.zip": old_zips.imploded,
    "zip64.zip": lambda body: zips.info_zip(body, "-fz"),
    "streamed.zip": lambda body: zips.streamed(_among_others(body)),
    "streamed-stored.zip": lambda body: zips.streamed({"note.xz": xz(body)}, zipfile.ZIP_STORED),
    "commented.zip": zips.commented,
    "cp437-name.zip": lambda body: zips.with_raw_name(body, "résumé.txt".encode("cp437")),
    "shift-jis-name.zip": lambda body: zips.with_raw_name(body, "請求書.txt".encode("shift_jis")),
}

_ARCHIVES = {
    "default.7z": lambda body: seven_zip({"note.txt": body}),
    "ppmd.7z": lambda body: seven_zip({"note.txt": body}, "-m0=PPMd"),
    "bzip2.7z": lambda body: seven_zip({"note.txt": body}, "-m0=BZip2"),
    "arm64.7z": lambda body: seven_zip({"note.txt": body}, "-mf=ARM64"),
    "bcj2.7z": lambda body: seven_zip({"note.txt": body}, "-mf=BCJ2"),
    "solid.7z": lambda body: seven_zip(_among_others(body), "-ms=on"),
    "stored-gz.7z": lambda body: seven_zip({"note.gz": gz(body)}, "-m0=Copy"),
    "v7.tar": lambda body: bsdtar("v7", {"note.xz": xz(body)}),
    "ustar.tar": lambda body: bsdtar("ustar", {"note.zst": zstd(body)}),
    "pax.tar": lambda body: tar_of({_LONG_NAME: xz(body)}, "w", format=tarfile.PAX_FORMAT),
    "gnu.tar": lambda body: tar_of({_LONG_NAME: xz(body)}, "w", format=tarfile.GNU_FORMAT),
    "gnu-sparse.tar": archives.gnu_sparse_tar,
    "pax-sparse.tar": lambda body: archives.pax_sparse_tar("note.gz", gz(body), 1 << 20),
    "backup.tar.zst": _tar_zst,
    "newc.cpio": lambda body: bsdtar("newc", {"note.xz": xz(body)}),
    "odc.cpio": lambda body: bsdtar("odc", {"note.xz": xz(body)}),
    "library.ar": lambda body: archives.ar({"a.txt/": b"odd", "note.zst/": zstd(body)}),
    "package.deb": archives.deb,
    "disc.iso": lambda body: bsdtar("iso9660", {"note.zst": zstd(body)}),
    "mszip.cab": lambda body: archives.cab(_among_others(body)),
    "installer.xar": lambda body: bsdtar("xar", {"note.txt": body}),
    "repository.bundle": stores.git_bundle,
    "delta-by-offset.pack": lambda body: stores.git_pack_with_delta(body, by_id=False),
    "delta-by-id.pack": lambda body: stores.git_pack_with_delta(body, by_id=True),
    "long-history.pack": stores.git_pack_with_long_history,
    "own-function.sqlite": lambda body: stores.of_an_application(
        "files(content, length AS (own(content)))", note_zip(noise(3000) + body)
    ),
    "own-order.sqlite": lambda body: stores.of_an_application(
        "files(content COLLATE own PRIMARY KEY) WITHOUT ROWID", note_zip(noise(3000) + body)
    ),
    "files.sqlar": stores.sqlar,
    "wal-mode.sqlite": lambda body: stores.in_wal_mode(xz(noise(3000).hex().encode() + body)),
    "crawl.warc": lambda body: bsdtar("warc", {"note.xz": xz(body)}),
}

_COMPRESSORS = {
    "note.gz": gz,
    "two-members.gz": lambda body: gz(_OTHER) + gz(body),
    "note.bz2": bz2.compress,
    "two-streams.bz2": lambda body: bz2.compress(_OTHER) + bz2.compress(body),
    "note.xz": xz,
    "two-streams.xz": lambda body: xz(_OTHER) + xz(body),
    "note.lzma": compressors.lzma_alone,
    "note.lz": compressors.lzip,
    "frame.lz4": lz4,
    "legacy.lz4": lambda body: lz4(body, "-l"),
    "note.zst": zstd,
    "skippable-frame.zst": lambda body: compressors.skippable_frame(b"index") + zstd(body),
    "note.Z": compressors.unix_compress,
    "wide-window.zst": _wide_zstd,
    "wide-window.lzma": _wide_lzma,
    "padded.br": lambda body: compressors.brotli(body) + bytes(1 << 16),
    "signed.gpg": lambda body: b"\xa3\x02" + zlib.compress(body),
    "note.zlib": zlib.compress,
    "note.br": compressors.brotli,
    "junk-after.br": lambda body: compressors.brotli(body) + noise(3000),
    "cut-short.br": lambda body: compressors.brotli(_with_tail(body))[:-500],
    "cut-short.deflate": lambda body: zlib.compress(_with_tail(body), wbits=-15)[:-500],
}

_TEXT = {
    "note.uu": lambda body: mail.uuencode(b"note.txt", body),
    "note.base64": base64.encodebytes,
    "base64-for-urls.xml": _base64(lambda text: text.replace(b"+", b"-").replace(b"/", b"_")),
    "base64-escaped.json": _base64(lambda text: text.replace(b"+", rb"\u002B")),
    "base64-narrow.xml": _lines(32, b"\n"),
    "base64-spaced.xml": _lines(76, b" "),
    "base64-quoted.txt": _lines(76, b"\n> "),
    "base64-utf16.txt": lambda body: base64.encodebytes(xz(body)).decode().encode("utf-16"),
    "data-uri-zstd.html": lambda body: media.html(b"application/zstd", zstd(body)),
    "data-uri-zip.html": lambda body: media.html(b"application/zip", note_zip(body)),
    "data-uri-zstd.svg": lambda body: media.svg(b"application/zstd", zstd(body)),
    "data-uri-zip.svg": lambda body: media.svg(b"application/zip", note_zip(body)),
    "base64-lf.eml": _attached,
    "base64-crlf.eml": lambda body: mail.crlf(_attached(body)),
    "quoted-printable-lf.eml": mail.quoted_printable,
    "quoted-printable-crlf.eml": lambda body: mail.crlf(mail.quoted_printable(body)),
    "forwarded.eml": lambda body: mail.forwarded(mail.with_attachment(b"note.zst", zstd(body))),
    "tar-zst-attachment.eml": lambda body: mail.with_attachment(b"a.tar.zst", _tar_zst(body)),
    "signed-opaquely.eml": lambda body: mail.signed_opaquely(_attached(body)),
    "signed-as-a-stream.eml": lambda body: mail.signed_opaquely(_attached(body), "-stream"),
    "signed.p7m": lambda body: mail.signed_opaquely(
        xz(noise(9000).hex().encode() + body), "-stream", "-outform", "DER"
    ),
    "hex-lines.txt": lambda body: b"\n".join(pieces(note_zip(body).hex().encode(), 64)),
    "hex-value.sql": lambda body: b"INSERT INTO t VALUES (x'%s');" % body.hex().encode(),
    "three-messages.mbox": _mailbox,
}

_DOCUMENTS = {
    "flate.pdf": pdfs.flate,
    "ascii85-flate.pdf": pdfs.ascii85_flate,
    "object-stream.pdf": pdfs.in_object_stream,
    "zstd-attachment.pdf": lambda body: pdfs.with_attachment(b"note.zst", zstd(body)),
    "owner-rc4-40.pdf": _owner_locked(40),
    "owner-rc4-128.pdf": _owner_locked(128, "--use-aes=n"),
    "owner-aes-128.pdf": _owner_locked(128, "--use-aes=y"),
    "owner-aes-256.pdf": _owner_locked(256),
    "owner-linearized.pdf": lambda body: pdfs.print_restricted_for_the_web(pdfs.flate(body)),
    "contents-as-picture.pdf": pdfs.contents_as_picture,
    "superseded-revision.pdf": pdfs.superseded,
    "zip-in-hex-string.pdf": lambda body: pdfs.with_string(
        b"<%s>" % note_zip(body).hex(" ").encode()
    ),
    "zip-in-escaped-string.pdf": lambda body: pdfs.with_string(
        b"(%s)" % b"".join(b"\\%03o" % byte for byte in note_zip(body))
    ),
    "zip-in-page-string.pdf": lambda body: pdfs.with_contents(
        b"BT <%s> Tj ET" % note_zip(body).hex().encode()
    ),
    "zip-in-wrapped-page-string.pdf": lambda body: pdfs.with_contents(
        b"BT <%s> Tj ET" % b"\n".join(pieces(note_zip(body).hex().encode(), 32))
    ),
    "owner-with-object-streams.pdf": lambda body: pdfs.rewritten(
        _owner_locked(256)(body), "--object-streams=generate"
    ),
    "owner-with-old-dictionary.pdf": lambda body: pdfs.rewritten(
        _owner_locked(256)(body), "--preserve-unreferenced"
    ),
    "owner-linearized-later.pdf": lambda body: pdfs.rewritten(
        _owner_locked(256)(body), "--linearize", "--object-streams=generate"
    ),
    "large-picture.pdf": _in_a_scan,
    "zip-in-large-picture.pdf": lambda body: _in_a_scan(note_zip(body)),
    "ascii85-jpeg.pdf": lambda body: pdfs.with_jpeg_in_ascii85(media.jpeg() + body),
    "no-header.pdf": lambda body: pdfs.without_header(pdfs.ascii85_flate(body)),
    "restricted-without-header.pdf": lambda body: pdfs.without_header(_owner_locked(256)(body)),
    "first-of-two.pdf": lambda body: pdfs.ascii85_flate(body) + pdfs.flate(b"Cover"),
    "first-of-two-restricted.pdf": lambda body: (
        pdfs.print_restricted_for_the_web(pdfs.flate(body))
        + pdfs.print_restricted_for_the_web(pdfs.flate(b"Cover"))
    ),
    "restricted-with-plain-trailer.pdf": lambda body: pdfs.with_plain_trailer(
        pdfs.locked(pdfs.flate(body), "")
    ),
    "restricted-in-zip-in.eml": lambda body: mail.with_attachment(
        b"a.zip", note_zip(pdfs.print_restricted_for_the_web(pdfs.flate(body)))
    ),
    "restricted-in.msg": lambda body: office.outlook_message(
        "a.pdf", pdfs.print_restricted_for_the_web(pdfs.flate(_with_tail(_with_tail(body))))
    ),
    "standard-protection.xlsx": workbooks.standard_xlsx,
    "agile-protection.xlsx": workbooks.agile_xlsx,
    "rc4-protection.xls": workbooks.rc4_xls,
    "crypto-api-protection.xls": workbooks.crypto_api_xls,
    "40-bit-protection.xls": lambda body: workbooks.crypto_api_xls(body, key_bits=40),
    "xor-protection.xls": workbooks.xor_xls,
    "protected-in.zip": lambda body: note_zip(workbooks.rc4_xls(body)),
    "compressed-body.msg": office.compressed_rtf_message,
    "mini-stream.ole": lambda body: compound_file({"Contents": zstd(body)}),
    "fragmented-mini-stream.ole": lambda body: compound_file({"Contents": xz(body)}, True),
    "fragmented-sectors.ole": lambda body: compound_file(
        {"Contents": _beyond_mini_stream(body)}, fragmented=True
    ),
    "outlook.msg": lambda body: office.outlook_message("note.zst", zstd(body)),
    "embedded-xz.docx": lambda body: office.docx(PROSE, {"word/embeddings/note.bin": xz(body)}),
    "packaged-xz.docx": lambda body: office.docx(
        PROSE, {"word/embeddings/oleObject1.bin": office.packaged_object(b"note.xz", xz(body))}
    ),
    "embedded-xz.odt": lambda body: office.odt(PROSE, {"Object 1": xz(body)}),
    "objdata.rtf": lambda body: office.rtf_with_file(b"note.txt", body),
    "objdata-xz.rtf": lambda body: office.rtf_with_file(b"note.xz", xz(body)),
    "commented-objdata.rtf": lambda body: (
        rb"{\rtf1{\object{\*\objdata {\*\comment abc}%s}}}" % xz(body).hex().encode()
    ),
    "datastore.rtf": lambda body: rb"{\rtf1{\*\datastore %s}}" % note_zip(body).hex().encode(),
    "objdata-ole.rtf": lambda body: office.rtf_with_object(
        b"Document", compound_file({"Contents": xz(body)}, fragmented=True)
    ),
}

_AWKWARD = {
    "zip-after.jpg": lambda body: media.jpeg() + note_zip(body),
    "zip-after.png": lambda body: media.png() + note_zip(body),
    "zip-after.pdf": lambda body: pdfs.pdf_of(b"Cover") + note_zip(body),
    "zip-after.elf": lambda body: media.program() + note_zip(body),
    "7z-after.jpg": lambda body: media.jpeg() + seven_zip({"note.txt": body}),
    "7z-after.elf": lambda body: media.program() + seven_zip({"note.txt": body}),
    "zip-after.gz": lambda body: gz(_OTHER) + note_zip(body),
    "xz-after.tar": lambda body: tar_of({"a.txt": _OTHER}, "w") + xz(body),
    "wide-zst-after.elf": lambda body: media.program() + _wide_zstd(body),
    "lzma-among-junk.bin": _among_junk(compressors.lzma_alone),
    "zlib-among-junk.bin": _among_junk(zlib.compress),
    "compress-among-junk.bin": _among_junk(compressors.unix_compress),
    **{
        f"{kind}-among-junk.bin": _among_junk(
            lambda body, kind=kind: bsdtar(kind, {"a": _OTHER, "b.br": compressors.brotli(body)})
        )
        for kind in ("newc", "odc", "bin", "ustar", "ar", "iso9660", "xar")
    },
    "second-of-two.tar": lambda body: (
        tar_of({"a.txt": _OTHER}, "w") + tar_of({"note.lzma": compressors.lzma_alone(body)}, "w")
    ),
    "first-of-two.zip": lambda body: note_zip(body) + zip_of({"a.txt": _OTHER}),
    "unlisted-entry.zip": zips.with_unlisted_entry,
    "duplicate-names.zip": zips.with_duplicate_names,
    "directory-with-data.zip": lambda body: zip_of({"folder/": body}),
    "symlink-with-data.zip": zips.with_symlink,
    "understated-size.zip": zips.with_understated_size,
    "mixed-5-deep.zip": lambda body: zip_of(
        {"a.7z": seven_zip({"b.eml": mail.with_attachment(b"c.xz", xz(zstd(body)))})}
    ),
}

_IGNORED = {f"ignored-{name}": _after(start) for name, start in media.IGNORED_STARTS.items()}
_IGNORED["ignored-html"] = _after(b"<html><body>")
_IGNORED["ignored-html-member.zip"] = lambda body: note_zip(b"<html><body>" + body)
_IGNORED["ignored-after-locked.pdf"] = lambda body: (
    pdfs.print_restricted_for_the_web(pdfs.flate(b"Cover")) + body[len(body) // 2 - 100 :][:200]
)

WRAPPINGS = _ZIP | _ARCHIVES | _COMPRESSORS | _TEXT | _DOCUMENTS | _AWKWARD | _IGNORED
