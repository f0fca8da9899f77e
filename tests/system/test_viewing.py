"""Which files a browser is told to show. What it then does is tested in Chromium."""

from urllib.parse import urlsplit

import pytest
from harness import EICAR
from samples import active, media, pdf_of, zip_of

TEXT = "text/plain; charset=utf-8"
FILES = {
    "picture.html": (media.png, "image/png"),
    "photo.jpg": (media.jpeg, "image/jpeg"),
    "letter.pdf": (lambda: pdf_of(b"Dear reader"), "application/pdf"),
    "notes.txt": (lambda: "Grüße\n".encode(), TEXT),
    "table.csv": (lambda: b"a,b\n1,2\n3,4\n", TEXT),
    "data.json": (lambda: b'{"a": ["<script>"]}', TEXT),
    "scripted.pdf": (lambda: active.running(b"app.launchURL(1)"), None),
    "page.png": (lambda: b"<!DOCTYPE html><html><script>alert(1)</script></html>", None),
    "drawing.png": (lambda: active.svg(b"<circle r='1'/>"), None),
    "feed.txt": (lambda: b"<?xml version='1.0'?><a xmlns='http://www.w3.org/1999/xhtml'/>", None),
    "archive.txt": (lambda: zip_of({"a": b"b"}), None),
}


@pytest.mark.parametrize("name", FILES)
def test_detected_type_decides_and_not_the_name(stack, name):
    client, (make, shown_as) = stack.client, FILES[name]
    version = client.scanned(body := make(), name)
    assert version["viewable"] == bool(shown_as)
    of_version = f"/v1/versions/{version['version_id']}"
    link = urlsplit(client.send("POST", f"{of_version}/links?disposition=inline").json["url"])
    for path, type in [
        (f"{of_version}/content?disposition=inline", shown_as),
        (f"/v1/documents/{version['document_id']}/content?disposition=inline", shown_as),
        (f"{link.path}?{link.query}", shown_as),
        (link.path, None),
        (f"{of_version}/content", None),
    ]:
        reply = client.get(path)
        assert reply.body == body and reply.headers["X-Content-Type-Options"] == "nosniff"
        assert reply.headers["Content-Type"] == (type or "application/octet-stream")
        kind = "inline" if type else "attachment"
        assert reply.headers["Content-Disposition"].startswith(f'{kind}; filename="{name}"')
        policy = reply.headers["Content-Security-Policy"]
        assert policy.startswith("sandbox") and "script" not in policy


def test_gate_holds_and_a_misspelling_is_refused(client):
    blocked = client.scanned(EICAR)
    path = f"/v1/versions/{blocked['version_id']}/content?disposition="
    assert not blocked["viewable"]
    assert client.get(path + "inline").problem == (403, "content-blocked")
    assert client.get(path + "online").problem == (400, "invalid-parameter")
