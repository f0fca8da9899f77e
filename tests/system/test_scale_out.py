"""Several of each process on Azurite, each with a narrow SAS."""

import http.client
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

from clouds import CONTAINER, send
from fleet import LETTERS, Fleet
from harness import EICAR, until

FILES = 2000


def test_each_credential_opens_only_its_own_process_work(folder, running, azurite):
    fleet = running(Fleet(folder / "data", azurite))
    fleet.client.scanned()
    (blob,) = fleet.blobs(fleet.client)
    message = b"<QueueMessage><MessageText>a</MessageText></QueueMessage>"
    attempts = {
        "read": (azurite.blob_port, "GET", f"{CONTAINER}/{blob.key}?", None),
        "list": (azurite.blob_port, "GET", f"{CONTAINER}?restype=container&comp=list&", None),
        "write": (azurite.blob_port, "PUT", f"{CONTAINER}/new?", b"a"),
        "delete": (azurite.blob_port, "DELETE", f"{CONTAINER}/new?", None),
        "send": (azurite.queue_port, "POST", "aid-scan/messages?", message),
        "receive": (azurite.queue_port, "GET", "aid-scan/messages?", None),
    }

    def allowed(login):
        tokens = [
            urlsplit(url).query for url in fleet.settings_of(login)["AID_AZURE_SAS_URLS"].split()
        ]
        return {
            name
            for name, (port, method, target, body) in attempts.items()
            for token in tokens
            if send(
                port, method, f"/account0/{target}{token}", body, {"x-ms-blob-type": "BlockBlob"}
            )[0]
            != 403
        }

    assert {login: allowed(login) for login in LETTERS} == {
        "api": {"read", "write"},
        "dispatcher": {"send"},
        "worker": {"read", "receive"},
        "erasure_worker": {"read", "list", "delete"},
        "repair": {"read", "list"},
        "orphan_deleter": {"read", "list", "delete"},
    }


def test_each_upload_gets_one_verdict_while_one_of_each_process_is_killed(folder, running, azurite):
    members = ["api", "api 2", "dispatcher", "dispatcher 2", "worker", "worker 2", "worker 3"]
    settings = {"AID_LEASE": "5s", "AID_RECOVERY_GRACE": "10s"}
    fleet = running(Fleet(folder / "data", azurite, settings, [*members, "repair"]))
    clients = [fleet.client_of("api 2"), fleet.client]

    def upload(number):
        body = (EICAR if number % 100 == 0 else b"") + b"file %d" % number
        options = {"headers": {"Idempotency-Key": str(number)}}
        with suppress(OSError, http.client.HTTPException):
            return clients[number % 2].upload(body, **options)
        return fleet.client.upload(body, **options)

    def count(condition):
        return fleet.sql(f"SELECT count(*) FROM aid.background_job WHERE {condition}")[0][0]

    with ThreadPoolExecutor(8) as pool:
        uploads = pool.map(upload, range(FILES))
        for name, after in [("api 2", 50), ("dispatcher 2", 100), ("worker 2", 150)]:
            until(lambda: count("status = 'succeeded'") > after)
            fleet.signal(name, signal.SIGKILL)
        versions = list(uploads)
    while left := count("status <> 'succeeded'"):
        until(lambda: count("status <> 'succeeded'") < left)

    verdicts = fleet.sql("SELECT version_id::text, fact_type FROM aid.fact")
    assert sorted(verdicts) == sorted(
        (version["version_id"], "document_version." + ("clean" if number % 100 else "malicious"))
        for number, version in enumerate(versions)
    )
    assert (count("true"), count("attempts > 2")) == (FILES, 0)
    for name in members[2:]:
        assert ("event_dispatched" if "dispatcher" in name else "job_finished") in fleet.log(name)
    until(lambda: azurite.depth("aid-scan") == 0)
    assert azurite.depth("aid-poison") == 0
