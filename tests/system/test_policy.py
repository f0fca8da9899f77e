"""A workspace's rules on the type and size of files."""

import json

import pytest
from harness import outcome
from samples import BASIC_ORDINARY, media, pdf_of, zip_of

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
    assert outcome(client.scanned(pdf_of(b"Invoice"))) == ("clean", None)
    assert outcome(client.scanned(media.png())) == ("clean", None)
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
