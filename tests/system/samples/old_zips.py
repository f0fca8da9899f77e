"""The ZIP methods of PKZIP 1, which no program at hand writes any more."""

import struct
import zlib


def _bits(fields: list[tuple[int, int]]) -> bytes:
    text = "".join(format(value, f"0{width}b")[::-1] for value, width in fields)
    return int(text[::-1], 2).to_bytes(-(-len(text) // 8), "little")


def _zip(method: int, packed: bytes, body: bytes) -> bytes:
    fields = struct.pack(
        "<5H3I2H", 10, 0, method, 0, 0x21, zlib.crc32(body), len(packed), len(body), 8, 0
    )
    entry = b"PK\3\4" + fields + b"note.txt" + packed
    listed = b"PK\1\2\n\0" + fields + bytes(14) + b"note.txt"
    return (
        entry + listed + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, 1, 1, len(listed), len(entry), 0)
    )


def shrunk(body: bytes) -> bytes:
    """Literals alone. Each adds to the table, so it is cleared before it is full."""
    fields = []
    for place, byte in enumerate(body):
        fields += [(256, 9), (2, 9)] * (place % 200 == 199) + [(byte, 9)]
    return _zip(1, _bits(fields), body)


def reduced(factor: int, body: bytes) -> bytes:
    """With a set of followers for the space, and a reference wherever a line repeats."""
    escape, longest, followers = 144, 0xFF >> factor, b"1pw"
    stream, place = bytearray(), 0
    while place < len(body):
        if place >= 42 and body[place : place + 200] == body[place - 42 : place + 158]:
            stream += bytes([escape, longest, 197 - longest, 41])
            place += 200
        else:
            stream += bytes([escape, 0] if body[place] == escape else [body[place]])
            place += 1
    fields = []
    for byte in reversed(range(256)):
        listed = followers if byte == 32 else b""
        fields += [(len(listed), 6), *[(follower, 8) for follower in listed]]
    for last, byte in zip(b"\0" + stream, stream):
        if last == 32 and byte in followers:
            fields += [(0, 1), (followers.index(byte), 2)]
        else:
            fields += [(1, 1)] * (last == 32) + [(byte, 8)]
    return _zip(factor + 1, _bits(fields), body)


def imploded(body: bytes) -> bytes:
    flat_tree = b"\3" + b"\xf5" * 4
    return _zip(6, flat_tree * 2 + _bits([(byte << 1 | 1, 9) for byte in body]), body)
