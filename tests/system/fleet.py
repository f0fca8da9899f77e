"""Processes that are started one by one, each with a credential of its own, as in production."""

import signal
import subprocess

from api_client import Client
from clouds import CONTAINER
from harness import AID, DEVELOPMENT, PATIENCE, aid, environment, until
from local_stack import Stack
from servers import free_port

QUEUES = [f"aid-{name}" for name in "scan recheck text automation webhook erasure poison".split()]
# As docs/deployment.md gives them.
LETTERS = {
    "api": {CONTAINER: "rw"},
    "dispatcher": dict.fromkeys(QUEUES, "a"),
    "worker": {CONTAINER: "r", "aid-scan": "up", "aid-poison": "a"},
    "erasure_worker": {CONTAINER: "rdxyl", "aid-erasure": "up", "aid-poison": "a"},
    "repair": {CONTAINER: "rl", **dict.fromkeys(QUEUES, "r")},
    "orphan_deleter": {CONTAINER: "rdxyl", **dict.fromkeys(QUEUES, "r")},
}
COMMANDS = {
    "erasure_worker": ["worker", "--kind", "erasure"],
    "repair": ["reconcile", "--repair", "--every", "500ms"],
}


class Fleet(Stack):
    """It takes only the database of an `aid local`, whose own processes it freezes."""

    def __init__(
        self,
        folder,
        azurite,
        settings=None,
        members=("api", "dispatcher", "worker", "erasure_worker"),
    ):
        self.members = {}
        super().__init__(folder, {"AID_RECONCILE_EVERY": 0, **(settings or {})})
        for name in set(self.described["pids"]) - {"postgres"}:
            self.pause(name)
        self.cloud, self.settings, self.urls_of_apis = azurite, settings or {}, {}
        assert aid("provision", **azurite.settings()).returncode == 0
        for name in members:
            self.start(name)
        self.client = self.client_of("api")

    def settings_of(self, login):
        urls = [self.cloud.signed_url(*grant) for grant in LETTERS[login].items()]
        own = {"AID_DATABASE_URL": self.urls[login], "AID_AZURE_SAS_URLS": "\n".join(urls)}
        return {
            "AID_QUEUE": "azure",
            "AID_BLOB_STORE": "azure",
            **DEVELOPMENT,
            **self.settings,
            **own,
        }

    def start(self, name, **changes):
        """A name is a login, and may go on with a space and a number."""
        login, port = name.split()[0], free_port()
        self.urls_of_apis[name] = f"http://127.0.0.1:{port}"
        settings = {**self.settings_of(login), "AID_LISTEN": f"127.0.0.1:{port}", **changes}
        with (self.folder / "logs" / f"own {name}.log").open("w") as log:
            self.members[name] = subprocess.Popen(
                [AID, *COMMANDS.get(login, [login])],
                env=environment(settings),
                stdout=log,
                stderr=log,
            )
        until(lambda: '"started"' in self.log(name) or self.members[name].poll() is not None)
        assert self.members[name].poll() is None, self.log(name)

    def client_of(self, name):
        return Client(self.urls_of_apis[name], self.client.key, self.client.workspace)

    def pid(self, name):
        return self.members[name].pid if name in self.members else super().pid(name)

    def log(self, name):
        return super().log(f"own {name}")

    def blobs(self, client):
        # An API that may not delete leaves the blob of a repeated upload to the reconciler.
        sweep = ["reconcile", "--delete-orphan-blobs", "--orphan-grace", "0"]
        assert aid(*sweep, **self.settings_of("orphan_deleter")).returncode in (0, 3)
        return super().blobs(client)

    def stop(self):
        for process in self.members.values():
            process.kill()
            process.wait(PATIENCE)
        self.members = {}
        for name in self.described["pids"]:
            self.signal(name, signal.SIGCONT)
        return super().stop()
