"""Harmless signatures that match nothing, and cost clamd about what the official ones do.

docs/performance.md says how the counts were chosen.
"""

import random
from collections.abc import Iterator
from pathlib import Path

from contents import prose
from measuring import WORK

# For each of ClamAV's target types, how many plain patterns and how many logical signatures.
# Those for programs are left out: they take most of clamd's memory, but no document meets them.
ANY, OLE2, HTML, MAIL, GRAPHICS, TEXT, PDF = 0, 2, 3, 4, 5, 7, 10
COUNTS = {
    ANY: (25_000, 3_000),
    OLE2: (5_000, 5_000),
    HTML: (5_000, 1_500),
    MAIL: (1_000, 200),
    GRAPHICS: (100, 50),
    TEXT: (3_000, 1_500),
    PDF: (500, 300),
}
# A lookup costs the same among millions. This many have clamd hash a file of nearly any size.
DIGESTS = 300_000
# Real patterns start as real content does, so the matcher often gets some way into one.
SHARE_THAT_STARTS_AS_TEXT = 0.03


def pattern(chance: random.Random, text: bytes) -> str:
    start = chance.randrange(len(text) - 8)
    head = text[start : start + 8] if chance.random() < SHARE_THAT_STARTS_AS_TEXT else b""
    rest = chance.randbytes(chance.randrange(12, 40))
    gap = chance.choice(["", "", "", "??", "{2-10}", "*"])
    return f"{(head + rest).hex()}{gap}{chance.randbytes(8).hex()}"


def lines_of(chance: random.Random) -> Iterator[tuple[str, str]]:
    text = prose(chance, 20_000).encode()
    for target, (plain, logical) in COUNTS.items():
        for number in range(plain):
            yield "ndb", f"Bench.Plain-{target}-{number}:{target}:*:{pattern(chance, text)}"
        for number in range(logical):
            parts = ";".join(pattern(chance, text) for _ in range(4))
            head = f"Bench.Logical-{target}-{number};Engine:51-255,Target:{target}"
            yield "ldb", f"{head};0&1&(2|3);{parts}"
    for size in range(1, DIGESTS + 1):
        yield "hsb", f"{chance.randbytes(16).hex()}:{size}:Bench.Digest-{size}"
    for length in (16, 32):
        yield "hsb", f"{chance.randbytes(length).hex()}:*:Bench.AnySize-{length}:73"


def generated_signatures() -> Path:
    files: dict[str, list[str]] = {}
    for suffix, line in lines_of(random.Random(1)):
        files.setdefault(suffix, []).append(f"{line}\n")
    (folder := WORK / "signatures").mkdir(parents=True, exist_ok=True)
    for suffix, lines in files.items():
        (folder / f"bench.{suffix}").write_text("".join(lines))
    return folder
