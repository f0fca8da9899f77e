import os
import shutil
import socket
import uuid
from urllib.parse import unquote

import pytest
from api_client import Client, read_reply
from harness import EICAR


def test_no_byte_leaves_before_the_verdict(client, paused_worker):
    version = client.upload(b"private bytes")
    for reply in (client.content(version), client.content(version, Range="bytes=0-6")):
        assert reply.problem == (409, "content-pending")
        assert reply.json["security_status"] == "pending"
        assert b"private" not in reply.body
    head = client.request("HEAD", f"/v1/versions/{version['version_id']}/content")
    assert (head.status, head.headers["AID-Security-Status"], head.body) == (409, "pending", b"")


@pytest.mark.parametrize("body, status", [(b"a" + EICAR + b"z", "malicious"), (b"", "unscannable")])
def test_only_clean_content_leaves(client, body, status):
    version = client.scanned(body)
    assert not version["downloadable"]
    for headers in ({}, {"Range": "bytes=0-0"}, {"If_None_Match": "*"}):
        reply = client.content(version, **headers)
        assert reply.problem == (403, "content-blocked")
        assert reply.json["security_status"] == status


def test_wait_ends_with_the_verdict_or_with_its_time(client, paused_worker):
    path = f"/v1/versions/{client.upload()['version_id']}"
    assert client.get(f"{path}?wait=0.1").json["security_status"] == "pending"
    with client.begin(f"GET {path}?wait=600") as leaving, client.begin(
        f"GET {path}?wait=600"
    ) as staying:
        leaving.shutdown(socket.SHUT_WR)
        assert read_reply(leaving).json["security_status"] == "pending"
        paused_worker()
        assert read_reply(staying).json["security_status"] == "clean"


@pytest.mark.parametrize(
    "name, fallback",
    [
        ("Smith, Jöhn.pdf", "Smith, J_hn.pdf"),
        ("a.html", "a.html"),
        ('a";b=%41.txt', "a_;b=_41.txt"),
    ],
)
def test_download_is_saved_under_its_name_and_never_rendered(client, name, fallback):
    headers = client.content(client.scanned(b"<script>1</script>", name)).headers
    plain, _, extended = headers["Content-Disposition"].partition("; filename*=UTF-8''")
    assert plain == f'attachment; filename="{fallback}"'
    assert unquote(extended) == name and not set(extended) & set(' ";,')
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Content-Type"] == "application/octet-stream"


def test_ranges_and_validators(client):
    body = os.urandom(200_000)
    version = client.scanned(body)
    etag = client.content(version).headers["ETag"]
    part = client.content(version, Range="bytes=60000-150000", If_Range=etag)
    assert (part.status, part.body) == (206, body[60000:150001])
    assert part.headers["Content-Range"] == "bytes 60000-150000/200000"
    assert client.content(version, Range="bytes=0-0", If_Range='"other"').body == body
    assert client.content(version, If_None_Match=etag).status == 304
    beyond = client.content(version, Range="bytes=200000-")
    assert beyond.problem == (416, "range-not-satisfiable")
    assert beyond.headers["Content-Range"] == "bytes */200000"
    head = client.request("HEAD", f"/v1/versions/{version['version_id']}/content")
    assert (head.status, head.headers["Content-Length"], head.body) == (200, "200000", b"")


def test_restored_blob_is_served_and_an_altered_one_is_not(stack, client, folder):
    version = client.scanned(b"scanned")
    (blob,) = stack.blobs(client)
    generation = "SELECT generation FROM aid.blob WHERE blob_id = %s"
    before = stack.sql(generation, blob.name)

    def restore(content):
        if stack.cloud:
            blob.write_bytes(content)
            return
        (folder / "copy").write_bytes(content)
        shutil.copystat(blob, folder / "copy")
        os.replace(folder / "copy", blob)

    restore(b"scanned")
    assert client.content(version, Range="bytes=1-").body == b"canned"
    # S3's mark is a digest, so the same bytes get the same one.
    assert stack.sql(generation, blob.name) != before or os.environ.get("BACKEND") == "s3"
    restore(b"swapped")
    assert client.content(version, Range="bytes=0-0").problem == (500, "content-damaged")
    blob.unlink()
    assert client.content(version).problem == (500, "content-damaged")


def test_pages_list_each_document_once_while_uploads_go_on(client):
    uploaded = [client.upload(name=f"{n}.txt")["document_id"] for n in range(6)]
    pages, cursor = [], ""
    while cursor is not None:
        page = client.get(f"/v1/documents?security_status=&q=&limit=3&cursor={cursor}").json
        pages.append([item["document_id"] for item in page["items"]])
        cursor = page["next_cursor"]
        client.upload()
    assert pages == [uploaded[:2:-1], uploaded[2::-1]]


def test_list_filters_by_the_latest_versions_status(client):
    replaced, infected = client.scanned(EICAR), client.scanned(EICAR)
    client.scanned(path=f"/v1/documents/{replaced['document_id']}/versions")
    for status, expected in (("clean", [replaced]), ("malicious", [infected]), ("failed", [])):
        items = client.get(f"/v1/documents?security_status={status}").json["items"]
        assert [item["document_id"] for item in items] == [v["document_id"] for v in expected]


@pytest.mark.parametrize(
    "query",
    [
        "limit=0",
        "limit=1001",
        "cursor=%00",
        "security_status=%ff",
        "q=%ff",
        "status=clean",
        "limit=1&limit=2",
    ],
)
def test_bad_list_parameter_is_named(client, query):
    reply = client.get(f"/v1/documents?{query}")
    assert reply.problem == (400, "invalid-parameter")
    assert reply.json["detail"].startswith(query.partition("=")[0])


def test_another_workspaces_id_answers_as_an_unknown_one(stack, client):
    version = stack.new_client().scanned()
    for method, path, theirs in (
        ("GET", "/v1/versions/{}", version["version_id"]),
        ("GET", "/v1/versions/{}?wait=600", version["version_id"]),
        ("GET", "/v1/versions/{}/content", version["version_id"]),
        ("GET", "/v1/documents/{}", version["document_id"]),
        ("POST", "/v1/documents/{}/versions?name=a", version["document_id"]),
    ):
        replies = [client.request(method, path.format(id)) for id in (theirs, uuid.uuid4(), "x")]
        assert {(reply.problem, reply.body) for reply in replies} == {
            ((404, "not-found"), replies[0].body)
        }
    assert client.get("/v1/documents").json == {"items": [], "next_cursor": None}
    assert stack.holds_nothing_of(client)


def test_keys_are_scoped_hashed_and_revocable(stack):
    owner = stack.new_client("Acme Ltd")
    reading = stack.operate("key", "create", "--scope", "read", "Acme Ltd")
    writing = stack.operate("key", "create", "--workspace", owner.workspace, "--scope", "write")
    reader, writer = Client(owner.url, reading["api_key"]), Client(owner.url, writing["api_key"])
    version = writer.scanned()
    assert reader.content(version).status == 200
    assert reader.post().problem == writer.content(version).problem == (403, "insufficient-scope")

    stack.operate("key", "revoke", reading["key_id"])
    assert reader.content(version).problem == (401, "unauthorized")
    listed = stack.operate("key", "list", owner.workspace)["items"]
    assert [(key["scopes"], bool(key["revoked_at"])) for key in listed] == [
        (["read", "write", "configure"], False),
        (["read"], True),
        (["write"], False),
    ]
    assert writer.key[4:] not in str(listed) + str(stack.sql("SELECT k::text FROM aid.api_key k"))


def test_routes_and_credentials(client):
    stranger = Client(client.url, "")
    assert stranger.get("/healthz").status == stranger.get("/readyz").status == 200
    assert stranger.post(bytes(3 << 20)).problem == (401, "unauthorized")
    assert client.get("/v1/documents/", Authorization=f"bearer  {client.key}").status == 200
    assert client.get("/v2/documents").problem == (404, "no-such-route")
    wrong = client.request("PUT", "/v1/documents")
    assert (wrong.problem, wrong.headers["Allow"]) == (
        (405, "method-not-allowed"),
        "POST, GET, HEAD",
    )
