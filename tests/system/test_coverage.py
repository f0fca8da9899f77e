"""Clean means that the scanner read every byte, on real clamd and on real c-icap."""

import gzip
import random
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import EICAR, IS_SANITIZED, outcome
from postgres import prepare_data_folder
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
from scanners import CIcap, Clamd
from stack import Stack

CLEAN = ("clean", None)
MALICIOUS = ("malicious", None)


@pytest.fixture(scope="module", params=["clamd", "icap"])
def stack(request):
    with ExitStack() as cleanup:
        root = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="aid-test-")))
        clamd = Clamd(root)
        cleanup.callback(clamd.stop)
        settings = {"AID_CLAMD_ADDRESS": clamd.address}
        if request.param == "icap":
            icap = CIcap(root, clamd)
            cleanup.callback(icap.stop)
            settings = {"AID_ICAP_URL": icap.url()}
        # A crash of the inspector shows at once, and is not retried away.
        shared = Stack.local(
            prepare_data_folder(root / "data"),
            {**settings, "AID_MAX_ATTEMPTS": 1},
            scanner=request.param,
        )
        cleanup.callback(shared.stop)
        yield shared


def outcomes(stack, makers):
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(lambda make: outcome(stack.client.scanned(make())), makers.values())
        return dict(zip(makers, found))


def wrapped(body):
    return {name: lambda wrap=wrap: wrap(body) for name, wrap in WRAPPINGS.items()}


def test_no_marked_file_is_clean(stack):
    assert outcomes(stack, BASIC_MARKED) == {
        **dict.fromkeys(BASIC_MARKED, MALICIOUS),
        "oversized-member.zip": ("unscannable", "too_large"),
        "oversized.gz": ("unscannable", "too_large"),
        "nested-25-deep.zip": ("unscannable", "too_deep"),
        "12000-members.zip": ("unscannable", "too_many_members"),
        "password.zip": ("unscannable", "encrypted"),
        "password.pdf": ("unscannable", "encrypted"),
    }


@pytest.mark.parametrize("makers", [BASIC_ORDINARY, LOOKALIKES, wrapped(PROSE)])
def test_ordinary_files_are_clean(stack, makers):
    assert outcomes(stack, makers) == dict.fromkeys(makers, CLEAN)


def test_a_threat_is_found_in_every_wrapping(stack):
    assert outcomes(stack, wrapped(MARKED)) == dict.fromkeys(WRAPPINGS, MALICIOUS)


def test_what_cannot_be_read_is_unscannable_with_its_reason(stack):
    makers = {name: make for name, (make, _) in UNREADABLE.items()}
    if IS_SANITIZED:
        del makers["wide-xz-after.elf"]  # Only the cap on memory keeps it from being read.
    assert outcomes(stack, makers) == {
        name: ("unscannable", UNREADABLE[name][1]) for name in makers
    }


def test_a_member_is_shown_as_a_file_of_its_own(stack):
    """The signature of EICAR, like many real ones, matches only at the start of a file."""
    for name in ("lzma.zip", "ppmd.7z", "installer.xar", "base64-crlf.eml", "owner-aes-256.pdf"):
        version = stack.client.scanned(WRAPPINGS[name](EICAR))
        assert version["scan"]["threat"] == "Eicar-Signature.UNOFFICIAL", name


def test_a_threat_across_two_streams_of_one_file_is_found(stack):
    halves = gzip.compress(PROSE + MARKER[:16]) + gzip.compress(MARKER[16:] + PROSE)
    assert outcome(stack.client.scanned(halves)) == MALICIOUS


def test_a_threat_outweighs_an_unreadable_neighbour(stack):
    members = {"a.zip": UNREADABLE["aes.zip"][0](), "b.zst": WRAPPINGS["note.zst"](MARKED)}
    assert outcome(stack.client.scanned(zip_of(members))) == MALICIOUS


def test_limits_hold_exactly(stack):
    assert outcome(stack.client.scanned(nested_zip(PROSE, 14))) == CLEAN
    assert outcome(stack.client.scanned(nested_zip(PROSE, 17))) == ("unscannable", "too_deep")
    assert stack.client.post(iter([bytes((100 << 20) + 1)])).problem == (413, "upload-too-large")


def test_every_type_that_clamav_does_not_search_is_searched(stack):
    """Its table of types is compiled into it, so a new release can show up a gap here."""
    library = next(Path("/usr/lib").glob("*/libclamav.so.*")).read_bytes()
    entry = rb"\0[01]:[^:\0]+:([^:\0]+):[^:\0]+:CL_TYPE_ANY:CL_TYPE_(?:IGNORED|HTML)"
    starts = [
        bytes.fromhex(re.sub(r"\((..)\|..\)", r"\1", pattern.decode()).replace("*", ""))
        for pattern in re.findall(entry, library)
    ]
    makers = {start: lambda start=start: start + b" " + MARKED for start in starts}
    assert len(makers) > 20
    assert outcomes(stack, makers) == dict.fromkeys(makers, MALICIOUS)


def test_random_bytes_are_never_taken_for_a_damaged_container(stack):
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
    files = [start + chance.randbytes(size) for start in starts for size in range(40, 9000, 700)]
    makers = {number: lambda body=body: body for number, body in enumerate(files)}
    assert outcomes(stack, makers) == dict.fromkeys(makers, CLEAN)


def test_mangled_files_all_get_a_verdict(stack):
    def mangled(name, seed):
        chance = random.Random(f"{name} {seed}")
        body = bytearray(WRAPPINGS[name](PROSE))
        for _ in range(chance.choice([1, 4, 16])):
            body[chance.randrange(len(body))] = chance.choice([0, 255, chance.randrange(256)])
        return bytes(body)

    makers = {
        (name, seed): lambda a=name, b=seed: mangled(a, b) for name in WRAPPINGS for seed in (1, 2)
    }
    ended = outcomes(stack, makers)
    assert {key: end for key, end in ended.items() if end[0] not in ("clean", "unscannable")} == {}
