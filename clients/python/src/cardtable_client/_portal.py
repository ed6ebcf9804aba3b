"""A portal's calls."""

import re
from collections.abc import Iterable, Mapping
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
from .gen.table_pb2 import Bot, Table, Timing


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
        spectate: bool = False,
    ) -> str:
        """Make a token for a player's browser or app. With `spectate`, it only watches a table."""
        reply = await self._transport.call(
            "IssueToken",
            player_id=player_id,
            display_name=display_name,
            table_id=table_id,
            ttl=ttl,
            spectate=spectate,
        )
        return str(reply.token)

    async def ban_player(
        self, player_id: str, *, ttl: timedelta | None = None, request_id: str | None = None
    ) -> int:
        """Throw a player out, for `ttl` or until unbanned. Returns how many tables they left."""
        reply = await self._transport.call(
            "BanPlayer", player_id=player_id, ttl=ttl, request_id=request_id
        )
        return int(reply.table_count)

    async def unban_player(self, player_id: str, *, request_id: str | None = None) -> None:
        """Lift a ban. Tokens from before it stay dead."""
        await self._transport.call("UnbanPlayer", player_id=player_id, request_id=request_id)

    async def rename_player(
        self, player_id: str, display_name: str, *, request_id: str | None = None
    ) -> int:
        """Change a player's name at every unfinished table. Returns how many there are."""
        reply = await self._transport.call(
            "RenamePlayer", player_id=player_id, display_name=display_name, request_id=request_id
        )
        return int(reply.table_count)

    async def erase_player(self, player_id: str) -> int:
        """Take a player's id and name out of all that is stored. Returns the tables changed."""
        return int((await self._transport.call("ErasePlayer", player_id=player_id)).table_count)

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

    async def update_table(
        self,
        table: Table | str,
        *,
        timing: Timing | Mapping[str, timedelta] | None = None,
        labels: Mapping[str, str] | None = None,
        request_id: str | None = None,
    ) -> Update:
        """Change some clocks from the next turn on, and merge labels. "" removes a label."""
        return await self._change(
            "UpdateTable",
            table_id=id_of(table),
            timing=timing,
            labels=labels,
            request_id=request_id,
        )

    async def replace_player(
        self,
        table: Table | str,
        seat: int,
        *,
        player_id: str | None = None,
        display_name: str | None = None,
        bot: Bot.ValueType | None = None,
        request_id: str | None = None,
    ) -> Update:
        """Give a seat, with its cards and its score, to another person or to a bot."""
        return await self._change(
            "ReplacePlayer",
            table_id=id_of(table),
            seat=seat,
            player_id=player_id,
            display_name=display_name,
            bot=bot,
            request_id=request_id,
        )

    async def close_table(
        self,
        table: Table | str,
        *,
        winners: Iterable[int] = (),
        note: str | None = None,
        request_id: str | None = None,
    ) -> Update:
        """End a table now, with these `winners` and this `note` in its result.

        One that has already ended is returned as it is, or raises TABLE_ENDED if it lacks them.
        """
        return await self._change(
            "CloseTable", table_id=id_of(table), winners=winners, note=note, request_id=request_id
        )

    async def delete_table(self, table: Table | str) -> None:
        """Erase a table that has ended, with its events."""
        await self._transport.call("DeleteTable", table_id=id_of(table))
