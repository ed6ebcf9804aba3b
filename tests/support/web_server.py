"""A small HTTP server, to stand in for a portal's webhook receiver or its identity provider."""

import contextlib
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.ports import free_port


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: bytes
    time: float


class WebServer:
    """`routes` maps a path to a function from a `Request` to (status, headers, body).

    Any other path gets an empty 200. `requests` holds every request, from the moment it comes.
    """

    def __init__(self, address="127.0.0.1"):
        self.routes = {}
        self.requests = []
        self.port = free_port()
        self.url = f"http://{address}:{self.port}"
        self._server = _Server((address, self.port), _Handler)
        self._server.owner = self
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def requests_to(self, path):
        return [request for request in self.requests if request.path == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        owner = self.server.owner
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, time.time())
        owner.requests.append(request)
        status, headers, body = owner.routes.get(self.path, lambda _: (200, {}, b""))(request)
        with contextlib.suppress(OSError):
            self.send_response(status)
            for name, value in (headers | {"content-length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
