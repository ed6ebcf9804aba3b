"""One stream of a session, from its first message until it fails or is dropped."""

import asyncio

from ._channels import routing_hint
from ._errors import CardTableError
from ._transport import Transport
from .gen.session_pb2 import SessionRequest, SessionResponse, SessionStart


class Link:
    def __init__(self, transport: Transport, secret: str, start: SessionStart) -> None:
        self._transport = transport
        self._incoming = asyncio.Queue[SessionResponse | CardTableError]()
        # A connection of its own, so that dropping a silent one disturbs nothing else.
        self._channel = transport.pool.open()
        metadata = transport.credential.metadata(secret) + routing_hint(start.table_id)
        self.send = self._channel.open_session(metadata, self._incoming.put_nowait)
        self.send(SessionRequest(start=start))

    async def read(self, silence: float) -> SessionResponse:
        try:
            async with asyncio.timeout(silence):
                message = await self._incoming.get()
        except TimeoutError:
            raise self._transport.unreachable("the connection went silent") from None
        if isinstance(message, CardTableError):
            raise message
        return message

    def drop(self, why: CardTableError) -> None:
        self._incoming.put_nowait(why)

    async def close(self) -> None:
        await self._channel.close()
