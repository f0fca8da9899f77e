"""A relay between a browser and the API, which breaks as a phone's connection does."""

import re
import socket
import struct
import threading
from contextlib import suppress

from api_client import Client
from harness import until
from wire import Wire


class Uplink(Wire):
    def __init__(self, client):
        self.sent, self.limit, self.is_down = bytearray(), None, False
        self.lock = threading.Lock()
        self.direct = client
        super().__init__(client.address[1])
        self.url = f"http://127.0.0.1:{self.port}"
        # The tickets and links that it makes lead through the relay.
        self.client = Client(self.url, client.key, client.workspace)

    def cut_after(self, size):
        """Once this much more has gone to the API, nothing passes until `mend`."""
        self.is_silent, self.limit = False, len(self.sent) + size

    def silence_after(self, size):
        """The connection that goes past this much more carries nothing further, but stays open."""
        self.is_silent, self.limit = True, len(self.sent) + size

    def await_cut(self):
        """Also until the API has stored what came before it, which a retry could overtake."""
        until(lambda: self.is_down)
        path = re.findall(rb"PATCH (/v1/\S+) HTTP", bytes(self.sent))[-1].decode()

        def offset():
            return self.direct.send("HEAD", path, Tus_Resumable="1.0.0").headers["Upload-Offset"]

        until(lambda: int(offset() or 0))

    def mend(self):
        self.is_down = False

    def count(self, request):
        return self.sent.count(request.encode())

    def accept(self):
        # It goes on after the API has been away.
        while self.listener.fileno() >= 0:
            super().accept()

    def note(self, source, piece):
        with self.lock:
            self.sent += piece
            if self.limit and len(self.sent) >= self.limit and len(piece) > 4096:
                self.limit, self.is_down = None, not self.is_silent
                self.is_silent and self.silenced.add(source)

    def carry(self, source, sink):
        with suppress(OSError):
            is_upward = source.getsockname()[1] == self.port
            while (piece := source.recv(1 << 16)) and not self.is_down:
                if source not in self.silenced:
                    is_upward and self.note(source, piece)
                    sink.sendall(piece)
        if source not in self.silenced:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)
        # Only a reset tells a browser that is still sending.
        with suppress(OSError):
            if self.is_down:
                source.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        source.close()
