"""Upload tickets, download links, CORS and references."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from api_client import Client, read_reply
from browser import Browser
from harness import EICAR, outcome, until
from proxy import Mock

APP = "https://app.example"
# As a widget sends it. Its own header calls for a preflight.
WITH_CREDENTIALS = """
const [method, url, headers, done] = arguments;
const request = new XMLHttpRequest(), form = new FormData();
form.append("file", new File(["from a widget"], "a.txt"));
request.open(method, url);
request.withCredentials = true;
Object.entries(headers).forEach(([name, value]) => request.setRequestHeader(name, value));
request.onloadend = () => done([request.status, request.responseText]);
request.send(form);
"""


@pytest.fixture
def browser(stack):
    return Client(stack.client.url, "")


def ticket(client, **terms):
    url = client.create("tickets", **terms)["url"]
    assert url.startswith(client.url)
    return urlsplit(url).path


def link(client, version, **terms):
    return urlsplit(client.create(f"versions/{version['version_id']}/links", **terms)["url"]).path


def expire(stack, client):
    stack.sql("UPDATE aid.pass SET expires_at = now() WHERE workspace_id = %s", client.workspace)


def test_a_ticket_uploads_once_on_the_applications_terms(stack, client, browser):
    path = ticket(client, reference="order 17")
    assert browser.get(path).status == 404

    def upload(number):
        target = f"{path}?name=a.txt&reference=mine"
        return browser.request("PUT", target, b"x", {"Idempotency-Key": str(number)})

    with ThreadPoolExecutor(8) as pool:
        replies = sorted(pool.map(upload, range(8)), key=lambda reply: reply.status)
    assert replies[0].status == 201
    assert {reply.problem for reply in replies[1:]} == {(410, "ticket-used")}
    expire(stack, client)
    client.change(f"documents/{replies[0].json['document_id']}", name="internal remark")
    seen = browser.get(f"{path}?wait=60").json
    assert (seen["security_status"], seen["reference"], seen["scan"]) == ("clean", None, None)
    assert seen["name"] == "a.txt"
    for name in ("reference", "type", "tag", "assignee"):
        assert client.get(f"/v1/documents?{name}=").problem == (400, "invalid-parameter")
    (document,) = client.items("documents", reference="order 17")
    assert (document["document_id"], len(stack.blobs(client))) == (seen["document_id"], 1)
    assert browser.get(path.replace("uploads", "downloads")).status == 404
    assert Client(client.url, path.split("/")[-1]).get("/v1/documents").status == 401
    assert path.split("/")[-1] not in stack.log("api") + str(stack.sql("TABLE aid.pass"))


def test_a_refused_or_broken_upload_leaves_the_ticket_whole(client, browser):
    path = ticket(client, max_size=10)
    assert browser.post(b"x" * 11, path=path).problem == (413, "upload-too-large")
    with browser.begin(f"POST {path}?name=a", "Content-Length: 9") as connection:
        connection.shutdown(1)
        assert read_reply(connection).status == 400
    assert browser.post(b"x" * 10, path=path).status == 201


def test_the_type_is_judged_by_the_bytes_and_holds_in_a_rescan(stack, client, browser):
    path = ticket(client, allowed_types=["image/*"])
    version = browser.scanned(b"only text", "a.png", {"Content-Type": "image/png"}, path)
    assert outcome(version) == ("unscannable", "type_not_allowed")
    stack.operate("rescan", version["version_id"])
    assert outcome(client.verdict(client.document(version)["latest_version"])) == outcome(version)
    assert browser.scanned(path=ticket(client, allowed_types=["text/plain"]))["downloadable"]


def test_a_ticket_for_a_further_version(stack, client, browser):
    first = client.request("POST", "/v1/documents?name=a&reference=r", b"1").json
    second = browser.scanned(path=ticket(client, document_id=first["document_id"]))
    assert (second["version_number"], client.verdict(second)["reference"]) == (2, "r")
    other = stack.new_client()
    assert other.send("POST", "/v1/tickets", {"document_id": first["document_id"]}).status == 404
    assert other.send("POST", f"/v1/versions/{first['version_id']}/links").status == 404


def test_a_link_asks_the_gate_each_time(stack, client, browser, paused_worker):
    version, infected = client.upload(name="a.html"), client.upload(EICAR)
    path, blocked = link(client, version), link(client, infected)
    assert browser.get(path).problem == (409, "content-pending")
    paused_worker()
    client.verdict(version), client.verdict(infected)
    reply = browser.get(path, Range="bytes=4-")
    assert (reply.body, reply.headers["Content-Disposition"][:10]) == (b"less", "attachment")
    assert browser.get(blocked).problem == (403, "content-blocked")
    stack.withdraw(version)
    assert browser.get(path).problem == (403, "content-blocked")


def test_passes_end_with_their_time_and_with_their_key(stack, client, browser):
    version = client.scanned()
    brief, upload = link(client, version, expires_in=1), ticket(client, expires_in="1s")
    until(lambda: browser.get(upload).status == 410)
    assert browser.get(brief).problem == browser.post(path=upload).problem == (410, "expired")

    key = stack.operate("key", "create", client.workspace)
    lender = Client(client.url, key["api_key"])
    lasting, upload = link(lender, version), ticket(lender)
    stack.operate("key", "revoke", key["key_id"])
    assert (browser.get(lasting).status, browser.post(path=upload).status) == (404, 404)
    refused = [{"expires_in": "2d"}, {"expires_in": 0}, {"max_size": "big"}, {"types": []}]
    for terms in [*refused, {"allowed_types": []}]:
        assert client.send("POST", "/v1/tickets", terms).problem == (400, "invalid-body")


def test_cors_is_the_workspaces_and_only_for_passes(stack, client, browser):
    assert client.change("workspace", allowed_origins=["HTTPS://App.Example:443/"])[
        "allowed_origins"
    ] == [APP]
    path, theirs = ticket(client), ticket(stack.new_client())
    asked = {"Origin": APP, "Access-Control-Request-Headers": "content-type"}
    preflight = browser.request("OPTIONS", path, None, asked)
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (204, APP)
    assert preflight.headers["Access-Control-Allow-Headers"] == "content-type"
    for target, origin in [(path, APP + ".other"), (path, "null"), (theirs, APP)]:
        reply = browser.post(path=target, headers={"Origin": origin})
        assert reply.problem == (403, "origin-not-allowed")
        assert "Access-Control-Allow-Origin" not in reply.headers
    for status in (201, 410):
        reply = browser.post(path=path, headers={"Origin": APP})
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (status, APP)
    assert "Access-Control-Allow-Origin" not in client.get("/v1/documents", Origin=APP).headers
    wrong = client.send("PATCH", "/v1/workspace", {"allowed_origins": [f"{APP}/page"]})
    assert wrong.problem == (400, "invalid-policy")


def test_passes_work_with_credentials_in_chromium(client, folder, running):
    pages = [
        running(Mock(lambda _: (200, {"Content-Type": "text/html"}, b"<p>"))) for _ in range(2)
    ]
    chromium, widget = running(Browser(folder)), {"X-Requested-With": "XMLHttpRequest"}

    def ask(method, path, headers):
        return chromium.execute_async_script(WITH_CREDENTIALS, method, client.url + path, headers)

    chromium.get(pages[0].url)
    for origin, method, headers in [
        ("*", "PUT", widget),
        (pages[0].url, "POST", {}),
        (pages[0].url, "POST", widget),
    ]:
        client.change("workspace", allowed_origins=[origin])
        path = ticket(client)
        status, problem = ask(method, path, {"Content-Range": "bytes 0-12/99"})
        assert (status, "partial-upload" in problem) == (400, True)
        status, version = ask(method, f"{path}?wait=60", headers)
        assert (status, ask("GET", path, headers)[0]) == (201, 200)
        download = link(client, json.loads(version))
        assert ask("GET", download, headers) == [200, "from a widget"]

    chromium.get(pages[1].url)
    assert ask("POST", ticket(client), {}) == ask("GET", download, {}) == [0, ""]
    assert len(client.items("documents")) == 3


def test_urls_follow_the_proxy_or_the_setting(client, start):
    forwarded = client.send("POST", "/v1/tickets", Host="files.example", X_Forwarded_Proto="https")
    assert forwarded.json["url"].startswith("https://files.example/v1/uploads/")
    public = start({"AID_PUBLIC_URL": "https://app.example/files/"}).client.create("tickets")
    assert public["url"].startswith("https://app.example/files/v1/uploads/")


def test_lists_filter_by_reference(stack, client):
    def upload(reference, **headers):
        return client.request("POST", f"/v1/documents?name=a&reference={reference}", b"x", headers)

    long = "%E6%B1%89" * 1000
    ids = [
        upload(text).json["document_id"]
        for text in ("caf%C3%A9/1", "cafe%CC%81/1", "Caf%C3%A9/1", long)
    ]
    assert [item["document_id"] for item in client.items("documents", reference="café/1")] == ids[
        1::-1
    ]
    assert client.items("documents", reference="汉" * 1000)[0]["document_id"] == ids[3]
    assert stack.new_client().items("documents", reference="café/1") == []
    assert upload(long + "a").problem == upload("%00").problem == (400, "invalid-parameter")
    assert [upload(text, **{"Idempotency-Key": "k"}).status for text in "aab"] == [201, 201, 422]


def test_a_live_upload_goes_before_a_workspaces_own_bulk(stack, client):
    with stack.frozen("dispatcher"):
        for _ in range(100):
            assert client.request("POST", "/v1/documents?name=a&priority=low", b"x").status == 201
        live = client.upload()
    stack.settle(client)
    ((first,),) = stack.sql(
        "SELECT version_id::text FROM aid.background_job JOIN aid.domain_event_outbox AS event"
        " USING (job_id) WHERE event.workspace_id = %s ORDER BY dispatched_at LIMIT 1",
        client.workspace,
    )
    assert first == live["version_id"]
