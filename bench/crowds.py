"""Times uploads to their verdict alone, and beside crowds of slow and of waiting clients.

Usage: crowds.py PROGRAM [CLIENTS]
"""

import http.client
import json
import resource
import socket
import statistics
import sys
import time
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit

from measuring import local_stack, peak_mib, psql

UPLOADS = 200
BUDGET_MIB = 256


def upload(described: dict[str, Any], wait: int) -> dict[str, Any]:
    connection = http.client.HTTPConnection(urlsplit(described["url"]).netloc)
    headers = {"Authorization": f"Bearer {described['api_key']}"}
    connection.request("POST", f"/v1/documents?name=a&wait={wait}", bytes(4096), headers)
    version: dict[str, Any] = json.load(connection.getresponse())
    connection.close()
    return version


def median_ms(described: dict[str, Any], slow: list[socket.socket]) -> float:
    """Between two uploads, a tenth of the slow clients each send a byte."""
    spans = []
    for number in range(UPLOADS):
        for each in slow[number % 10 :: 10]:
            each.sendall(b".")
        began = time.monotonic()
        if upload(described, 60).get("security_status") != "clean":
            sys.exit("An upload did not end clean.")
        spans.append(time.monotonic() - began)
    return statistics.median(spans) * 1000


def main(program: str, clients: str = "1000") -> int:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with local_stack(program) as stack, ExitStack() as connections:
        described, url = stack.described, urlsplit(stack.url)
        print(f"alone        median {median_ms(described, []):.1f} ms")

        def crowd(line: str, length: int) -> list[socket.socket]:
            head = (
                f"{line} HTTP/1.1\r\nHost: aid\r\nContent-Length: {length}\r\n"
                f"Authorization: Bearer {described['api_key']}\r\n\r\n"
            )
            members = []
            for _ in range(int(clients)):
                member = socket.create_connection((url.hostname, url.port or 80))
                members.append(connections.enter_context(member))
                member.sendall(head.encode() + bytes(length // 10))
            return members

        # The crowd waits for a scan that is not due.
        stack.operate("job", "pause", "scan")
        awaited = upload(described, 0)["version_id"]
        delay = (
            "UPDATE aid.domain_event_outbox SET next_attempt_at = now() + '1h';"
            " UPDATE aid.job_kind SET paused_at = NULL"
        )
        psql(stack.urls["admin"], "-c", delay)
        crowd(f"GET /v1/versions/{awaited}?wait=600", 0)
        slow = crowd("POST /v1/documents?name=a", 1 << 20)
        print(f"with crowds  median {median_ms(described, slow):.1f} ms")
        peak = peak_mib(described["pids"]["api"])
    print(f"api          peak resident {peak:.0f} MiB")
    return 1 if peak > BUDGET_MIB else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
