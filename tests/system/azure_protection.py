"""Versions, soft delete and immutability, which Azurite lacks, played in front of it."""

from dataclasses import dataclass
from email.utils import formatdate
from urllib.parse import parse_qsl, unquote, urlsplit

from clouds import CONTAINER
from proxy import Proxy, error

DAYS = 7


@dataclass
class Copy:
    version: str = ""
    is_deleted: bool = False

    def xml(self, key):
        version = f"<VersionId>{self.version}</VersionId>" if self.version else ""
        days = f"<RemainingRetentionDays>{DAYS - 1}</RemainingRetentionDays>"
        state = "<Deleted>true</Deleted>" if self.is_deleted else ""
        properties = f"<Properties>{days if self.is_deleted else ''}</Properties>"
        return f"<Blob><Name>{key}</Name>{version}{state}{properties}</Blob>"


class ProtectedAccount(Proxy):
    """Azurite has the current blobs, and `copies` what is left of the deleted ones."""

    VERSION = "2026-03-02T09:15:04.1234567Z"

    def __init__(self, azurite):
        super().__init__(azurite.blob_port)
        self.copies = {}
        self.set_up()

    def set_up(self, versions=False, soft=False, permanent=False, refusal=None, locked_until=None):
        """`refusal` answers the deletion of a version, or without versions that of the blob."""
        self.versions, self.soft, self.permanent = versions, soft, permanent
        self.refusal, self.locked_until = refusal, locked_until

    def forward(self, call):
        target = urlsplit(call.target)
        query, key = (
            dict(parse_qsl(target.query)),
            unquote(target.path).partition(f"{CONTAINER}/")[2],
        )
        if call.method == "DELETE":
            return self.delete(call, key, query)
        if call.method == "HEAD" and "versionid" in query:
            return 200, {"x-ms-immutability-policy-until-date": formatdate(self.locked_until)}, b""
        status, headers, body = super().forward(call)
        if self.versions and call.method == "HEAD" and status == 200:
            headers["x-ms-version-id"] = self.VERSION
        if "include" in query:
            return status, headers, self.add_copies(body, query)
        return status, headers, body

    def add_copies(self, listed, query):
        key, wanted = query["prefix"], query["include"].split(",")
        if self.versions:
            current = (
                f"<VersionId>{self.VERSION}</VersionId><IsCurrentVersion>true</IsCurrentVersion>"
            )
            listed = listed.replace(b"</Name>", f"</Name>{current}".encode())
        copy = self.copies.get(key)
        if not copy or (copy.is_deleted and "deleted" not in wanted):
            return listed
        if copy.version and "versions" not in wanted:
            return listed
        listed = listed.replace(b"<Blobs/>", b"<Blobs></Blobs>")
        return listed.replace(b"</Blobs>", f"{copy.xml(key)}</Blobs>".encode())

    def delete(self, call, key, query):
        if self.refusal and ("versionid" in query) == self.versions:
            return self.refusal()
        if "versionid" not in query:
            status, headers, body = super().forward(call)
            if status == 202 and (self.versions or self.soft):
                self.copies[key] = Copy(self.VERSION) if self.versions else Copy(is_deleted=True)
            return (
                status,
                {**headers, "x-ms-delete-type-permanent": str(not self.soft).lower()},
                body,
            )
        copy = self.copies.get(key)
        if not copy:
            return error(403, "OperationNotAllowedOnRootBlob")()
        if query["versionid"] != copy.version or ("deletetype" in query) != copy.is_deleted:
            return error(404, "BlobNotFound")()
        if copy.is_deleted and not self.permanent:
            return error(409, "PermanentDeleteNotAllowed")()
        if self.soft and not copy.is_deleted:
            copy.is_deleted = True
        else:
            del self.copies[key]
        return 202, {}, b""
