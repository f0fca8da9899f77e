"""An operator's limits on what a workspace stores and has waiting."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from api_client import read_reply
from harness import EICAR, aid

FULL = (413, "storage-quota-exceeded")
BUSY = (429, "backlog-full")


def set_quota(stack, client, *flags):
    return stack.operate("workspace", "quota", client.workspace, *flags)


def test_stored_bytes_count_from_before_the_quota_and_hold_exactly(stack, client):
    infected = client.scanned(EICAR)
    stack.operate("rescan", infected["version_id"])
    assert client.get("/v1/workspace").json["quota"] is None
    assert set_quota(stack, client, "--max-stored-bytes", "1kB")["stored_bytes"] == 68

    for body, headers in [
        (bytes(933), {}),
        (iter([bytes(933)]), {}),
        (bytes(933), {"Idempotency-Key": "a"}),
    ]:
        assert client.post(body, headers=headers).problem == FULL
    assert len(stack.blobs(client)) == 1
    fitting = client.upload(bytes(932), headers={"Idempotency-Key": "a"})
    assert client.post(b"1").problem == FULL
    repeat = client.upload(bytes(932), headers={"Idempotency-Key": "a"})
    assert repeat["version_id"] == fitting["version_id"]
    quota = {"max_stored_bytes": 1000, "stored_bytes": 1000, "max_backlog": None}
    quota |= {"max_files": None, "stored_files": 2}
    assert client.get("/v1/workspace").json["quota"] == set_quota(stack, client) == quota
    assert stack.new_client().post(bytes(2000)).status == 201

    assert client.request("PATCH", "/v1/workspace", '{"max_stored_bytes": 5000}').status == 400
    set_quota(stack, client, "--max-stored-bytes", "none")
    assert client.post(bytes(2000)).status == 201


def test_a_full_backlog_is_refused_before_the_body_until_it_drains(stack, client, paused_worker):
    set_quota(stack, client, "--max-backlog", "2")
    waiting = [client.upload(), client.upload()]
    with client.begin("POST /v1/documents?name=a", "Content-Length: 1000000") as connection:
        refused = read_reply(connection)
    assert (refused.problem, refused.headers["Retry-After"]) == (BUSY, "5")
    assert client.post(headers={"Idempotency-Key": "a"}).problem == BUSY
    paused_worker()
    for version in waiting:
        client.verdict(version)
    assert client.post(headers={"Idempotency-Key": "a"}).status == 201


def test_uploads_at_once_cannot_overshoot(stack, paused_worker):
    for flags, refusal in [(["--max-stored-bytes", "1000"], 413), (["--max-backlog", "10"], 429)]:
        client = stack.new_client()
        set_quota(stack, client, *flags)
        with ThreadPoolExecutor(30) as pool:
            statuses = Counter(pool.map(lambda _: client.post(bytes(100)).status, range(60)))
        assert (statuses, len(stack.blobs(client))) == ({201: 10, refusal: 50}, 10)


def test_a_malformed_quota_is_refused(stack, client):
    for flags in (["--max-stored-bytes", "5G"], ["--max-backlog", "1.5"], ["--max-backlog", ""]):
        result = aid("workspace", "quota", client.workspace, *flags, "--data-dir", stack.folder)
        assert (result.returncode, flags[0] in result.stderr) == (2, True)
