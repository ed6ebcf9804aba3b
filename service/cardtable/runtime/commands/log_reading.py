"""ListEvents and GetReplay."""

from typing import NamedTuple

from cardtable.errors import Reason, Refusal, invalid
from cardtable.runtime.access.limits import (
    EVENTS_A_CALL,
    STEPS_A_CALL,
    SUGGESTIONS_A_CALL,
    Admission,
)
from cardtable.runtime.bot_turns.thinking import Thinking
from cardtable.runtime.commands.table_access import TableAccess
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.pacer import Pacer
from cardtable.tables.callers import Caller
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.outbound.deals import LoggedDeal, Replay
from cardtable.wire.outbound.replies import EventPage


class _Found(NamedTuple):
    snapshot: Snapshot
    deal: LoggedDeal
    events_read: int


class LogReading:
    def __init__(
        self, tables: TableAccess, admission: Admission, pacer: Pacer, thinking: Thinking
    ) -> None:
        self._tables = tables
        self._admission = admission
        self._pacer = pacer
        self._thinking = thinking

    async def events(
        self, caller: Caller, table_id: str, after: int, size: int, deal_number: int | None
    ) -> EventPage:
        if deal_number is None:
            found = await self._tables.look(caller, table_id, range(after + 1, after + 1 + size))
            self._admission.spend(caller, len(found.events) // EVENTS_A_CALL)
            return EventPage(found.snapshot.views, caller, found.events)
        snapshot = (await self._tables.look(caller, table_id)).snapshot
        snapshot, deal, read = await self._find(caller, snapshot, deal_number)
        self._admission.spend(caller, read // EVENTS_A_CALL)
        page = [event for event in deal.events if event.version > after][:size]
        events = tuple(event.SerializeToString() for event in page)
        last_version = deal.events[-1].version if deal.events else 0
        return EventPage(snapshot.views, caller, events, last_version)

    async def replay(
        self,
        caller: Caller,
        table_id: str,
        number: int,
        attempt: int | None = None,
        *,
        suggest: bool,
    ) -> Replay:
        snapshot = (await self._tables.look(caller, table_id)).snapshot
        settings = snapshot.table.settings
        if settings.hide_proofs and not caller.has_api_key:
            raise Refusal(
                Reason.PORTAL_ONLY,
                "Only the portal, with an API key, may replay a deal at a table that hides its "
                "proofs",
            )
        if number > (count := settings.deal_count):
            raise invalid("dealNumber", f"dealNumber must be 1 to {count} at this table")
        if attempt is not None and attempt < 1:
            raise invalid("attempt", "attempt counts from 1")
        snapshot, deal, read = await self._find(caller, snapshot, number)
        attempts = deal.attempts
        attempt = attempt or len(attempts)
        deal = attempts[attempt - 1] if 0 < attempt <= len(attempts) else LoggedDeal(())
        steps = len(deal.moves) if deal.proof else 0
        suggestions = steps // SUGGESTIONS_A_CALL if suggest else 0
        # In one payment: at a low rate, the debt of a first would always refuse a second.
        self._admission.spend(caller, read // EVENTS_A_CALL + steps // STEPS_A_CALL + suggestions)
        if not deal.events:
            often = f" {attempt} times" if attempts else ""
            raise Refusal(Reason.WRONG_PHASE, f"Deal {number} has not been dealt{often}")
        if (proof := deal.proof) is None:
            raise Refusal(Reason.WRONG_PHASE, f"Deal {number} is still being played")
        if suggest:
            await self._thinking.loaded()
        return Replay(snapshot.table, deal, proof, attempt, suggest)

    async def _find(self, caller: Caller, snapshot: Snapshot, number: int) -> _Found:
        """Nothing stores where a deal begins, so guess that all are equally long, and correct that.

        The answer comes from a single read, so it is whole even if a failover rewrites the log.
        """
        table, read = snapshot.table, 0
        if number > table.deal_number:
            return _Found(snapshot, LoggedDeal(()), read)
        usual = table.version // table.deal_number
        first, last, stride = (number - 2) * usual, (number + 1) * usual, usual
        while True:
            first = max(first, 1)
            found = await self._tables.look(caller, table.settings.id, range(first, last + 1))
            read += len(found.events)
            events = await self._pacer.collect(map(TableEvent.FromString, found.events))
            ends = {
                event.deal_finished.result.deal_number: event.version
                for event in events
                if event.HasField("deal_finished")
            }
            before = [version for deal, version in ends.items() if deal < number]
            beyond = [version for deal, version in ends.items() if deal >= number]
            has_start = before or first == 1
            has_end = beyond or last >= found.snapshot.table.version
            if has_start and has_end:
                return _Found(found.snapshot, LoggedDeal.among(events, number), read)
            first = max(before, default=first - stride)
            last = min(beyond, default=last + stride)
            stride *= 2
