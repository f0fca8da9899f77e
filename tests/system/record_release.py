"""Has a released program write some of everything through its API, and keeps what it stored.

    python3 tests/system/record_release.py PROGRAM tests/system/releases/COMMIT.tar.xz

The archive holds the database's dump, the blobs, and what the API said of them. test_upgrades.py
opens each such archive with the current program.
"""

import hashlib
import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from api_client import Client
from harness import environment, until
from postgres import PROGRAMS
from receivers import Receiver
from samples import UNREADABLE
from samples.readable import INVOICE, written_pdf
from stack import Stack

SETTINGS = {
    "AID_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1",
    "AID_MAX_ATTEMPTS": 2,
    "AID_RETRY_BACKOFF": "10ms",
    "AID_RECHECK_RECENT": "0",
}
# Every 64 KiB differs from the others, and the whole compresses to almost nothing.
LARGE = b"".join((b"%15d\n" % number) * 4096 for number in range(80)) + b"the end\n"


class Recording:
    def __init__(self, stack, program):
        self.stack, self.program, self.client, self.versions = stack, program, stack.client, {}

    def operate(self, *words):
        command = [self.program, *words, "--data-dir", self.stack.folder, "--json"]
        return json.loads(subprocess.check_output(command, env=environment({})))

    def add(self, role, *arguments, **options):
        self.versions[role] = self.client.scanned(*arguments, **options)
        return self.versions[role]

    def claim(self, kind, version):
        """Does as the stopped worker of that kind would, under its login."""
        (wakeup,) = self.stack.sql(
            "SELECT job_id, job.workspace_id, event_id, event_type, gen_random_uuid()"
            " FROM aid.background_job AS job JOIN aid.domain_event_outbox USING (job_id)"
            " WHERE version_id = %s AND job.kind = %s",
            version["version_id"],
            kind,
        )
        claim = f"aid.claim_jobs('{kind}', %s, %s, %s, %s, %s, '1s', false)"
        until(lambda: self.as_worker(kind, claim, *wakeup) == "granted")
        return wakeup[0], wakeup[-1]

    def finish(self, kind, lease, result=None, error=None):
        finish = f"aid.finish_jobs('{kind}', %s, %s, %s::jsonb[], %s::text[], '{{false}}')"
        return self.as_worker(kind, finish, *lease, result and json.dumps(result), error)

    def as_worker(self, kind, call, *values):
        with self.stack.login("worker" if kind == "scan" else f"{kind}_worker") as login:
            statement = f"SELECT outcome FROM {call}"
            return login.execute(statement, [[value] for value in values]).fetchone()[0]

    def write_finished_work(self):
        client = self.client
        invoice = self.add("invoice", written_pdf(INVOICE), "Reçu de mars.pdf")
        client.change(f"documents/{invoice['document_id']}", name="Invoice March.pdf")
        first = self.add("first", b"a first draft", "notes.txt", {"Idempotency-Key": "once"})
        further = f"/v1/documents/{first['document_id']}/versions"
        self.add("second", b"the final words", "notes.txt", path=further)
        self.add("large", LARGE, "large.txt")
        self.add("unscannable", b"", "empty.txt")
        erased = self.add("erased", b"to be forgotten", "forgotten.txt")
        withdrawn = self.add("withdrawn", b"found out later", "late.txt")
        self.stack.settle(client)

        client.send("DELETE", f"/v1/documents/{erased['document_id']}")
        # The development engine never changes its mind, and never fails.
        with self.stack.frozen("recheck_worker"):
            self.operate("recheck", withdrawn["version_id"])
            threat = {"status": "malicious", "threat": "Some.Threat", "engine": "development"}
            self.finish("recheck", self.claim("recheck", withdrawn), threat)
        with self.stack.frozen("worker"):
            for role, error in (("failed", "scanner_error"), ("timed_out", "scanner_timeout")):
                self.versions[role] = client.upload(role.encode(), f"{role}.txt")
                for _ in range(SETTINGS["AID_MAX_ATTEMPTS"]):
                    self.finish("scan", self.claim("scan", self.versions[role]), error=error)
            # Not with EICAR, or a scanner on a developer's machine would take the archive away.
            for role in ("malicious", "rescanned"):
                self.versions[role] = client.upload(role.encode(), f"{role}.txt")
                self.finish("scan", self.claim("scan", self.versions[role]), threat)
            # As a fault of the release might have it.
            locked = client.upload(UNREADABLE["user-password.pdf"][0](), "locked.pdf")
            mistake = {"status": "clean", "sha256": locked["sha256"], "signatures": "eicar-only"}
            self.finish("scan", self.claim("scan", locked), mistake)
            self.versions["wrongly clean"] = locked
        self.operate("rescan", self.versions["rescanned"]["version_id"])
        self.stack.settle(client)

    def write_unfinished_work(self):
        self.stack.pause("worker")
        for role in ("pending", "scanning"):
            self.versions[role] = self.client.upload(f"still {role}".encode(), f"{role}.txt")
        self.claim("scan", self.versions["scanning"])
        with self.stack.login("operator") as operator:
            # What `aid recheck` leaves that is stopped after it has passed every version.
            request = "version= workspace= since= until="
            begin = "SELECT sweep_id FROM aid.begin_sweep(%s, NULL, NULL, NULL, now())"
            (sweep,) = operator.execute(begin, [request]).fetchone()
            operator.execute("SELECT aid.advance_sweep(%s, 100)", [sweep])
        rechecks = "SELECT FROM aid.background_job WHERE kind = 'recheck' AND finished_at IS NULL"
        until(lambda: not self.stack.sql(rechecks))

    def run(self, receiver):
        client = self.client
        client.change("workspace", extract_text=True, denied_types=["video/*"])
        webhook = client.create("webhooks", url=receiver.url)
        steps = [{"add_tag": "invoice"}]
        client.create(
            "rules", name="PDFs", on="document_version.clean", when={"name": "*.pdf"}, steps=steps
        )
        keys = {"both": client.key}
        for role, scope in (("read", "read"), ("write", "write"), ("revoked", "read")):
            key = self.operate("key", "create", "--workspace", client.workspace, "--scope", scope)
            keys[role] = key["api_key"]
        self.operate("key", "revoke", key["key_id"])
        neighbour = self.operate("workspace", "create", "Neighbour")
        keys["neighbour"] = neighbour["api_key"]
        Client(client.url, keys["neighbour"]).scanned(b"of another workspace")

        self.write_finished_work()
        self.write_unfinished_work()
        return {
            "keys": keys,
            "webhook": webhook,
            "versions": {role: version["version_id"] for role, version in self.versions.items()},
            "answers": self.answers(webhook),
        }

    def answers(self, webhook):
        paths = ["workspace", "documents", "documents?q=zanzibar", "tags", "rules", "webhooks"]
        paths.append(f"webhooks/{webhook['webhook_id']}/deliveries")
        for version in self.versions.values():
            paths.append(f"documents/{version['document_id']}")
            for part in ("", "/content", "/text", "/preview"):
                paths.append(f"versions/{version['version_id']}{part}")
        return {path: summary_of(self.client.get(f"/v1/{path}")) for path in paths}


def summary_of(reply):
    if reply.status != 200:
        return {"problem": list(reply.problem)}
    if reply.headers["Content-Type"] == "application/json":
        return {"json": reply.json}
    return {"sha256": hashlib.sha256(reply.body).hexdigest()}


def main(program, target):
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root:
        (root := Path(root)).chmod(0o755)
        stack, receiver = Stack.local(root / "data", SETTINGS, program), Receiver()
        try:
            recorded = Recording(stack, program).run(receiver)
            (root / "recorded.json").write_text(json.dumps(recorded, indent=1))
            dump = [PROGRAMS / "pg_dump", "--file", root / "dump.sql", stack.urls["admin"]]
            subprocess.run(dump, check=True)
            with tarfile.open(target, "w:xz") as archive:
                for path in (root / "recorded.json", root / "dump.sql"):
                    archive.add(path, path.name)
                archive.add(stack.blob_dir, "blobs")
            stack.kill_and_await_restart("worker")
        finally:
            stack.stop()
            receiver.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
