"""Images, web pages and programs, which mostly serve to carry something else."""

import base64
import struct
import zlib
from pathlib import Path

# ClamAV gives files that start like these the type CL_TYPE_IGNORED.
IGNORED_STARTS = {
    "id3.mp3": b"ID3\3\0\0\0\0\0\0",
    "mpeg-frame.mp3": b"\xff\xfb\x90\0",
    "stream.ogg": b"OggS\0\2",
    "real-media.rm": b".RMF\0\0\0\x12",
    "database.sqlite": b"SQLite format 3\0",
    "little-endian.sqlite-wal": bytes.fromhex("377f0682002de218"),
    "big-endian.sqlite-wal": bytes.fromhex("377f0683002de218"),
    "rollback.sqlite-journal": bytes.fromhex("d9d505f920a163d7"),
    "sip.log": b"SIP-HIT (SIP/H",
    "symantec.dat": b"SYMC\1\0",
    "pdf-image.bin": b"/RGB\nID\n" + b"\xff" * 24,
}


def png() -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    header = chunk(b"IHDR", struct.pack(">II5B", 64, 64, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress((b"\0" + bytes(range(0, 256, 4))) * 64))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def jpeg() -> bytes:
    """One grey block, which needs only one code in each Huffman table."""
    segments = [
        (0xE0, b"JFIF\0" + struct.pack(">3B2H2B", 1, 1, 0, 1, 1, 0, 0)),
        (0xDB, b"\0" + b"\1" * 64),
        (0xC0, struct.pack(">B2H4B", 8, 8, 8, 1, 1, 0x11, 0)),
        (0xC4, b"\x00\1" + bytes(16)),
        (0xC4, b"\x10\1" + bytes(16)),
        (0xDA, bytes([1, 1, 0, 0, 63, 0])),
    ]
    body = b"".join(struct.pack(">BBH", 0xFF, kind, len(d) + 2) + d for kind, d in segments)
    return b"\xff\xd8" + body + b"\x3f\xff\xd9"


def program(name: str = "true") -> bytes:
    return Path("/usr/bin", name).read_bytes()


def _data_uri(media_type: bytes, body: bytes) -> bytes:
    return b"data:%s;base64,%s" % (media_type, base64.b64encode(body))


def html(media_type: bytes, body: bytes) -> bytes:
    link = b'<a download href="%s">Invoice</a>' % _data_uri(media_type, body)
    return b"<!DOCTYPE html>\n<html><body>%s</body></html>\n" % link


def svg(media_type: bytes, body: bytes) -> bytes:
    link = b'<a href="%s"><text y="20">Invoice</text></a>' % _data_uri(media_type, body)
    return b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg">%s</svg>\n' % link
