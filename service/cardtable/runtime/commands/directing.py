"""PauseTable, ResumeTable, UpdateTable and ReplacePlayer."""

from cardtable.runtime.commands.table_access import TableAccess
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.store.keys import TABLE_ID, shard_of
from cardtable.tables.callers import Caller
from cardtable.tables.directing import pausing, replacing, updating
from cardtable.wire import requests
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.outbound.replies import Reply

UPDATING_FORMAT = 2
"""A replica of an earlier format takes a table's labels to be fixed."""


class Directing:
    def __init__(self, tables: TableAccess, gate: FormatGate) -> None:
        self._tables = tables
        self._gate = gate

    async def pause(self, caller: Caller, request: pb.PauseTableRequest) -> Reply:
        return await self._tables.answer_with_change(
            caller, request, lambda table, _: pausing.pause(table, caller)
        )

    async def resume(self, caller: Caller, request: pb.ResumeTableRequest) -> Reply:
        return await self._tables.answer_with_change(
            caller, request, lambda table, now: pausing.resume(table, caller, now)
        )

    async def update(self, caller: Caller, request: pb.UpdateTableRequest) -> Reply:
        wanted = requests.read_update(request)
        if caller.is_portal and TABLE_ID.fullmatch(request.table_id):
            await self._gate.require(UPDATING_FORMAT, "UpdateTable", shard_of(request.table_id))
        return await self._tables.answer_with_change(
            caller, request, lambda table, now: updating.update(table, caller, wanted, now)
        )

    async def replace(self, caller: Caller, request: pb.ReplacePlayerRequest) -> Reply:
        wanted = requests.read_replacement(request)
        return await self._tables.answer_with_change(
            caller, request, lambda table, now: replacing.replace_player(table, caller, wanted, now)
        )
