"""A TCP relay that counts a server's replies, and can delay them as a distant network would.

`python relay.py PORT TARGET_PORT SECONDS` runs one as a process.
"""

import contextlib
import select
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator

HOST = "127.0.0.1"
IDLE_WAIT = 0.1


class Relay:
    """Not on asyncio, whose timers count in whole milliseconds."""

    def __init__(self, target_port: int, port: int = 0, delay: float = 0) -> None:
        self.reply_bytes = 0
        self.is_stopping = False
        self._listener = socket.create_server((HOST, port))
        self.port: int = self._listener.getsockname()[1]
        self._target_port = target_port
        self._delay = delay
        self._other_end: dict[socket.socket, socket.socket] = {}
        self._servers: set[socket.socket] = set()
        self._held: deque[tuple[float, socket.socket, bytes]] = deque()

    def run(self) -> None:
        held = self._held
        while not self.is_stopping:
            wait = max(0, held[0][0] - time.perf_counter()) if held else IDLE_WAIT
            for source in select.select([self._listener, *self._other_end], [], [], wait)[0]:
                if source is self._listener:
                    self._accept()
                elif source in self._other_end:
                    self._take_from(source)
            while held and held[0][0] <= time.perf_counter():
                _send(*held.popleft()[1:])
        for end in (self._listener, *self._other_end):
            end.close()

    def _accept(self) -> None:
        client, server = self._listener.accept()[0], socket.socket()
        server.connect((HOST, self._target_port))
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._other_end |= {client: server, server: client}
        self._servers.add(server)

    def _take_from(self, source: socket.socket) -> None:
        sink, data = self._other_end[source], b""
        with contextlib.suppress(OSError):
            data = source.recv(1 << 18)
        if not data:
            for end in (source, sink):
                del self._other_end[end]
                self._servers.discard(end)
                end.close()
        elif source in self._servers:
            self.reply_bytes += len(data)
            self._held.append((time.perf_counter() + self._delay, sink, data))
        else:
            _send(sink, data)


def _send(sink: socket.socket, data: bytes) -> None:
    with contextlib.suppress(OSError):  # That end has gone, which reading from it will show.
        sink.sendall(data)


@contextlib.contextmanager
def counting(target_port: int) -> Iterator[Relay]:
    """A relay with no delay, in a thread."""
    relay = Relay(target_port)
    thread = threading.Thread(target=relay.run, daemon=True)
    thread.start()
    try:
        yield relay
    finally:
        relay.is_stopping = True
        thread.join()


if __name__ == "__main__":
    Relay(int(sys.argv[2]), int(sys.argv[1]), float(sys.argv[3])).run()
