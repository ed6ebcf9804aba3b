"""More than a good client would send, with no credential, at a replica on loopback."""

import resource
import selectors
import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress

import psutil

from tests.api import raw
from tests.api.sessions import narrow_channel

MB = 1024 * 1024
# A replica that passes this is stopped, so that a failing test cannot harm the machine.
MEMORY_CAP = 400 * MB
SECONDS_CAP = 20
WEBSOCKET_UPGRADE = raw.head(
    "GET /v1/session",
    "connection: upgrade",
    "upgrade: websocket",
    "sec-websocket-version: 13",
    "sec-websocket-key: dGhlIHNhbXBsZSBub25jZQ==",
)


def allow_many_sockets():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 100_000), most))


class Growth:
    """The most memory, in `peak`, that the replica gains during a block."""

    def __init__(self, replica):
        self._replica = replica
        self._process = psutil.Process(replica.pid)
        self._over = threading.Event()
        self.peak = 0

    def __enter__(self):
        self._before = self._process.memory_info().rss
        self._thread = threading.Thread(target=self._watch)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        self._thread.join()

    def _watch(self):
        while not self._over.wait(0.01):
            self.peak = max(self.peak, self._process.memory_info().rss - self._before)
            if self.peak > MEMORY_CAP:
                self._replica.kill()
                return


def wait_until_idle(replica):
    """Until the replica has done all that it will with what it was sent."""
    process, give_up = psutil.Process(replica.pid), time.monotonic() + SECONDS_CAP
    while process.cpu_percent(0.15) > 15 and time.monotonic() < give_up:
        pass


@contextmanager
def flood(port, count, data, *, first=b"", secure=None):
    """Open connections that send as much of `data` as is taken, and never read.

    With `first`, each sends that and waits for some answer before the rest.
    """
    allow_many_sockets()
    sockets, give_up = [], time.monotonic() + SECONDS_CAP
    try:
        with selectors.DefaultSelector() as sending:
            for _ in range(count):
                sock = socket.socket()
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 64 * 1024)
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                sock.settimeout(SECONDS_CAP)
                sock.connect(("127.0.0.1", port))
                sockets.append(sock := secure(sock) if secure else sock)
                if first:
                    sock.sendall(first)
                    sock.recv(4096)
                sock.setblocking(False)
                sending.register(sock, selectors.EVENT_WRITE, memoryview(data))
            while sending.get_map() and time.monotonic() < give_up:
                if not (ready := sending.select(0.5)):
                    break
                for key, _ in ready:
                    left = b""
                    with suppress(OSError):
                        left = key.data[key.fileobj.send(key.data[: 16 * 1024]) :]
                    sending.unregister(key.fileobj)
                    if left:
                        sending.register(key.fileobj, selectors.EVENT_WRITE, left)
        yield sockets
    finally:
        for sock in sockets:
            sock.close()


def websocket_frame(size, sent):
    """A frame that announces `size` bytes, of which it has `sent`."""
    return b"\x82\xff" + size.to_bytes(8) + bytes(4 + sent)


@contextmanager
def grpc_flood(server, method, count, message, **options):
    """Open calls that each send one message, on one connection, and read nothing."""
    with narrow_channel(server) as channel:
        send = channel.unary_stream(method)
        # A call that nothing refers to is cancelled.
        kept = [send(message, timeout=6 * SECONDS_CAP, **options) for _ in range(count)]
        yield kept


def silent_grpc_flood(server, method, count):
    """Open calls that send no message. gRPC's own client would take a thread for each."""
    headers = {":method": "POST", ":scheme": "http", ":path": method, ":authority": "test"}
    headers |= {"content-type": "application/grpc", "te": "trailers"}
    block = b"".join(
        b"\0%c%b%c%b" % (len(name), name.encode(), len(value), value.encode())
        for name, value in headers.items()
    )
    calls = b"".join(_h2_frame(1, 4, 2 * number + 1, block) for number in range(count))
    preface = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + _h2_frame(4, 0, 0)
    return flood(server.grpc_port, 1, _h2_frame(4, 1, 0) + calls, first=preface)


def _h2_frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload
