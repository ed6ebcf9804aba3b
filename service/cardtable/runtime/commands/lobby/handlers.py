"""The lobby's RPCs: each reads its request, and answers with the table that the caller is at."""

from collections.abc import Container, Sequence

from cardtable.errors import invalid
from cardtable.runtime.commands.lobby.lobby import Lobby
from cardtable.runtime.commands.table_access import TableAccess
from cardtable.runtime.commit.receipts import call_key
from cardtable.tables.callers import Caller
from cardtable.tables.people import seating
from cardtable.wire import requests
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.outbound.replies import Reply
from cardtable.wire.pools import read_pool
from cardtable.wire.values.join_codes import read_join_code
from cardtable.wire.values.text import read_display_name


class LobbyHandlers:
    def __init__(self, lobby: Lobby, tables: TableAccess, webhook_tenants: Container[str]) -> None:
        self._lobby = lobby
        self._tables = tables
        self._webhook_tenants = webhook_tenants

    async def create_table(self, caller: Caller, request: pb.CreateTableRequest) -> Reply:
        settings, seats = requests.read_settings(request), requests.read_seats(request.seats)
        self._check_webhook_events(caller, request.webhook_events)
        key = call_key(caller, request.request_id, request)
        return self._tables.reply(caller, await self._lobby.create(caller, key, settings, seats))

    async def join_table(self, caller: Caller, request: pb.JoinTableRequest) -> Reply:
        join = requests.read_join(request)
        if join.bot:
            return await self._tables.answer_with_change(
                caller, request, lambda table, now: seating.join(table, caller, join, now)
            )
        key = call_key(caller, request.request_id, request)
        outcome = await self._lobby.join(caller, key, request.table_id, join)
        return self._tables.reply(caller, outcome)

    async def join_by_code(self, caller: Caller, request: pb.JoinByCodeRequest) -> Reply:
        join = seating.Join(display_name=read_display_name(request.display_name))
        request.code = read_join_code(request.code)  # A repeat may be spelt in another way.
        key = call_key(caller, request.request_id, request)
        outcome = await self._lobby.join_by_code(caller, key, request.code, join)
        return self._tables.reply(caller, outcome)

    async def quick_join(self, caller: Caller, request: pb.QuickJoinRequest) -> Reply:
        name, settings = read_display_name(request.display_name), read_pool(request, caller)
        self._check_webhook_events(caller, request.webhook_events)
        key = call_key(caller, request.request_id, request)
        return self._tables.reply(caller, await self._lobby.quick_join(caller, key, settings, name))

    async def rematch(self, caller: Caller, request: pb.RematchRequest) -> Reply:
        key = call_key(caller, request.request_id, request)
        return self._tables.reply(caller, await self._lobby.rematch(caller, key, request.table_id))

    def _check_webhook_events(self, caller: Caller, wanted: Sequence[str]) -> None:
        if not wanted:
            return
        caller.require_portal("set webhookEvents")
        if caller.tenant not in self._webhook_tenants:
            raise invalid(
                "webhookEvents",
                "This tenant has no webhook address: the operator must add one to "
                "CARDTABLE_WEBHOOKS",
            )
