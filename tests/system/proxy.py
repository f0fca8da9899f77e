"""An HTTP server on loopback that a test scripts: a fault-injecting proxy, or a mock."""

import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from clouds import send


@dataclass
class Call:
    method: str
    target: str
    headers: dict
    body: bytes

    def __str__(self):
        return f"{self.method} {self.target}"


class Mock(ThreadingHTTPServer):
    """`answer` gives a status, headers and a body for a call, or None to hang up."""

    request_queue_size = 128

    def __init__(self, answer, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.calls, self.port = answer, [], self.server_address[1]
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        pass  # A client that is killed resets its connections.

    def stop(self):
        self.shutdown()
        self.socket.close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.command, self.path, headers, body)
        self.server.calls.append(call)
        reply = self.server.answer(call)
        self.close_connection = reply is None
        if reply:
            status, headers, body = reply
            headers = {name.lower(): value for name, value in headers.items()}
            headers.pop("transfer-encoding", None)
            self.close_connection = headers.pop("hang-up", False)
            if self.command != "HEAD" and not self.close_connection:
                headers["content-length"] = len(body)
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = serve

    def log_message(self, *_):
        pass


class Proxy(Mock):
    """Passes calls on to a real server, apart from those that a fault is set for."""

    def __init__(self, port, tls=None):
        super().__init__(self.route, tls)
        self.real_port, self.faults, self.lock = port, [], threading.Lock()

    def inject(self, pattern, fault, times=1):
        """`fault` gets the call, and a function that passes a call on."""
        self.faults += [(pattern, fault)] * times

    def forward(self, call):
        status, headers, body = send(
            self.real_port, call.method, call.target, call.body, call.headers
        )
        return status, dict(headers), body

    def route(self, call):
        with self.lock:
            due = next((f for f in self.faults if re.search(f[0], str(call))), None)
            if due:
                self.faults.remove(due)
        return due[1](call, self.forward) if due else self.forward(call)


def error(status, code, **headers):
    body = f"<?xml version='1.0'?>\n<Error><Code>{code}</Code><Message>secret</Message></Error>"
    return lambda *_: (status, headers, body.encode())


def lose_reply(call, forward):
    forward(call)


def cut_reply(call, forward):
    status, headers, body = forward(call)
    return status, {**headers, "hang-up": True}, body[: len(body) // 2]
