"""One harmless stand-in for each kind of signature in ClamAV's official set, and files for them."""

import hashlib
import struct
from pathlib import Path

from .payloads import MARKER, noise, write_signatures
from .zips import zip_of

MIB = 1 << 20
TEXT, HTML, PATTERN = (
    b"AID   Text   Marker\n",
    b"<p>AID &#72;tml Marker</p>\n",
    b"AIDPCRE-1234-MARK",
)
FIRST_HALF, SECOND_HALF = b"AID-FIRST-HALF", b"AID-SECOND-HALF"


def prose(mib: int) -> bytes:
    line = b"The quick brown fox jumps over the lazy dog.\n"
    return line * (mib * MIB // len(line))


def page(body: bytes) -> bytes:
    return b"<html><body>" + body + b" word" * 50 + b"</body></html>"


def _program() -> bytes:
    header = b"MZ".ljust(60, b"\0") + struct.pack("<I", 128)
    coff = b"PE\0\0" + struct.pack("<HH12xHH", 0x14C, 1, 224, 0x102) + b"\x0b\x01".ljust(224, b"\0")
    section = struct.pack("<8s4I16x", b".text", 512, 4096, 512, 512)
    return (header.ljust(128, b"\0") + coff + section).ljust(512, b"\0") + noise(512, seed=7)


# Known by its digest alone.
PROGRAM = _program()
# Known false positives. Each is listed in another way.
ALLOWED_PAGE = page(MARKER + b", a known false positive")
ALLOWED_SONG = b"ID3" + MARKER
ALLOWED_ARCHIVE = zip_of({"note.txt": MARKER + b" in a known archive"}, method=14)


def entry(algorithm: str, content: bytes, size: object = None) -> str:
    return f"{hashlib.new(algorithm, content).hexdigest()}:{size or len(content)}:Test.Listed:73\n"


def write_every_kind(folder: Path) -> None:
    write_signatures(folder)
    files = {
        "normalised.ndb": f"Test.Text:7:*:{b'aid text marker'.hex()}\n"
        f"Test.Html:3:*:{b'aid html marker'.hex()}\n",
        "logical.ldb": f"Test.Pcre;Engine:81-255,Target:0;0&1;{b'AIDPCRE'.hex()};"
        "0/AIDPCRE-[0-9]{4}-MARK/\n"
        f"Test.Both;Engine:51-255,Target:0;0&1;{FIRST_HALF.hex()};{SECOND_HALF.hex()}\n",
        "program.hsb": entry("sha256", PROGRAM),
        "allowed.fp": entry("md5", ALLOWED_PAGE),
        "allowed.sfp": entry("sha256", ALLOWED_ARCHIVE) + entry("sha1", ALLOWED_SONG, "*"),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
