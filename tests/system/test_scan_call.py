"""POST /v1/scan: a verdict on the spot, from a scan server that has no database."""

import base64
import hashlib
import json
import os
import select
import signal
import socket
import tempfile
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest
from api_client import Client, read_reply
from clamd_proxy import read_all, stream_of
from harness import PATIENCE, is_running, outcome, until
from inspections import SLOW, frozen_child
from postgres import prepare_data_folder
from samples import BASIC_MARKED, MARKED, PROSE, pdf_of, zip_of
from samples.active import png_of, with_findings
from samples.pdfs import locked
from scanners import Clamd
from servers import free_port
from stack import Stack

LIMIT = 64 << 20
FORM = {"Content-Type": "multipart/form-data; boundary=b0"}
PROXY_PORT = free_port()


@pytest.fixture(scope="module")
def shared_clamd():
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root:
        yield (server := Clamd(root))
        server.stop()


@pytest.fixture(scope="module")
def stack(shared_clamd):
    settings = {"AID_CLAMD_ADDRESS": shared_clamd.address, "AID_MAX_SCAN_SIZE": LIMIT}
    settings |= {"AID_SCAN_SLOTS": 8, "AID_PROXY_LISTEN": f"127.0.0.1:{PROXY_PORT}"}
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root:
        yield (shared := Stack.local(prepare_data_folder(root), settings, scanner="clamd"))
        assert shared.stop() == 0


def form(content, name="a.txt"):
    start = "--b0\r\nContent-Disposition: form-data; name="
    head = f'{start}"note"\r\n\r\n{"x" * 100_000}\r\n{start}"file"; filename="{name}"\r\n\r\n'
    return head.encode() + content + b"\r\n--b0--"


def in_flight(stack):
    return stack.metric("aid_direct_scans_in_flight", "scan_server")


def unfinished_call(client):
    connection = client.begin("POST /v1/scan?name=a", "Content-Length: 2")
    connection.sendall(b"x")
    return connection


def sending(client, connection, body):
    head = client.head_of("POST /v1/scan?name=a", f"Content-Length: {len(body)}")
    return lambda: connection.sendall(head + body)


def test_it_says_what_an_upload_would_and_stores_nothing(stack, client):
    files = {
        "letter.txt": PROSE,
        "empty.txt": b"",
        "mail.zip": zip_of({"inner.zip": zip_of({"a.txt": MARKED})}),
        "locked.zip": BASIC_MARKED["password.zip"](),
        "cv.zip": zip_of({"offer.docm": with_findings()["vba.docm"][0]}),
        'Résumé "1".exe': PROSE,
        "large.png": png_of(20, 20),
        "invoice.pdf": pdf_of(b"Invoice"),
    }
    uploader = stack.new_client()
    for each in (client, uploader):
        each.change("workspace", refuse=["macro", "huge_picture"], max_pixels=100)
        each.change("workspace", denied_types=["application/pdf"])
        each.change("workspace", allowed_extensions=["txt", "zip", "png", "pdf"])
    verdicts = {name: client.scan(body, name).json for name, body in files.items()}
    for name, verdict in verdicts.items():
        version = uploader.scanned(files[name], name)
        del version["scan"]["finished_at"]
        assert verdict == {field: version[field] for field in verdict}
    assert [verdict["reason"] or verdict["security_status"] for verdict in verdicts.values()] == [
        *("clean", "empty", "malicious", "encrypted"),
        *["content_not_allowed"] * 3,
        "type_not_allowed",
    ]
    assert verdicts["mail.zip"]["scan"]["where"] == ["mail.zip", "inner.zip", "a.txt"]
    assert verdicts["cv.zip"]["findings"] == [{"kind": "macro", "where": ["cv.zip", "offer.docm"]}]
    assert stack.holds_nothing_of(client) and not list((stack.folder / "scratch").iterdir())
    assert "cv.zip" not in stack.log("api") + stack.log("scan_server")


def test_every_form_of_a_body_gives_the_same_verdict(client):
    body = os.urandom(300_000) + b"\r\n--b" + MARKED
    expected = client.scan(body).json
    assert outcome(expected) == ("malicious", None)
    assert (expected["size"], expected["sha256"]) == (len(body), hashlib.sha256(body).hexdigest())
    assert client.scan(iter([body[:1], body[1:]]), "C:\\Users\\a.txt").json == expected
    assert client.request("POST", "/v1/scan", form(body), FORM).json == expected
    assert client.scan(form(body, "other.txt"), headers=FORM).json == expected
    head = ("POST /v1/scan?name=a.txt", f"Content-Length: {len(body)}")
    with client.begin(*head, "Expect: 100-continue") as connection:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert read_reply(connection).json == expected
        connection.sendall(client.head_of(*head) + body)
        assert read_reply(connection).json == expected


def test_a_body_that_is_not_the_whole_file_gets_no_verdict(stack, client):
    other = base64.b64encode(hashlib.sha256(b"other").digest()).decode()
    for body, headers, problem in [
        (PROSE, {"Content-Digest": f"sha-256=:{other}:"}, (400, "digest-mismatch")),
        (b"0123456789", {"Content-Range": "bytes 0-9/20"}, (400, "partial-upload")),
        (PROSE, {"Content-Encoding": "gzip"}, (415, "unsupported-encoding")),
        (form(PROSE)[:-8], FORM, (400, "malformed-multipart")),
    ]:
        assert client.scan(body, headers=headers).problem == problem
    assert client.request("POST", "/v1/scan", PROSE).problem == (400, "invalid-name")
    until(lambda: in_flight(stack) == 0)
    assert client.workspace not in stack.log("scan_server")


def test_a_file_past_a_limit_is_refused(client):
    with client.begin("POST /v1/scan?name=a", f"Content-Length: {LIMIT + 1}") as unsent:
        reply = read_reply(unsent)
    assert reply.problem == (413, "upload-too-large") and str(LIMIT) in reply.json["detail"]
    assert client.scan(iter([bytes(1 << 20)] * 80)).problem == (413, "upload-too-large")
    client.change("workspace", max_upload_size=10)
    assert (client.scan(bytes(10)).status, client.scan(iter([bytes(11)])).status) == (200, 413)


def test_a_password_opens_a_file_where_the_workspace_takes_one(stack, client):
    password = "pässword\n1"
    file, header = locked(pdf_of(b"Payslip"), password), {"Aid-Password": quote(password)}
    assert client.scan(file, "a.pdf", header).problem == (400, "passwords-not-accepted")
    client.change("workspace", accept_passwords=True)
    assert outcome(client.scan(file, "a.pdf", header).json) == ("clean", None)
    wrong = client.scan(file, "a.pdf", {"Aid-Password": "other"}).json
    assert wrong["reason"] == "encrypted" and "did not open" in wrong["message"]
    assert "ssword" not in stack.log("api") + stack.log("scan_server")


def test_a_workspace_gets_its_share_and_leaves_room_for_others(stack, client):
    with ExitStack() as open_calls:
        calls = [open_calls.enter_context(unfinished_call(client)) for _ in range(6)]
        until(lambda: in_flight(stack) == 6)
        with client.begin("POST /v1/scan?name=a", "Content-Length: 9") as unsent:
            refused = read_reply(unsent)
        assert (refused.problem, refused.headers["Retry-After"]) == ((429, "too-many-scans"), "1")
        assert stack.new_client().scan().status == 200
        calls[0].sendall(b"y")
        assert read_reply(calls[0]).status == client.scan().status == 200
    until(lambda: in_flight(stack) == 0)


def test_hanging_up_ends_the_scan(stack, client):
    with client.connect() as connection:
        child = frozen_child(stack.pid("scan_server"), sending(client, connection, SLOW))
    until(lambda: in_flight(stack) == 0 and not is_running(child))


def test_a_file_that_kills_its_parser_has_failed(stack, client):
    with client.connect() as connection:
        child = frozen_child(stack.pid("scan_server"), sending(client, connection, SLOW))
        os.kill(child, signal.SIGKILL)
        assert outcome(read_reply(connection).json) == ("failed", "inspection_crashed")


def test_an_outage_is_a_503_and_ends_by_itself(stack, client, shared_clamd):
    def assert_unavailable(reply):
        assert (reply.problem, reply.headers["Retry-After"]) == ((503, "scanner-unavailable"), "5")

    shared_clamd.stop()
    assert_unavailable(client.scan())
    with client.begin("POST /v1/scan?name=a", "Content-Length: 9") as unsent:
        assert_unavailable(read_reply(unsent))
    shared_clamd.start()
    until(lambda: client.scan().status == 200)

    with client.connect() as connection:
        frozen_child(stack.pid("scan_server"), sending(client, connection, SLOW))
        stack.kill_and_await_restart("scan_server")
        assert_unavailable(read_reply(connection))
    until(lambda: client.scan().status == 200)


def test_the_scan_server_has_no_database_and_also_serves_the_proxy(stack, client):
    variables = Path(f"/proc/{stack.pid('scan_server')}/environ").read_text()
    assert "AID_DATABASE_URL" not in variables and "AID_PASSWORD_KEY" not in variables
    with socket.create_connection(("127.0.0.1", PROXY_PORT), PATIENCE) as connection:
        connection.sendall(b"zINSTREAM\0" + stream_of(MARKED))
        assert read_all(connection) == b"stream: Test.Marker.UNOFFICIAL FOUND\0"
    direct = Client("http://" + stack.described["settings"]["AID_SCAN_SERVER_LISTEN"], "")
    path = f"/scan?workspace={client.workspace}&least_size=0"
    for body in (b"no line", b"[]\n", b'{"policy": {"refuse": [1]}}\n', bytes(1 << 20)):
        assert direct.request("POST", path, body).problem == (400, "malformed-request")


class Impostor(BaseHTTPRequestHandler):
    """Calls every file clean, with the digest of another."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        while self.rfile.readline() not in (b"0\r\n", b""):
            pass
        body = json.dumps({"security_status": "clean", "sha256": "0" * 64}).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        self.close_connection = True


def test_the_api_bounds_a_slow_caller_and_believes_no_verdict_on_other_bytes(start):
    with HTTPServer(("127.0.0.1", 0), Impostor) as impostor:
        threading.Thread(target=impostor.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{impostor.server_port}"
        stack = start({"AID_SCAN_SERVER_ADDRESS": address, "AID_SCAN_TIMEOUT": "1s"})
        until(lambda: stack.client.scan().status == 503)
        assert "has scanned other bytes" in stack.log("api")
        with stack.client.begin("POST /v1/scan?name=a", "Content-Length: 99999") as slow:
            until(lambda: slow.sendall(b"x") or select.select([slow], [], [], 0)[0])
            assert read_reply(slow).problem == (408, "request-timeout")
        impostor.shutdown()
    assert stack.client.scan().problem == (503, "scanner-unavailable")
