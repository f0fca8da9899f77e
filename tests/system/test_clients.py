"""`aid upload`, `aid download`, `aid import` and `aid access-log`."""

import csv
import hashlib
import json
import os
import shutil
import subprocess
import threading
import time

import pytest
from client_commands import kill, on_terminal, runner
from cutting_wire import CuttingWire
from harness import AID, EICAR, PATIENCE, as_ordinary_user, until
from proxy import Proxy, cut_reply, lose_reply

SETTINGS = {"AID_MAX_UPLOAD_SIZE": "32MiB"}
MIB = 1 << 20


@pytest.fixture
def run(client, folder):
    return runner(client, folder)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def test_upload_and_download(run, folder):
    content = os.urandom(300_000)
    write(folder, {"in/Reçu 100%+.bin": content, "in/bad\x1b[2J.txt": EICAR})
    result = run("upload", "in/Reçu 100%+.bin", "in/bad\x1b[2J.txt", "--reference", "a&b")
    clean, bad = (line.split("\t") for line in result.stdout.decode().splitlines())
    assert (result.returncode, result.stderr, clean[0]) == (3, b"", "clean")
    assert (bad[0], bad[2], len(bad)) == ("malicious", "in/bad_[2J.txt", 4)

    assert run("download", clean[1]).stdout.decode() == "Reçu 100%+.bin\n"
    assert (
        (folder / "Reçu 100%+.bin").read_bytes()
        == run("download", clean[1], "-o", "-").stdout
        == content
    )
    again, refused = run("download", clean[1]), run("download", bad[1], "-o", "out")
    assert (again.returncode, b"exists" in again.stderr, refused.returncode) == (1, True, 3)
    assert sorted(os.listdir(folder)) == ["Reçu 100%+.bin", "in"]
    assert b"% of 293" in on_terminal(run, "upload", "in/Reçu 100%+.bin")
    assert b"% of 293" in on_terminal(run, "download", clean[1], "-o", "copy")


def test_an_output_keeps_its_permissions_and_a_link_is_written_through(run, client, folder):
    version = client.scanned(b"new")["version_id"]
    write(folder, {"private": b"the old", "target": b"the old"})
    (folder / "private").chmod(0o600)
    (folder / "link").symlink_to("target")
    assert [run("download", version, "-o", name).returncode for name in ("private", "link")] == [
        0,
        0,
    ]
    assert (folder / "private").read_bytes() == (folder / "target").read_bytes() == b"new"
    assert ((folder / "private").stat().st_mode & 0o777, (folder / "link").is_symlink()) == (
        0o600,
        True,
    )


def test_a_killed_download_leaves_nothing(run, client, folder, running):
    version, asked, killed = client.scanned()["version_id"], threading.Event(), threading.Event()
    proxy = running(Proxy(client.address[1]))
    proxy.inject("GET .*/content", lambda *_: (asked.set(), killed.wait(PATIENCE)) and None)
    process = run("download", version, url=proxy.url, start=subprocess.Popen)
    assert asked.wait(PATIENCE)
    kill(process)
    killed.set()
    assert os.listdir(folder) == []


@pytest.mark.parametrize("output", ["-", "link", "target", "new"])
def test_wrong_bytes_reach_no_output(run, client, folder, running, output):
    version = client.scanned(b"right")["version_id"]
    write(folder, {"target": b"the old"})
    (folder / "link").symlink_to("target")
    proxy = running(Proxy(client.address[1]))
    proxy.inject("GET .*/content", lambda call, forward: (*forward(call)[:2], b"wrong"))
    result = run("download", version, "-o", output, url=proxy.url)
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"not what was scanned" in result.stderr
    assert sorted(os.listdir(folder)) == ["link", "target"]
    assert (folder / "target").read_bytes() == b"the old"


def test_a_strangers_name_cannot_hide_or_lead_elsewhere(run, client, folder):
    version = client.scanned(name=".profile")
    assert run("download", version["document_id"]).stdout == b"_.profile\n"
    assert run("download", client.scanned(name="汉" * 250 + ".txt")["version_id"]).returncode == 0
    assert run("download", client.scanned(name="a" + "." * 254)["version_id"]).stdout[:2] == b"_."


def test_failures_name_their_cause(run, client, folder):
    client.change("workspace", max_upload_size="4MiB")
    write(folder, {"large": b"x" * (5 * MIB), "larger": b"x" * (9 * MIB), "fine": b"fine"})
    result = run("upload", "missing", "large", "larger", ".", "fine")
    assert result.stderr.count(b"at most 4194304") == 2
    assert (result.returncode, result.stdout[:5]) == (1, b"clean")
    assert all(x in result.stderr for x in (b"No such file", b"aid import"))
    client.key = "wrong"
    for words in (["upload", "fine"], ["import", "."]):
        assert (run(*words).returncode, b"API key" in run(*words).stderr) == (2, True)


def test_a_lost_reply_makes_no_second_document(run, client, folder, running):
    write(folder, {"a": b"a", "b": b"b"})
    proxy = running(Proxy(client.address[1]))
    proxy.inject("POST .*name=b", lose_reply, times=2)
    assert run("upload", "a", "b", url=proxy.url).returncode == 0
    assert (len(client.items("documents")), proxy.faults) == (2, [])


def test_import_reports_what_it_skips_and_tallies_the_rest(run, client, folder):
    top = folder / "archive"
    files = {"a.txt": b"a", "deep/er/a.txt": b"a", "empty": b"", "bad": EICAR, "secret": b"s"}
    write(top, files | {"locked/x": b"x", "deep/ ": b"x", os.fsdecode(b"caf\xe9\\ \n.txt"): b"old"})
    os.symlink("..", top / "deep" / "up")
    os.symlink("self", top / "self")
    os.symlink("a.txt", top / "alias")
    os.mkfifo(top / "pipe")
    for name in ("secret", "locked"):
        (top / name).chmod(0)
    options = {"program": shutil.copy(AID, folder), **as_ordinary_user(folder)}

    planned = run("import", "archive/", "--dry-run", **options)
    assert (planned.stdout.count(b"new\t"), client.items("documents")) == (5, [])
    result = run("import", "archive", "--json", **options)
    (top / "locked").chmod(0o700)
    tally = json.loads(result.stdout)
    assert (result.returncode, tally["new"], tally["skipped"]) == (3, 5, 7)
    assert tally["verdicts"] == {"clean": 3, "malicious": 1, "unscannable": 1}
    lines = [line.split("\t") for line in result.stderr.decode().splitlines()]
    skipped = {line[1]: line[2] for line in lines if line[0] == "skipped"}
    assert skipped["deep/up"] == skipped["self"] == "a link loop"
    assert skipped["secret"] == skipped["locked"] == "Permission denied"
    assert client.items("documents", reference="café_ _.txt")[0]["name"] == "café_ _.txt"

    (top / "locked").chmod(0)
    followed = json.loads(run("import", "archive", "--json", "--follow-links", **options).stdout)
    (top / "locked").chmod(0o700)
    assert (followed["new"], followed["already_imported"], followed["skipped"]) == (1, 5, 6)
    assert b" files" in on_terminal(run, "import", "archive", "--dry-run")


def test_import_killed_and_run_again_months_later_makes_no_duplicate(stack, run, client, folder):
    write(folder, {f"archive/{n % 7}/{n}.txt": b"file %d" % n for n in range(300)})

    def documents():
        return len(client.items("documents", limit=1000))

    for goal in (20, 120):
        process = run("import", "archive", start=subprocess.Popen)
        until(lambda: documents() >= goal)
        kill(process)
    twins = [run("import", "archive", start=subprocess.Popen) for _ in range(2)]
    assert [(twin.communicate()[1], twin.returncode) for twin in twins] == [(b"", 0)] * 2
    assert documents() == 300
    (replayed,) = client.items("documents", reference="2/2.txt")
    stack.sql("DELETE FROM aid.document_reference WHERE document_id = %s", replayed["document_id"])
    assert json.loads(run("import", "archive", "--json").stdout)["already_imported"] == 300
    (folder / "archive/2/2.txt").unlink()

    stack.sql("DELETE FROM aid.idempotency_key WHERE workspace_id = %s", client.workspace)
    (edited,) = client.items("documents", reference="0/0.txt")
    client.scanned(b"edited", path=f"/v1/documents/{edited['document_id']}/versions")
    (folder / "archive").rename(folder / "moved")
    write(folder, {"moved/1/1.txt": b"changed"})
    tally = json.loads(run("import", "moved", "--json").stdout)
    assert (tally["new"], tally["already_imported"], documents()) == (1, 298, 301)
    bulk = "SELECT count(*) FROM aid.domain_event_outbox WHERE is_bulk AND workspace_id = %s"
    assert stack.sql(bulk, client.workspace) == [(301,)]


@pytest.fixture
def large(folder):
    """Three whole pieces and a bit. Gives its digest."""
    write(folder, {"in/large.bin": (content := os.urandom(25 * MIB))})
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def wire(client, running):
    return running(CuttingWire(client))


def stored(client):
    """The documents' digests, and the count of files with unfinished uploads included."""
    digests = [item["latest_version"]["sha256"] for item in client.items("documents")]
    return digests, client.get("/v1/workspace").json["usage"]["stored_files"]


def test_a_large_upload_outlasts_a_cut_a_restart_and_lost_replies(stack, run, client, large, wire):
    wire.cut_at(9 * MIB)
    wire.cut_at(19 * MIB, lambda: stack.kill_and_await_restart("api"))
    for reply in (b" 204 ", b"aid-version-id"):
        wire.lose_reply(reply)
    result = run("upload", "in/large.bin", "--reference", "a, b", "--json", url=wire.url)
    version = json.loads(result.stdout)
    assert (result.returncode, version["name"], version["reference"]) == (0, "large.bin", "a, b")
    assert (wire.cuts, wire.replies_to_lose, stored(client)) == ([], [], ([large], 1))


@pytest.mark.parametrize("words", [("upload", "in/large.bin"), ("import", "in")])
def test_a_killed_command_goes_on_where_it_stopped(run, client, large, wire, words):
    wire.cut_at(17 * MIB, lambda: process.kill())
    process = run(*words, url=wire.url, start=subprocess.Popen)
    process.communicate(timeout=PATIENCE)
    assert stored(client) == ([], 1)
    wire.sent = 0
    assert run(*words, url=wire.url).returncode == 0
    assert (wire.sent // MIB, stored(client)) == (9, ([large], 1))


def test_each_finished_upload_of_a_large_file_is_a_new_one(stack, run, client, large):
    first = json.loads(run("upload", "in/large.bin", "--json").stdout)
    client.send("DELETE", f"/v1/documents/{first['document_id']}")
    second = json.loads(run("upload", "in/large.bin", "--json").stdout)
    further = run("upload", "in/large.bin", "--json", "--document", second["document_id"])
    assert json.loads(further.stdout)["version_number"] == 2
    reader, client.key = (
        client.key,
        stack.operate("key", "create", client.workspace, "--scope", "write")["api_key"],
    )
    assert run("upload", "in/large.bin", "--no-wait").stdout.startswith(b"pending\t")
    client.key = reader
    assert stored(client) == ([large] * 2, 3)


def test_two_imports_of_a_large_file_at_once_give_one_document(run, client, large):
    twins = [run("import", "in", start=subprocess.Popen) for _ in range(2)]
    assert [(twin.communicate()[1], twin.returncode) for twin in twins] == [(b"", 0)] * 2
    assert stored(client) == ([large], 1)


def test_a_file_that_changes_on_its_way_leaves_nothing(run, client, folder, large, wire):
    def change_the_end():
        with open(folder / "in/large.bin", "r+b") as file:
            file.seek(-8, os.SEEK_END)
            file.write(b"the news")

    wire.cut_at(MIB, change_the_end)
    result = run("upload", "in/large.bin", url=wire.url)
    assert (result.returncode, b"it changed" in result.stderr) == (1, True)
    assert stored(client) == ([], 0)


def test_a_cut_download_asks_only_for_the_rest(run, client, running):
    version = client.scanned(content := os.urandom(100_000))["version_id"]
    proxy = running(Proxy(client.address[1]))

    def cut(call, forward):
        status, headers, half = cut_reply(call, forward)
        return status, headers | {"Connection": "close"}, half

    proxy.inject("GET .*/content", cut, times=2)
    assert run("download", version, "-o", "-", url=proxy.url).stdout == content
    ranges = [call.headers.get("range") for call in proxy.calls[1:]]
    assert ranges == [None, "bytes=50000-", "bytes=75000-"]


def test_a_request_is_not_repeated_before_its_retry_after(run, client, folder, running):
    write(folder, {"a": b"a"})
    proxy, times = running(Proxy(client.address[1])), []
    proxy.inject("POST", lambda *_: times.append(time.time()) or (429, {"Retry-After": 1}, b""))
    proxy.inject("POST", lambda call, forward: times.append(time.time()) or forward(call))
    assert run("upload", "a", url=proxy.url).returncode == 0
    assert times[1] - times[0] >= 1


def test_the_access_log_is_paged_filtered_and_exported(run, client):
    version, other = client.scanned(), client.scanned()
    client.change("workspace", extract_text=False, max_upload_size="1MiB")
    for _ in range(1001):
        client.content(version)

    def entries(*flags):
        return [
            json.loads(line) for line in run("access-log", "--json", *flags).stdout.splitlines()
        ]

    until(lambda: len(entries("--action", "download")) == 1001)
    everything = entries()
    assert len({entry["id"] for entry in everything}) == len(everything) > 1003
    assert entries("--oldest-first") == everything[::-1]
    assert entries("--limit", "2") == everything[:2] == client.items("access-log", limit=2)
    (upload,) = entries("--document", other["document_id"])
    assert entries("--version", other["version_id"], "--key", upload["key_id"]) == [upload]
    assert entries("--action", "upload,deleted", "--after", upload["at"]) == [upload]
    assert entries("--before", "2001-01-01") == []

    rows = csv.DictReader(run("access-log", "--csv").stdout.decode().splitlines())
    assert list(rows) == [{k: str(v or "") for k, v in entry.items()} for entry in everything]
    assert run("access-log", "--limit", "1").stdout.split(b"\t")[1] == b"download"
    refused = run("access-log", "--csv", "--action", "downlaod")
    assert (refused.returncode, refused.stdout, b"download" in refused.stderr) == (2, b"", True)
