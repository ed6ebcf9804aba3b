"""A portal's calls."""

import re
from datetime import timedelta

import grpc

from ._channels import Address, AioChannel
from ._client import AsyncClient, id_of
from ._credential import Credential
from ._errors import invalid
from ._player import AsyncPlayer
from ._pool import Pool
from ._transport import Transport
from ._update import Update
from .gen.table_pb2 import Table


class AsyncPortal(AsyncClient):
    """As `Portal`, for asyncio."""

    def __init__(
        self,
        server: str,
        api_key: str,
        *,
        timeout: float = 30,
        tls: grpc.ChannelCredentials | None = None,
    ) -> None:
        pool = Pool(Address.parse(server, tls), AioChannel)
        self._transport = Transport(pool, Credential(api_key), timeout)

    async def issue_token(
        self,
        player_id: str,
        *,
        display_name: str | None = None,
        table_id: str | None = None,
        ttl: timedelta | None = None,
    ) -> str:
        """Make a token for a player's browser or app."""
        reply = await self._transport.call(
            "IssueToken", player_id=player_id, display_name=display_name, table_id=table_id, ttl=ttl
        )
        return str(reply.token)

    def act_as(self, player_id: str) -> AsyncPlayer:
        """Act as a player with the API key, and so see their hand. It shares this connection."""
        # A header loses the spaces at its ends, and would then name someone else.
        if not isinstance(player_id, str) or not re.fullmatch(r"[!-~]([ -~]*[!-~])?", player_id):
            raise invalid(
                "player_id", "A player id is printable ASCII, with no space at either end"
            )
        own = self._transport
        player = AsyncPlayer.__new__(AsyncPlayer)
        player._transport = Transport(
            own.pool, own.credential.acting_as(player_id), own.timeout, own
        )
        return player

    async def close_table(self, table: Table | str, *, request_id: str | None = None) -> Update:
        """End a table now. One that has already ended is returned as it is."""
        return await self._change("CloseTable", table_id=id_of(table), request_id=request_id)

    async def delete_table(self, table: Table | str) -> None:
        """Erase a table that has ended, with its events."""
        await self._transport.call("DeleteTable", table_id=id_of(table))
