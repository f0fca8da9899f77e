"""Clean means that the scanner read every byte, on real clamd and on real c-icap."""

import gzip
import random
import re
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from harness import EICAR, IS_SANITIZED, outcome
from samples import (
    BASIC_MARKED,
    BASIC_ORDINARY,
    LOOKALIKES,
    MARKED,
    MARKER,
    PROSE,
    UNREADABLE,
    WRAPPINGS,
    nested_zip,
    zip_of,
)
from scan_command import reports_of
from scanners import CIcap, Clamd

CLEAN = ("clean", None)
MALICIOUS = ("malicious", None)


@pytest.fixture(scope="module", params=["clamd", "icap"])
def scanner(request):
    """The settings that name it."""
    with ExitStack() as cleanup:
        root = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="aid-test-")))
        clamd = Clamd(root)
        cleanup.callback(clamd.stop)
        if request.param == "clamd":
            yield {"AID_CLAMD_ADDRESS": clamd.address}
            return
        icap = CIcap(root, clamd)
        cleanup.callback(icap.stop)
        yield {"AID_SCAN_ENGINE": "icap", "AID_ICAP_URL": icap.url()}


def outcomes(scanner, files):
    return {name: outcome(file) for name, file in reports_of(files, **scanner).items()}


def outcome_of(scanner, body):
    return outcomes(scanner, {"file": body})["file"]


@cache
def wrapped(body):
    return {name: wrap(body) for name, wrap in WRAPPINGS.items()}


def test_no_marked_file_is_clean(scanner):
    assert outcomes(scanner, BASIC_MARKED) == {
        **dict.fromkeys(BASIC_MARKED, MALICIOUS),
        "oversized-member.zip": ("unscannable", "too_large"),
        "oversized.gz": ("unscannable", "too_large"),
        "nested-25-deep.zip": ("unscannable", "too_deep"),
        "12000-members.zip": ("unscannable", "too_many_members"),
        "password.zip": ("unscannable", "encrypted"),
        "password.pdf": ("unscannable", "encrypted"),
    }


def test_ordinary_files_are_clean(scanner):
    for files in (BASIC_ORDINARY, LOOKALIKES, wrapped(PROSE)):
        assert outcomes(scanner, files) == dict.fromkeys(files, CLEAN)


def test_a_threat_is_found_in_every_wrapping(scanner):
    assert outcomes(scanner, wrapped(MARKED)) == dict.fromkeys(WRAPPINGS, MALICIOUS)


def test_what_cannot_be_read_is_unscannable_with_its_reason(scanner):
    files = {name: make for name, (make, _) in UNREADABLE.items()}
    if IS_SANITIZED:
        del files["wide-xz-after.elf"]  # Only the cap on memory keeps it from being read.
    assert outcomes(scanner, files) == {
        name: ("unscannable", UNREADABLE[name][1]) for name in files
    }


def test_a_member_is_shown_as_a_file_of_its_own(scanner):
    """The signature of EICAR, like many real ones, matches only at the start of a file."""
    names = ("lzma.zip", "ppmd.7z", "installer.xar", "base64-crlf.eml", "owner-aes-256.pdf")
    reports = reports_of({name: WRAPPINGS[name](EICAR) for name in names}, **scanner)
    threats = {name: file["scan"]["threat"] for name, file in reports.items()}
    assert threats == dict.fromkeys(names, "Eicar-Signature.UNOFFICIAL")


def test_a_threat_across_two_streams_of_one_file_is_found(scanner):
    halves = gzip.compress(PROSE + MARKER[:16]) + gzip.compress(MARKER[16:] + PROSE)
    assert outcome_of(scanner, halves) == MALICIOUS


def test_a_threat_outweighs_an_unreadable_neighbour(scanner):
    members = {"a.zip": UNREADABLE["aes.zip"][0](), "b.zst": WRAPPINGS["note.zst"](MARKED)}
    assert outcome_of(scanner, zip_of(members)) == MALICIOUS


def test_limits_hold_exactly(scanner):
    assert outcome_of(scanner, nested_zip(PROSE, 14)) == CLEAN
    assert outcome_of(scanner, nested_zip(PROSE, 17)) == ("unscannable", "too_deep")
    assert outcome_of(scanner, bytes((100 << 20) + 1)) == ("unscannable", "too_large")


def test_every_type_that_clamav_does_not_search_is_searched(scanner):
    """Its table of types is compiled into it, so a new release can show up a gap here."""
    library = next(Path("/usr/lib").glob("*/libclamav.so.*")).read_bytes()
    entry = rb"\0[01]:[^:\0]+:([^:\0]+):[^:\0]+:CL_TYPE_ANY:CL_TYPE_(?:IGNORED|HTML)"
    starts = [
        bytes.fromhex(re.sub(r"\((..)\|..\)", r"\1", pattern.decode()).replace("*", ""))
        for pattern in re.findall(entry, library)
    ]
    files = {start.hex(): start + b" " + MARKED for start in starts}
    assert len(files) > 20
    assert outcomes(scanner, files) == dict.fromkeys(files, MALICIOUS)


def test_random_bytes_are_never_taken_for_a_damaged_container(scanner):
    chance = random.Random(1)
    # Short signatures occur by chance, so here they all do.
    starts = [
        b"",
        b"\x78\x9c",
        b"\x1f\x9d",
        b"\xc7\x71",
        b"\x60\xea",
        b"\x85\x01",
        b"\x5d\0\0",
        b"BZh",
    ]
    bodies = [start + chance.randbytes(size) for start in starts for size in range(40, 9000, 700)]
    files = {str(number): body for number, body in enumerate(bodies)}
    assert outcomes(scanner, files) == dict.fromkeys(files, CLEAN)


def test_mangled_files_all_get_a_verdict(scanner):
    def mangled(name, seed):
        chance = random.Random(f"{name} {seed}")
        body = bytearray(wrapped(PROSE)[name])
        for _ in range(chance.choice([1, 4, 16])):
            body[chance.randrange(len(body))] = chance.choice([0, 255, chance.randrange(256)])
        return bytes(body)

    files = {f"{seed}-{name}": mangled(name, seed) for name in WRAPPINGS for seed in (1, 2)}
    ended = outcomes(scanner, files)
    assert len(ended) == len(files)
    assert {key: end for key, end in ended.items() if end[0] not in ("clean", "unscannable")} == {}
