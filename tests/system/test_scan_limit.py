"""A file that is too large to be scanned is refused at the door."""

import json
import socket
from urllib.parse import urlsplit

from api_client import read_reply
from harness import PATIENCE, aid, outcome, until
from stack import Stack

LIMIT = 1 << 20
TOO_LARGE = (413, "upload-too-large")


def test_the_api_goes_by_what_the_workers_report(folder, running, postgres, clamd):
    deployment = running(Stack.deploy(folder, postgres, AID_MAX_SCAN_SIZE="64KiB"))
    client = deployment.start("api", "dispatcher").new_client()

    def announce(size):
        head = "POST /v1/documents?name=a", f"Content-Length: {size}", "Expect: 100-continue"
        with client.begin(*head) as connection:
            if connection.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 100":
                return None
            return read_reply(connection).problem

    def start_worker(limit):
        scanner = {"AID_SCAN_ENGINE": "clamd", "AID_CLAMD_ADDRESS": clamd.address}
        deployment.settings |= scanner | {"AID_MAX_SCAN_SIZE": limit}
        deployment.start("worker")

    # Before any report, the API's own setting says only what it may take on trust.
    assert (announce(64 << 10), announce(LIMIT)) == (None, (503, "scan-limit-unknown"))

    start_worker(LIMIT)
    until(lambda: announce(600 << 20) == TOO_LARGE)
    assert outcome(client.scanned(b"a" * LIMIT)) == ("clean", None)
    ticket = urlsplit(client.create("tickets")["url"]).path
    over = b"a" * (LIMIT + 1)
    form = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    form += over + b"\r\n--b--\r\n"
    for reply in [
        client.post(over),
        client.post(iter([over])),
        client.post(form, headers={"Content-Type": "multipart/form-data; boundary=b"}),
        client.post(over, path=ticket),
    ]:
        assert reply.problem == TOO_LARGE
        assert f"{LIMIT} bytes" in reply.json["detail"]
        assert "AID_MAX_SCAN_SIZE" in reply.json["detail"]
    assert client.post(path=ticket).status == 201

    said = aid("doctor", "--json", AID_DATABASE_URL=deployment.urls["reporter"]).stdout
    (size,) = [check for check in json.loads(said)["checks"] if check["name"] == "size"]
    assert size["detail"].startswith("a file may have 1")
    assert "MiB, which is all that the scan workers' AID_MAX_SCAN_SIZE" in size["detail"]

    # The last report holds while no worker runs, also for an API that starts then.
    (worker := deployment.processes.pop("worker")).terminate()
    assert worker.wait(PATIENCE) == 0
    deployment.kill("api")
    deployment.start("api")
    assert (announce(LIMIT), announce(LIMIT + 1)) == (None, TOO_LARGE)

    start_worker(2 * LIMIT)
    until(lambda: announce(2 * LIMIT) is None)
    assert outcome(client.scanned(over)) == ("clean", None)
