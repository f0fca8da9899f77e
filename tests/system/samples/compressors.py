"""Formats that compress a single stream."""

import gzip
import lzma
import struct

from .payloads import pieces
from .tools import piped


def primed(body: bytes) -> bytes:
    """Puts the body's pieces, in reverse order, in front of the body.

    LZ4 and zstd copy a short string that occurs once straight to their output, where a scanner
    would see the marker without unpacking. After this they write it as back-references.
    """
    return b"".join(reversed(pieces(body, 8))) + body


def gz(body: bytes) -> bytes:
    return gzip.compress(body, mtime=0)


def xz(body: bytes) -> bytes:
    return lzma.compress(body, preset=1)


def lzma_alone(body: bytes) -> bytes:
    return lzma.compress(body, lzma.FORMAT_ALONE)


def lzip(body: bytes) -> bytes:
    return piped(["lzip", "-c"], body)


def lz4(body: bytes, *options: str) -> bytes:
    return piped(["lz4", "-q", "-9", "-c", *options], primed(body))


def unprimed_zstd(body: bytes) -> bytes:
    return piped(["zstd", "-q", "-9", "-c", f"--stream-size={len(body)}"], body)


def zstd(body: bytes) -> bytes:
    return unprimed_zstd(primed(body))


def skippable_frame(content: bytes) -> bytes:
    return struct.pack("<II", 0x184D2A50, len(content)) + content


def unix_compress(body: bytes) -> bytes:
    return piped(["compress", "-f", "-c"], body)


def brotli(body: bytes) -> bytes:
    return piped(["brotli", "-c"], body)


def nested_gz(body: bytes, depth: int) -> bytes:
    for _ in range(depth):
        body = gz(body)
    return body
