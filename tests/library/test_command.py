"""`aid scan`: its report, its tree, its exit status and its terminal."""

import hashlib
import json
import os
import pty
import signal
import subprocess
from contextlib import suppress

import pytest
from harness import AID, PATIENCE, aid, children_of, environment, is_running, until
from samples import MARKED, PROSE, mail, media, pdfs, write_signatures, zip_of
from samples.compressors import gz


@pytest.fixture
def scan(clamd, folder):
    def run(files, *flags):
        (inbox := folder / "inbox").mkdir(exist_ok=True)
        for name, body in files.items():
            (inbox / name).write_bytes(body)
        return aid("scan", *flags, inbox, AID_CLAMD_ADDRESS=clamd.address, AID_MAX_SCAN_SIZE="8MiB")

    return run


def by_name(result):
    return {f["parts"][0]["name"]: f for f in map(json.loads, result.stdout.splitlines())}


def test_every_part_has_its_parent_type_size_digest_and_outcome(scan):
    archive = zip_of({"a.png": media.png(), "same.png": media.png(), "empty": b"", "b": MARKED})
    parts = by_name(scan({"a.zip": archive}, "--json"))["a.zip"]["parts"]
    parts = [part for part in parts if part["kind"] == "file"]
    bodies = [archive, media.png(), media.png(), b"", MARKED]
    assert [(p["size"], p["sha256"]) for p in parts] == [
        (len(body), hashlib.sha256(body).hexdigest()) for body in bodies
    ]
    assert [(p["parent"], p["name"], p["security_status"]) for p in parts] == [
        (None, "a.zip", "malicious"),
        (0, "a.png", "clean"),
        (0, "same.png", "clean"),
        (0, "empty", "clean"),
        (0, "b", "malicious"),
    ]
    assert [p["media_type"] for p in parts[:3]] == ["application/zip", "image/png", "image/png"]


def test_a_file_has_the_type_that_readers_take_it_for(scan):
    pdf, attached = pdfs.flate(b"Invoice"), mail.with_attachment(b"a.txt", PROSE)
    html_mail = b"Content-Type: text/html\n\n<html><body><table>Hello</table></body></html>"
    expected = {
        "after-junk.pdf": (b"\xfe\x01" * 512 + pdf, "application/pdf"),
        "after-notice.pdf": (b"<html><b>Notice</b>: line 3<br />\n" * 20 + pdf, "application/pdf"),
        "after-headers.pdf": (b"Content-Type: application/pdf\r\n\r\n" + pdf, "application/pdf"),
        "after-mark.pdf": (b"\xef\xbb\xbf" + pdf, "application/pdf"),
        "too-late.bin": (b"\xfe\x01" * 513 + pdf, "application/octet-stream"),
        "stored.zip": (zip_of({"a.pdf": pdf}, method=0), "application/zip"),
        "installer.sh": (b"#!/bin/sh\nexit\n" + pdf, "text/x-shellscript"),
        "mention.txt": (b"It starts with %PDF-1.7 as they all do.\n" * 3, "text/plain"),
        "gateway.eml": (b"X-Spam-Score: 0\nARC-Seal: i=1\n" + attached, "message/rfc822"),
        "html.eml": (mail.crlf(b"X-Mailer: a\n" + mail.message(html_mail)), "message/rfc822"),
        "plain.eml": (
            b"Date: today\nFrom: a@example.org\nTo: b@example.org\n\nHi",
            "message/rfc822",
        ),
        "one.eml": (mail.mbox(attached), "message/rfc822"),
        "two.mbox": (mail.mbox(attached, attached), "application/mbox"),
        "memo.txt": (b"To: all staff\nSubject: invoices\n\nPlease pay them.\n", "text/plain"),
    }
    found = by_name(scan({name: body for name, (body, _) in expected.items()}, "--json"))
    assert {name: file["parts"][0]["media_type"] for name, file in found.items()} == {
        name: media_type for name, (_, media_type) in expected.items()
    }
    assert {file["security_status"] for file in found.values()} == {"clean"}


def test_the_tree_leads_to_the_threat_and_keeps_names_as_text(scan, folder):
    members = {f"{n}.txt": PROSE[n:] for n in range(12)} | {"z\x1b[2J.gz": gz(MARKED)}
    result = scan({"a\x1b.zip": zip_of({"inner.zip": zip_of(members)}), "b.txt": PROSE})
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[0] == f"malicious {folder}/inbox/a_.zip Test.Marker.UNOFFICIAL"
    assert lines[1].startswith("└─ inner.zip (application/zip, ")
    assert lines[-3].startswith("├─ z [2J.gz") and lines[-3].endswith("Test.Marker.UNOFFICIAL")
    assert lines[-2:] == ["└─ and 2 more", f"clean {folder}/inbox/b.txt"]
    assert (result.returncode, result.stderr) == (3, "2 files, 1 clean, 1 malicious\n")


def test_the_exit_status_tells_what_happened(scan, clamd, folder):
    assert scan({"a.txt": PROSE}).returncode == 0
    assert scan({"empty": b""}).returncode == 3
    os.mkfifo(folder / "inbox" / "pipe")
    result = scan({})
    assert (result.returncode, "pipe  not a regular file" in result.stdout) == (1, True)
    result = aid("scan", folder / "nothing")
    assert (result.returncode, "nothing: No such file" in result.stderr) == (2, True)
    result = aid("scan", "--clamd-signatures", folder / "inbox", folder / "inbox")
    assert (result.returncode, "no ClamAV signatures" in result.stderr) == (2, True)
    clamd.stop()
    result = scan({})
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot connect to the scanner" in result.stderr


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing_behind(folder):
    write_signatures(folder / "signatures")
    (folder / "a.txt").write_bytes(PROSE)
    screen, terminal = pty.openpty()
    command = [AID, "scan", "--clamd-signatures", "signatures", *["a.txt"] * 50_000]
    process = subprocess.Popen(
        command, cwd=folder, env=environment({}), stdout=subprocess.DEVNULL, stderr=terminal
    )
    os.close(terminal)
    shown = b""
    while b" of 50000 files" not in shown:
        shown += os.read(screen, 4096)
    children = children_of(process.pid)
    (home,) = [
        os.path.dirname(words.split("=")[1])
        for pid in children
        if "--config-file=" in (words := open(f"/proc/{pid}/cmdline").read())
    ]
    process.send_signal(signal.SIGINT)
    with suppress(OSError):
        while os.read(screen, 4096):
            pass
    assert process.wait(PATIENCE) == 1
    until(lambda: not any(map(is_running, children)))
    assert not os.path.exists(home)
