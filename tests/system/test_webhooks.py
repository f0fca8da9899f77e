"""Webhooks, against endpoints on loopback."""

import threading

import pytest
from harness import EICAR, until
from office_work import CLEAN, rule
from receivers import Receiver, verified

SETTINGS = {"AID_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1", "AID_RETRY_BACKOFF": "20ms"}


@pytest.fixture
def receiver(running):
    return running(Receiver())


def register(client, receiver, **options):
    webhook = client.create("webhooks", url=f"{receiver.url}/in?token=hush", **options)
    return webhook["secret"], f"webhooks/{webhook['webhook_id']}"


def deliveries(client, path, status, count=1):
    return until(lambda: len(x := client.items(f"{path}/deliveries", status=status)) >= count and x)


def test_every_verdict_withdrawal_and_text_is_signed_to_the_standard(stack, client, receiver):
    client.change("workspace", extract_text=True)
    secret, path = register(client, receiver)
    clean = client.scanned(b"some words", 'Reçu "汉".txt')
    client.scanned(EICAR), client.scanned(b""), stack.new_client().scanned()
    stack.settle(client)
    stack.withdraw(clean)
    stack.settle(client)

    events = {
        e["type"].removeprefix("document_version."): e for e in verified(secret, receiver.calls)
    }
    assert set(events) == {"clean", "malicious", "unscannable", "text_extracted", "withdrawn"}
    assert len(receiver.calls) == len({call.headers["webhook-id"] for call in receiver.calls}) == 5
    assert set(events["clean"]) == {"type", "timestamp", "data"}
    assert events["clean"]["data"] == clean | {"workspace_id": client.workspace}
    assert not events["withdrawn"]["data"]["downloadable"]
    receiver.calls[0].body += b" "
    assert verified(secret, receiver.calls[:1]) == [None]

    assert secret not in str(client.items("webhooks")) + str(client.get(f"/v1/{path}").json)
    logs = stack.log("webhook_worker") + stack.log("api")
    assert not any(hidden in logs for hidden in (secret, "hush", "Reçu"))
    assert stack.new_client().get(f"/v1/{path}/deliveries").status == 404


def test_a_scan_that_fails_is_announced_too(stack, client, receiver):
    register(client, receiver, events=["document_version.failed"])
    client.scanned()
    with stack.frozen("worker"):
        client.upload(b"doomed")
        max(stack.blobs(client), key=lambda blob: blob.name).unlink()
    assert [event["type"] for event in receiver.events(1)] == ["document_version.failed"]
    stack.operate("job", "acknowledge", "--all")


def test_retries_last_about_a_day_keep_their_id_and_raise_no_incident(stack, client, receiver):
    ((attempts, hours),) = stack.sql(
        "SELECT max_attempts, extract(epoch FROM sum(aid.backoff(n, '5s', longest_backoff))) / 3600"
        " FROM aid.job_kind, generate_series(1, max_attempts - 1) AS n"
        " WHERE kind = 'webhook' GROUP BY max_attempts"
    )
    assert 20 < hours < 30
    receiver.status = 503
    secret, path = register(client, receiver)
    client.scanned()
    stack.sql("UPDATE aid.job_kind SET longest_backoff = '20ms' WHERE kind = 'webhook'")
    (failed,) = deliveries(client, path, "failed")
    stack.sql("UPDATE aid.job_kind SET longest_backoff = '4h' WHERE kind = 'webhook'")
    assert (failed["attempts"], len(receiver.calls), failed["last_error"]) == (
        attempts,
        attempts,
        "http_503",
    )
    assert client.get(f"/v1/{path}").json["failing_since"]
    assert stack.reconcile()[1]["checks"]["needs_attention"]["count"] == 0
    assert not stack.sql(
        "SELECT FROM aid.domain_event_outbox WHERE kind = 'webhook' AND bypasses_window"
    )

    receiver.status = 204
    assert [client.send("POST", f"/v1/{path}/replay").json["replayed"] for _ in range(2)] == [1, 0]
    (delivered,) = deliveries(client, path, "delivered")
    again = f"/v1/{path}/deliveries/{delivered['delivery_id']}/replay"
    assert stack.new_client().send("POST", again).status == 404
    assert client.send("POST", again).status == 202
    deliveries(client, path, "delivered", 2)
    assert {call.headers["webhook-id"] for call in receiver.calls} == {failed["event_id"]}
    assert all(verified(secret, receiver.calls))
    assert client.get(f"/v1/{path}").json["failing_since"] is None


def test_both_secrets_sign_during_a_rotation(stack, client, receiver):
    first, path = register(client, receiver)
    second = client.send("POST", f"/v1/{path}/rotate-secret").json["secret"]
    client.scanned(), stack.settle(client)
    third = client.send("POST", f"/v1/{path}/rotate-secret", {"keep_old_for": 0}).json["secret"]
    client.scanned(), stack.settle(client)
    holds = [
        [bool(x) for x in verified(secret, receiver.calls)] for secret in (first, second, third)
    ]
    assert holds == [[True, False], [True, False], [False, True]]


def test_gone_disables_the_endpoint_and_nothing_is_lost_meanwhile(stack, client, receiver):
    receiver.status = 410
    _, path = register(client, receiver)
    for count in (1, 2):
        client.scanned()
        deliveries(client, path, "cancelled", count)
    assert (len(receiver.calls), client.get(f"/v1/{path}").json["disabled_reason"]) == (1, "gone")
    assert client.send("POST", f"/v1/{path}/replay").problem == (409, "conflict")
    receiver.status = 200
    client.change(path, enabled=True)
    client.send("POST", f"/v1/{path}/replay")
    deliveries(client, path, "delivered", 2)


def test_gone_from_the_url_before_leaves_the_new_one_enabled(client, receiver, running):
    moved, has_moved = running(Receiver()), threading.Event()
    receiver.answer = lambda _: (has_moved.wait(), (410, {}, b""))[1]
    _, path = register(client, receiver)
    client.scanned(), receiver.events(1)
    (pending,) = deliveries(client, path, "pending")
    replayed = client.send("POST", f"/v1/{path}/deliveries/{pending['delivery_id']}/replay").json
    client.change(path, **client.get(f"/v1/{path}").json | {"url": moved.url})
    has_moved.set()
    assert deliveries(client, path, "cancelled")[0]["delivery_id"] == replayed["delivery_id"]
    assert client.get(f"/v1/{path}").json["enabled"]


def test_a_redirect_is_a_failure_and_is_not_followed(client, receiver, running):
    elsewhere = running(Receiver())
    receiver.answer = lambda _: (307, {"Location": elsewhere.url}, b"")
    _, path = register(client, receiver)
    client.scanned()
    receiver.events(2)
    assert (deliveries(client, path, "pending")[0]["last_error"], elsewhere.calls) == (
        "http_307",
        [],
    )
    assert client.send("DELETE", f"/v1/{path}").status == 204


def test_an_endpoint_that_hangs_delays_no_other(start, running):
    stack = start(SETTINGS | {"AID_WEBHOOK_SLOTS": 12, "AID_WEBHOOK_TIMEOUT": "50s"})
    hanging, healthy, release = running(Receiver()), running(Receiver()), threading.Event()
    hanging.answer = lambda _: (release.wait(), (200, {}, b""))[1]
    try:
        register(stack.client, hanging), register(stack.client, healthy)
        neighbour = stack.new_client()
        register(neighbour, healthy)
        for _ in range(150):
            stack.client.upload()
        neighbour.upload()
        healthy.events(151)
        assert len(hanging.calls) == 8
        assert stack.reconcile()[0] == 0
    finally:
        release.set()
    stack.settle(stack.client)
    assert stack.jobs(stack.client, "webhook") == [("succeeded", 1, None)] * 300


def test_loopback_is_refused_when_saved_and_when_connected_to(start, receiver):
    stack = start({"AID_RETRY_BACKOFF": "1h", "http_proxy": receiver.url})
    client = stack.client
    for host in ("127.0.0.1", "localhost"):
        reply = client.send("POST", "/v1/webhooks", {"url": f"http://{host}:{receiver.port}/"})
        assert reply.problem == (400, "destination-refused")
    # As if a name that looked public now led here. It has no events until it does.
    path = "webhooks/" + client.create("webhooks", url="https://a.invalid", events=[])["webhook_id"]
    stack.sql("UPDATE aid.webhook SET url = %s", f"http://localhost:{receiver.port}/")
    client.change(path, events=None)
    client.scanned()
    until(lambda: deliveries(client, path, "pending")[0]["last_error"] == "destination_refused")
    assert receiver.calls == []


def test_a_rule_sends_to_the_one_endpoint_that_it_names(stack, client, receiver, running):
    other = running(Receiver())
    _, path = register(client, receiver, events=[])
    register(client, other, events=[])
    rule(client, {"send_webhook": path.split("/")[1]}, {"add_tag": "sent"}, called="tell")
    client.scanned(), stack.settle(client)
    ((event,), others) = receiver.events(1), other.calls
    assert (event["type"], event["data"]["rule"]["name"], others) == ("rule.fired", "tell", [])
    assert event["data"]["document"]["tags"] == ["sent"]
    assert client.send("DELETE", f"/v1/{path}").problem == (409, "in-use")
    twice = {"name": "r", "on": CLEAN, "steps": [{"send_webhook": path.split("/")[1]}] * 2}
    assert (
        client.send("POST", "/v1/rules", twice).json["detail"].startswith("steps[1].send_webhook")
    )
