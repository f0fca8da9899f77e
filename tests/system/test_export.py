"""`aid export`, and `aid import` of what it wrote."""

import hashlib
import json
import os
import shutil
import subprocess
import threading

import pytest
from client_commands import kill, on_terminal, runner
from harness import AID, EICAR, PATIENCE, as_ordinary_user, until
from office_work import furnish
from proxy import Proxy

SETTINGS = {"AID_MAX_UPLOAD_SIZE": "16MiB"}
FIELDS = {
    "number": '=1+1, "№ 7"',
    "total": 123456789012.345,
    "issued": "2026-03-31",
    "state": "Paid",
    "approver": "Clerk",
}
HOSTILE_NAMES = [".bashrc", "-rf", "manifest.jsonl", 'a:b*"?.txt.', "\u202efdp.txt", "汉" * 255]


@pytest.fixture
def run(client, folder):
    return runner(client, folder)


@pytest.fixture
def target(stack):
    return stack.new_client()


@pytest.fixture
def run_there(target, folder):
    return runner(target, folder)


def tally(result, *names):
    return (result.returncode, *(json.loads(result.stdout)[name] for name in names))


def records(folder, kind="document"):
    lines = (folder / "out/manifest.jsonl").read_bytes().splitlines()
    return [record for record in map(json.loads, lines) if record["aid_export"] == kind]


def files_in(folder):
    return sorted(path for path in (folder / "out/files").rglob("*") if path.is_file())


def add_version(client, version, *arguments):
    return client.scanned(*arguments, path=f"/v1/documents/{version['document_id']}/versions")


def contents(client):
    """All that an export is to carry over, without ids and times."""
    documents = []
    for document in map(client.document, client.items("documents", limit=1000)):
        kept = [document[k] for k in ("reference", "type", "assignee", "tags", "fields")]
        released = [one for one in document["versions"] if one["downloadable"]]
        versions = [(one["name"], one["uploaded_name"], one["sha256"]) for one in released]
        documents += [repr((versions, kept, document["legal_hold"]))] if released else []
    return sorted(documents)


def test_a_workspace_is_read_back_whole(client, run, target, run_there, folder):
    furnish(client).create("tags", name="unused")
    first = client.request("POST", "/v1/documents?name=scan.txt&reference=a/1&wait=60", b"1").json
    document = f"documents/{first['document_id']}"
    client.change(document, name="draft.txt")
    add_version(client, first, os.urandom(9 << 20), "large.bin")
    add_version(client, first, b"1", "scan.txt")
    client.change(document, name="7.txt", type="Invoice", fields=FIELDS, assignee="Clerk")
    client.change(document, tags=["paid", "a, b"], legal_hold=True)
    for name in [*HOSTILE_NAMES, "twin.txt", "twin.txt", "TWIN.txt"]:
        client.scanned(name=name)

    assert tally(run("export", "out", "--json"), "new", "withheld") == (0, 12, 0)
    listed = {folder / "out" / v["file"]: v for d in records(folder) for v in d["versions"]}
    assert sorted(listed) == files_in(folder)
    for path, version in listed.items():
        assert hashlib.sha256(path.read_bytes()).hexdigest() == version["sha256"]
    names = ["_.bashrc", "_-rf", "manifest.jsonl", "a_b___.txt_", "_fdp.txt"]
    assert [path.name for path in listed][3:8] == names
    assert (folder / "out").stat().st_mode & 0o777 == 0o700

    assert run_there("import", "out", "--dry-run").stdout.count(b"new\t") == 12
    assert target.items("documents") == target.items("types") == []
    result = run_there("import", "out", "--json")
    assert tally(result, "new", "verdicts") == (0, 12, {"clean": 12})
    assert contents(target) == contents(client)
    assert target.items("documents", reference="a/1")[0]["fields"] == FIELDS
    assert [tag["name"] for tag in target.items("tags")] == ["a, b", "paid", "unused"]
    for again in (run, run_there):
        assert tally(again("import", "out", "--json"), "new", "already_imported") == (0, 0, 12)
    assert b"of 12 files" in on_terminal(run, "export", "out")
    assert b"of 12 files" in on_terminal(run_there, "import", "out")


def test_it_lists_what_it_withholds(stack, client, run, folder, request):
    good, withdrawn = client.scanned(b"good"), client.scanned(b"withdrawn")
    bad, empty = add_version(client, good, EICAR, "bad.txt"), client.scanned(b"")
    deleted = client.scanned(b"deleted")
    assert tally(run("export", "out", "--json"), "new", "withheld") == (3, 3, 2)

    stack.withdraw(withdrawn)
    client.send("DELETE", f"/v1/documents/{deleted['document_id']}")
    client.change(f"documents/{withdrawn['document_id']}", name="renamed.txt")
    request.getfixturevalue("paused_worker")
    waiting = client.upload(b"waiting")
    result = run("export", "out", "--json")
    assert tally(result, "new", "already_exported", "left_over") == (3, 0, 1, 1)
    expected = {
        bad["version_id"]: ("malicious", bad["scan"]["threat"]),
        empty["version_id"]: ("unscannable", empty["reason"]),
        withdrawn["version_id"]: ("withdrawn", ""),
        waiting["version_id"]: ("pending", ""),
    }
    listed = [version for document in records(folder) for version in document["withheld"]]
    assert {one["version_id"]: (one["status"], one["why"]) for one in listed} == expected
    *lines, last = [line.split("\t") for line in result.stderr.decode().splitlines()]
    assert {line[2]: (line[1], line[4]) for line in lines} == expected
    assert (folder / "out" / last[1]).read_bytes() == b"deleted"
    assert [path.read_bytes() for path in files_in(folder)] == [b"good", b"deleted"]


def test_a_rescanned_version_appears_once(stack, client, run, folder):
    stack.withdraw(version := client.scanned())
    stack.operate("rescan", version["version_id"]), stack.settle(client)
    assert tally(run("export", "out", "--json"), "new", "withheld") == (0, 1, 0)
    assert (
        records(folder)[0]["versions"][0]["version_id"] == client.verdict(version)["superseded_by"]
    )


def test_wrong_bytes_are_never_exported(client, run, folder, running):
    version = client.scanned(b"right")
    proxy = running(Proxy(client.address[1]))
    proxy.inject("GET .*/content", lambda call, forward: (*forward(call)[:2], b"wrong"))
    result = run("export", "out", url=proxy.url)
    assert (result.returncode, b"undelivered" in result.stderr, files_in(folder)) == (1, True, [])
    assert run("export", "out").returncode == 0
    files_in(folder)[0].write_bytes(b"rotten")
    assert tally(run("export", "out", "--json"), "new") == (0, 1)
    client.change(f"documents/{version['document_id']}", name="b.txt")
    assert tally(run("export", "out", "--json"), "new") == (0, 0)
    assert [(path.name, path.read_bytes()) for path in files_in(folder)] == [("b.txt", b"right")]


def test_it_writes_only_into_a_folder_of_its_own(client, run, run_there, folder):
    client.scanned()
    assert run("export", "out").returncode == 0
    for result, cause in [
        (run_there("export", "out"), b"another workspace"),
        (run("export", "."), b"not empty"),
        (run("export", "out/manifest.jsonl"), b"as a folder"),
    ]:
        assert (result.returncode, result.stdout, cause in result.stderr) == (2, b"", True)
    assert (os.listdir(folder), len(records(folder))) == (["out"], 1)


def test_both_go_on_after_kills(stack, client, run, target, run_there, folder, running):
    for n in range(210):
        version = client.upload(b"%d" % (n % 5))
        if n % 10 == 0:
            client.change(f"documents/{version['document_id']}", name=f"{n}.txt", tags=["t"])
            add_version(client, version, b"second")
    stack.settle(client)
    proxy, asked, killed = running(Proxy(client.address[1])), threading.Event(), threading.Event()
    proxy.inject("cursor=", lambda *_: (asked.set(), killed.wait(PATIENCE)) and None)
    process = run("export", "out", url=proxy.url, start=subprocess.Popen)
    assert asked.wait(PATIENCE)
    assert b"another `aid export`" in run("export", "out").stderr
    kill(process), killed.set()
    assert b"unfinished" in run_there("import", "out").stderr
    status, new, kept = tally(run("export", "out", "--json"), "new", "already_exported")
    assert (status, new + kept, kept > 190, len(files_in(folder))) == (0, 231, True, 231)

    for goal in (20, 90):
        process = run_there("import", "out", start=subprocess.Popen)
        until(lambda: len(target.items("documents", limit=goal)) == goal)
        kill(process)
    assert run_there("import", "out").returncode == 0
    expected = contents(client)
    assert contents(target) == expected

    # On a disk that cannot be written to, the idempotency keys alone prevent copies.
    copy = shutil.copytree(folder / "out", folder / "copy", ignore=shutil.ignore_patterns(".*"))
    copy.chmod(0o555)
    options = {"program": shutil.copy(AID, folder), **as_ordinary_user(folder)}
    result = run_there("import", "copy", "--json", **options)
    copy.chmod(0o755)
    assert (tally(result, "new"), b"cannot be written" in result.stderr) == ((0, 0), True)
    assert contents(target) == expected


def test_months_later_only_what_is_new_is_added(stack, client, run, target, run_there):
    version = client.scanned(b"first")
    client.change(f"documents/{version['document_id']}", tags=["old"])
    run("export", "out"), run_there("import", "out")
    (document,) = target.items("documents")
    target.change(f"documents/{document['document_id']}", tags=["edited"])
    stack.sql("DELETE FROM aid.idempotency_key WHERE workspace_id = %s", target.workspace)
    add_version(client, version, b"second"), run("export", "out")
    assert tally(run_there("import", "out", "--json"), "new", "already_imported") == (0, 1, 1)
    (document,) = map(target.document, target.items("documents"))
    assert (document["tags"], [one["size"] for one in document["versions"]]) == (["edited"], [5, 6])


def test_a_deleted_document_can_be_put_back(client, run):
    client.scanned(b"kept")
    version, before = client.scanned(b"lost"), contents(client)
    run("export", "out")
    for _ in range(2):
        client.send("DELETE", f"/v1/documents/{version['document_id']}")
        assert tally(run("import", "out", "--json"), "new", "already_imported") == (0, 1, 1)
        assert contents(client) == before
        version = client.items("documents")[0]


def test_an_import_trusts_nothing_in_the_folder(client, run, target, run_there, folder):
    add_version(client, client.scanned(b"changed"), b"waits")
    for content in (b"missing", b"linked", b"forged", b"renamed"):
        client.scanned(content)
    run("export", "out")
    changed, _, missing, linked, forged, renamed = files_in(folder)
    changed.write_bytes(b"CHANGED"), missing.unlink(), renamed.rename(renamed.with_name("b"))
    linked.symlink_to(linked.rename(folder / "private"))
    forged.write_bytes(EICAR)
    manifest = folder / "out/manifest.jsonl"
    digests = [hashlib.sha256(content).hexdigest() for content in (b"forged", EICAR)]
    manifest.write_text(manifest.read_text().replace(*digests))

    result = run_there("import", "out", "--json")
    verdicts = {"clean": 1, "malicious": 1}
    assert tally(result, "refused", "skipped", "verdicts") == (1, 3, 1, verdicts)
    for cause in (b"digest is not", b"earlier version", b"No such file", b"a link"):
        assert cause in result.stderr
    changed.write_bytes(b"changed")
    assert tally(run_there("import", "out", "--json", "--follow-links"), "new") == (1, 3)
    documents = map(target.document, target.items("documents"))
    assert [7, 5] in [[one["size"] for one in document["versions"]] for document in documents]


def test_a_manifest_is_read_as_editors_save_it_or_refused_by_line(client, run, run_there, folder):
    client.scanned(name="Grüße.txt")
    run("export", "out")
    manifest = folder / "out/manifest.jsonl"
    text = manifest.read_text()
    for saved, cause in [
        (text.encode("utf-16"), b"line 1: it must hold one whole JSON object, in UTF-8"),
        (b"", b"is cut short"),
        (text.encode("cp1252"), b"line 2: it must hold one whole JSON object, in UTF-8"),
        (text[: text.rindex("{")].encode(), b'lacks its "end" line'),
        (text.replace('"format":1', '"format":2').encode(), b"line 1: this program reads only"),
        (text.replace('"files/', '"../').encode(), b'line 2: a version\'s "file" must be'),
        (text.replace('"files/', '"/').encode(), b'line 2: a version\'s "file" must be'),
        (text.replace("false", '"true"').encode(), b'line 2: "legal_hold" must be'),
    ]:
        manifest.write_bytes(saved)
        result = run_there("import", "out")
        assert (result.returncode, result.stdout, cause in result.stderr) == (2, b"", True), cause
    manifest.write_bytes(text.replace("\n", " \r\n\r\n").rstrip().encode("utf-8-sig"))
    assert tally(run_there("import", "out", "--json"), "new") == (0, 1)
    manifest.write_text('{"of": "another program"}\n')
    assert b"new\tmanifest.jsonl\n" in run_there("import", "out", "--dry-run").stdout
