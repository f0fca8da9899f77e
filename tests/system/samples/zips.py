"""Zip files, as tools write them and as they should not be written."""

import io
import stat
import struct
import warnings
import zipfile
import zlib

from .payloads import PASSWORD
from .tools import through


def zip_of(members: dict[str, bytes | str], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return out.getvalue()


def nested_zip(body: bytes, depth: int) -> bytes:
    for level in range(depth):
        body = zip_of({f"level{level}.zip" if level else "note.txt": body})
    return body


def note_zip(body: bytes) -> bytes:
    return zip_of({"note.txt": body})


def info_zip(body: bytes, *options: str) -> bytes:
    return through(["zip", *options, "out.zip", "note.txt"], {"note.txt": body}, "out.zip")


def zipcrypto(body: bytes) -> bytes:
    return info_zip(body, "-P", PASSWORD)


def by_7z(body: bytes, *options: str) -> bytes:
    return through(["7z", "a", *options, "out.zip", "note.txt"], {"note.txt": body}, "out.zip")


def package(media_type: bytes, members: dict[str, bytes]) -> bytes:
    """ODF and EPUB are recognised by a stored first member that names their type."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", media_type, zipfile.ZIP_STORED)
        for name, body in members.items():
            archive.writestr(name, body)
    return out.getvalue()


class _Pipe(io.BytesIO):
    """Without seek, zipfile has to put the sizes in data descriptors."""

    def seek(self, *_):
        raise OSError("not seekable")


def streamed(members: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    out = _Pipe()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return out.getvalue()


def commented(body: bytes) -> bytes:
    out = io.BytesIO(note_zip(body))
    with zipfile.ZipFile(out, "a") as archive:
        archive.comment = b"Packed for the accounts department.\r\n" * 50
    return out.getvalue()


def with_raw_name(body: bytes, name: bytes) -> bytes:
    # zipfile would convert the name to UTF-8.
    placeholder = "n" * len(name)
    return zip_of({placeholder: body}).replace(placeholder.encode(), name)


def with_unlisted_entry(body: bytes) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("first.txt", b"first\n")
        archive.writestr("unlisted.txt", body)
        archive.filelist.pop()
        archive.writestr("last.txt", b"last\n")
    return out.getvalue()


def with_duplicate_names(body: bytes) -> bytes:
    out = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            # In the middle, so that neither "first wins" nor "last wins" finds it.
            for content in (b"first\n", body, b"last\n"):
                archive.writestr("note.txt", content)
    return out.getvalue()


def with_symlink(body: bytes) -> bytes:
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(link, body, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def with_understated_size(body: bytes) -> bytes:
    out = bytearray(note_zip(body))
    for size_field in (22, out.rindex(b"PK\1\2") + 24):
        struct.pack_into("<I", out, size_field, 10)
    return bytes(out)


def _checksummer(tail: bytes):
    """Returns head -> crc32(head + tail). A CRC is affine in its start, so 33 passes serve all."""
    base = zlib.crc32(tail, 0)
    columns = [zlib.crc32(tail, 1 << bit) ^ base for bit in range(32)]

    def checksum(head: bytes) -> int:
        start, result = zlib.crc32(head), base
        for bit, column in enumerate(columns):
            if start >> bit & 1:
                result ^= column
        return result

    return checksum


def overlapping(count: int, shared: bytes) -> bytes:
    """Every entry quotes the headers after it in stored blocks, then runs into `shared`.

    Names, sizes and checksums are all true, so only the overlap and the total are wrong.
    """
    checksum = _checksummer(shared)
    data, quoted, entries = zlib.compress(shared, 9, wbits=-15), b"", []
    for number in reversed(range(count)):
        name = b"%05d" % number
        sizes = (checksum(quoted), len(data), len(quoted) + len(shared), len(name), 0)
        fields = struct.pack("<5H3I2H", 20, 0, zipfile.ZIP_DEFLATED, 0, 0x21, *sizes)
        header = b"PK\3\4" + fields + name
        local = header + data
        entries.append((name, fields, len(local)))
        data = struct.pack("<BHH", 0, len(header), len(header) ^ 0xFFFF) + local
        quoted = header + quoted
    directory = b"".join(
        b"PK\1\2\x14\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(local) - from_end) + name
        for name, fields, from_end in reversed(entries)
    )
    end = struct.pack("<4H2IH", 0, 0, count, count, len(directory), len(local), 0)
    return local + directory + b"PK\5\6" + end
