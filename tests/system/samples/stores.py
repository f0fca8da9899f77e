"""Git repositories and SQLite databases."""

import hashlib
import sqlite3
import struct
import zlib
from contextlib import closing

from .payloads import noise, pieces
from .tools import through

_GIT = "git -c user.name=Ada -c user.email=ada@example.org -c init.defaultBranch=main"


def git_bundle(body: bytes) -> bytes:
    """The body is only in the first of two commits."""
    script = f"""{_GIT} init -q && git add note.txt && {_GIT} commit -qm first &&
        head -c 500 note.txt > short && mv short note.txt && {_GIT} commit -qam second &&
        git bundle create -q out --all"""
    return through(["sh", "-c", script], {"note.txt": body}, "out")


def _based_on(previous_entry: bytes) -> bytes:
    """The start of a delta, with the distance to its base."""
    distance = len(previous_entry)
    return bytes([0x60, *([0x80 | (distance >> 7) - 1] if distance > 127 else []), distance & 0x7F])


def git_pack_with_delta(body: bytes, by_id: bool) -> bytes:
    """No object's own bytes hold the body: a delta puts it together from shuffled pieces."""
    cut = pieces(body, 8)
    base, delta, offset = b"".join(reversed(cut)), b"\0\0", len(body)
    for piece in cut:
        offset -= len(piece)
        delta += struct.pack("<BIB", 0x9F, offset, len(piece))
    first = b"\x30" + zlib.compress(base)
    if by_id:
        reference = b"\x70" + hashlib.sha1(b"blob %d\0%s" % (len(base), base)).digest()
    else:
        reference = _based_on(first)
    return b"PACK" + struct.pack(">II", 2, 2) + first + reference + zlib.compress(delta)


def git_pack_with_long_history(body: bytes) -> bytes:
    """300 versions of a file of 1 MiB. The last adds the body, in pieces that say nothing alone."""
    copy_all = b"\0\0" + struct.pack("<BB", 0xC0, 0x10)
    entries = [b"\x30" + zlib.compress(b"A line of a lock file.\n".ljust(32) * (1 << 15))]
    for number in range(300):
        added = pieces(body if number == 299 else b"version %d" % number, 8)
        delta = copy_all + b"".join(bytes([len(piece)]) + piece for piece in added)
        entries.append(_based_on(entries[-1]) + zlib.compress(delta))
    return b"PACK" + struct.pack(">II", 2, len(entries)) + b"".join(entries)


def _database(table: str, row: tuple) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.create_function("own", 1, len, deterministic=True)
        database.create_collation("own", lambda *_: 0)
        database.execute("PRAGMA page_size = 512")
        database.execute(f"CREATE TABLE {table}")
        database.execute(
            f"INSERT INTO {table.split('(')[0]} VALUES (?{', ?' * (len(row) - 1)})", row
        )
        database.commit()
        return database.serialize()


def sqlar(body: bytes) -> bytes:
    content = noise(3000) + body
    row = ("note.txt", 0o644, 0, len(content), zlib.compress(content))
    return _database("sqlar(name TEXT PRIMARY KEY, mode, mtime, sz, data BLOB)", row)


def of_an_application(table: str, value: bytes | str) -> bytes:
    return _database(table, (value,))


def in_wal_mode(blob: bytes) -> bytes:
    database = _database("files(content)", (blob,))
    return database[:18] + b"\2\2" + database[20:]
