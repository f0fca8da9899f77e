"""A workspace's rules on the type and size of files."""

import json

import pytest
from api_client import Client
from harness import EICAR, outcome
from samples import BASIC_ORDINARY, media, pdf_of, zip_of
from stack import Stack
from test_upgrades import MIGRATIONS, migrate_until

REFUSED = ("unscannable", "type_not_allowed")
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def patch(client, **changes):
    return client.request("PATCH", "/v1/workspace", json.dumps(changes))


def test_the_type_comes_from_the_content(client):
    word = {"word/document.xml": b"<w/>", "[Content_Types].xml": b"<Types/>"}
    expected = {
        pdf_of(b"Invoice"): "application/pdf",
        media.png(): "image/png",
        b"plain words\n": "text/plain",
        BASIC_ORDINARY["noise.bin"](): "application/octet-stream",
        zip_of({"a.txt": b"a"}): "application/zip",
        zip_of(word): DOCX,
        zip_of(
            {**word, "word/vbaProject.bin": b"m"}
        ): "application/vnd.ms-word.document.macroenabled.12",
    }
    for body, media_type in expected.items():
        version = client.scanned(body, name="a.jpg", headers={"Content-Type": "image/jpeg"})
        assert version["media_type"] == media_type


def test_allowed_and_denied_types(stack, client):
    assert (
        patch(
            client, allowed_types=[" Application/PDF", "image/*"], denied_types=["image/jpg"]
        ).status
        == 200
    )
    assert outcome(client.scanned(pdf_of(b"Invoice"), "a.pdf")) == ("clean", None)
    assert outcome(client.scanned(media.png(), "a.png")) == ("clean", None)
    assert outcome(client.scanned(media.jpeg(), name="a.png")) == REFUSED
    text = client.scanned(b"plain words\n", name="a.pdf")
    assert (outcome(text), client.content(text).status) == (REFUSED, 403)
    assert outcome(stack.new_client().scanned(media.jpeg())) == ("clean", None)

    assert patch(client, allowed_types=None).json["denied_types"] == ["image/jpg"]
    (again,) = stack.operate("rescan", text["version_id"])["items"]
    assert outcome(client.verdict({"version_id": again["superseded_by"]})) == ("clean", None)


def test_a_workspace_can_lower_the_size_limit_and_not_raise_it(stack, client):
    assert patch(client, max_upload_size="1KiB").json["max_upload_size"] == 1024
    assert client.post(bytes(1024)).status == 201
    for body in (bytes(1025), iter([bytes(1025)])):
        reply = client.post(body)
        assert (reply.problem, "1024" in reply.json["detail"]) == ((413, "upload-too-large"), True)
    assert stack.new_client().post(bytes(1025)).status == 201

    patch(client, max_upload_size=1 << 30)
    assert client.post(bytes((4 << 20) + 1)).status == 413
    assert patch(client, max_upload_size=None).json == client.get("/v1/workspace").json


@pytest.mark.parametrize(
    "changes, named",
    [
        ({"allowed_types": "application/pdf"}, "allowed_types must be a list"),
        ({"denied_types": ["image/png", "pdf"]}, "denied_types[1]"),
        ({"denied_types": ["a/b\0"]}, "denied_types[0]"),
        ({"denied_types": [7]}, "denied_types[0]"),
        ({"denied_types": ["a/b"] * 201}, "at most 200"),
        ({"max_upload_size": 0}, "max_upload_size"),
        ({"max_upload_size": -1}, "max_upload_size"),
        ({"max_upload_size": True}, "max_upload_size"),
        ({"deny_types": []}, "deny_types is none of"),
    ],
)
def test_a_bad_change_is_refused_whole(client, changes, named):
    before = client.get("/v1/workspace").json
    reply = patch(client, **{"allowed_types": ["text/plain"], **changes})
    assert (reply.problem, named in reply.json["detail"]) == ((400, "invalid-policy"), True)
    assert client.get("/v1/workspace").json == before


def test_the_body_is_json_of_a_bounded_size(client):
    def send(body):
        return client.request("PATCH", "/v1/workspace", body)

    assert send(b'\xef\xbb\xbf{"max_upload_size": 5}\r\n').json["max_upload_size"] == 5
    for body in (b"", b"[]", b"{", b'{"a": "\xff"}'):
        assert send(body).problem == (400, "malformed-json")
    assert send(b" " * 70_000 + b"{}").problem == (413, "body-too-large")


def test_only_the_configure_scope_changes_policy_webhooks_and_rules(stack, client):
    def key_with(*flags):
        return Client(
            client.url, stack.operate("key", "create", client.workspace, *flags)["api_key"]
        )

    patch(client, allowed_types=["image/*"])
    for scopes in ("write", "read,write"):
        other = key_with("--scope", scopes)
        assert "configure" in patch(other, allowed_types=None).json["detail"]
        for collection in ("webhooks", "rules"):
            assert other.send("POST", f"/v1/{collection}", {}).problem == (
                403,
                "insufficient-scope",
            )
        assert outcome(other.scanned()) == REFUSED
    assert patch(key_with("--scope", "configure"), denied_types=["image/gif"]).status == 200
    assert patch(key_with(), allowed_types=None).status == 200


def test_an_upgrade_gives_the_configure_scope_to_full_keys_only(folder, running, postgres):
    with postgres.connect() as admin:
        migrate_until(admin, next(path for path in MIGRATIONS if "configure_scope" in path.name))
    postgres.sql("INSERT INTO aid.workspace (name) VALUES ('old')")
    keys = {"{read,write}": 200, "{write,read}": 200, "{write}": 403, "{read}": 403}
    for scopes in keys:
        postgres.sql(
            "INSERT INTO aid.api_key (workspace_id, key_sha256, label, scopes)"
            " SELECT workspace_id, sha256(%s), '', %s FROM aid.workspace",
            *(scopes.encode(), scopes),
        )
    url = running(Stack.deploy(folder, postgres)).start("api").url
    assert {key: patch(Client(url, key), extract_text=True).status for key in keys} == keys


def test_malware_of_a_refused_type_is_reported_as_malware(client):
    assert patch(client, allowed_types=["application/pdf"]).status == 200
    assert outcome(client.scanned(EICAR)) == ("malicious", None)
    assert outcome(client.scanned(b"plain words\n")) == REFUSED
