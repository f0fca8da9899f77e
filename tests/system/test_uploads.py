import base64
import hashlib
import os
import re
import socket
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from api_client import read_reply
from harness import EICAR, until

LIMIT = 4 << 20
FORM = "Content-Type: multipart/form-data; boundary=b0"
FORM_HEADERS = dict([FORM.split(": ")])


def form(content, name=b"a.txt"):
    head = b'--b0\r\nContent-Disposition: form-data; name="file"; filename="%s"\r\n\r\n' % name
    return head + content + b"\r\n--b0--\r\n"


def digest_header(body, algorithm="sha256"):
    value = base64.b64encode(hashlib.new(algorithm, body).digest()).decode()
    return {"Content-Digest": f"sha-{algorithm[3:]}=:{value}:"}


def test_upload_answers_with_a_pending_version_whose_bytes_are_stored(stack, client):
    body = os.urandom(300_000)
    reply = client.post(body, "Invoice March.pdf")
    version = reply.json
    assert reply.status == 201
    assert reply.headers["Location"] == f"/v1/versions/{version['version_id']}"
    assert (
        version.items()
        >= {
            "name": "Invoice March.pdf",
            "size": 300_000,
            "sha256": hashlib.sha256(body).hexdigest(),
            "security_status": "pending",
            "reason": None,
            "downloadable": False,
            "scan": None,
        }.items()
    )
    (blob,) = stack.blobs(client)
    assert blob.read_bytes() == body
    assert uuid.UUID(blob.name) and "Invoice" not in str(blob)

    scanned = client.verdict(version)
    assert scanned["downloadable"] and scanned["scan"]["engine"] == "development"
    assert scanned["created_at"] == version["created_at"]


def test_zero_bytes_are_unscannable_without_a_retry(stack, client):
    for version in (
        client.scanned(b""),
        client.request("POST", "/v1/documents?wait=60", form(b""), FORM_HEADERS).json,
    ):
        assert (version["security_status"], version["reason"]) == ("unscannable", "empty")
        assert stack.job(version) == ("succeeded", 1)


@pytest.mark.parametrize(
    "sent, kept",
    [
        ("Accus\u00e9.pdf", "Accus\u00e9.pdf"),
        ("Accuse\u0301.pdf", "Accus\u00e9.pdf"),
        ("汉堡.docx", "汉堡.docx"),
        ("👩\u200d🔬.png", "👩\u200d🔬.png"),
        ("C:\\dir\\a.png", "a.png"),
        ("../a.txt", "a.txt"),
        ("File;Import.xlsx", "File;Import.xlsx"),
        ("5\" disk's {a,b} 100%+.txt", "5\" disk's {a,b} 100%+.txt"),
        ("NULL", "NULL"),
        ("汉" * 255, "汉" * 255),
    ],
)
def test_names_come_back_whole(client, sent, kept):
    body = form(b"x", sent.replace('"', "%22").encode())
    for version in (
        client.upload(name=sent),
        client.request("POST", "/v1/documents", body, FORM_HEADERS).json,
    ):
        assert version["name"] == client.verdict(version)["name"] == kept


@pytest.mark.parametrize(
    "name", [b"\xff\xfe.txt", b"a\0b", b"a\x1b[2J", b"..", b" ", b"dir/", b"a" * 256]
)
def test_bad_names_are_refused(stack, client, name):
    assert client.post(name=name).problem == (400, "invalid-name")
    reply = client.request("POST", "/v1/documents", form(b"x", name), FORM_HEADERS)
    assert reply.problem == (400, "invalid-name")
    assert stack.holds_nothing_of(client)


@pytest.mark.parametrize(
    "flags",
    [
        ["-F", "note=hi", "-F", "file=@Jöhn's.bin"],
        ["-F", "file=@Jöhn's.bin", "-H", "Transfer-Encoding: chunked"],
        ["--data-binary", "@Jöhn's.bin", "--url-query", "name=Jöhn's.bin"],
        ["--data-binary", "@Jöhn's.bin", "--url-query", "name=Jöhn's.bin", "--http1.0"],
    ],
)
def test_curl(client, folder, flags):
    body = os.urandom(2 << 20)
    (folder / "Jöhn's.bin").write_bytes(body)
    command = ["curl", "-qsSf", "--noproxy", "*", "--oauth2-bearer", client.key, *flags]
    subprocess.run([*command, f"{client.url}/v1/documents"], cwd=folder, check=True)
    (item,) = client.get("/v1/documents").json["items"]
    assert item["name"] == "Jöhn's.bin"
    assert client.content(client.verdict(item["latest_version"])).body == body


def test_multipart_sent_one_byte_at_a_time(client):
    content = b"line\r\n--b0 almost\r\n-"
    body = form(content)
    with client.connect() as connection:
        for byte in (
            client.head_of("POST /v1/documents", FORM, f"Content-Length: {len(body)}") + body
        ):
            connection.send(bytes([byte]))
        assert read_reply(connection).json["sha256"] == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize(
    "framing, start",
    [("Content-Length: 1048576", b""), ("Transfer-Encoding: chunked", b"100000\r\n")],
)
def test_half_a_body_leaves_nothing(stack, client, framing, start):
    with client.begin("POST /v1/documents?name=a", framing) as connection:
        connection.sendall(start + bytes(1 << 19))
        until(lambda: stack.unfinished_blobs(client))
        connection.shutdown(socket.SHUT_WR)
        assert read_reply(connection).problem == (400, "incomplete-request")
    assert stack.holds_nothing_of(client)


@pytest.mark.parametrize(
    "query, body, headers, problem",
    [
        ("", b"x", {}, (400, "invalid-name")),
        ("", form(b"x")[:-8], FORM_HEADERS, (400, "malformed-multipart")),
        ("", form(b"x"), {"Content-Type": "multipart/form-data"}, (400, "malformed-multipart")),
        ("", form(b"x")[:-8] + form(b"y"), FORM_HEADERS, (400, "too-many-files")),
        ("", b"--b0--", FORM_HEADERS, (400, "no-file")),
        ("name=a", b"x", digest_header(b"y"), (400, "digest-mismatch")),
        ("name=a", b"x", {"Content-Digest": "md5=:eA==:"}, (400, "invalid-header")),
        ("name=a", b"x", {"Content-Encoding": "gzip"}, (415, "unsupported-encoding")),
        ("name=a", b"x", {"Idempotency-Key": "k" * 256}, (400, "invalid-header")),
        ("name=a", b"zz\r\n", {"Transfer-Encoding": "chunked"}, (400, "malformed-request")),
        ("name=a", b"x", {"Transfer-Encoding": "gzip"}, (400, "malformed-request")),
        ("name=a&wait=soon", b"x", {}, (400, "invalid-parameter")),
        ("name=a&wait=11m", b"x", {}, (400, "invalid-parameter")),
        ("name=a&wait=601", b"x", {}, (400, "invalid-parameter")),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(stack, client, query, body, headers, problem):
    assert client.request("POST", f"/v1/documents?{query}", body, headers).problem == problem
    assert stack.holds_nothing_of(client)


def test_body_without_framing_is_not_taken_for_an_empty_file(client):
    with client.begin("POST /v1/documents?name=a") as connection:
        connection.sendall(b"hello")
        assert read_reply(connection).problem == (411, "length-required")


def test_content_digest_is_checked(client):
    assert client.post(b"x", headers=digest_header(b"x")).status == 201
    assert client.post(b"x", headers=digest_header(b"x", "sha512")).status == 201
    for covered in (form(b"x"), b"x"):
        assert client.post(form(b"x"), headers=FORM_HEADERS | digest_header(covered)).status == 201


def test_the_limit_itself_is_accepted(client):
    assert client.upload(bytes(LIMIT))["size"] == LIMIT
    assert client.upload(form(bytes(LIMIT)), headers=FORM_HEADERS)["size"] == LIMIT


def test_one_byte_over_the_limit_gets_a_readable_413(stack, client):
    over = bytes(LIMIT + 1)
    with client.begin(
        "POST /v1/documents?name=a", f"Content-Length: {len(over)}", "Expect: 100-continue"
    ) as connection:
        assert connection.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 413"
        replies = [read_reply(connection)]
    replies += [
        client.post(over),
        client.post(over * 10),
        client.post(iter([over])),
        client.post(form(over), headers=FORM_HEADERS),
    ]
    for reply in replies:
        assert reply.problem == (413, "upload-too-large")
        assert str(LIMIT) in reply.json["detail"]
    assert stack.holds_nothing_of(client)


def test_expect_continue_is_answered_and_the_connection_reused(client):
    with client.connect() as connection:
        for _ in range(2):
            connection.sendall(
                client.head_of(
                    "POST /v1/documents?name=a", "Content-Length: 1", "Expect: 100-continue"
                )
            )
            assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
            connection.sendall(b"x")
            assert read_reply(connection).status == 201


def test_bodies_sent_back_to_back_stay_apart(client):
    bodies = [b"short", os.urandom(64 << 10), b"", os.urandom((2 << 20) + 1), b"POST / HTTP/1.1"]
    requests = b"".join(
        client.head_of("POST /v1/documents?name=a", f"Content-Length: {len(body)}") + body
        for body in bodies
    )
    with client.connect() as connection:
        connection.sendall(requests + client.head_of("GET /healthz", "Connection: close"))
        replies = connection.makefile("rb").read().decode()
    digests = [hashlib.sha256(body).hexdigest() for body in bodies]
    assert re.findall(r'"sha256":"(\w+)"', replies) == digests


def test_idempotency_key_replays_one_version(stack, client):
    first = client.scanned(b"x", headers={"Idempotency-Key": '"k"'})
    again = client.post(form(b"x"), headers=FORM_HEADERS | {"Idempotency-Key": "k"})
    assert (again.status, again.json) == (201, first)
    assert again.headers["Idempotent-Replayed"] == "true"
    for other in ({"body": b"y"}, {"body": b"x", "name": "b.txt"}):
        reply = client.post(**other, headers={"Idempotency-Key": "k"})
        assert reply.problem == (422, "idempotency-key-reused")
    assert len(stack.blobs(client)) == 1
    assert stack.new_client().post(b"y", headers={"Idempotency-Key": "k"}).status == 201


def test_racing_retries_share_one_version(stack, client):
    with ThreadPoolExecutor(16) as pool:
        versions = pool.map(lambda _: client.upload(headers={"Idempotency-Key": "k"}), range(32))
        assert len({version["version_id"] for version in versions}) == 1
    assert len(stack.blobs(client)) == 1


def test_each_version_has_its_own_verdict(client, paused_worker):
    first = client.upload(EICAR, "v1.txt")
    path = f"/v1/documents/{first['document_id']}"
    second = client.upload(b"harmless", "v2.txt", path=f"{path}/versions")
    paused_worker()
    versions = [client.verdict(first), client.verdict(second)]
    assert [version["security_status"] for version in versions] == ["malicious", "clean"]
    document = client.get(path).json
    assert (document["versions"], document["name"], document["revision"]) == (versions, "v2.txt", 2)
    assert client.content(first).status == 403
    assert client.content(second).body == b"harmless"
