"""A relay between a browser and the API, which breaks as a phone's connection does."""

import socket
import threading
from contextlib import suppress

from api_client import Client
from wire import Wire


class Uplink(Wire):
    def __init__(self, client):
        self.sent, self.limit, self.is_down = bytearray(), None, False
        self.lock = threading.Lock()
        super().__init__(client.address[1])
        self.url = f"http://127.0.0.1:{self.port}"
        # The tickets and links that it makes lead through the relay.
        self.client = Client(self.url, client.key, client.workspace)

    def after(self, size, fault):
        """Calls `fault` once this much more has gone to the API."""
        self.fault, self.limit = fault, len(self.sent) + size

    def cut(self):
        """Nothing passes until `mend`."""
        self.is_down = True

    def mend(self):
        self.is_down = False

    def count(self, request):
        return self.sent.count(request.encode())

    def carry(self, source, sink):
        with suppress(OSError):
            is_upward = source.getsockname()[1] == self.port
            while (piece := source.recv(1 << 16)) and not self.is_down:
                if is_upward:
                    with self.lock:
                        self.sent += piece
                        if self.limit and len(self.sent) >= self.limit:
                            self.limit = None
                            self.fault()
                if source not in self.silenced:
                    sink.sendall(piece)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
        # Only this tells a browser that is still sending.
        source.close()
