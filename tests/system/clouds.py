"""A real Azurite and a real SeaweedFS on loopback, and a way into them behind AID's back."""

import base64
import hashlib
import hmac
import http.client
import json
import os
import re
import shutil
import sys
import time
from pathlib import Path
from urllib.parse import quote, urlencode

from harness import PATIENCE, ROOT
from servers import Server, free_port, serve_until_stopped

TOOLS = ROOT / "build" / "tools"
CONTAINER = "aid-blobs"
NO_WEED = "SeaweedFS is not installed: ./dev test needs micromamba, or weed on the PATH"


def send(port, method, target, body=None, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request(method, target, body, headers or {})
        reply = connection.getresponse()
        return reply.status, reply.headers, reply.read()
    finally:
        connection.close()


def mac(key, text):
    return hmac.digest(key, text.encode(), "sha256")


class Blob:
    """With the methods of a path that the tests use."""

    def __init__(self, store, key):
        self.store, self.key, self.name = store, key, key.rpartition("/")[2]

    def __str__(self):
        return self.key

    def read_bytes(self):
        return self.store.ask("GET", self.key)

    def write_bytes(self, content):
        self.store.ask("PUT", self.key, body=content)

    def unlink(self):
        self.store.ask("DELETE", self.key)


class Azurite(Server):
    # Queue names are fixed, so each test takes an account of its own.
    ACCOUNTS = [f"account{number}" for number in range(100)]
    KEY = hashlib.sha512(b"only for tests").digest()

    def __init__(self, folder, *flags):
        self.folder = Path(folder) / "azurite"
        self.folder.mkdir()
        self.blob_port, self.queue_port, self.port = free_port(), free_port(), free_port()
        self.unused_accounts = iter(self.ACCOUNTS)
        self.account = self.ACCOUNTS[0]
        self.key = base64.b64encode(self.KEY).decode()
        self.launch(
            "env",
            "AZURITE_ACCOUNTS=" + ";".join(f"{name}:{self.key}" for name in self.ACCOUNTS),
            TOOLS / "azurite" / "node_modules" / ".bin" / "azurite",
            *("--disableTelemetry", "--silent", "--inMemoryPersistence", *flags),
            *("--blobHost", "127.0.0.1", "--blobPort", str(self.blob_port)),
            *("--queueHost", "127.0.0.1", "--queuePort", str(self.queue_port)),
            *("--tableHost", "127.0.0.1", "--tablePort", str(self.port)),
        )

    def afresh(self):
        self.account = next(self.unused_accounts)
        return self

    def endpoints(self, blob_port=None, queue_port=None, scheme="http"):
        return (
            f"BlobEndpoint={scheme}://127.0.0.1:{blob_port or self.blob_port}/{self.account};"
            f"QueueEndpoint={scheme}://127.0.0.1:{queue_port or self.queue_port}/{self.account};"
        )

    def settings(self, **ports):
        string = f"AccountName={self.account};AccountKey={self.key};{self.endpoints(**ports)}"
        return {
            "AID_QUEUE": "azure",
            "AID_BLOB_STORE": "azure",
            "AID_AZURE_CONNECTION_STRING": string,
        }

    def sas(self, lines, **fields):
        signature = base64.b64encode(mac(self.KEY, "\n".join(lines)))
        return urlencode({**fields, "sig": signature})

    def signed_url(self, resource, letters, expiry="2999-01-01T00:00:00Z"):
        fields = {"sv": "2018-11-09", "sp": letters, "se": expiry}
        service, port, tail = "queue", self.queue_port, []
        if resource in (CONTAINER, "aid-defender"):
            service, port, tail, fields["sr"] = "blob", self.blob_port, ["c"] + [""] * 6, "c"
        lines = [
            letters,
            "",
            expiry,
            f"/{service}/{self.account}/{resource}",
            "",
            "",
            "",
            fields["sv"],
        ]
        return (
            f"http://127.0.0.1:{port}/{self.account}/{resource}?{self.sas(lines + tail, **fields)}"
        )

    def account_sas(self):
        fields = {"sp": "rwdlacupt", "ss": "bq", "srt": "sco", "se": "2999-01-01T00:00:00Z"}
        lines = [
            self.account,
            fields["sp"],
            "bq",
            "sco",
            "",
            fields["se"],
            "",
            "",
            "2018-11-09",
            "",
        ]
        return self.sas(lines, sv="2018-11-09", **fields)

    def call(self, port, method, path, body=None, **query):
        target = f"/{self.account}/{quote(path)}?{urlencode(query)}&{self.account_sas()}"
        # With this header Azurite would take any PUT for a new blob.
        kind = {} if "comp" in query else {"x-ms-blob-type": "BlockBlob"}
        status, headers, content = send(port, method, target, body, kind)
        assert status < 300, content
        return headers, content

    def ask(self, method, key, **options):
        return self.call(self.blob_port, method, f"{CONTAINER}/{key}", **options)[1]

    def blobs(self, prefix="", **more):
        query = {"restype": "container", "comp": "list", "prefix": prefix, **more}
        _, listed = self.call(self.blob_port, "GET", CONTAINER, **query)
        return [Blob(self, key) for key in re.findall("<Name>(.*?)</Name>", listed.decode())]

    def enqueue(self, queue, text):
        body = f"<QueueMessage><MessageText>{text}</MessageText></QueueMessage>"
        self.call(self.queue_port, "POST", f"{queue}/messages", body.encode())

    def clear(self, queue):
        self.call(self.queue_port, "DELETE", f"{queue}/messages")

    def depth(self, queue):
        headers, _ = self.call(self.queue_port, "GET", queue, comp="metadata")
        return int(headers["x-ms-approximate-messages-count"])


def find_weed():
    found = shutil.which("weed", path=f"{os.environ['PATH']}:{TOOLS}/seaweedfs/bin")
    assert found or os.environ.get("CI") != "true", NO_WEED
    return found


class SeaweedFs(Server):
    KEY_ID, SECRET = "tests", "only+for/tests"

    def __init__(self, folder):
        self.folder = Path(folder) / "seaweedfs"
        self.folder.mkdir()
        keys = [{"accessKey": self.KEY_ID, "secretKey": self.SECRET}]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ["master", "volume", "filer", "s3"]
        ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        self.port = ports["s3.port"]
        self.launch(
            *(find_weed(), "server", f"-dir={self.folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
            *("-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=256"),
            *("-volume.max=200", "-volume.minFreeSpace=16MiB", "-s3.port.iceberg=0"),
            *("-s3", "-s3.ip.bind=127.0.0.1", f"-s3.config={self.folder}/s3.json"),
            *(f"-{part}.localSocket={self.folder}/{part}.sock" for part in ("filer", "s3")),
            *(f"-{name}={port}" for name, port in ports.items()),
        )

    def answers(self):
        # Its first write may pass while it still warms up. The next then stalls for up to 15 s.
        return self.call("PUT", "/ready")[0] < 500 and all(
            self.call("PUT", f"/ready/{key}", b"a")[0] == 200 for key in ("first", "second")
        )

    def afresh(self):
        assert self.call("DELETE", f"/{CONTAINER}")[0] in (204, 404)
        return self

    def settings(self, port=None):
        return {
            "AID_BLOB_STORE": "s3",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}",
            "AWS_ACCESS_KEY_ID": self.KEY_ID,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
        }

    def call(self, method, path, body=b"", **query):
        moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        scope = [moment[:8], "us-east-1", "s3", "aws4_request"]
        digest = hashlib.sha256(body).hexdigest()
        headers = {
            "host": f"127.0.0.1:{self.port}",
            "x-amz-content-sha256": digest,
            "x-amz-date": moment,
        }
        fields = urlencode(sorted(query.items()), quote_via=quote)
        lines = [f"{name}:{value}" for name, value in headers.items()]
        request = "\n".join([method, quote(path), fields, *lines, "", ";".join(headers), digest])
        key = f"AWS4{self.SECRET}".encode()
        for step in scope:
            key = mac(key, step)
        text = [
            "AWS4-HMAC-SHA256",
            moment,
            "/".join(scope),
            hashlib.sha256(request.encode()).hexdigest(),
        ]
        signature = mac(key, "\n".join(text)).hex()
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self.KEY_ID}/{'/'.join(scope)},"
            f" SignedHeaders={';'.join(headers)}, Signature={signature}"
        )
        return send(self.port, method, f"{quote(path)}?{fields}", body, headers)

    def ask(self, method, key, **options):
        status, _, content = self.call(method, f"/{CONTAINER}/{key}", **options)
        assert status < 300, content
        return content

    def blobs(self, prefix=""):
        listed = self.ask("GET", "", prefix=prefix, **{"list-type": "2"}).decode()
        return [Blob(self, key) for key in re.findall("<Key>(.*?)</Key>", listed)]

    def keep_versions(self):
        """And allows Object Lock."""
        versioning = b"<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"
        self.ask("PUT", "", body=versioning, versioning="")
        enabled = b"<ObjectLockEnabled>Enabled</ObjectLockEnabled>"
        locking = b"<ObjectLockConfiguration>%s</ObjectLockConfiguration>" % enabled
        self.ask("PUT", "", body=locking, **{"object-lock": ""})

    def versions(self, prefix):
        """The key of each version and of each delete marker."""
        listed = self.ask("GET", "", prefix=prefix, versions="").decode()
        return [key for key in re.findall("<Key>(.*?)</Key>", listed) if not key.endswith("/")]

    def lock(self, key, until):
        date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(until))
        terms = f"<Mode>COMPLIANCE</Mode><RetainUntilDate>{date}</RetainUntilDate>"
        self.ask("PUT", key, body=f"<Retention>{terms}</Retention>".encode(), retention="")

    def hold(self, key, status, version=None):
        """Of the current version by default. Returns the version."""
        version = version or self.call("HEAD", f"/{CONTAINER}/{key}")[1]["x-amz-version-id"]
        body = f"<LegalHold><Status>{status}</Status></LegalHold>".encode()
        self.ask("PUT", key, body=body, versionId=version, **{"legal-hold": ""})
        return version

    def unfinished_uploads(self):
        return re.findall("<UploadId>(.+?)</UploadId>", self.ask("GET", "", uploads="").decode())


def start_both(folder, keep):
    azurite = keep(Azurite(folder))
    s3_port = keep(SeaweedFs(folder)).port if find_weed() else 0
    return [azurite.blob_port, azurite.queue_port, azurite.key, s3_port]


if __name__ == "__main__":
    serve_until_stopped(Path(sys.argv[1]), start_both)
