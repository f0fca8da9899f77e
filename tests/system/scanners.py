"""A real clamd and a real c-icap on loopback, with harmless signatures of our own."""

import hashlib
import os
import random
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from http.client import HTTPException
from pathlib import Path

from harness import EICAR, PATIENCE, until
from samples import tar_of, write_signatures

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


def signature(name, content):
    return f"{name}:0:*:{content.hex()}\n"


def official_database(version, age_days, signatures):
    """A daily.cud, which gives clamd a version and a date as the official files do."""
    built = int(time.time() - age_days * 86400)
    date = time.strftime("%d %b %Y %H-%M +0000", time.gmtime(built))
    head = f"ClamAV-VDB:{date}:{version}:1:1:X:X:tests:{built}"
    body = signatures.encode()
    info = f"{head}\ndaily.ndb:{len(body)}:{hashlib.sha256(body).hexdigest()}\n"
    members = {"daily.info": info.encode(), "daily.ndb": body}
    return head.encode().ljust(512) + tar_of(members)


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

    def stop(self):
        if self.process:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait(PATIENCE)
            self.process = None


class Clamd(Server):
    """At ClamAV's own limits, with both alerts on, unless `options` say otherwise."""

    def __init__(self, folder, knows_eicar=True, **options):
        self.folder = Path(folder) / "clamd"
        self.signatures = self.folder / "signatures"
        self.socket = self.folder / "socket"
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        write_signatures(self.signatures)
        if knows_eicar:
            # At the start of a file only, as the real one is.
            (self.signatures / "eicar.ndb").write_text(f"Eicar-Signature:0:0:{EICAR.hex()}\n")
        self.start(**options)

    def start(self, **options):
        settings = {
            "Foreground": "yes",
            "TCPAddr": "127.0.0.1",
            "TCPSocket": self.port,
            "LocalSocket": self.socket,
            "DatabaseDirectory": self.signatures,
            "TemporaryDirectory": self.folder,
            "AlertExceedsMax": "yes",
            "AlertEncrypted": "yes",
            **options,
        }
        path = self.folder / "clamd.conf"
        path.write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        self.launch("clamd", f"--config-file={path}")

    def restart(self, **options):
        self.stop()
        self.start(**options)

    def ask(self, request):
        with socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE) as connection:
            with suppress(OSError):  # It hangs up on what is too long, and says why.
                connection.sendall(request)
            return connection.recv(4096).rstrip(b"\0").decode()

    def scan(self, content):
        return self.ask(b"zINSTREAM\0" + struct.pack(">I", len(content)) + content + bytes(4))


class CIcap(Server):
    """As Debian sets it up, apart from `lines`."""

    def __init__(self, folder, clamd, *lines):
        self.folder = Path(folder) / "c-icap"
        self.folder.mkdir()
        self.port = free_port()
        modules = next(Path("/usr/lib").glob("*/c_icap"))
        settings = [
            f"Port 127.0.0.1:{self.port}",
            f"PidFile {self.folder}/pid",
            f"CommandsSocket {self.folder}/control",
            f"TmpDir {self.folder}",
            f"ServerLog {self.folder}/server.log",
            f"AccessLog {self.folder}/access.log",
            f"ModulesDir {modules}",
            f"ServicesDir {modules}",
            "TemplateDir /usr/share/c_icap/templates/",
            "LoadMagicFile /etc/c-icap/c-icap.magic",
            "StartServers 1",
            "ThreadsPerChild 30",
            "MaxKeepAliveRequests 100",
            "Service echo srv_echo.so",
            "Module common clamd_mod.so",
            f"clamd_mod.ClamdSocket {clamd.socket}",
            "Include /etc/c-icap/virus_scan.conf",
            *lines,
        ]
        (self.folder / "conf").write_text("\n".join(settings) + "\n")
        self.launch("c-icap", "-N", "-f", self.folder / "conf")

    def url(self, service="avscan"):
        return f"icap://127.0.0.1:{self.port}/{service}"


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


def start_both(folder, keep):
    clamd = keep(Clamd(folder))
    return [clamd.socket, keep(CIcap(folder, clamd)).url()]


if __name__ == "__main__":
    serve_until_stopped(Path(sys.argv[1]), start_both)
