"""The tus protocol, request by request."""

from base64 import b64encode
from urllib.parse import urlsplit

VERSION = {"Tus-Resumable": "1.0.0"}
BYTES = {"Content-Type": "application/offset+octet-stream"}


def encoded(**metadata):
    return ",".join(f"{key} {b64encode(text.encode()).decode()}" for key, text in metadata.items())


def create(client, size, body=None, headers=None, url="/v1/resumable", **metadata):
    metadata = encoded(**(metadata or {"filename": "a.bin"}))
    sent = {**VERSION, "Upload-Length": size, "Upload-Metadata": metadata}
    return client.request(
        "POST", urlsplit(url).path, body, sent | (BYTES if body else {}) | (headers or {})
    )


class Upload:
    def __init__(self, client, *arguments, **options):
        self.client, self.created = client, create(client, *arguments, **options)
        assert self.created.status == 201, self.created.body
        self.path = urlsplit(self.created.headers["Location"]).path

    def ask(self, method, body=None, headers=None):
        return self.client.request(method, self.path, body, VERSION | (headers or {}))

    def patch(self, offset, body, headers=None):
        return self.ask("PATCH", body, {**BYTES, "Upload-Offset": offset, **(headers or {})})

    def begin_patch(self, offset, size, *headers):
        """A connection on which the body is still to be sent."""
        return self.client.begin(
            f"PATCH {self.path}",
            *(f"{name}: {value}" for name, value in (VERSION | BYTES).items()),
            f"Upload-Offset: {offset}",
            f"Content-Length: {size}",
            *headers,
        )

    @property
    def offset(self):
        reply = self.ask("HEAD")
        assert reply.status == 200
        return int(reply.headers["Upload-Offset"])


def version_in(reply):
    assert reply.status in (200, 201, 204), reply.body
    assert reply.headers["Upload-Offset"] == reply.headers["Upload-Length"]
    return {
        "version_id": reply.headers["Aid-Version-Id"],
        "document_id": reply.headers["Aid-Document-Id"],
    }
