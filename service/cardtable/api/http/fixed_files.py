"""Files that never change while the process runs."""

import asyncio
import gzip
import hashlib
from collections.abc import Callable, Mapping
from functools import cached_property

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

# A piece is sent only when the last has gone, so a client that does not read holds little.
_PIECE_BYTES = 16 * 1024
# The buffers of those who are turned away are freed only between turns of the event loop.
_STARTS_A_TURN = 16


def fixed_route(
    path: str, media_type: str, read: Callable[[], bytes], headers: Mapping[str, str]
) -> Route:
    """`read` is called once, when the file is first asked for."""
    return Route(path, _FixedFile(media_type, read, headers), methods=["GET"])


class _FixedFile:
    def __init__(
        self, media_type: str, read: Callable[[], bytes], headers: Mapping[str, str]
    ) -> None:
        self._media_type = media_type
        self._read = read
        self._headers = headers
        self._starting = asyncio.Semaphore(_STARTS_A_TURN)

    @cached_property
    def _content(self) -> tuple[bytes, bytes, str]:
        plain = self._read()
        return plain, gzip.compress(plain, 6, mtime=0), hashlib.sha256(plain).hexdigest()[:32]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body, packed, digest = self._content
        asked = Headers(scope=scope)
        headers = {
            **self._headers,
            "cache-control": "no-cache",
            "etag": f'W/"{digest}"',
            "vary": "accept-encoding",
            "x-content-type-options": "nosniff",
        }
        if digest in asked.get("if-none-match", ""):
            await Response(status_code=304, headers=headers)(scope, receive, send)
            return
        if "gzip" in asked.get("accept-encoding", ""):
            body, headers["content-encoding"] = packed, "gzip"
        async with self._starting:
            await asyncio.sleep(0)
        head = Response(body, media_type=self._media_type, headers=headers).raw_headers
        await send({"type": "http.response.start", "status": 200, "headers": head})
        for start in range(0, len(body), _PIECE_BYTES):
            piece = memoryview(body)[start : start + _PIECE_BYTES]
            await send({"type": "http.response.body", "body": piece, "more_body": True})
        await send({"type": "http.response.body"})
