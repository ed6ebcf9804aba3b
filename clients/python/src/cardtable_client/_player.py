"""One player's calls."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

import grpc

from ._channels import Address, AioChannel
from ._client import AsyncClient, id_of
from ._credential import Credential, Token
from ._moves import call_move
from ._pool import Pool
from ._transport import Transport
from ._update import Update
from .gen.king_pb2 import KingRules
from .gen.move_pb2 import Move
from .gen.sasakki_pb2 import SasakkiRules
from .gen.table_pb2 import Game, Table, Timing


class AsyncPlayer(AsyncClient):
    """As `Player`, for asyncio. The token function may be async, and must not block."""

    def __init__(
        self,
        server: str,
        token: Token,
        *,
        timeout: float = 30,
        tls: grpc.ChannelCredentials | None = None,
    ) -> None:
        pool = Pool(Address.parse(server, tls), AioChannel)
        self._transport = Transport(pool, Credential(token), timeout)

    async def join_table(
        self,
        table: Table | str,
        *,
        seat: int | None = None,
        display_name: str | None = None,
        rejoin: bool = False,
        request_id: str | None = None,
    ) -> Update:
        """Take an open seat: the lowest, unless `seat` names one. Or `rejoin` one that you left."""
        return await self._change(
            "JoinTable",
            table_id=id_of(table),
            seat=seat,
            rejoin=rejoin,
            display_name=display_name,
            request_id=request_id,
        )

    async def join_by_code(
        self, code: str, *, display_name: str | None = None, request_id: str | None = None
    ) -> Update:
        """Take an open seat at the table that has this join code."""
        return await self._change(
            "JoinByCode", code=code, display_name=display_name, request_id=request_id
        )

    async def quick_join(
        self,
        *,
        game: Game.ValueType,
        king_rules: KingRules | Mapping[str, bool] | None = None,
        sasakki_rules: SasakkiRules | Mapping[str, bool] | None = None,
        pool: str | None = None,
        deal_count: int | None = None,
        managed: bool = False,
        webhook_events: Iterable[str] = (),
        labels: Mapping[str, str] | None = None,
        timing: Timing | Mapping[str, timedelta] | None = None,
        track_presence: bool = False,
        display_name: str | None = None,
        request_id: str | None = None,
    ) -> Update:
        """Sit down with others who asked for the same. A stake or a clock needs an API key."""
        return await self._change(
            "QuickJoin",
            game=game,
            king_rules=king_rules,
            sasakki_rules=sasakki_rules,
            pool=pool,
            deal_count=deal_count,
            managed=managed,
            webhook_events=webhook_events,
            labels=labels,
            timing=timing,
            track_presence=track_presence,
            display_name=display_name,
            request_id=request_id,
        )

    async def rename(self, display_name: str, *, request_id: str | None = None) -> int:
        """Change your name at every unfinished table, and return how many there are."""
        reply = await self._transport.call(
            "RenamePlayer", display_name=display_name, request_id=request_id
        )
        return int(reply.table_count)

    async def leave_table(self, table: Table | str, *, request_id: str | None = None) -> Update:
        """Free the seat, or after the first deal, leave it to a bot until you rejoin."""
        return await self._change("LeaveTable", table_id=id_of(table), request_id=request_id)

    async def move(self, table: Table, move: Move, *, request_id: str | None = None) -> Update:
        """Make one of `table.you.legal_moves`, or raise STALE_TURN if the game has moved on."""
        return await call_move(self._transport, table, move, request_id)

    async def set_autopilot(
        self, table: Table | str, enabled: bool, *, request_id: str | None = None
    ) -> Update:
        """Let the stand-in bot play the seat, or take it back."""
        return await self._change(
            "SetAutopilot", table_id=id_of(table), enabled=enabled, request_id=request_id
        )

    async def suggest_move(self, table: Table | str) -> Move | None:
        """What the stand-in bot would do now. None if it would let a chance out of turn go by."""
        reply = await self._transport.call("SuggestMove", table_id=id_of(table))
        return reply.move if reply.HasField("move") else None
