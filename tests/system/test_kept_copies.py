"""Erasure in stores that keep versions, snapshots, and what is deleted or locked."""

import json
import re
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

import pytest
from azure_protection import DAYS, ProtectedAccount
from clouds import NO_WEED, Azurite, Blob, SeaweedFs, find_weed
from harness import aid, until
from proxy import Proxy, error, lose_reply
from stack import Stack
from test_upgrades import MIGRATIONS, migrate_until

# The short retention makes maintenance come round every second.
SETTINGS = {
    "AID_RECONCILE_EVERY": 0,
    "AID_IDEMPOTENCY_RETENTION": "1s",
    "AID_RETRY_BACKOFF": "10ms",
}
DENIED = error(403, "AccessDenied")
ERASED = ("erased", [])
IN_A_DAY = int(time.time()) + 86400


@contextmanager
def stack_on(start_cloud, start_proxy, port):
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root, ExitStack() as cleanup:
        cloud = start_cloud(root)
        cleanup.callback(cloud.stop)
        proxy = start_proxy(cloud)
        cleanup.callback(proxy.stop)
        settings = cloud.settings(**{port: proxy.port}) | SETTINGS | {"AID_QUEUE": "postgres"}
        stack = Stack.local(Path(root) / "data", settings, cloud=cloud)
        cleanup.callback(stack.stop)
        stack.proxy = proxy
        yield stack
        assert not stack.violations()


def erasure(client, version):
    answer = client.get(f"/v1/documents/{version['document_id']}/erasure").json
    return answer["status"], [
        (copy["reason"], copy["until"] and datetime.fromisoformat(copy["until"]).timestamp())
        for copy in answer["kept_copies"]
    ]


def erase(stack, client, version):
    assert client.send("DELETE", f"/v1/documents/{version['document_id']}").status == 204
    stack.settle(client)
    return erasure(client, version)


def erase_again(stack, client, version):
    """As when its time has come."""
    before = len(stack.jobs(client, "erasure"))
    stack.sql(
        "UPDATE aid.blob SET erase_again_at = now() WHERE kept_version_id = %s",
        version["version_id"],
    )
    until(lambda: len(stack.jobs(client, "erasure")) > before)
    stack.settle(client)
    return erasure(client, version)


def leave_orphan(stack, client):
    orphan = Blob(stack.cloud, f"{client.workspace}/ab/{uuid.uuid4()}")
    orphan.write_bytes(b"left behind")
    return orphan


def delete_orphans(stack):
    flags = ["--delete-orphan-blobs", "--orphan-grace", "0", "--data-dir", stack.folder]
    return aid("reconcile", *flags)


class TestS3:
    """SeaweedFS has versions and Object Lock. The proxy only stands in for IAM."""

    @pytest.fixture(scope="class")
    def stack(self):
        if not find_weed():
            pytest.skip(NO_WEED)
        with stack_on(SeaweedFs, lambda cloud: Proxy(cloud.port), "port") as started:
            started.cloud.keep_versions()
            yield started

    @pytest.fixture(autouse=True)
    def without_faults(self, stack):
        stack.proxy.faults.clear()

    def test_versions_and_markers_go_and_no_others(self, stack, client):
        client.scanned(b"kept")
        (kept,), version = stack.blobs(client), client.scanned()
        (blob,) = [one for one in stack.blobs(client) if one.key != kept.key]
        blob.unlink(), blob.write_bytes(b"restored")
        Blob(stack.cloud, blob.key + "x").write_bytes(b"another's")
        assert len(stack.cloud.versions(blob.key)) == 4
        stack.proxy.inject("^DELETE .*versionId", lose_reply)
        assert erase(stack, client, version) == ERASED
        assert sorted(stack.cloud.versions(client.workspace)) == sorted([kept.key, blob.key + "x"])

    def test_versions_behind_a_marker_and_on_a_later_page_go(self, stack, client):
        version = client.scanned()
        (blob,) = stack.blobs(client)
        blob.unlink()
        page = (
            b"<ListVersionsResult><IsTruncated>true</IsTruncated><NextKeyMarker>0</NextKeyMarker>"
            b"<NextVersionIdMarker>next</NextVersionIdMarker></ListVersionsResult>"
        )
        first = []
        stack.proxy.inject("versions=", lambda call, _: first.append(call) or (200, {}, page))
        stack.proxy.inject("key-marker=0.*version-id-marker=next", lambda _, go: go(first[0]))
        assert erase(stack, client, version) == ERASED
        assert (stack.cloud.versions(client.workspace), stack.proxy.faults) == ([], [])

    def test_a_repeated_upload_and_an_orphan_leave_no_version(self, stack, client):
        with stack.frozen("maintenance"):
            for _ in range(2):
                client.scanned(headers={"Idempotency-Key": "k"})
        leave_orphan(stack, client).write_bytes(b"once more")
        delete_orphans(stack)
        assert stack.cloud.versions(client.workspace) == [one.key for one in stack.blobs(client)]
        assert len(stack.blobs(client)) == 1

    def test_a_lock_is_told_with_its_end(self, stack, client):
        version = client.scanned()
        (blob,) = stack.blobs(client)
        stack.cloud.lock(blob.key, IN_A_DAY)
        assert erase(stack, client, version) == ("kept_by_store", [("locked", IN_A_DAY)])
        assert stack.blobs(client) == []

        day = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(IN_A_DAY))
        listing = ["job", "list", "--kind", "erasure", "--workspace", client.workspace]
        for words in (listing, ["job", "explain", version["document_id"]]):
            shown = aid(*words, "--data-dir", stack.folder).stdout
            assert re.search(f"locked.*{day}", shown), shown
        assert stack.operate(*listing)["kept_copies"][0]["version_id"] == version["version_id"]
        assert re.search(f"store_keeps_a_copy.*{blob.name}.*{day}", stack.log("erasure_worker"))

    def test_a_copy_goes_once_its_hold_is_lifted(self, stack, client):
        version = client.scanned()
        (blob,) = stack.blobs(client)
        held = stack.cloud.hold(blob.key, "ON")
        assert erase(stack, client, version) == ("kept_by_store", [("legal_hold", None)])
        stack.cloud.hold(blob.key, "OFF", held)
        assert erase_again(stack, client, version) == ERASED
        assert stack.cloud.versions(client.workspace) == []

    @pytest.mark.parametrize(
        "denied, reason", [("^DELETE .*versionId", "not_permitted"), ("versions=", "unverified")]
    )
    def test_a_missing_right_is_told_and_hides_no_orphan(self, stack, client, denied, reason):
        version = client.scanned()
        stack.proxy.inject(denied, DENIED, 100)
        assert erase(stack, client, version) == ("kept_by_store", [(reason, None)])
        orphan = leave_orphan(stack, client)
        refused = delete_orphans(stack)
        assert (refused.returncode, "versions" in refused.stderr) == (1, True)
        assert [one.key for one in stack.blobs(client)] == [orphan.key]

        stack.proxy.faults.clear()
        assert erase_again(stack, client, version) == ERASED
        delete_orphans(stack)
        assert stack.cloud.versions(client.workspace) == []

    def test_a_server_that_deletes_nothing_is_no_success(self, stack, client):
        version = client.scanned()
        stack.proxy.inject("^DELETE .*versionId", lambda *_: (204, {}, b""), 100)
        assert erase(stack, client, version) == ("pending", [])
        assert stack.jobs(client, "erasure") == [("needs_attention", 5, "blob_store_unavailable")]

    def test_a_locked_orphan_stays_in_sight_and_holds_up_no_other(self, stack, client):
        orphans = sorted((leave_orphan(stack, client) for _ in range(2)), key=str)
        stack.cloud.lock(orphans[0].key, IN_A_DAY)
        assert delete_orphans(stack).returncode == 3
        assert stack.cloud.versions(client.workspace) == [orphans[0].key]


class TestAzure:
    """Azurite has snapshots. All the rest is played by the proxy."""

    @pytest.fixture(scope="class")
    def stack(self):
        with stack_on(Azurite, ProtectedAccount, "blob_port") as started:
            yield started

    @pytest.fixture(autouse=True)
    def unprotected(self, stack):
        stack.proxy.set_up(), stack.proxy.copies.clear(), stack.proxy.faults.clear()

    def test_snapshots_go(self, stack, client):
        version = client.scanned()
        leave_orphan(stack, client)
        for blob in stack.blobs(client):
            stack.cloud.ask("PUT", blob.key, comp="snapshot")
        assert len(stack.cloud.blobs(client.workspace, include="snapshots")) == 4
        assert erase(stack, client, version) == ERASED
        delete_orphans(stack)
        assert stack.cloud.blobs(client.workspace, include="snapshots") == []

    @pytest.mark.parametrize("soft", [False, True])
    def test_versions_go_and_soft_deleted_ones_too(self, stack, client, soft):
        stack.proxy.set_up(versions=True, soft=soft, permanent=True)
        version, _ = client.scanned(), leave_orphan(stack, client)
        assert erase(stack, client, version) == ERASED
        delete_orphans(stack)
        assert (stack.blobs(client), stack.proxy.copies) == ([], {})

    @pytest.mark.parametrize("versions", [False, True])
    def test_soft_delete_is_told_with_its_end(self, stack, client, versions):
        stack.proxy.set_up(versions=versions, soft=True)
        version, before = client.scanned(), int(time.time())
        status, ((reason, end),) = erase(stack, client, version)
        assert (status, reason) == ("kept_by_store", "soft_deleted")
        assert before <= end - DAYS * 86400 <= time.time()
        stack.proxy.copies.clear()
        assert erase_again(stack, client, version) == ERASED

    @pytest.mark.parametrize(
        "versions, refusal, kept",
        [
            (True, (409, "BlobImmutableDueToPolicy"), ("locked", IN_A_DAY)),
            (False, (409, "BlobImmutableDueToPolicy"), ("locked", None)),
            (False, (409, "BlobImmutableDueToLegalHold"), ("legal_hold", None)),
            (True, (403, "AuthorizationPermissionMismatch"), ("not_permitted", None)),
        ],
    )
    def test_a_refusal_is_told(self, stack, client, versions, refusal, kept):
        stack.proxy.set_up(versions=versions, refusal=error(*refusal), locked_until=IN_A_DAY)
        version = client.scanned()
        assert erase(stack, client, version) == ("kept_by_store", [kept])
        stack.proxy.set_up(versions=versions)
        assert erase_again(stack, client, version) == ERASED
        assert (stack.blobs(client), stack.proxy.copies) == ([], {})

    def test_doctor_is_content_with_a_store_that_locks_its_probe(self, stack):
        stack.proxy.set_up(refusal=error(409, "BlobImmutableDueToPolicy"))
        checks = json.loads(aid("doctor", "--json", "--data-dir", stack.folder).stdout)["checks"]
        assert [check["status"] for check in checks if check["name"] == "conditions"] == ["ok"]

    @pytest.mark.parametrize("protection", [None, "versions", "soft"])
    def test_without_the_right_to_list_only_a_plain_account_is_sure(
        self, stack, client, protection
    ):
        stack.proxy.set_up(**({protection: True} if protection else {}))
        stack.proxy.inject("include=", DENIED, 100)
        unsure = ("kept_by_store", [("unverified", None)])
        assert erase(stack, client, client.scanned()) == (unsure if protection else ERASED)


def test_a_bucket_without_versions_needs_no_right_to_them(start, running, seaweedfs):
    proxy = running(Proxy(seaweedfs.port))
    stack = start(seaweedfs.settings(proxy.port) | SETTINGS, cloud=seaweedfs)
    for denied in ("versionId", "versions="):
        proxy.inject(denied, DENIED, 100)
        leave_orphan(stack, stack.client)
        assert erase(stack, stack.client, stack.client.scanned()) == ERASED
        delete_orphans(stack)
        assert seaweedfs.versions(stack.client.workspace) == []


def test_an_upgrade_repeats_the_erasures_that_are_on_record(folder, running, postgres):
    with postgres.connect() as admin:
        migrate_until(admin, next(path for path in MIGRATIONS if "kept_copies" in path.name))
        admin.execute(Path(__file__).with_name("old_states.sql").read_text())
        admin.execute("CALL old.populate(%s, %s)", [b"a key", b"content"])
    erased = postgres.sql("SELECT version_id FROM old.stored WHERE state = 'exhausted'")
    postgres.sql(
        "UPDATE aid.background_job SET incident_closed_at = now() WHERE version_id = %s", *erased[0]
    )
    postgres.sql(
        "UPDATE aid.blob SET deleted_at = now(), erasure = 'done'"
        " WHERE blob_id = (SELECT blob_id FROM aid.document_version WHERE version_id = %s)",
        *erased[0],
    )
    running(Stack.deploy(folder, postgres)).start("maintenance")
    jobs = "SELECT version_id FROM aid.background_job WHERE kind = 'erasure'"
    assert until(lambda: postgres.sql(jobs)) == erased
