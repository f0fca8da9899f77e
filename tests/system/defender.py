"""A stand-in for Microsoft Defender for Storage, written from Microsoft's documentation.

It sits in front of a real Azurite. It has a real clamd scan each blob that is committed, and then
writes the index tags that "Understand malware scanning results" describes."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

from clouds import Azurite
from proxy import Proxy
from scanners import Clamd
from servers import serve_until_stopped

CONTAINER = "aid-defender"
RESULT_TAG = "Malware Scanning scan result"
CLEAN = "No threats found"
ERRORS = {
    1: "Scan failed - internal service error.",
    3: "Not scanned - could not access the blob.",
    4: "Scan failed - the requested blob was not found.",
    5: "Scan failed due to ETag mismatch - blob was possibly overwritten.",
    6: "Not scanned - blob exceeded the maximum allowed size of 50GB.",
    7: "Scan failed - scan exceeded time limit.",
    8: "Not scanned - archive access tier is not supported.",
    9: "Not scanned - blobs encrypted with customer provided keys cannot be analyzed.",
    10: "Scan failed - the requested blob is protected by password.",
    11: "Scan failed - maximum archive nesting depth exceeded.",
    12: "Scan aborted - the requested blob data is corrupt.",
    13: "Not scanned - throttled by the service.",
    15: "Not scanned - delayed by the service.",
    20: "Not scanned - immutability policy conflicted with another storage policy.",
    21: "Not scanned - the storage account is busy or not responsive.",
}


def scan_error(number):
    return f"SAM2592{number:02}: {ERRORS[number]}"


class Defender(Proxy):
    """A test may replace `judge`, which gets a blob's name and bytes. It gives the value of the
    result tag, or all the tags, or None to leave the blob in `unanswered`."""

    def __init__(self, azurite, clamd):
        super().__init__(azurite.blob_port)
        self.azurite, self.clamd = azurite, clamd
        self.judge = lambda _, content: self.result_of(content)
        self.arrived, self.unanswered = [], {}
        self.scanners = ThreadPoolExecutor(4)
        self.connection_string = azurite.settings(blob_port=self.port)[
            "AID_AZURE_CONNECTION_STRING"
        ]

    def stop(self):
        super().stop()
        self.scanners.shutdown()

    def result_of(self, content):
        reply = self.clamd.scan(content)
        if "Heuristics.Encrypted" in reply:
            return scan_error(10)
        if "MaxRecursion" in reply:
            return scan_error(11)
        if "Heuristics." in reply or reply.endswith("ERROR"):
            return scan_error(6)
        return CLEAN if reply == "stream: OK" else "Malicious"

    def forward(self, call):
        status, headers, body = super().forward(call)
        target = urlsplit(call.target)
        name = target.path.partition(f"/{CONTAINER}/")[2]
        operation = parse_qs(target.query).get("comp")
        if name and status == 201 and operation in (None, ["blocklist"]):
            content = self.ask("GET", name) if operation else call.body
            self.arrived.append(content)
            self.scanners.submit(self.scan, name, content)
        return status, headers, body

    def scan(self, name, content):
        if result := self.judge(name, content):
            self.tag(name, result)
        else:
            self.unanswered[name] = content

    def tag(self, name, result):
        tags = result if isinstance(result, dict) else {RESULT_TAG: result}
        moment = {"Malware Scanning scan time UTC": time.strftime("%F %TZ", time.gmtime())}
        pairs = "".join(
            f"<Tag><Key>{key}</Key><Value>{value}</Value></Tag>"
            for key, value in (tags | moment).items()
        )
        body = f"<Tags><TagSet>{pairs}</TagSet></Tags>".encode()
        # AID deletes a blob for which it has stopped waiting.
        with suppress(FileNotFoundError):
            self.ask("PUT", name, body=body, comp="tags")

    def ask(self, method, name, **options):
        azurite = self.azurite
        try:
            return azurite.call(azurite.blob_port, method, f"{CONTAINER}/{name}", **options)[1]
        except AssertionError as refusal:
            raise FileNotFoundError(name) if "BlobNotFound" in str(refusal) else refusal

    def names(self):
        azurite = self.azurite
        _, listed = azurite.call(
            azurite.blob_port, "GET", CONTAINER, restype="container", comp="list"
        )
        return [name.text for name in ElementTree.fromstring(listed).iter("Name")]


def start_all(folder, keep):
    return [keep(Defender(keep(Azurite(folder)), keep(Clamd(folder)))).connection_string]


if __name__ == "__main__":
    serve_until_stopped(Path(sys.argv[1]), start_all)
