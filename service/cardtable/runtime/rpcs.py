"""The unary RPCs: each reads its request, calls a use case and picks a reply."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeAlias

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.limits import Admission
from cardtable.runtime.bot_turns.bot_moves import BotMoves
from cardtable.runtime.commands.directing import Directing
from cardtable.runtime.commands.listing import Listing
from cardtable.runtime.commands.lobby.handlers import LobbyHandlers
from cardtable.runtime.commands.log_reading import LogReading
from cardtable.runtime.commands.moves import Moves
from cardtable.runtime.commands.players.handlers import PlayerHandlers
from cardtable.runtime.commands.table_access import TableAccess
from cardtable.runtime.commit.receipts import move_key
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.pacer import Pacer
from cardtable.runtime.support.randomness import new_shuffle_seed
from cardtable.tables import dealing, ending, playing
from cardtable.tables.callers import Caller
from cardtable.tables.people import seating
from cardtable.wire import requests
from cardtable.wire.encoding.pieces import Encoding
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.outbound import replies
from cardtable.wire.outbound.replies import Reply
from cardtable.wire.values.moves import MOVE_READERS, move_message
from cardtable.wire.values.text import read_ascii

Handler: TypeAlias = Callable[[Caller, Any], Awaitable[Reply]]


class Rpcs:
    def __init__(
        self,
        tables: TableAccess,
        repository: TableRepository,
        moves: Moves,
        lobby: LobbyHandlers,
        listing: Listing,
        log: LogReading,
        directing: Directing,
        bot_moves: BotMoves,
        players: PlayerHandlers,
        admission: Admission,
        pacer: Pacer,
        clock: Clock,
    ) -> None:
        self._tables = tables
        self._repository = repository
        self._moves = moves
        self._listing = listing
        self._log = log
        self._bot_moves = bot_moves
        self._admission = admission
        self._pacer = pacer
        self._clock = clock
        self._handlers: dict[str, Handler] = {
            "IssueToken": players.issue_token,
            "BanPlayer": players.ban,
            "UnbanPlayer": players.unban,
            "RenamePlayer": players.rename,
            "ErasePlayer": players.erase,
            "CreateTable": lobby.create_table,
            "GetTable": self._get_table,
            "ListTables": self._list_tables,
            "JoinTable": lobby.join_table,
            "JoinByCode": lobby.join_by_code,
            "Rematch": lobby.rematch,
            "QuickJoin": lobby.quick_join,
            "LeaveTable": self._leave_table,
            "Deal": self._deal,
            "SetAutopilot": self._set_autopilot,
            "SuggestMove": self._suggest_move,
            "PauseTable": directing.pause,
            "ResumeTable": directing.resume,
            "UpdateTable": directing.update,
            "ReplacePlayer": directing.replace,
            "CloseTable": self._close_table,
            "DeleteTable": self._delete_table,
            "ListEvents": self._list_events,
            "GetReplay": self._get_replay,
            **{rpc: partial(self._move, read) for rpc, read in MOVE_READERS.items()},
        }

    async def answer(self, rpc: str, encoding: Encoding, caller: Caller, request: Any) -> bytes:
        reply = await self._handlers[rpc](caller, request)
        if isinstance(reply, replies.Page):
            items = await self._pacer.collect(reply.items(encoding))
            return replies.whole(encoding, reply.around(encoding, items))
        return replies.whole(encoding, reply.piece(encoding))

    async def _get_table(self, caller: Caller, request: pb.GetTableRequest) -> Reply:
        snapshot = (await self._tables.look(caller, request.table_id)).snapshot
        return replies.TableReply(snapshot.views, caller, self._clock.now())

    async def _list_tables(self, caller: Caller, request: pb.ListTablesRequest) -> Reply:
        wanted = requests.read_filter(request)
        size = requests.read_page_size(request.page_size, requests.MOST_TABLES_A_PAGE)
        found, token = await self._listing.page(caller, wanted, size, request.page_token)
        return replies.TablePage([s.views for s in found], caller, self._clock.now(), token)

    async def _leave_table(self, caller: Caller, request: pb.LeaveTableRequest) -> Reply:
        return await self._tables.answer_with_change(
            caller, request, lambda t, now: seating.leave(t, caller, now)
        )

    async def _deal(self, caller: Caller, request: pb.DealRequest) -> Reply:
        wanted = requests.read_deal(request)
        return await self._tables.answer_with_change(
            caller, request, lambda t, now: dealing.deal(t, caller, wanted, now, new_shuffle_seed())
        )

    async def _move(
        self, read: Callable[[Any], playing.MoveRequest], caller: Caller, request: Any
    ) -> Reply:
        move = read(request)
        key = move_key(caller, request.request_id, move)
        return self._tables.reply(
            caller, await self._moves.make(caller, request.table_id, key, move)
        )

    async def _set_autopilot(self, caller: Caller, request: pb.SetAutopilotRequest) -> Reply:
        enabled = requests.read_enabled(request)
        return await self._tables.answer_with_change(
            caller, request, lambda t, _: seating.set_autopilot(t, caller, enabled)
        )

    async def _suggest_move(self, caller: Caller, request: pb.SuggestMoveRequest) -> Reply:
        snapshot = (await self._tables.look(caller, request.table_id)).snapshot
        move = await self._bot_moves.hint(playing.knowledge_for_suggestion(snapshot.table, caller))
        return replies.MessageReply(
            pb.SuggestMoveResponse(move=move_message(move) if move else None)
        )

    async def _close_table(self, caller: Caller, request: pb.CloseTableRequest) -> Reply:
        verdict = requests.read_verdict(request)
        return await self._tables.answer_with_change(
            caller, request, lambda t, now: ending.close(t, caller, now, verdict)
        )

    async def _delete_table(self, caller: Caller, request: pb.DeleteTableRequest) -> Reply:
        read_ascii(request.request_id, "requestId")
        while True:
            snapshot = (await self._tables.look(caller, request.table_id)).snapshot
            caller.require_portal("delete a table")
            if not snapshot.table.ending:
                raise Refusal(Reason.WRONG_PHASE, "This table has not ended: close it first")
            if await self._repository.delete(snapshot):
                return replies.MessageReply(pb.DeleteTableResponse())

    async def _list_events(self, caller: Caller, request: pb.ListEventsRequest) -> Reply:
        after = requests.read_count(request.after_version, "afterVersion")
        size = requests.read_page_size(request.page_size, requests.MOST_EVENTS_A_PAGE)
        by_deal = request.HasField("deal_number")
        deal_number = requests.read_deal_number(request.deal_number) if by_deal else None
        return await self._log.events(caller, request.table_id, after, size, deal_number)

    async def _get_replay(self, caller: Caller, request: pb.GetReplayRequest) -> Reply:
        deal_number = requests.read_deal_number(request.deal_number)
        attempt = request.attempt if request.HasField("attempt") else None
        return await self._log.replay(
            caller, request.table_id, deal_number, attempt, suggest=not request.without_suggestions
        )
