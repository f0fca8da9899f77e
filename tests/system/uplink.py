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

    def cut_after(self, size):
        """Once this much more has gone to the API, nothing passes until `mend`."""
        self.limit = len(self.sent) + size

    def cut(self):
        self.is_down, self.limit = True, None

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
                            self.cut()
                sink.sendall(piece)
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
