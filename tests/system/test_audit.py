"""What an auditor asks for: the access log, legal holds, retention, receipts and rate limits."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from api_client import Client
from harness import EICAR, until

SETTINGS = {"AID_TICKET_RATE_LIMIT": 1, "AID_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1"}


def key_with(stack, client, scopes):
    made = stack.operate("key", "create", "--workspace", client.workspace, "--scope", scopes)
    return Client(stack.url, made["api_key"], client.workspace), made["key_id"]


def story(client, *members, **filters):
    entries = client.items("access-log", sort="at", limit=1000, **filters)
    return [tuple(entry[name] for name in ("action", *members)) for entry in entries]


def path_of(issued):
    return urlsplit(issued["url"]).path


def test_log_tells_who_did_what_to_a_document(stack, client):
    reader, reader_id = key_with(stack, client, "read")
    ((_, own_id), _) = story(client, "subject_id", action="key_created")
    version = client.scanned(name="secret name", path=path_of(client.create("tickets")))
    document, ids = f"/v1/documents/{version['document_id']}", {"version_id": version["version_id"]}

    reader.content(version)
    reader.request("HEAD", f"{document}/content")
    link = reader.send("POST", f"{document}/links").json
    assert Client(stack.url, "none").get(path_of(link)).status == 200
    stack.withdraw(version)
    assert client.content(version).status == 403
    assert client.get(f"/v1/versions/{version['version_id']}/text").status == 403
    client.send("DELETE", document)
    stack.settle(client)

    assert story(client, "via", "key_id", "detail", document_id=version["document_id"]) == [
        ("upload", "ticket", own_id, None),
        ("download", "key", reader_id, None),
        ("link_created", "key", reader_id, None),
        ("download", "link", reader_id, None),
        ("download_refused", "key", own_id, "withdrawn"),
        ("download_refused", "key", own_id, "withdrawn"),
        ("deleted", "key", own_id, "request"),
        ("erased", "system", None, None),
    ]
    assert story(client, key_id=reader_id, **ids) == [("download",)] * 2
    assert "secret" not in str(stack.sql("TABLE aid.access_entry"))
    assert story(stack.new_client(), document_id=version["document_id"]) == []


def test_log_tells_of_changes_to_policy_and_keys(stack, client):
    client.change("workspace", extract_text=True, retention="90d", check_members=False)
    client.change("workspace", extract_text=True)
    hook = client.create("webhooks", url="http://127.0.0.1:1/secret")["webhook_id"]
    client.send("POST", f"/v1/webhooks/{hook}/rotate-secret")
    client.send("DELETE", f"/v1/webhooks/{hook}")
    rule = client.create("rules", name="r", on="document_version.clean", steps=[{"add_tag": "a"}])
    stack.operate("workspace", "quota", client.workspace, "--max-files", "5")
    revoked, key = key_with(stack, client, "read")
    stack.operate("key", "revoke", key)
    assert [revoked.get("/v1/documents").status for _ in range(3)] == [401] * 3

    assert story(client, "via", "subject_id", "detail")[2:] == [
        ("policy_changed", "key", None, "extract_text,retention"),
        ("webhook_changed", "key", hook, "created"),
        ("webhook_changed", "key", hook, "secret"),
        ("webhook_changed", "key", hook, "deleted"),
        ("rule_changed", "key", rule["rule_id"], "created"),
        ("quota_changed", "operator", None, "max_files"),
        ("key_created", "operator", key, "read"),
        ("key_revoked", "operator", key, None),
        ("login_failed", "key", None, "revoked"),
    ]


def test_log_is_paged_and_filtered(stack, client):
    clean, blocked = client.scanned(), client.scanned(EICAR)
    for version in [clean, blocked] * 3:
        client.content(version)
    stack.operate("rescan", "--workspace", client.workspace, "--status", "malicious")
    whole = client.items("access-log")
    assert (whole[0]["action"], whole[0]["subject_id"]) == ("rescan", blocked["version_id"])
    assert [entry["at"] for entry in whole] == sorted((e["at"] for e in whole), reverse=True)
    for sort, expected in [("-at", whole), ("at", whole[::-1])]:
        for actions in ["", "download_refused,key_created", "download,key_created"]:
            paged, cursor = [], ""
            while cursor is not None:
                query = f"limit=2&sort={sort}&action={actions}&cursor={cursor}"
                page = client.get(f"/v1/access-log?{query}").json
                paged, cursor = paged + page["items"], page["next_cursor"]
            assert paged == [
                e for e in expected if not actions or e["action"] in actions.split(",")
            ]
    time = whole[3]["at"]
    assert client.items("access-log", after=time) == [e for e in whole if e["at"] >= time]
    assert client.items("access-log", before=time) == [e for e in whole if e["at"] < time]
    for query in ["action=read", "key_id=", "version_id=1", "after=soon", "sort=action"]:
        assert client.get(f"/v1/access-log?{query}").problem == (400, "invalid-parameter")


def test_concurrent_downloads_each_get_their_own_answer_and_entry(stack, client):
    bodies = [bytes([letter]) * 9 for letter in b"abc"]
    versions = [*map(client.scanned, bodies), client.scanned(EICAR), stack.client.scanned()]
    with ThreadPoolExecutor(10) as threads:
        replies = list(threads.map(client.content, versions * 20))
    assert [r.body if r.status == 200 else r.status for r in replies] == [*bodies, 403, 404] * 20
    assert len(story(client, action="download")) == 60


def test_failed_logins_are_counted_and_logged_without_the_key(stack):
    name = 'aid_failed_logins_total{reason="unknown_key"}'
    before = stack.metric(name, "api") or 0
    for _ in range(3):
        assert Client(stack.url, "aid_guess").get("/v1/documents").status == 401
    assert stack.metric(name, "api") == before + 3
    assert '"login_failed"' in stack.log("api") and "aid_guess" not in stack.log("api")


def test_hold_beats_every_deletion_and_needs_configure_to_lift(stack, client):
    writer, writer_id = key_with(stack, client, "read,write")
    version = client.scanned()
    document = f"documents/{version['document_id']}"
    assert writer.change(document, legal_hold=True)["legal_hold"] is True

    for holder in (writer, client):
        assert holder.send("DELETE", f"/v1/{document}").problem == (409, "legal-hold")
    lifting = writer.send("PATCH", f"/v1/{document}", {"legal_hold": False, "name": "b"})
    assert lifting.problem == (403, "insufficient-scope")
    assert writer.send("PATCH", f"/v1/{document}", {"legal_hold": None}).status == 400
    refused = stack.as_operator("workspace", "delete", client.workspace, "--yes")
    assert refused.returncode != 0 and "legal hold" in refused.stdout + refused.stderr
    assert writer.change(document, legal_hold=True, tags=["still ours"])["name"] == "a.txt"
    assert client.content(version).body == b"harmless"

    client.change(document, legal_hold=False)
    deleted = writer.send("DELETE", f"/v1/{document}")
    assert deleted.headers["Link"] == f'</v1/{document}/erasure>; rel="monitor"'
    assert story(client, "via", action="deletion_refused")[-1] == ("deletion_refused", "operator")
    assert [action for (action,) in story(client, document_id=version["document_id"])][:7] == [
        *"upload legal_hold_placed deletion_refused deletion_refused".split(),
        *"legal_hold_lift_refused download legal_hold_lifted".split(),
    ]
    stack.settle(client)
    receipt = client.get(f"/v1/{document}/erasure").json
    assert (receipt["status"], receipt["cause"]) == ("erased", "request")
    assert (receipt["key_id"], receipt["version_ids"]) == (writer_id, [version["version_id"]])
    assert version["created_at"] < receipt["deleted_at"] <= receipt["erased_at"]


def test_retention_erases_what_is_old_and_not_held(stack, client):
    old, held, other = client.scanned(), client.scanned(), stack.new_client()
    unaffected = other.scanned()
    client.change(f"documents/{held['document_id']}", legal_hold=True)
    assert client.change("workspace", retention="1s")["retention"] == "1s"
    receipt = f"/v1/documents/{old['document_id']}/erasure"
    until(lambda: client.get(receipt).json.get("status") == "erased")
    assert client.get(receipt).json["cause"] == "retention"
    assert client.content(held).status == other.content(unaffected).status == 200
    assert len(stack.blobs(client)) == 1


@pytest.mark.parametrize("given, shown", [("90D", "90d"), ("1d12h", "36h"), ("1h30m", "5400s")])
def test_retention_can_be_sent_back_as_it_is_shown(stack, given, shown):
    assert stack.client.change("workspace", retention=given)["retention"] == shown
    assert stack.client.change("workspace", retention=shown)["retention"] == shown
    assert stack.client.change("workspace", retention=None)["retention"] is None


@pytest.mark.parametrize("given", [30, "30", "6m", "0s", "500ms", "1y", "36501d", True])
def test_retention_that_could_be_misread_is_refused(stack, given):
    reply = stack.client.send("PATCH", "/v1/workspace", {"retention": given})
    assert reply.problem == (400, "invalid-policy")


def test_usage_is_shown_without_a_quota_and_files_can_be_limited(stack, client):
    first, _ = client.upload(b"abc"), client.upload(b"de")
    workspace = client.get("/v1/workspace").json
    assert (workspace["quota"], workspace["largest_upload"]) == (None, 4 << 20)
    assert workspace["usage"] == {"stored_bytes": 5, "stored_files": 2}
    stack.operate("workspace", "quota", client.workspace, "--max-files", "2")
    for headers in (None, {"Idempotency-Key": "so that the commit decides"}):
        assert client.post(headers=headers).problem == (413, "file-quota-exceeded")
    client.send("DELETE", f"/v1/documents/{first['document_id']}")
    client.upload()
    assert client.change("workspace", max_upload_size=9)["largest_upload"] == 9


def test_each_ticket_has_a_rate_of_its_own(client):
    hasty, calm = (path_of(client.create("tickets")) for _ in range(2))
    assert [client.get(hasty).status for _ in range(10)] == [404] * 10
    reply = until(lambda: (reply := client.get(hasty)).status != 404 and reply)
    assert reply.problem == (429, "rate-limited") and reply.headers["Retry-After"] == "1"
    assert client.post(path=calm).status == 201
    until(lambda: client.post(path=hasty).status == 201)


def test_each_key_has_a_rate_and_the_log_a_retention(start):
    stack = start({"AID_KEY_RATE_LIMIT": 1, "AID_ACCESS_LOG_RETENTION": "1h"})
    hasty, calm = stack.client, stack.new_client()
    reply = until(lambda: (reply := hasty.get("/v1/documents")).status != 200 and reply)
    assert reply.problem == (429, "rate-limited") and reply.headers["Retry-After"] == "1"
    assert calm.get("/v1/documents").status == 200

    stack.sql(
        "SET session_replication_role = replica;"
        "UPDATE aid.access_entry SET at = at - interval '61 minutes'"
    )
    version = calm.upload()
    until(lambda: len(stack.sql("TABLE aid.access_entry")) == 1)
    assert version["version_id"] in json.dumps(calm.items("access-log"))
