"""Writes OLE2 compound files ([MS-CFB], version 3)."""

import struct
from dataclasses import dataclass

from .payloads import pieces

SECTOR, MINI_SECTOR, MINI_CUTOFF = 512, 64, 4096
_FAT_SECTOR, _END, _NONE = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
_STORAGE, _STREAM, _ROOT = 1, 2, 5
_HEADER_SLOTS = 109


@dataclass
class _Entry:
    name: str
    kind: int
    start: int = 0
    size: int = 0
    left: int = _NONE
    right: int = _NONE
    child: int = _NONE

    def packed(self) -> bytes:
        name = (self.name + "\0").encode("utf-16-le") if self.name else b""
        links = (self.left, self.right, self.child)
        return struct.pack(
            "<64sHBB3I36xIQ", name, len(name), self.kind, 1, *links, self.start, self.size
        )


class _Sectors:
    def __init__(self, size: int):
        self.size, self.data, self.next = size, [], []

    def add(self, body: bytes, backwards: bool = False) -> int:
        """Stores a chain and returns its first sector."""
        parts = [part.ljust(self.size, b"\0") for part in pieces(body, self.size)]
        places = list(range(len(self.data), len(self.data) + len(parts)))
        chain = (places[::-1] if backwards else places) + [_END]
        for _, part, following in sorted(zip(chain, parts, chain[1:])):
            self.data.append(part)
            self.next.append(following)
        return chain[0]

    def table(self) -> bytes:
        slots = self.next + [_NONE] * (-len(self.next) % (SECTOR // 4))
        return struct.pack(f"<{len(slots)}I", *slots)


def compound_file(tree: dict, fragmented: bool = False) -> bytes:
    """`tree` maps a name to bytes (a stream) or to another tree (a storage).

    `fragmented` lays each stream's sectors out backwards, so that only a reader that follows
    the allocation tables gets the stream.
    """
    regular, mini = _Sectors(SECTOR), _Sectors(MINI_SECTOR)
    root = _Entry("Root Entry", _ROOT)
    entries = [root]

    def add_children(parent: _Entry, children: dict) -> None:
        # Siblings form a search tree in this order. Readers go down it by recursion.
        names = sorted(children, key=lambda name: (len(name), name.upper()))
        first = len(entries)
        entries.extend(_Entry(name, _STORAGE) for name in names)

        def link(start: int, end: int) -> int:
            if start == end:
                return _NONE
            middle = (start + end) // 2
            entries[middle].left, entries[middle].right = link(start, middle), link(middle + 1, end)
            return middle

        parent.child = link(first, len(entries))
        for entry in entries[first:]:
            content = children[entry.name]
            if isinstance(content, dict):
                add_children(entry, content)
            else:
                sectors = mini if len(content) < MINI_CUTOFF else regular
                entry.kind, entry.size = _STREAM, len(content)
                entry.start = sectors.add(content, fragmented)

    add_children(root, tree)
    root.start, root.size = regular.add(b"".join(mini.data)), len(mini.data) * MINI_SECTOR
    mini_table = (regular.add(mini.table()), len(mini.table()) // SECTOR)
    entries += [_Entry("", 0)] * (-len(entries) % 4)
    directory = regular.add(b"".join(entry.packed() for entry in entries))

    # Each table sector spends one of its slots on itself.
    used = len(regular.data)
    count = -(-used // (SECTOR // 4 - 1))
    if count > _HEADER_SLOTS:
        raise ValueError("too large for a compound file without DIFAT sectors")
    regular.next += [_FAT_SECTOR] * count
    slots = [*range(used, used + count)] + [_NONE] * (_HEADER_SLOTS - count)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9I", 0, count, directory, 0, MINI_CUTOFF, *mini_table, _END, 0)
    header += struct.pack(f"<{_HEADER_SLOTS}I", *slots)
    return header + b"".join(regular.data) + regular.table()
