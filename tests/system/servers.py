"""What every server of a test shares: a port of its own, a start that waits, and a stop."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from http.client import HTTPException

from harness import PATIENCE, until

SYSTEM_PATH = os.environ["PATH"] + ":/usr/sbin"
RESERVATIONS = []


def free_port():
    """No other test gets it while this process lives. It lies below those that `aid local` and
    outgoing connections take, and SeaweedFS can add 10,000 to it."""
    while True:
        port, reservation = random.randrange(2000, 15000), socket.socket(socket.AF_UNIX)
        try:
            reservation.bind(f"\0aid-test-port-{port}")
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            reservation.close()
        else:
            RESERVATIONS.append(reservation)
            return port


class Server:
    process, options = None, {}

    def launch(self, *words):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [shutil.which(words[0], path=SYSTEM_PATH), *words[1:]],
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.options,
            )
        until(self.has_started)

    def has_started(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()[-5000:]
        # A server that is starting may also accept a connection, and then drop it.
        with suppress(OSError, HTTPException):
            return self.answers()

    def answers(self):
        with socket.create_connection(("127.0.0.1", self.port)):
            return True

    @property
    def pid(self) -> int:
        return self.process.pid

    def stop(self) -> None:
        if self.process:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait(PATIENCE)
            self.process = None


def serve_until_stopped(folder, start):
    """For the C++ tests: `start` starts servers, and what it returns is written to a file."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as cleanup:

        def keep(server):
            cleanup.callback(server.stop)
            return server

        (folder / "staged").write_text(" ".join(map(str, start(folder, keep))))
        (folder / "staged").rename(folder / "addresses")
        signal.pause()
