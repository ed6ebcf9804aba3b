"""A TCP proxy that misbehaves on request, to stand between a replica and Redis."""

import contextlib
import socket
import threading
import time
from collections import Counter

from tests.support.ports import free_port


class Proxy:
    """Set `delay` to hold each piece of every reply for that many seconds."""

    def __init__(self, target_port):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.delay = 0.0
        self.delayed = Counter()
        """How many pieces have been held, by their delay."""
        self.reply_bytes = 0
        self._target_port = target_port
        self._lock = threading.Lock()
        self._links = set()
        self._is_cut = False
        self._is_closed = False
        self._flowing = threading.Event()
        self._flowing.set()
        self._trap = None
        self._listener = socket.create_server(("127.0.0.1", self.port), backlog=512)
        self._acceptor = _spawn(self._accept)

    def drop_reply(self, containing):
        """Deliver the next request that holds these bytes, then hang up instead of answering.

        Returns a `threading.Event` that is set when that has happened.
        """
        dropped = threading.Event()
        self._trap = (containing, dropped)
        return dropped

    def cut(self):
        """Hang up on every connection, and on new ones until `mend`."""
        with self._lock:
            self._is_cut = True
            for link in self._links:
                link.hang_up()

    def stall(self):
        """Keep connections open but pass nothing on, until `mend`."""
        self._flowing.clear()

    def mend(self):
        self._is_cut = False
        self._trap = None
        self.delay = 0.0
        self._flowing.set()

    def close(self):
        self._is_closed = True
        self.cut()
        self._flowing.set()
        socket.create_connection(("127.0.0.1", self.port)).close()  # Wakes the acceptor.
        self._acceptor.join()
        self._listener.close()

    def _accept(self):
        while not self._is_closed:
            _spawn(self._serve, self._listener.accept()[0])

    def _serve(self, client):
        with client, socket.socket() as server, contextlib.suppress(OSError):
            link = _Link(client, server)
            server.connect(("127.0.0.1", self._target_port))
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with self._lock:
                if self._is_cut:
                    return
                self._links.add(link)
            replies = _spawn(self._pump, link, server, client, self._pass_reply)
            self._pump(link, client, server, self._pass_request)
            replies.join()
            with self._lock:
                self._links.discard(link)

    def _pump(self, link, source, sink, may_pass):
        with contextlib.suppress(OSError):
            while (data := source.recv(1 << 16)) and may_pass(link, data):
                self._flowing.wait()
                sink.sendall(data)
        link.hang_up()

    def _pass_request(self, link, data):
        with self._lock:
            if self._trap and self._trap[0] in data:
                link.trap, self._trap = self._trap, None
        return True

    def _pass_reply(self, link, data):
        self.reply_bytes += len(data)
        if link.trap and b"-NOSCRIPT" in data:
            # Nothing was run, so the reply worth losing is that of the next try.
            self._trap, link.trap = link.trap, None
        if link.trap:
            link.trap[1].set()
            return False
        if delay := self.delay:
            time.sleep(delay)
            self.delayed[delay] += 1
        return True


class _Link:
    def __init__(self, *ends):
        self.ends = ends
        self.trap = None

    def hang_up(self):
        for end in self.ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def _spawn(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread
