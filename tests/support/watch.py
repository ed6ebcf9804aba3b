"""A watch over either protocol, read in the background."""

import contextlib
import http.client
import json
import queue
import socket
import threading
from urllib.parse import urlencode

import grpc

from tests.support.errors import Refused
from tests.support.waiting import PATIENCE


class Watch:
    """`messages` holds what has been taken so far, beginning with `first`."""

    def __init__(self, stream, cancel):
        self.messages = []
        self._cancel = cancel
        self._arrived = queue.SimpleQueue()
        self._reading = threading.Event()
        self._reading.set()
        self._reader = threading.Thread(target=self._read, args=[stream], daemon=True)
        self._reader.start()
        try:
            self.first = self.next()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def table(self):
        return self.messages[-1]["table"]

    @property
    def events(self):
        return [event for message in self.messages for event in message["events"]]

    def next(self, timeout=PATIENCE):
        """Return the next message, or None at the stream's normal end, or raise its error."""
        try:
            item = self._arrived.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError(f"The watch sent nothing for {timeout:g} s") from None
        if isinstance(item, dict):
            self.messages.append(item)
            return item
        self._arrived.put(item)
        if item is not None:
            raise item
        return None

    def until(self, condition):
        """Read until `condition(table)` holds, and return that table."""
        while not condition(self.table):
            assert self.next(), f"The watch ended first, with {self.table}"
        return self.table

    def until_version(self, version):
        return self.until(lambda table: table["version"] >= version)

    def until_end(self):
        """Read to the stream's normal end, and return the last table."""
        while self.next():
            pass
        return self.table

    def pause(self):
        """Stop reading from the connection, so that the server's messages back up."""
        self._reading.clear()

    def resume(self):
        self._reading.set()

    def close(self):
        self._cancel()
        self.resume()
        self._reader.join(PATIENCE)

    def _read(self, stream):
        try:
            for message in stream:
                self._arrived.put(message)
                self._reading.wait()
            self._arrived.put(None)
        except Exception as error:
            self._arrived.put(error)


def grpc_stream(call):
    """Return a call's messages, and a function that cancels it."""

    def messages():
        try:
            yield from call
        except grpc.RpcError as error:
            raise Refused.from_grpc(error) from None

    return messages(), call.cancel


def sse_stream(port, path, query, headers):
    """Return the messages of an event stream, and a function that hangs up."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", f"{path}?{urlencode(query)}" if query else path, headers=headers)
    own_socket = connection.sock

    def messages():
        with contextlib.closing(connection), connection.getresponse() as reply:
            content_type = reply.headers["content-type"]
            if reply.status != 200:
                raise Refused.from_http(reply.status, content_type, json.load(reply))
            assert content_type.startswith("text/event-stream")
            for fields in sse_events(reply):
                message = json.loads(fields["data"])
                if fields.get("event") == "error":
                    raise Refused.from_problem(message)
                assert fields["id"] == message["table"]["cursor"]
                yield message

    def hang_up():
        with contextlib.suppress(OSError):
            own_socket.shutdown(socket.SHUT_RDWR)

    return messages(), hang_up


def sse_events(reply):
    """The fields of each event that has data. A stream that was cut raises `IncompleteRead`."""
    pending = b""
    while chunk := reply.read1():
        *blocks, pending = (pending + chunk).replace(b"\r\n", b"\n").split(b"\n\n")
        for block in blocks:
            lines = (line.decode().partition(":") for line in block.split(b"\n"))
            fields = {name: value.removeprefix(" ") for name, _, value in lines}
            if "data" in fields:
                yield fields
