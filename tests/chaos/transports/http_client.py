"""Just enough HTTP/1.1 for a load generator. httpx would cost more CPU than the server does."""

import asyncio
import socket

import msgspec


class Failure(Exception):
    """A call or a stream failed. `reason` is the service's, or BROKEN if it gave none."""

    def __init__(self, reason="BROKEN", limit=""):
        super().__init__(reason)
        self.reason = reason
        self.limit = limit


async def connected_socket(port, *, address="127.0.0.1", narrow=False):
    """With `narrow`, the kernel buffers little at either end, so the server feels a stall."""
    made = socket.socket()
    try:
        made.setblocking(False)
        made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if narrow:
            made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
            made.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        await asyncio.get_running_loop().sock_connect(made, (address, port))
    except BaseException:
        made.close()
        raise
    return made


class Connection:
    """For one request at a time. It connects when it must, and hangs up on any failure."""

    def __init__(self, port, credential, *, address="127.0.0.1", narrow=False):
        self._address = address
        self._port = port
        self._credential = credential
        self._narrow = narrow
        self._reader = self._writer = None

    @classmethod
    def to(cls, endpoint, credential, **options):
        return cls(endpoint.http_port, credential, address=endpoint.host.address, **options)

    def close(self):
        if self._writer:
            self._writer.transport.abort()
            self._writer = None

    async def call(self, path, body=None, method="POST"):
        """Send the body, or GET if there is none."""
        try:
            return msgspec.json.decode(
                await self._body(await self._request(path, body, method=method))
            )
        except BaseException as error:
            self._give_up(error)
            raise

    async def events(self, path, last_event_id):
        """The data of each Server-Sent Event."""
        try:
            resume = f"last-event-id: {last_event_id}\r\n" if last_event_id else ""
            await self._request(path, None, resume)
            text = b""
            while chunk := await self._chunk():
                *blocks, text = (text + chunk).split(b"\n\n")
                for block in blocks:
                    head, _, data = block.partition(b"\ndata: ")
                    if head == b"event: error":
                        raise Failure(msgspec.json.decode(data)["reason"])
                    if data:
                        yield msgspec.json.decode(data)
        except BaseException as error:
            self._give_up(error)
            raise

    async def post(self, path, headers, data):
        """Each piece of the reply as it comes, with the reply's status."""
        try:
            status, received = await self._send("POST", path, headers, data)
            if received.get("content-type", "text/").startswith("text/"):
                raise Failure  # The balancer's own page.
            if "content-length" in received:
                yield status, await self._body(received)
            else:
                while chunk := await self._chunk():
                    yield status, chunk
        except BaseException as error:
            self._give_up(error)
            raise

    def _give_up(self, error):
        self.close()
        if isinstance(error, OSError | EOFError):
            raise Failure from error

    async def _request(self, path, body, more_headers="", method="POST"):
        method, data = ("GET", b"") if body is None else (method, msgspec.json.encode(body))
        status, headers = await self._send(method, path, more_headers, data)
        if status == 200:
            return headers
        if headers.get("content-type") != "application/problem+json":
            raise Failure  # The balancer's own page.
        problem = msgspec.json.decode(await self._body(headers))
        raise Failure(problem["reason"], problem["metadata"].get("limit", ""))

    async def _send(self, method, path, more_headers, data):
        if self._writer is None or self._writer.is_closing():
            made = await connected_socket(self._port, address=self._address, narrow=self._narrow)
            limit = 2048 if self._narrow else 1 << 16
            self._reader, self._writer = await asyncio.open_connection(sock=made, limit=limit)
        self._writer.write(
            f"{method} {path} HTTP/1.1\r\nhost: cardtable\r\ncontent-length: {len(data)}\r\n"
            f"authorization: Bearer {self._credential}\r\n{more_headers}\r\n".encode()
            + data
        )
        status, *lines = (await self._reader.readuntil(b"\r\n\r\n")).decode().lower().split("\r\n")
        return int(status.split()[1]), dict(line.split(": ", 1) for line in lines if line)

    async def _body(self, headers):
        return await self._reader.readexactly(int(headers["content-length"]))

    async def _chunk(self):
        size = int(await self._reader.readuntil(b"\r\n"), 16)
        return (await self._reader.readexactly(size + 2))[:-2]
