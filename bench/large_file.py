"""Sends one large file through `aid local`, and prints each process's peak resident memory.

Usage: large_file.py PROGRAM [MIB]
"""

import hashlib
import http.client
import json
import os
import sys
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from measuring import local_stack, peak_mib

MIB = 1 << 20
BUDGET_MIB = 64
FORM_HEAD = b'--b0\r\nContent-Disposition: form-data; name="file"; filename="large.bin"\r\n\r\n'
FORM_TAIL = b"\r\n--b0--\r\n"


def round_trip(url: str, key: str, mib: int, as_form: bool) -> None:
    sent = hashlib.sha256()

    def body() -> Iterator[bytes]:
        yield FORM_HEAD if as_form else b""
        for _ in range(mib):
            piece = os.urandom(MIB)
            sent.update(piece)
            yield piece
        yield FORM_TAIL if as_form else b""

    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    headers = {"Authorization": f"Bearer {key}"}
    framing = {"Content-Length": str(mib * MIB)}
    if as_form:
        framing = {"Content-Type": "multipart/form-data; boundary=b0"}
    began = time.monotonic()
    connection.request("POST", "/v1/documents?name=large.bin&wait=600", body(), headers | framing)
    version = json.load(connection.getresponse())
    if version.get("security_status") != "clean":
        sys.exit(f"The file did not end clean: {version}")

    connection.request("GET", f"/v1/versions/{version['version_id']}/content", headers=headers)
    download, received = connection.getresponse(), hashlib.sha256()
    while piece := download.read(MIB):
        received.update(piece)
    connection.close()
    if received.digest() != sent.digest():
        sys.exit("The download differs from the upload.")
    seconds = time.monotonic() - began
    print(
        f"{'multipart' if as_form else 'raw':10}  {mib} MiB came back identical in {seconds:.1f} s"
    )


def main(program: str, mib: str = "1024") -> int:
    with local_stack(program) as stack:
        for as_form in (False, True):
            round_trip(stack.url, stack.described["api_key"], int(mib), as_form)
        pids = stack.described["pids"] | {"local": stack.supervisor.pid}
        peaks = {name: peak_mib(pid) for name, pid in pids.items() if name != "postgres"}
    for name, peak in peaks.items():
        print(f"{name:10}  peak resident {peak:.1f} MiB")
    return 1 if max(peaks.values()) > BUDGET_MIB else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
