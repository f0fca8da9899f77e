"""What the samples hold, and the signature that finds the marker."""

import random
from pathlib import Path

MARKER = b"AID-HARMLESS-TEST-MARKER-7f3c9a1e"
PROSE = b"Invoice 1042, payable within thirty days.\n" * 200
MARKED = PROSE + MARKER + b"\n" + PROSE
PASSWORD = "secret"


def noise(size: int, seed: int = 1) -> bytes:
    return random.Random(seed).randbytes(size)


def pieces(body: bytes, size: int) -> list[bytes]:
    return [body[start : start + size] for start in range(0, len(body), size)]


def write_signatures(folder: Path) -> None:
    """Writes one ClamAV signature, which matches MARKER anywhere in a file."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "marker.ndb").write_bytes(b"Test.Marker:0:*:" + MARKER.hex().encode() + b"\n")
