"""Crowds of clients, and input that never ends, against an API with a cap on its memory."""

import os
import re
import resource
import select
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from api_client import read_reply
from harness import EICAR, IS_SANITIZED, PATIENCE, until

CROWD, MIB = 1000, 1 << 20
FORM = "Content-Type: multipart/form-data; boundary=b0"
PART = b'--b0\r\nContent-Disposition: form-data; name="f"'


def cap_memory(stack, more):
    """Any allocation past that fails, and ends the process."""
    pid = stack.pid("api")
    used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10
    if not IS_SANITIZED:
        resource.prlimit(pid, resource.RLIMIT_DATA, (used + more, resource.RLIM_INFINITY))
    return pid


def test_slow_and_waiting_crowds_hold_no_thread_and_keep_nobody_out(stack, client):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    pid = cap_memory(stack, 256 * MIB)
    threads = len(os.listdir(f"/proc/{pid}/task"))
    with stack.frozen("dispatcher"):
        awaited = client.upload()
        stack.sql("UPDATE aid.domain_event_outbox SET next_attempt_at = now() + '1h'")

    # This connection comes first: psycopg cannot wait on a descriptor above 1023.
    with stack.login("admin") as admin, ExitStack() as connections:

        def crowd(*head):
            return [connections.enter_context(client.begin(*head)) for _ in range(CROWD)]

        waiting = crowd(f"GET /v1/versions/{awaited['version_id']}?wait=600")
        slow = crowd("POST /v1/documents?name=a", "Content-Length: 21")
        until(lambda: len(stack.unfinished_blobs(client)) == CROWD)
        for number in range(10):
            for each in slow:
                each.sendall(b"..")
            assert client.content(client.scanned(b"%d" % number)).body == b"%d" % number
            assert client.content(client.scanned(EICAR)).status == 403
        assert len(os.listdir(f"/proc/{pid}/task")) == threads
        backends = admin.execute("SELECT FROM pg_stat_activity WHERE usename = 'aid_api_login'")
        assert backends.rowcount <= 9

        admin.execute("UPDATE aid.domain_event_outbox SET next_attempt_at = now()")
        assert {read_reply(each).json["security_status"] for each in waiting} == {"clean"}
        for each in slow[::10]:
            each.sendall(b".")
        assert {read_reply(each).status for each in slow[::10]} == {201}
    until(lambda: not stack.unfinished_blobs(client))
    assert stack.pid("api") == pid


def chunk(content):
    return b"%x\r\n%s\r\n" % (len(content), content)


UPLOAD, CHUNKED = "POST /v1/documents?name=a", "Transfer-Encoding: chunked"
FILL = b"a" * 65536
# The head, how the body starts, what it goes on with for ever, and the refusal.
ENDLESS = {
    "file": ([UPLOAD, CHUNKED], b"", chunk(FILL), "upload-too-large"),
    "announced file": ([UPLOAD, f"Content-Length: {1 << 50}"], b"", FILL, "upload-too-large"),
    "file in a form": (
        [UPLOAD, CHUNKED, FORM],
        chunk(PART + b"; filename=a\r\n\r\n"),
        chunk(FILL),
        "upload-too-large",
    ),
    "field": (
        [UPLOAD, CHUNKED, FORM],
        chunk(PART + b"\r\n\r\n"),
        chunk(FILL),
        "malformed-multipart",
    ),
    "fields": (
        [UPLOAD, CHUNKED, FORM],
        b"",
        chunk((PART + b"\r\n\r\n\r\n") * 999),
        "malformed-multipart",
    ),
    "part header": ([UPLOAD, CHUNKED, FORM], chunk(PART), chunk(FILL), "malformed-multipart"),
    "preamble": ([UPLOAD, CHUNKED, FORM], b"", chunk(FILL), "malformed-multipart"),
    "json": (["POST /v1/rules", CHUNKED], b"", chunk(b"[" * 65536), "body-too-large"),
    "chunk extension": ([UPLOAD, CHUNKED], b"1;", FILL, "malformed-request"),
    "trailer": ([UPLOAD, CHUNKED], chunk(b"a") + b"0\r\n", b"A: a\r\n" * 9999, "malformed-request"),
    "request line": (None, b"GET /", FILL, "headers-too-large"),
    "headers": (None, b"GET / HTTP/1.1\r\n", b"A: a\r\n" * 9999, "headers-too-large"),
}


@pytest.mark.parametrize("what", ENDLESS)
def test_endless_input_is_refused_soon_after_its_limit(stack, client, what):
    head, start, filler, problem = ENDLESS[what]
    pid = cap_memory(stack, 16 * MIB)
    with client.begin(*head) if head else client.connect() as connection:
        connection.sendall(start)
        sent, ready = 0, select.poll()
        ready.register(connection, select.POLLIN | select.POLLOUT)
        with suppress(ConnectionError):
            while ready.poll(PATIENCE * 1000) == [(connection.fileno(), select.POLLOUT)]:
                connection.sendall(filler)
                # The largest limit is 4 MiB, and the sockets hold some more.
                assert (sent := sent + len(filler)) < 64 * MIB
        assert read_reply(connection).problem[1] == problem
    until(lambda: stack.holds_nothing_of(client))
    assert client.scanned()["security_status"] == "clean" and stack.pid("api") == pid
