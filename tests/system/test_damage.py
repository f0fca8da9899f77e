"""Blobs that rot in the store without its noticing, and downloads whose gate closes under them."""

import http.client
import json
import os
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from harness import aid, until

SETTINGS = {"AID_MAX_UPLOAD_SIZE": "32MiB", "AID_RETRY_BACKOFF": "10ms", "AID_MAX_ATTEMPTS": 2}
BLOCK = 128 * 1024
DAMAGED = (500, "content-damaged")


class Stored:
    """A clean version, the only one of its workspace."""

    def __init__(self, stack, client, size):
        self.stack, self.client = stack, client
        self.body = os.urandom(size // 2 + 1).hex().encode()[:size]
        self.version = client.scanned(self.body)
        (self.blob,) = stack.blobs(client)
        self.path = f"/v1/versions/{self.version['version_id']}"

    def write(self, body):
        if not self.stack.cloud:
            self.blob.chmod(0o600)
        self.blob.write_bytes(body)

    def rot(self, offset):
        """Changes a byte, and leaves the store's mark equal to the recorded one."""
        self.write(self.body[:offset] + b"!" + self.body[offset + 1 :])
        # The gate records the mark of the bytes that it refuses.
        assert self.client.content(self.version).problem == DAMAGED
        self.stack.sql("UPDATE aid.blob SET damaged_at = NULL WHERE blob_id = %s", self.blob.name)
        assert self.is_downloadable

    def forget_block_digests(self):
        assert self.stack.sql(
            "DELETE FROM aid.block_digests WHERE blob_id = %s RETURNING 1", self.blob.name
        )

    @property
    def block_digests(self):
        return self.stack.sql(
            "SELECT digests FROM aid.block_digests WHERE blob_id = %s", self.blob.name
        )

    @property
    def is_downloadable(self):
        version = self.client.get(self.path).json
        assert version["security_status"] == "clean" and version["hold"] is None
        assert version["downloadable"] == (version["damaged_at"] is None)
        return version["downloadable"]

    def part(self, first, last):
        return self.client.content(self.version, Range=f"bytes={first}-{last}")

    def link(self):
        return urlsplit(self.client.send("POST", f"{self.path}/links", {}).json["url"]).path


@pytest.fixture
def store(stack, client):
    """It repairs what the test has damaged, since later tests check the whole store."""
    stored = []
    yield lambda size: stored.append(Stored(stack, client, size)) or stored[0]
    if stack.blobs(client) and client.get(stored[0].path).status == 200:
        stored[0].write(stored[0].body)
        client.content(stored[0].version)


@pytest.mark.parametrize("size", [1, BLOCK, BLOCK + 1, 2 * BLOCK, 33 * BLOCK + 7])
def test_ranges_cross_blocks_and_only_larger_files_have_digests(store, size):
    stored = store(size)
    assert bool(stored.block_digests) == (size > BLOCK)
    assert stored.client.content(stored.version).body == stored.body
    for edge in {0, BLOCK - 1, BLOCK, 32 * BLOCK - 1, size - 1}:
        if edge < size:
            assert stored.part(edge, edge + BLOCK).body == stored.body[edge : edge + BLOCK + 1]


@pytest.mark.parametrize("size, is_old", [(100, False), (BLOCK, False), (3 * BLOCK, True)])
def test_file_without_block_digests_is_checked_before_its_first_byte(store, size, is_old):
    stored = store(size)
    if is_old:
        stored.forget_block_digests()
    stored.rot(size - 1)
    assert stored.part(0, 0).problem == DAMAGED
    assert not stored.is_downloadable and not stored.block_digests


def test_old_file_gets_its_block_digests_at_its_first_download(store):
    stored = store(3 * BLOCK + 1)
    from_the_upload = stored.block_digests
    stored.forget_block_digests()
    assert stored.part(BLOCK, 3 * BLOCK).body == stored.body[BLOCK:]
    assert stored.block_digests == from_the_upload


@pytest.mark.parametrize("by_link", [False, True])
def test_download_ends_before_the_rotten_block_and_closes_the_gate(client, store, by_link):
    stored = store(4 * BLOCK)
    path = stored.link() if by_link else f"{stored.path}/content"
    stored.rot(2 * BLOCK + 5)
    assert client.get(path, Range="bytes=0-9").body == stored.body[:10]
    with pytest.raises(http.client.IncompleteRead) as cut:
        client.get(path)
    assert cut.value.partial == stored.body[: 2 * BLOCK]
    assert not stored.is_downloadable
    for headers in ({}, {"Range": "bytes=0-9"}, {"If_None_Match": "*"}):
        assert client.get(path, **headers).problem == DAMAGED

    stored.write(stored.body)
    assert client.get(path).body == stored.body
    assert stored.is_downloadable


def test_range_in_a_rotten_block_is_refused(store):
    stored = store(4 * BLOCK)
    stored.rot(3 * BLOCK)
    assert stored.part(3 * BLOCK, 3 * BLOCK).problem == DAMAGED


def altered(stack, *flags):
    return stack.reconcile(*flags)[1]["checks"]["altered_blobs"]["count"]


def test_verify_blobs_closes_the_gate_and_repair_opens_it(stack, client, store):
    client.change("workspace", extract_text=True)
    stored = store(2 * BLOCK)
    assert client.derived(stored.version).status == 200
    stored.rot(BLOCK)
    assert altered(stack) == 0
    assert altered(stack, "--verify-blobs") == altered(stack) == 1
    assert not stored.is_downloadable
    assert stored.part(0, 0).problem == client.get(f"{stored.path}/text").problem == DAMAGED

    stored.write(stored.body)
    assert altered(stack, "--repair") == 0
    assert stored.is_downloadable and client.get(f"{stored.path}/text").status == 200


@pytest.mark.parametrize("login, may_close", [("reporter", False), ("operator", True)])
def test_verify_blobs_says_so_if_its_login_cannot_close_the_gate(stack, store, login, may_close):
    stored = store(100)
    stored.rot(0)
    settings = stack.cloud.settings() if stack.cloud else {"AID_BLOB_DIR": stack.blob_dir}
    result = aid(
        "reconcile", "--verify-blobs", "--json", AID_DATABASE_URL=stack.urls[login], **settings
    )
    assert json.loads(result.stdout)["checks"]["altered_blobs"]["count"] == 1
    assert ("aid_repair" in result.stdout, stored.is_downloadable) == (not may_close,) * 2


def test_recheck_closes_the_gate_and_opens_it(stack, client, store):
    stored = store(2 * BLOCK)
    stored.rot(BLOCK)
    stack.operate("recheck", stored.version["version_id"])
    stack.settle(client)
    assert not stored.is_downloadable
    assert stored.part(0, 0).problem == DAMAGED

    stored.write(stored.body)
    stack.operate("recheck", stored.version["version_id"])
    until(lambda: stored.is_downloadable)


def test_no_text_is_made_of_rotten_bytes(stack, client, store):
    stored = store(100)
    stored.rot(0)
    assert client.send("POST", f"{stored.path}/text").status == 202
    stack.settle(client)
    assert stack.jobs(client, "text") == [("needs_attention", 2, "blob_altered")]
    assert not stored.is_downloadable

    stored.write(stored.body)
    (job,) = stack.operate("job", "list", "--workspace", client.workspace)["items"]
    stack.operate("job", "retry", job["job_id"])
    until(lambda: stored.is_downloadable)
    assert client.derived(stored.version).body == stored.body


@pytest.mark.parametrize("event", ["withdrawal", "deletion"])
def test_long_download_stops_when_its_gate_closes(stack, client, store, event):
    stored = store(24 << 20)
    with closing(client.begin(f"GET {stored.path}/content")) as connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert response.status == 200
        if event == "withdrawal":
            stack.withdraw(stored.version)
        else:
            client.send("DELETE", f"/v1/documents/{stored.version['document_id']}")
        with pytest.raises(http.client.IncompleteRead) as cut:
            response.read()
    assert stored.body.startswith(cut.value.partial)


def test_explain_tells_of_damage_that_is_on_record(stack, client):
    stored = Stored(stack, client, 100)
    stored.write(b"!" * 100)
    assert client.content(stored.version).problem == DAMAGED
    (item,) = stack.operate("job", "explain", stored.version["version_id"])["items"]
    assert item["state"] == "blob_altered"
