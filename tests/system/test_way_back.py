"""`aid rescan` and `aid recheck`: verdicts stay, and only a scanner opens the gate."""

import json
import signal
import subprocess

import psycopg
import pytest
from harness import AID, EICAR, aid, environment, outcome, until
from samples import MARKED, PROSE, WRAPPINGS, write_signatures
from scanners import signature

SLOGAN = b"A phrase that a new signature matches."


def read(client, version):
    return client.get(f"/v1/versions/{version['version_id']}").json


def successor(client, version):
    return client.verdict({"version_id": read(client, version)["superseded_by"]})


def facts(stack, version):
    rows = stack.sql(
        "SELECT fact_type FROM aid.fact WHERE version_id = %s ORDER BY created_at",
        version["version_id"],
    )
    return [name.removeprefix("document_version.") for (name,) in rows]


def rechecks(stack, condition="true"):
    query = f"SELECT count(*) FROM aid.background_job WHERE kind = 'recheck' AND {condition}"
    return stack.sql(query)[0][0]


def set_flagging(clamd, flags):
    path = clamd.signatures / "new.ndb"
    path.write_text(signature("New.Slogan", SLOGAN)) if flags else path.unlink()
    clamd.ask(b"zRELOAD\0")
    until(lambda: ("FOUND" in clamd.scan(SLOGAN)) == flags)


def test_one_command_rescans_all_that_a_bad_signature_flagged(start_on, clamd):
    stack = start_on(clamd.address)
    clients = [stack.client, stack.new_client()] * 10
    set_flagging(clamd, True)
    flagged = [
        client.scanned(SLOGAN + b"%d" % n, name=f"{n}.txt") for n, client in enumerate(clients)
    ]
    real = stack.client.scanned(MARKED)
    set_flagging(clamd, False)

    assert stack.operate("rescan", "--threat", "New.Slogan", "--dry-run")["count"] == 20
    assert read(stack.client, flagged[0]) == flagged[0]
    assert stack.operate("rescan", "--threat", "New.Slogan")["count"] == 20
    for n, (client, old) in enumerate(zip(clients, flagged)):
        new = successor(client, old)
        assert (new["rescan_of"], new["name"]) == (old["version_id"], f"{n}.txt")
        assert client.content(new).body == SLOGAN + b"%d" % n
        assert read(client, old) == {**old, "superseded_by": new["version_id"]}
        assert client.content(old).status == 403
    assert read(stack.client, real) == real
    assert stack.operate("rescan", "--threat", "new.*")["count"] == 0
    assert len(stack.blobs(stack.client)) == 11


def test_a_released_file_that_matches_a_new_signature_is_withdrawn(start_on, clamd):
    stack = start_on(clamd.address)
    client = stack.client
    caught, spared = client.scanned(WRAPPINGS["note.zst"](PROSE + SLOGAN)), client.scanned(PROSE)
    client.request("PATCH", "/v1/workspace", json.dumps({"denied_types": ["*/*"]}))
    set_flagging(clamd, True)

    assert stack.operate("recheck")["count"] == 2
    until(lambda: rechecks(stack, "status = 'succeeded'") == 2)
    held = read(client, caught)
    assert held == {**caught, "downloadable": False, "hold": held["hold"]}
    assert held["hold"]["threat"] == "New.Slogan.UNOFFICIAL"
    refusal = client.content(caught, Range="bytes=0-1")
    assert (refusal.problem, refusal.json["reason"]) == ((403, "content-blocked"), "withdrawn")
    assert facts(stack, caught) == ["clean", "withdrawn"]
    assert (read(client, spared), facts(stack, spared)) == (spared, ["clean"])

    client.request("PATCH", "/v1/workspace", json.dumps({"denied_types": None}))
    assert stack.operate("rescan", "--status", "withdrawn")["count"] == 1
    still = successor(client, caught)
    assert (outcome(still), still["hold"] is not None) == (("malicious", None), True)

    set_flagging(clamd, False)
    stack.operate("rescan", still["version_id"])
    assert client.content(successor(client, still)).status == 200
    assert client.content(caught).status == 403
    assert facts(stack, caught) == ["clean", "withdrawn"]


def test_new_signatures_recheck_recent_versions_unasked(start, folder):
    write_signatures(folder / "signatures")
    settings = {"AID_CLAMD_SIGNATURES": folder / "signatures", "AID_MAX_UPLOAD_SIZE": "4MiB"}
    stack = start(settings, scanner="clamd")
    old, recent = stack.client.scanned(SLOGAN + b" old"), stack.client.scanned(SLOGAN)
    stack.sql(
        "SET session_replication_role = replica; UPDATE aid.document_version"
        f" SET created_at = now() - interval '3 days' WHERE version_id = '{old['version_id']}'"
    )
    (folder / "signatures" / "new.ndb").write_text(signature("New.Slogan", SLOGAN))

    hold = until(lambda: read(stack.client, recent)["hold"])
    assert hold["signatures"] != recent["scan"]["signatures"]
    until(lambda: not stack.sql("SELECT FROM aid.recheck_sweep WHERE finished_at IS NULL"))
    assert rechecks(stack, f"version_id = '{old['version_id']}'") == 0


def test_a_recheck_that_is_stopped_goes_on_where_it_was(start):
    stack = start()
    for _ in range(12):
        stack.client.scanned()
    command = [AID, "recheck", "--since", "1h", "--recheck-rate", "1", "--data-dir", stack.folder]
    with subprocess.Popen(command, env=environment({})) as slow:
        until(lambda: rechecks(stack) >= 2)
        slow.kill()

    resumed = stack.operate("recheck", "--since", "1h", "--recheck-rate", "1000")
    assert (resumed["count"], 2 <= resumed["resumed_after"] < 12) == (12, True)
    until(lambda: rechecks(stack, "status = 'succeeded'") == 12)
    assert rechecks(stack) == 12


def test_rechecks_wait_while_uploads_do(start):
    stack = start()
    released = stack.client.scanned()
    stack.pause("worker")
    flood = [stack.client.upload() for _ in range(100)]
    stack.operate("recheck", released["version_id"])
    stack.signal("worker", signal.SIGCONT)
    stack.client.verdict(flood[-1])
    until(lambda: rechecks(stack, "status = 'succeeded'"))
    order = stack.sql("SELECT kind FROM aid.domain_event_outbox ORDER BY dispatched_at")
    assert order[-1] == ("recheck",)


def test_a_rescan_keeps_its_place_in_the_document(stack, client):
    first = client.scanned(EICAR)
    path = f"/v1/documents/{first['document_id']}"
    second = client.scanned(path=f"{path}/versions")
    stack.operate("rescan", first["version_id"])
    again = successor(client, first)

    document = client.get(path).json
    assert [v["version_id"] for v in document["versions"]] == [
        v["version_id"] for v in (first, again, second)
    ]
    assert (again["version_number"], document["latest_version"]) == (1, second)
    assert client.upload(path=f"{path}/versions")["version_number"] == 3


def test_lists_show_a_rescanned_document_once_as_its_newest_version(stack, client):
    first = client.scanned(EICAR)
    stack.operate("rescan", first["version_id"])
    again = successor(client, first)
    for query in ("", "?security_status=malicious"):
        assert [i["latest_version"] for i in client.get(f"/v1/documents{query}").json["items"]] == [
            again
        ]


def test_filters_combine(stack, client):
    empty, infected = client.scanned(b""), client.scanned(EICAR)
    client.scanned()

    def selected(*words):
        found = stack.operate("rescan", "--dry-run", "--workspace", client.workspace, *words)
        return [item["version_id"] for item in found["items"]]

    both = [infected["version_id"], empty["version_id"]]
    assert selected("--since", "1h") == selected("--status", "malicious,unscannable") == both
    assert (
        selected("--since", "2020-01-01") == selected("--until", "2999-01-01 10:00+02:00") == both
    )
    assert selected("--reason", "empty") == selected("--until", infected["created_at"]) == both[1:]
    assert selected("--threat", "eicar*") == selected("--since", infected["created_at"]) == both[:1]
    assert selected("--threat", "%") == selected("--until", "1h") == []
    assert selected("--status", "malicious", "--reason", "empty") == []


def test_what_cannot_be_scanned_again_says_why(stack, client, paused_worker):
    def said(*words):
        result = aid(*words, "--data-dir", stack.folder)
        return result.returncode, result.stderr

    def check(words, status, named):
        code, text = said(*words)
        assert (code, named in text) == (status, True), text

    infected, released = client.upload(EICAR), client.upload()
    check(["rescan", infected["version_id"]], 1, "no verdict yet")
    paused_worker()
    client.verdict(infected), client.verdict(released)
    check(["rescan", released["version_id"]], 1, "`aid recheck`")
    check(["recheck", infected["version_id"]], 1, "`aid rescan`")
    assert said("rescan", infected["version_id"]) == (0, "")
    check(["rescan", infected["version_id"]], 1, "rescanned before")
    check(["rescan", client.workspace], 1, "no version has that id")
    check(["rescan"], 2, "at least one of")
    check(["rescan", "--status", "failed", "--threat", ""], 2, "--threat")
    check(["rescan", "--since", "02/03/2026"], 2, "--since is like")
    check(["recheck", "--until", "2026-13-45"], 2, "--until is like")


def test_not_even_the_owner_changes_a_hold_or_a_link(stack, client):
    version = client.scanned(EICAR)
    stack.operate("rescan", version["version_id"])
    successor(client, version)
    for statement in (
        "UPDATE aid.hold SET last_rescan_number = -1",
        "UPDATE aid.document_version SET superseded_by = NULL",
        "UPDATE aid.document_version SET rescan_number = rescan_number + 5",
    ):
        with pytest.raises(psycopg.IntegrityError):
            stack.sql(statement)
