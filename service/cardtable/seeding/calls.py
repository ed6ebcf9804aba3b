"""Calls to one table, made as its portal or as one of its players."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

from google.protobuf.message import Message

from cardtable.games.cards import names_of
from cardtable.games.moves import Move
from cardtable.wire.gen import service_pb2, table_pb2

# (RPC name, request, the player to act as) -> response. It has a portal's authority, and raises
# `Refusal`.
Call: TypeAlias = Callable[[str, Message, str | None], Awaitable[Message]]


class Seated(NamedTuple):
    send: Call
    table_id: str
    player_ids: Sequence[str]

    async def call(self, rpc: str, request: Any, seat: int | None = None) -> Any:
        request.table_id = self.table_id
        return await self.send(rpc, request, None if seat is None else self.player_ids[seat])

    async def view(self, seat: int | None = None) -> table_pb2.Table:
        reply = await self.call("GetTable", service_pb2.GetTableRequest(), seat)
        return cast(table_pb2.Table, reply.table)

    async def move(self, seat: int, move: Move) -> Any:
        rpc = move.kind.name.title().replace("_", "")
        request = getattr(service_pb2, f"{rpc}Request")()
        if move.cards:
            request.cards.extend(names_of(move.cards))
        if move.contract is not None:
            request.contract = f"CONTRACT_{move.contract.name}"
        if move.trump_suit is not None:
            request.trump_suit = f"SUIT_{move.trump_suit.name}"
        return await self.call(rpc, request, seat)
