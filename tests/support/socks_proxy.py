"""A SOCKS5 proxy that takes every connection to one loopback port, whatever was asked for."""

import contextlib
import select
import socket
import socketserver
import threading

from tests.support.ports import free_port

IPV4, NAME = 1, 3


class SocksProxy(socketserver.ThreadingTCPServer):
    """`asked` holds the host and port that each client named."""

    daemon_threads = True

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", free_port()), _Handler)
        self.url = f"socks5://127.0.0.1:{self.server_address[1]}"
        self.target_port = target_port
        self.asked = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        self._read(self._read(2)[1])
        client.sendall(b"\5\0")
        kind = self._read(4)[3]
        assert kind in (IPV4, NAME)
        raw = self._read(4 if kind == IPV4 else self._read(1)[0])
        host = socket.inet_ntoa(raw) if kind == IPV4 else raw.decode()
        self.server.asked.append((host, int.from_bytes(self._read(2))))
        target = socket.create_connection(("127.0.0.1", self.server.target_port))
        with target, contextlib.suppress(OSError):
            client.sendall(b"\5\0\0\1" + bytes(6))
            while True:
                source = select.select([client, target], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                (target if source is client else client).sendall(data)

    def _read(self, size):
        return self.request.recv(size, socket.MSG_WAITALL)
