"""Each kind of signature, on a private clamd and on Debian's own configuration."""

import base64
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import AID, EICAR, ROOT, environment
from samples import MARKED, MARKER, PROSE, office, pdfs, stores, zip_of
from samples import signatures as kinds
from samples.compressors import gz
from samples.lookalikes import log_of_values
from samples.signatures import FIRST_HALF, HTML, MIB, PATTERN, SECOND_HALF, TEXT, page, prose
from samples.zips import commented
from scan_command import reports_of
from scanners import Clamd, official_database, signature

PACKAGED = Path("/etc/clamav/clamd.conf")
LEAST_THAT_IS_ACCEPTED = {"StreamMaxLength": "100M", "MaxFileSize": "100M", "MaxScanSize": "400M"}


def options_in(path):
    """As clamd reads them, where the first line for an option wins. Without its places and user."""
    lines = [line.split(None, 1) for line in path.read_text().splitlines() if line[:1].isalpha()]
    local = ("Local", "Log", "User", "Foreground", "DatabaseDirectory", "PidFile", "TCP")
    return {name: value for name, value in reversed(lines) if not name.startswith(local)}


def set_up_as_documented(folder):
    steps = re.search(
        r"```sh\n(for option.*?done)\n", (ROOT / "docs/scanning.md").read_text(), re.S
    )
    copy = shutil.copy(PACKAGED, folder)
    script = steps[1].replace("sudo ", "").replace(str(PACKAGED), copy)
    subprocess.run(["sh", "-ec", script], check=True, stdout=subprocess.DEVNULL)
    return options_in(Path(copy))


def scan(files, **settings):
    """The threat, the reason or "clean" for each."""
    return {
        name: (file["scan"]["threat"] or file["reason"] or "clean").removesuffix(".UNOFFICIAL")
        for name, file in reports_of(files, **settings).items()
    }


@pytest.fixture(scope="module", params=["private", "documented", "packaged limits"])
def settings(request):
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root:
        signatures = Path(root, "clamd", "signatures")
        kinds.write_every_kind(signatures)
        if request.param == "private":
            yield {"AID_CLAMD_SIGNATURES": signatures}
            return
        is_documented = request.param == "documented"
        options = options_in(PACKAGED) | LEAST_THAT_IS_ACCEPTED
        clamd = Clamd(root, **(set_up_as_documented(root) if is_documented else options))
        # The documented steps must be enough by themselves.
        yield {
            "AID_CLAMD_ADDRESS": clamd.address,
            "AID_CLAMD_SIGNATURES": signatures,
            "AID_SCAN_IN_WINDOWS": str(not is_documented).lower(),
        }
        clamd.stop()


def test_the_documented_steps_turn_the_alerts_on(folder):
    options = set_up_as_documented(folder)
    assert (options["AlertExceedsMax"], options["AlertEncrypted"]) == ("yes", "yes")


def test_no_padding_puts_a_threat_past_a_limit_of_clamd(settings):
    expected = {
        "script-first.js": (TEXT + prose(21), "Test.Text"),
        "script-last.js": (prose(6) + TEXT, "Test.Text"),
        "script-parted.js": (b"AID Text" + b" \n" * 3 * MIB + b"Marker\n", "Test.Text"),
        "script-control.js": (prose(1)[:440] + b"\x1a" + TEXT + prose(6), "Test.Text"),
        "page.gif": (b"GIF89a" + page(HTML + prose(11)), "Test.Html"),
        "page.sqlite": (stores.of_an_application("pages(html)", page(HTML).decode()), "Test.Html"),
        "script.zip": (zip_of({"a.js": prose(3) + TEXT + prose(3)}), "Test.Text"),
        "page-first.html": (page(HTML + prose(41)), "Test.Html"),
        "page-last.html": (page(prose(11) + HTML), "Test.Html"),
        "page-tags.html": (page(prose(3) + b"<p>AID <b>Html</b> Marker</p>"), "Test.Html"),
        "pattern-first.bin": (b"\0\1\2" + PATTERN + bytes(26 * MIB), "Test.Pcre"),
        "pattern-across.bin": (b"\1" * (24 * MIB - 2056) + PATTERN + bytes(2 * MIB), "Test.Pcre"),
        "pattern.mp3": (b"ID3" + b"\1" * 26 * MIB + PATTERN, "Test.Pcre"),
        "program.bin": (b"\1" * 11 * MIB + kinds.PROGRAM + b"\1" * 100, "Test.Listed"),
        "harmless.csv": (prose(6), "clean"),
        "harmless.html": (page(prose(3)), "clean"),
    }
    found = scan({name: body for name, (body, _) in expected.items()}, **settings)
    assert found == {name: threat for name, (_, threat) in expected.items()}


def test_a_threat_counts_only_in_bytes_that_lie_together(settings):
    def encoded(*values):
        return json.dumps([base64.b64encode(value + PROSE[:50]).decode() for value in values])

    apart = {
        "pages.zip": zip_of({"a.html": page(FIRST_HALF), "b.html": page(SECOND_HALF)}),
        "notes.zip": zip_of({"a.txt": FIRST_HALF + b" here", "b.txt": SECOND_HALF + b" there"}),
        "across.zip": zip_of({"a.mp3": b"ID3" + MARKER[:16], "b.html": MARKER[16:] + page(b"")}),
        "values.json": encoded(PROSE, FIRST_HALF, PROSE, SECOND_HALF, PROSE).encode(),
    }
    together = {
        "page.html": page(FIRST_HALF + SECOND_HALF),
        "page.zip": zip_of({"a.html": page(FIRST_HALF), "b.html": page(FIRST_HALF + SECOND_HALF)}),
        "value.json": encoded(FIRST_HALF, PROSE, SECOND_HALF + FIRST_HALF, SECOND_HALF).encode(),
    }
    expected = dict.fromkeys(apart, "clean") | dict.fromkeys(together, "Test.Both")
    assert scan(apart | together, **settings) == expected


def test_a_known_false_positive_is_clean_and_excuses_nothing_else(settings):
    allowed = {
        "page.html": kinds.ALLOWED_PAGE,
        "song.mp3": kinds.ALLOWED_SONG,
        "archive.zip": kinds.ALLOWED_ARCHIVE,
        "inside.zip": zip_of({"a.html": kinds.ALLOWED_PAGE, "b.html": page(PROSE)}),
    }
    others = {
        "changed.html": kinds.ALLOWED_PAGE + b"\n",
        "beside.zip": zip_of({"a.html": kinds.ALLOWED_PAGE, "b.html": page(MARKER)}),
        "also-outside.zip": zip_of(
            {"a.zip": kinds.ALLOWED_ARCHIVE, "b.txt": MARKER + b" in a known archive"}, method=14
        ),
    }
    expected = dict.fromkeys(allowed, "clean") | dict.fromkeys(others, "Test.Marker")
    assert scan(allowed | others, **settings) == expected


def test_the_list_inside_an_official_database_is_honoured(folder, running):
    signatures = folder / "clamd" / "signatures"
    signatures.mkdir(parents=True)
    listed = {"daily.fp": kinds.entry("md5", kinds.ALLOWED_PAGE)}
    database = official_database(27001, 0, signature("Eicar-Signature", EICAR), listed)
    (signatures / "daily.cud").write_bytes(database)
    address, files = running(Clamd(folder)).address, {"a.html": kinds.ALLOWED_PAGE}
    for readable, verdict in [(signatures, "clean"), (folder / "nowhere", "Test.Marker")]:
        found = scan(files, AID_CLAMD_ADDRESS=address, AID_CLAMD_SIGNATURES=readable)
        assert found == {"a.html": verdict}


def test_the_last_of_many_small_things_is_seen_as_what_it_is(settings):
    files = {
        "harmless.msg": office.circular(1700),
        "marked.msg": office.circular(1700, MARKER),
        "script.log": log_of_values(TEXT),
    }
    expected = {"harmless.msg": "clean", "marked.msg": "Test.Marker", "script.log": "Test.Text"}
    assert scan(files, **settings) == expected


def test_a_limit_of_clamd_on_unpacking_is_made_up_for_only_in_an_archive(folder, running):
    members = {f"{n}.txt": b"line number %d\n" % n for n in range(40)}
    many = zip_of(members)
    files = {
        "harmless.zip": many,
        "member.zip": zip_of(members | {"z.txt": MARKED}),
        "comment.zip": many[:-2] + len(MARKER).to_bytes(2, "little") + MARKER,
        "inside.gz": gz(zip_of({"a.zip": many, "b.zip": commented(PROSE)})),
        # clamd would not have reached a macro, which only it can read.
        "document.doc": office.compound_file({"WordDocument": bytes(20), **members}),
    }
    clamd = running(Clamd(folder, MaxFiles=30))
    assert scan(files, AID_CLAMD_ADDRESS=clamd.address, AID_MAX_SCAN_SIZE="8MiB") == {
        "harmless.zip": "clean",
        "member.zip": "Test.Marker",
        "comment.zip": "Test.Marker",
        "inside.gz": "clean",
        "document.doc": "too_many_members",
    }


def test_a_file_as_large_as_the_limit_is_scanned_though_it_needs_filler(clamd):
    def song(ending):
        return b"ID3".ljust(4 * MIB - len(ending), b"\1") + ending

    files = {"harmless.mp3": song(b""), "marked.mp3": song(MARKER), "over.mp3": song(b"") + b"\1"}
    assert scan(files, AID_CLAMD_ADDRESS=clamd.address, AID_MAX_SCAN_SIZE="4MiB") == {
        "harmless.mp3": "clean",
        "marked.mp3": "Test.Marker",
        "over.mp3": "too_large",
    }


def test_a_private_clamd_touches_only_what_its_apparmor_profile_allows(folder):
    """Beside the system's own files, which the profile's abstractions cover."""
    assert "/tmp/** krw," in Path("/etc/apparmor.d/usr.sbin.clamd").read_text()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as elsewhere:
        kinds.write_every_kind(Path(elsewhere))
        (file := Path(elsewhere, "a.pdf")).write_bytes(pdfs.flate(MARKED))
        trace = ["strace", "-ff", "-y", "-o", folder / "trace", "-e", "trace=%file,bind"]
        command = [*trace, AID, "scan", "--clamd-signatures", elsewhere, file]
        # LeakSanitizer does not work under a tracer.
        quiet = environment({"TMPDIR": elsewhere, "ASAN_OPTIONS": "detect_leaks=0"})
        assert subprocess.run(command, env=quiet, stdout=subprocess.DEVNULL).returncode == 3
    (calls,) = [text for p in folder.glob("trace.*") if '/clamd", [' in (text := p.read_text())]
    paths = set(re.findall(r'["<](/[^">]+)', calls.partition('/clamd", [')[2]))
    system = ("/etc/", "/lib", "/usr/", "/proc", "/sys/", "/dev/", "/var/run/nscd/")
    own = {path for path in paths if not path.startswith(system)}
    assert {path.split("/")[1] for path in own} == {"tmp"}
    assert [path for path in own if Path(path).exists()] == []
