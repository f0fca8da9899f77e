"""A customer from sign-up to erasure, with nothing but HTTP, stock clients and `aid export`."""

import hashlib
import json
import random
import uuid
from urllib.parse import urlsplit

import pytest
import tus
from api_client import Client
from client_commands import runner
from cutting_wire import CuttingWire
from harness import until
from receivers import Receiver, verified
from samples.media import png
from stock_clients import tus_upload

SETTINGS = {"AID_MAX_UPLOAD_SIZE": "1GiB", "AID_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1"}
MB = 1_000_000


@pytest.fixture
def admin(stack):
    return Client(stack.described["admin_url"], stack.described["admin_key"])


def sign_up(stack, admin, external_id):
    created = admin.send(
        "POST", "/admin/v1/workspaces", {"name": "Acme", "external_id": external_id}
    )
    assert created.status == 201, created.body
    workspace = created.json["workspace_id"]
    key = admin.send("POST", f"/admin/v1/workspaces/{workspace}/keys", {}).json
    customer = Client(stack.url, key["api_key"], workspace)
    customer.key_id = key["key_id"]
    return customer


def digest_of(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def upload_over_a_bad_line(stack, customer, wire, path):
    wire.cut_at(70 * MB)
    wire.cut_at(140 * MB)
    wire.cut_at(220 * MB, lambda: stack.kill_and_await_restart("api"))
    outcome = tus_upload(path, f"{wire.url}/v1/resumable", customer.key)
    assert ("version_id" in outcome, wire.cuts) == (True, []), outcome
    # Starting again from zero even once would have sent more.
    assert wire.sent < 370 * MB
    return outcome


def test_a_customer_from_sign_up_to_erasure(stack, admin, folder, running):
    customer, receiver = sign_up(stack, admin, "customer-1"), running(Receiver())
    secret = customer.create("webhooks", url=receiver.url)["secret"]

    with (video := folder / "Holiday.raw").open("wb") as file:
        file.writelines(random.Random(n).randbytes(MB) for n in range(300))
    digest = digest_of(video)
    large = upload_over_a_bad_line(stack, customer, running(CuttingWire(customer)), video)
    video.unlink()
    receiver.events(1)
    (event,) = verified(secret, receiver.calls)
    heard = event["type"], event["data"]["version_id"], event["data"]["sha256"]
    assert heard == ("document_version.clean", large["version_id"], digest)

    picture = customer.scanned(png(), "Portrait.png")
    link = customer.create(f"versions/{picture['version_id']}/links?disposition=inline")["url"]
    shown = Client(link, "").get(link.removeprefix(stack.url))
    assert (shown.status, shown.headers["Content-Type"], shown.body) == (200, "image/png", png())
    assert shown.headers.get_content_disposition() == "inline"

    document = f"documents/{picture['document_id']}"
    workspace = f"/admin/v1/workspaces/{customer.workspace}"
    customer.change(document, legal_hold=True)
    assert customer.send("DELETE", f"/v1/{document}").problem == (409, "legal-hold")
    assert admin.send("DELETE", workspace).problem == (409, "legal-hold")

    def steps(version):
        entries = customer.items("access-log", document_id=version["document_id"], sort="at")
        assert {entry["key_id"] for entry in entries} == {customer.key_id}
        return [entry["action"] for entry in entries]

    until(lambda: len(steps(picture)) >= 5)
    assert (
        steps(picture) == "upload link_created download legal_hold_placed deletion_refused".split()
    )
    assert steps(large) == ["upload"]
    whole_log = customer.get("/v1/access-log").body
    assert b"key_created" in whole_log and b"Portrait" not in whole_log

    customer.change(document, legal_hold=False)
    assert runner(customer, folder)("export", "out").returncode == 0
    lines = map(json.loads, (folder / "out/manifest.jsonl").read_text().splitlines())
    files = [folder / "out" / one["file"] for line in lines for one in line.get("versions", [])]
    exported = [(path.name, digest_of(path)) for path in files]
    assert exported == [("Holiday.raw", digest), ("Portrait.png", picture["sha256"])]

    assert admin.send("DELETE", workspace).status == 202
    until(lambda: admin.get(f"{workspace}/erasure").json["status"] == "erased")
    assert customer.get("/v1/documents").status == 401
    assert Client(link, "").get(urlsplit(link).path).status in (404, 410)
    assert stack.blobs(customer) == []


def test_another_workspaces_id_answers_as_an_unknown_one(stack, admin):
    owner, stranger = (sign_up(stack, admin, name) for name in ("owner", "stranger"))
    version, gone = owner.scanned(png(), "a.png"), owner.scanned(b"gone", "gone.txt")
    upload = tus.Upload(owner, 2).path.rpartition("/")[2]
    deletion = owner.send("POST", "/v1/deletions?name_prefix=gone").json["deletion_id"]
    until(lambda: owner.get(f"/v1/deletions/{deletion}").json["status"] == "done")
    ticket = urlsplit(stranger.create("tickets")["resumable_url"]).path
    piece = tus.VERSION | tus.BYTES | {"Upload-Offset": "0"}
    document, keys = version["document_id"], f"/admin/v1/workspaces/{stranger.workspace}/keys"

    def answer(client, method, path, body, headers, one):
        reply = client.request(method, path.format(one), body, headers)
        return reply.status, reply.body

    calls = [
        (method, base + "/{}", body, headers, upload)
        for base in (ticket, "/v1/resumable")
        for method, body, headers in [
            ("HEAD", b"", tus.VERSION),
            ("PATCH", b"a", piece),
            ("DELETE", b"", tus.VERSION),
        ]
    ] + [
        ("GET", "/v1/deletions/{}", None, {}, deletion),
        ("GET", "/v1/documents/{}/erasure", None, {}, gone["document_id"]),
        ("PATCH", "/v1/documents/{}", '{"legal_hold": true}', {}, document),
        ("GET", "/v1/documents/{}/content?disposition=inline", None, {}, document),
        ("POST", "/v1/documents/{}/links?disposition=inline", "", {}, document),
        ("GET", "/v1/versions/{}/content?disposition=inline", None, {}, version["version_id"]),
        ("POST", "/v1/versions/{}/links?disposition=inline", "", {}, version["version_id"]),
    ]
    for *call, theirs in calls:
        refused = answer(stranger, *call, theirs)
        assert refused[0] == 404 and refused == answer(stranger, *call, uuid.uuid4()), call
    for *call, own in calls[3:]:
        assert answer(owner, *call, own)[0] < 300, call

    refused = tus.create(stranger, 2, filename="a", document_id=document)
    assert refused.problem == (404, "not-found")
    assert admin.send("DELETE", f"{keys}/{owner.key_id}").status == 404
    for name, one in (version | {"key_id": owner.key_id}).items():
        if name.endswith("_id"):
            assert owner.items("access-log", **{name: one})
            assert stranger.items("access-log", **{name: one}) == []
