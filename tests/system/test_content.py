"""Findings, the policy that refuses them, passwords, and the way back from a false positive."""

import hashlib
import json
import signal
from urllib.parse import quote

import pytest
from api_client import Client
from harness import EICAR, aid, outcome, until
from libreoffice import LibreOffice
from office_work import rule
from receivers import Receiver
from samples import MARKED, PROSE, pdf_of, pdfs, write_signatures, zip_of
from samples.active import WINDOWS_PROGRAM, svg, with_findings, without_findings
from samples.media import jpeg
from test_way_back import SLOGAN, read, set_flagging, successor

SETTINGS = {"AID_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1"}
CLEAN, REFUSED = ("clean", None), ("unscannable", "content_not_allowed")
ACTIVE = {name: body for name, (body, _) in with_findings().items()}
IN_A_ZIP = zip_of({"cv.pdf": pdf_of(b"CV"), "offer.docm": ACTIVE["vba.docm"]})
PASSWORD = "Grüße 7%"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def by_ticket(client, body, name, headers=None, **terms):
    url = client.create("tickets", **terms)["url"]
    reply = Client(client.url, "").request("POST", f"{url}?name={name}&wait=60", body, headers)
    assert reply.status == 201, reply.body
    return reply.json


def test_one_line_of_policy_refuses_what_an_allow_list_lets_through(start_on, clamd):
    client = start_on(clamd.address).client
    files = {
        "form.pdf": ACTIVE["opens.pdf"],
        "cv.zip": zip_of({"viewer.exe": WINDOWS_PROGRAM}),
        "cv.pdf.hta": b"<html><script>f()</script></html>",
        "cv.bat": ACTIVE["cv.bat"],
        "me.svg": ACTIVE["element.svg"],
    }
    assert {outcome(client.scanned(body, name)) for name, body in files.items()} == {CLEAN}
    client.change("workspace", refuse=["active_content"])
    versions = [client.scanned(body, name) for name, body in files.items()]
    assert {outcome(version) for version in versions} == {REFUSED}
    assert {client.content(version).status for version in versions} == {403}
    assert versions[1]["message"] == (
        "viewer.exe, inside cv.zip, is a program or holds one. Please leave it out."
    )
    assert all(name in version["message"] for name, version in zip(files, versions))
    for name, body in without_findings().items():
        assert outcome(client.scanned(body, name)) == CLEAN, name
    infected = zip_of({"a.exe": WINDOWS_PROGRAM, "b.txt": MARKED})
    assert client.scanned(infected, "a.zip")["security_status"] == "malicious"


def test_findings_reach_lists_rules_and_webhooks_and_go_with_the_file(stack, client, running):
    receiver = running(Receiver())
    client.create("webhooks", url=receiver.url, events=["document_version.clean"])
    client.create("tags", name="careful")
    rule(client, {"add_tag": "careful"}, findings="active_content")
    version, plain = client.scanned(IN_A_ZIP, "cv.zip"), client.scanned(PROSE)
    findings = [{"kind": "macro", "where": ["cv.zip", "offer.docm"]}]
    assert (version["findings"], version["message"], plain["findings"]) == (findings, None, [])
    assert findings in [event["data"]["findings"] for event in receiver.events(2)]
    stack.settle(client)
    assert [client.document(one)["tags"] for one in (version, plain)] == [["careful"], []]

    for kinds, count in (("macro", 1), ("script,active_content", 1), ("script", 0)):
        assert len(client.items("documents", finding=kinds)) == count
    assert stack.metric('aid_findings_total{kind="macro"}') >= 1
    assert client.get("/v1/documents?finding=virus").problem == (400, "invalid-parameter")
    members = client.items(f"versions/{version['version_id']}/members")
    assert [member["where"][1] for member in members] == ["cv.pdf", "offer.docm"]

    client.send("DELETE", f"/v1/documents/{version['document_id']}")
    stack.settle(client)
    assert not stack.sql("SELECT FROM aid.scan_detail WHERE workspace_id = %s", client.workspace)


@pytest.mark.tampers
def test_a_recheck_fills_in_the_findings_of_an_older_version_and_refuses_nothing(start):
    client = (stack := start()).client
    version = client.scanned(IN_A_ZIP, "cv.zip")
    with stack.login("admin") as admin:
        admin.execute("SET session_replication_role = replica")
        admin.execute("UPDATE aid.document_version SET finding_kinds = NULL")
        admin.execute("DELETE FROM aid.scan_detail")
    assert read(client, version)["findings"] is None
    client.change("workspace", refuse=["macro"])
    stack.operate("recheck")
    stack.settle(client)
    assert read(client, version) == version


def test_an_allow_list_refuses_false_names_and_pictures_with_scripts(client):
    client.change("workspace", allowed_types=["image/*", "text/plain"])
    assert outcome(client.scanned(svg(b"<rect/>"), "a.svg")) == CLEAN
    assert outcome(client.scanned(jpeg(), "a.png")) == CLEAN
    assert outcome(client.scanned(ACTIVE["element.svg"], "a.svg")) == REFUSED
    assert outcome(client.scanned(b"Some notes.\n", "a.pdf")) == REFUSED
    client.change("workspace", allowed_types=["image/*", "image/svg+xml"])
    assert outcome(client.scanned(ACTIVE["element.svg"], "a.svg")) == CLEAN


def test_extensions_and_types_can_hold_for_members(client):
    changed = client.change("workspace", allowed_extensions=[".PDF", "*.jpg", "zip"])
    assert changed["allowed_extensions"] == ["pdf", "jpg", "zip"]
    assert outcome(client.scanned(jpeg(), "Me.JPEG")) == CLEAN
    assert {outcome(client.scanned(PROSE, name)) for name in ("a.txt", "pdf")} == {REFUSED}
    assert outcome(client.scanned(IN_A_ZIP, "cv.zip")) == CLEAN

    client.change("workspace", check_members=True)
    assert client.scanned(IN_A_ZIP, "cv.zip")["scan"]["where"] == ["cv.zip", "offer.docm"]
    assert outcome(client.scanned(without_findings()["from-a-mac.zip"], "cv.zip")) == CLEAN
    client.change("workspace", allowed_extensions=None, allowed_types=["application/zip", WORD])
    letter = zip_of({"a.docx": without_findings()["hyperlink.docx"]})
    assert outcome(client.scanned(letter, "a.zip")) == CLEAN
    assert outcome(client.scanned(zip_of({"a.txt": PROSE}), "a.zip")) == REFUSED


def test_links_and_huge_pictures_are_refused_on_request(client):
    client.change("workspace", refuse=["unsafe_path", "huge_picture"])
    assert outcome(client.scanned(zip_of({"../a.txt": PROSE}), "a.zip")) == REFUSED
    assert outcome(client.scanned(without_findings()["large.png"], "a.png")) == CLEAN
    client.change("workspace", max_pixels=8000 * 6000 - 1)
    assert outcome(client.scanned(without_findings()["large.png"], "a.png")) == REFUSED


def test_a_ticket_only_narrows_and_its_holder_sees_only_the_message(stack, client):
    seen = by_ticket(client, IN_A_ZIP, "cv.zip", refuse=["macro"])
    assert (outcome(seen), seen["findings"], seen["scan"]) == (REFUSED, None, None)
    assert seen["message"].startswith("offer.docm, inside cv.zip, holds a macro.")
    stack.operate("rescan", "--reason", "content_not_allowed", "--workspace", client.workspace)
    assert outcome(successor(client, seen)) == REFUSED

    terms = {"allowed_extensions": ["zip", "pdf"], "check_members": True}
    assert outcome(by_ticket(client, IN_A_ZIP, "cv.zip", **terms)) == REFUSED
    client.change("workspace", refuse=["macro"], allowed_extensions=["zip"])
    assert outcome(by_ticket(client, IN_A_ZIP, "cv.zip", refuse=[], check_members=False)) == REFUSED
    assert outcome(by_ticket(client, PROSE, "a.txt", allowed_extensions=["txt"])) == REFUSED


@pytest.mark.parametrize(
    "change",
    [{"refuse": ["macros"]}, {"allowed_extensions": ["a/b"]}, {"check_members": 1}]
    + [{"allowed_extensions": "pdf"}, {"max_pixels": 0}],
)
def test_a_malformed_policy_is_refused_by_name(client, change):
    for method, path in (("PATCH", "/v1/workspace"), ("POST", "/v1/tickets")):
        reply = client.send(method, path, change)
        assert reply.status == 400 and next(iter(change)) in reply.json["detail"]


def test_a_password_is_sealed_gone_with_the_verdict_and_told_to_nobody(start_on, clamd, folder):
    stack = start_on(clamd.address, AID_LOG_LEVEL="debug")
    client, header = stack.client, {"Aid-Password": quote(PASSWORD)}
    locked = pdfs.locked(pdfs.flate(PROSE), PASSWORD)
    assert client.post(locked, "a.pdf", header).problem == (400, "passwords-not-accepted")
    client.change("workspace", accept_passwords=True)
    assert client.post(locked, "a.pdf", {"Aid-Password": "%ff"}).problem == (400, "invalid-header")
    wrong = client.scanned(locked, "a.pdf", {"Aid-Password": "another"})
    assert outcome(wrong) == ("unscannable", "encrypted") and "did not open" in wrong["message"]

    stack.pause("worker")
    waiting = client.upload(locked, "a.pdf", header)
    ((sealed,),) = stack.sql("SELECT sealed FROM aid.sealed_password")
    assert PASSWORD.encode() not in sealed
    stack.signal("worker", signal.SIGCONT)
    version = client.verdict(waiting)
    assert (outcome(version), version["recheckable"]) == (CLEAN, False)
    assert client.content(version).body == locked
    assert not stack.sql("SELECT FROM aid.sealed_password")

    marked = pdfs.locked(pdfs.flate(MARKED), PASSWORD)
    assert by_ticket(client, marked, "a.pdf", header)["security_status"] == "malicious"
    assert client.scanned(PROSE, "a.txt", header)["recheckable"]
    (folder / "a.pdf").write_bytes(locked), (folder / "password").write_text(PASSWORD + "\r\n")
    flags = ("--password-file", folder / "password", "--data-dir", stack.folder)
    assert aid("upload", folder / "a.pdf", *flags).stdout.startswith("clean")
    stack.operate("recheck")
    stack.settle(client)
    assert read(client, version) == version

    logs = b"".join(path.read_bytes() for path in (stack.folder / "logs").iterdir())
    assert PASSWORD.encode() not in logs and quote(PASSWORD).encode() not in logs
    key = json.loads((stack.folder / "secrets.json").read_text())["sealing_password"]
    environments = {
        name: open(f"/proc/{pid}/environ").read() for name, pid in stack.described["pids"].items()
    }
    assert {name for name, text in environments.items() if key in text} == {"api", "worker"}


def test_a_locked_office_file_has_the_type_of_its_document(start_on, clamd, folder, running):
    libreoffice, client = running(LibreOffice(folder)), start_on(clamd.address).client
    locked = libreoffice.locked(libreoffice.new("swriter"), "docx", PASSWORD)
    client.change("workspace", accept_passwords=True, allowed_types=[WORD])
    assert outcome(client.scanned(locked, "cv.docx")) == ("unscannable", "encrypted")
    version = client.scanned(locked, "cv.docx", {"Aid-Password": quote(PASSWORD)})
    assert (outcome(version), version["media_type"]) == (CLEAN, WORD)


@pytest.mark.parametrize("told_by", ["own.ign2", "own.fp"])
def test_after_a_false_positive_the_documents_own_link_serves_again(start_on, clamd, told_by):
    stack = start_on(clamd.address, AID_CLAMD_SIGNATURES=clamd.signatures)
    client, stranger = stack.client, Client(stack.url, "")
    version = client.scanned(SLOGAN)
    document = f"documents/{version['document_id']}"
    link = client.create(f"{document}/links")["url"]
    client.scanned(EICAR, path=f"/v1/{document}/versions")
    assert stranger.get(link).body == SLOGAN, "the newest that is released"

    set_flagging(clamd, True)
    stack.operate("recheck")
    (listed,) = until(lambda: client.items("withdrawn-versions"))
    assert listed == read(client, version) and stack.new_client().items("withdrawn-versions") == []
    assert stranger.get(link).status == client.get(f"/v1/{document}/content").status == 403

    digest = f"{hashlib.md5(SLOGAN).hexdigest()}:{len(SLOGAN)}:Slogan"
    (clamd.signatures / told_by).write_text(("New.Slogan" if "ign2" in told_by else digest) + "\n")
    clamd.ask(b"zRELOAD\0")
    until(lambda: "OK" in clamd.scan(SLOGAN))
    stack.operate("rescan", "--status", "withdrawn")
    again = successor(client, version)
    for reply in (stranger.get(link), client.get(f"/v1/{document}/content")):
        assert (reply.body, reply.headers["AID-Version-Id"]) == (SLOGAN, again["version_id"])
    assert client.content(version).status == 403

    assert stack.new_client().get(f"/v1/{document}/content").status == 404
    client.send("DELETE", f"/v1/{document}")
    assert stranger.get(link).status == 404


def test_own_yara_rules_work_and_doctor_names_those_that_do_not(start, folder):
    write_signatures(signatures := folder / "signatures")
    rules = signatures / "own.yar"
    rules.write_text('rule Slogan { strings: $a = "a new signature" condition: $a }\n')
    stack = start({"AID_CLAMD_SIGNATURES": signatures}, scanner="clamd")
    found = stack.client.scanned(zip_of({"a.txt": SLOGAN}))["scan"]
    assert (found["threat"], found["where"][1:]) == ("YARA.Slogan.UNOFFICIAL", ["a.txt"])

    def said():
        checks = json.loads(aid("doctor", "--data-dir", stack.folder, "--json").stdout)["checks"]
        return [(one["status"], one["detail"]) for one in checks if one["name"] == "yara"]

    assert [status for status, _ in said()] == ["ok"]
    (signatures / "more.yara").write_text(
        'rule Short { strings: $a = "a" condition: $a }\n\n'
        'rule Typo\n{\n  strings: $a = "harmless"\n  condition: $b\n}\n'
    )
    (first, typo), (second, short) = sorted(said(), key=lambda one: "Short" in one[1])
    assert first == second == "failed" and "rule Typo" in typo and "rule Short" in short
