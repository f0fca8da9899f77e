"""What reaches the disk in which order, a full disk, and files that change behind our back."""

import os
import re
import subprocess
from contextlib import contextmanager, suppress

import pytest
from harness import AID, EICAR, aid, outcome, until
from load import Load
from postgres import Postgres
from samples import nested_zip, zip_of
from stack import Stack


@pytest.fixture
def small_disk(folder):
    (disk := folder / "disk").mkdir()
    folder.chmod(0o755)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "aid-test", disk]).returncode:
        pytest.skip("only root can mount a file system that fills up")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def filled(disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        while ballast.write(bytes(1 << 20)):
            pass
    yield
    (disk / "ballast").unlink()


@pytest.mark.parametrize("what, problem", [("blobs", "storage-full"), ("database", "storage-full")])
def test_full_disk_refuses_uploads_and_loses_none(folder, small_disk, running, what, problem):
    postgres = running(Postgres(small_disk if what == "database" else folder))
    blob_dir = small_disk / "blobs" if what == "blobs" else None
    load = running(Load(running(Stack.deploy(folder, postgres, blob_dir)).start()))
    load.advance(5)
    with filled(small_disk):
        until(lambda: load.is_idle and load.add(8) or problem in load.interruptions)
    load.advance(5)
    assert load.verify()["clean"]


def test_nothing_is_claimed_without_room_to_unpack_it(small_disk, clamd, start_on):
    settings = {"AID_SCRATCH_DIR": small_disk, "AID_MAX_SCAN_SIZE": "32MiB"}
    (ballast := small_disk / "ballast").write_bytes(bytes(180 << 20))
    stack = start_on(clamd.address, AID_MAX_ATTEMPTS=1, **settings)
    version = stack.client.upload(zip_of({"a.bin": b"\1" * (28 << 20)}))
    stack.await_log("worker", '"breaker_open","category":"scratch_full"')
    doctor = aid("doctor", "--data-dir", stack.folder)
    assert (doctor.returncode, "no room for the 128.0 MiB" in doctor.stdout) == (3, True)
    assert stack.job(version) == ("queued", 0)

    ballast.unlink()
    assert outcome(stack.client.verdict(version)) == ("clean", None)


def test_files_that_do_not_fit_side_by_side_take_turns(small_disk, clamd, start_on):
    settings = {"AID_SCRATCH_DIR": small_disk, "AID_MAX_SCAN_SIZE": "10MiB"}
    (small_disk / "ballast").write_bytes(bytes(152 << 20))
    stack = start_on(clamd.address, AID_MAX_ATTEMPTS=1, **settings)
    archive = zip_of({f"{n}.bin": bytes([n]) * (9 << 20) for n in (1, 2, 3)})
    stack.operate("job", "pause", "scan")
    waiting = [stack.client.upload(archive) for _ in range(8)]
    stack.operate("job", "resume", "scan")
    assert {outcome(stack.client.verdict(version)) for version in waiting} == {("clean", None)}


def test_a_file_that_does_not_fit_alone_waits_for_room(small_disk, clamd, start_on):
    subprocess.run(["mount", "-o", "remount,size=260m", small_disk], check=True)
    settings = {"AID_SCRATCH_DIR": small_disk, "AID_MAX_SCAN_SIZE": "100MiB"}
    stack = start_on(clamd.address, AID_MAX_ATTEMPTS=2, **settings)
    members = {f"{n}.bin": b"\1%d" % n + bytes(88 << 20) for n in range(3)}
    # Past a limit nothing is scanned, which keeps this quick.
    version = stack.client.upload(zip_of(members | {"deep.zip": nested_zip(b"deep", 20)}))
    stack.await_log("worker", '"breaker_open","category":"scratch_full"')
    until(lambda: stack.job(version) == ("queued", 1))

    subprocess.run(["mount", "-o", "remount,size=400m", small_disk], check=True)
    assert outcome(stack.client.verdict(version)) == ("unscannable", "too_deep")


def test_a_lost_mount_takes_no_upload_and_passes_for_no_erasure(start):
    stack = start()
    erased = stack.client.scanned(b"to be erased")
    path = f"/v1/documents/{erased['document_id']}"
    until(lambda: stack.client.get("/readyz").status == 200)
    away = stack.blob_dir.rename(stack.folder / "away")
    stack.blob_dir.mkdir()
    stack.kill_and_await_restart("erasure_worker")
    assert stack.client.post().problem == (503, "blob-store-unavailable")
    assert stack.client.request("DELETE", path).status < 300
    failed = "SELECT 1 FROM aid.background_job WHERE kind = 'erasure' AND last_error ~ 'blob_store'"
    until(lambda: stack.sql(failed))
    assert list(stack.blob_dir.iterdir()) == []

    away.rename(stack.blob_dir)
    until(lambda: stack.client.get(f"{path}/erasure").json["status"] == "erased")
    assert stack.blobs(stack.client) == []


def test_file_that_is_changed_or_removed_under_load_is_never_served(folder, running, postgres):
    deployment = running(Stack.deploy(folder, postgres)).start()
    load, client = running(Load(deployment)), deployment.new_client()
    blob_of = "SELECT blob_id::text FROM aid.document_version WHERE version_id = %s"

    def overwrite(path):
        before = path.stat()
        path.chmod(0o600)
        path.write_bytes(b"b" * len(EICAR))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    versions = []
    for is_scanned in (True, False):
        for tamper in (overwrite, os.unlink):
            load.advance(3)
            deployment.operate("job", "resume" if is_scanned else "pause", "scan")
            versions.append(
                client.scanned(b"a" * len(EICAR)) if is_scanned else client.upload(EICAR)
            )
            ((blob,),) = deployment.sql(blob_of, versions[-1]["version_id"])
            tamper(next(deployment.blob_dir.glob(f"*/*/{blob}")))
    deployment.operate("job", "resume", "scan")

    verdicts = [client.verdict(version)["security_status"] for version in versions]
    assert verdicts == ["clean", "clean", "failed", "failed"]
    assert [client.content(version).status for version in versions] == [500, 500, 403, 403]
    assert load.verify()["clean"]


def calls_in(trace):
    """Each system call, as its text and the lines at which it began and ended."""
    begun = {}
    for line_number, line in enumerate(trace.splitlines()):
        thread, text = line.split(maxsplit=1)
        if text.endswith("<unfinished ...>"):
            begun[thread] = text, line_number
        else:
            start, began = begun.pop(thread) if text.startswith("<...") else ("", line_number)
            yield start + text, began, line_number


def test_file_and_its_folders_are_synced_before_the_commit_is_sent(folder, running, postgres):
    deployment = running(Stack.deploy(folder, postgres))
    trace = folder / "trace"
    calls = "trace=fsync,linkat,mkdir,write,sendto"
    # With -D the process that we started, and can kill, is the API.
    deployment.start("api", program=["strace", "-Dfy", "-s9999", "-e", calls, "-o", trace, AID])
    load = running(Load(deployment))
    load.add(20)
    until(lambda: load.is_idle)
    blobs = list(deployment.blob_dir.glob("*/*/*"))
    deployment.kill("api")
    until(lambda: "killed by SIGKILL" in trace.read_text())
    calls = list(calls_in(trace.read_text()))

    def find(pattern):
        return [call for call in calls if re.search(pattern, call[0])]

    def is_synced(name, after, before):
        return any(
            after < began and ended < before for _, began, ended in find(rf"^fsync\({name}.* = 0")
        )

    assert len(blobs) == 20
    for blob in blobs:
        (_, commit, _), *_ = find(f"^sendto.*commit_uploads.*{blob.name}")
        ((link, _, linked),) = find(f"^linkat.*{blob.name}")
        descriptor = re.search(r"/proc/self/fd/(\d+)", link)[1]
        # The number is used again, but the inode in the file's name is its own.
        file = rf"{descriptor}<{blob.parent}/#{blob.stat().st_ino}\b"
        written = max(ended for _, _, ended in find(rf"^write\({file}"))
        assert is_synced(file, max(written, linked), commit)
        assert is_synced(rf"\d+<{blob.parent}>", linked, commit)
        for made in (blob.parent, blob.parent.parent):
            ((_, _, created),) = find(rf'^mkdir\("{made}".* = 0')
            assert is_synced(rf"\d+<{made.parent}>", created, commit)
