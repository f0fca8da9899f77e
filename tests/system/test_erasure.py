"""Deleting documents, workspaces, and what was not clean."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import EICAR, aid, outcome, until
from office_work import TEXT, furnish, rule, set_field
from receivers import Receiver
from samples.readable import scan

SETTINGS = {"AID_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1"}


def delete(client, version, **headers):
    return client.send("DELETE", f"/v1/documents/{version['document_id']}", **headers)


def tables_holding(stack, word):
    tables = stack.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'aid'")
    holds = "SELECT FROM aid.{} AS own WHERE own::text ILIKE %s"
    return {table for (table,) in tables if stack.sql(holds.format(table), f"%{word}%")}


def test_the_gate_closes_at_once_and_the_job_leaves_no_word(stack, client):
    furnish(client).change("workspace", extract_text=True)
    steps = [set_field("number", pattern="Q.*"), {"rename": "{field.number}"}]
    rule(client, {"set_type": "Invoice"}, *steps, on=TEXT)
    ticket = client.create("tickets", reference="quokka-17")["url"]
    version = client.request("POST", f"{ticket}?name=quokka.pdf", scan("Quokka Limited")).json
    stack.settle(client)
    own = f"versions/{version['version_id']}"
    link = client.create(f"{own}/links")["url"]
    client.create("tickets", document_id=version["document_id"], reference="quokka-18")
    assert len(tables_holding(stack, "quokka")) == 8

    erasure = f"/v1/documents/{version['document_id']}/erasure"
    assert client.get(erasure).status == 404

    with stack.frozen("erasure_worker"):
        assert (
            stack.new_client().send("DELETE", f"/v1/documents/{version['document_id']}").status
            == 404
        )
        assert delete(client, version, If_Match='"1"').problem == (412, "revision-mismatch")
        assert [delete(client, version).status for _ in range(2)] == [204, 404]
        routes = [f"/v1/{own}{tail}" for tail in ("", "/content", "/text", "/preview")]
        routes += [link, ticket, f"/v1/documents/{version['document_id']}"]
        assert [client.get(route).status for route in routes] == [404] * 7
        for query in (
            {},
            {"q": "quokka"},
            {"reference": "quokka-17"},
            {"security_status": "clean"},
        ):
            assert client.items("documents", **query) == []
        assert client.items("runs") == []
        assert client.get(erasure).json["status"] == "pending"
        assert client.post(path=f"{routes[-1]}/versions").status == 404
        assert (len(stack.blobs(client)), stack.reconcile("--orphan-grace", "0")[0]) == (1, 0)
    stack.settle(client)
    assert (tables_holding(stack, "quokka"), stack.blobs(client)) == (set(), [])
    assert client.get(erasure).json["status"] == "erased"
    assert stack.new_client().get(erasure).status == 404
    assert stack.reconcile("--orphan-grace", "0")[0] == 0


def test_a_scan_under_way_cannot_bring_it_back(stack, client, paused_worker):
    version = client.upload()
    (wakeup,) = stack.sql(
        "SELECT job_id, workspace_id, event_id, event_type FROM aid.domain_event_outbox"
        " WHERE workspace_id = %s",
        client.workspace,
    )
    token = uuid.uuid4()
    with stack.login("worker") as worker:
        claim = (
            "SELECT outcome FROM aid.claim_jobs('scan', %s, %s, %s, %s::text[], %s, '1h', false)"
        )
        assert worker.execute(claim, [[x] for x in (*wakeup, token)]).fetchone() == ("granted",)
        delete(client, version)
        stack.settle(client)
        finish = "SELECT outcome FROM aid.finish_jobs('scan', %s, %s, %s::jsonb[], '{}', '{}')"
        clean = '{"status": "clean", "sha256": "%s"}' % version["sha256"]
        assert worker.execute(finish, [[wakeup[0]], [token], [clean]]).fetchone() == ("lease_lost",)
    assert (stack.jobs(client, "scan"), stack.blobs(client)) == ([("cancelled", 1, "erased")], [])
    assert stack.reconcile()[0] == 0


def test_deleting_beside_every_kind_of_job_leaves_nothing(stack, client, running):
    client.change("workspace", extract_text=True)
    webhook = client.create("webhooks", url=running(Receiver()).url)
    rule(client, {"rename": "{name}"}, {"send_webhook": webhook["webhook_id"]}, on=TEXT)

    def come_and_go(number):
        version = client.upload(b"wombat words", "wombat.txt", wait=number % 2)
        number % 4 == 3 and client.derived(version)
        return delete(client, version).status

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(come_and_go, range(60))) == {204}
    stack.settle(client)
    assert (tables_holding(stack, "wombat"), stack.blobs(client), stack.reconcile()[0]) == (
        set(),
        [],
        0,
    )
    assert "deadlock" not in stack.log("postgres")


def test_a_blob_that_rescans_share_is_erased_once_and_cannot_be_rescanned(stack, client):
    version = client.scanned(EICAR, "numbat.txt")
    stack.operate("rescan", version["version_id"])
    stack.settle(client)
    successor = client.document(version)["latest_version"]
    with stack.frozen("erasure_worker"):
        delete(client, version)
        assert aid("rescan", successor["version_id"], "--data-dir", stack.folder).returncode != 0
    stack.settle(client)
    assert (len(stack.jobs(client, "erasure")), len(stack.jobs(client, "scan"))) == (1, 2)
    assert (tables_holding(stack, "numbat"), stack.blobs(client)) == (set(), [])


def test_deleting_makes_room_and_a_repeated_upload_does_not_undo_it(stack, client, paused_worker):
    stack.operate("workspace", "quota", client.workspace, "--max-stored-bytes=8", "--max-backlog=1")
    key = {"Idempotency-Key": "once"}
    delete(client, client.upload(headers=key))
    assert client.post(headers=key).problem == (410, "deleted")
    client.upload()
    assert client.get("/v1/workspace").json["quota"]["stored_bytes"] == 8


def test_a_whole_workspace(stack):
    client, other = furnish(stack.new_client("Platypus Ltd")), stack.new_client()
    kept = other.scanned()
    client.create("people", name="Platypus keeper")
    client.create("webhooks", url="http://127.0.0.1:1/platypus", events=[])
    rule(client, {"add_tag": "platypus"})
    ticket = client.create("tickets", reference="platypus")["url"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: client.upload(name="platypus.txt"), range(250)))
    late = client.begin("POST /v1/documents?name=platypus", "Content-Length: 2")
    late.sendall(b"a")
    until(lambda: stack.unfinished_blobs(client))

    assert aid("workspace", "delete", "Platypus Ltd", "--data-dir", stack.folder).returncode == 2
    assert stack.operate("workspace", "delete", "Platypus Ltd", "--yes")["documents"] == 250
    late.sendall(b"b")
    assert b" 404 " in late.recv(20)
    assert (client.get("/v1/documents").status, client.request("POST", ticket, b"x").status) == (
        401,
        404,
    )
    stack.settle(client)
    assert (tables_holding(stack, "platypus"), stack.blobs(client)) == (set(), [])
    assert (other.content(kept).status, stack.reconcile()[0]) == (200, 0)


@pytest.mark.tampers
def test_what_is_not_clean_goes_after_its_retention_and_then_its_last_rows(start):
    stack = start({"AID_BLOCKED_RETENTION": "1s", "AID_JOB_RETENTION": "1s", "AID_MAX_ATTEMPTS": 1})
    client = stack.client
    with stack.frozen("worker"):
        incident = client.upload(b"its blob is lost")
        stack.blobs(client)[0].unlink()
    assert outcome(client.verdict(incident)) == ("failed", "blob_missing")
    clean, withdrawn, infected = client.scanned(), client.scanned(), client.scanned(EICAR)
    client.scanned(b"", path=f"/v1/documents/{clean['document_id']}/versions")
    stack.withdraw(withdrawn)

    until(lambda: len(stack.blobs(client)) == 1 and len(client.document(clean)["versions"]) == 1)
    until(lambda: "blocked_versions_deleted" in stack.log("maintenance"))
    listed = [item["latest_version"]["version_id"] for item in client.items("documents")]
    assert listed == [clean["version_id"], incident["version_id"]]
    assert len(client.items("documents", security_status="clean")) == 1
    until(lambda: not tables_holding(stack, infected["sha256"]))
    until(lambda: tables_holding(stack, withdrawn["document_id"]) == {"access_entry"})
