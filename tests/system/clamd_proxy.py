"""A running `aid clamd-proxy`, and clamd's protocol as bytes."""

import re
import socket
import struct
import subprocess
from collections.abc import Mapping
from pathlib import Path

from api_client import fetch
from harness import AID, PATIENCE, environment
from servers import Server, free_port


def stream_of(body, chunk=1 << 16):
    pieces = [body[start : start + chunk] for start in range(0, len(body), chunk)]
    return b"".join(struct.pack(">I", len(piece)) + piece for piece in pieces) + bytes(4)


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


class ClamdProxy(Server):
    """On a socket in `folder`, or on TCP. `configuration` leads clamdscan to it."""

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, object],
        *flags: str,
        on_tcp: bool = False,
        program: Path | str = AID,
    ) -> None:
        self.port = free_port()
        self.folder = folder / f"proxy-{self.port}"
        self.folder.mkdir()
        self.socket = None if on_tcp else self.folder / "socket"
        self.metrics = f"127.0.0.1:{free_port()}"
        self.configuration = self.folder / "clamd.conf"
        tcp = f"TCPAddr 127.0.0.1\nTCPSocket {self.port}\n"
        self.configuration.write_text(tcp if on_tcp else f"LocalSocket {self.socket}\n")
        self.options = {"env": environment({"AID_METRICS_LISTEN": self.metrics, **settings})}
        address = self.socket or f"127.0.0.1:{self.port}"
        self.command = [str(program), "clamd-proxy", "--listen", str(address), *flags]
        self.launch(*self.command)

    def answers(self):
        with self.connect():
            return True

    def connect(self):
        connection = socket.socket(socket.AF_UNIX if self.socket else socket.AF_INET)
        connection.settimeout(PATIENCE)
        try:
            connection.connect(str(self.socket) if self.socket else ("127.0.0.1", self.port))
        except OSError:
            connection.close()
            raise
        return connection

    def ask(self, request):
        with self.connect() as connection:
            connection.sendall(request)
            return read_all(connection)

    def scan(self, body):
        return self.ask(b"zINSTREAM\0" + stream_of(body)).decode().removesuffix("\0")

    def clamdscan(self, *words):
        command = ["clamdscan", f"--config-file={self.configuration}", "--no-summary", *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)

    def metric(self, name):
        _, page = fetch(f"http://{self.metrics}/metrics")
        found = re.search(rf"^{re.escape(name)} (\S+)$", page, re.MULTILINE)
        return float(found[1]) if found else 0
