"""Doing what a table has due. The commit makes each thing happen once, whoever else tries."""

import secrets

from cardtable.games.shuffle import SEED_SIZE
from cardtable.runtime.bot_turns.bot_moves import BotMoves
from cardtable.runtime.commit.receipts import fresh_key
from cardtable.runtime.commit.repository import Reading, TableRepository
from cardtable.runtime.commit.snapshots import Committed, Snapshot
from cardtable.runtime.jobs.uptime import Uptime
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.store.keys import shard_of
from cardtable.tables import schedule
from cardtable.tables.dealing import DealRequest, start_deal
from cardtable.tables.ending import end
from cardtable.tables.events import Actor
from cardtable.tables.playing import make_move
from cardtable.tables.schedule import Action, Due
from cardtable.tables.seating import fill_with_bots
from cardtable.tables.table import Change, EndReason, Table

MOST_ATTEMPTS = 10


def new_seed() -> bytes:
    return secrets.token_bytes(SEED_SIZE)


class DueActions:
    def __init__(
        self, repository: TableRepository, bot_moves: BotMoves, uptime: Uptime, clock: Clock
    ) -> None:
        self._repository = repository
        self._bot_moves = bot_moves
        self._uptime = uptime
        self._clock = clock

    async def attend(self, table_id: str, guess: Snapshot | None = None) -> None:
        """Do the table's next action if it is due."""
        snapshot = guess or (await self._repository.read(table_id)).snapshot
        if snapshot is None:
            await self._repository.erase(table_id, b"")
        await self._attend(snapshot, hurry=False)

    async def answer_offer(self, table_id: str) -> None:
        """Have the bots interrupt, reveal or decline at once, since a player's move is waiting."""
        snapshot = (
            self._repository.cache.get(table_id) or (await self._repository.read(table_id)).snapshot
        )
        await self._attend(snapshot, hurry=True)

    async def _attend(self, snapshot: Snapshot | None, *, hurry: bool) -> None:
        for _ in range(MOST_ATTEMPTS):
            if snapshot is None:
                return
            due = snapshot.due
            lag = self._clock.now() - due.time
            if lag < 0 or (hurry and due.action is not Action.OFFER):
                return
            if due.action is Action.ERASE:
                await self._repository.erase(snapshot.table.settings.id, snapshot.revision)
            else:
                change, now = await self._change(snapshot.table, due, hurry)
                result = await self._repository.commit(snapshot, change, now, fresh_key())
                if not isinstance(result, Committed):
                    assert isinstance(result, Reading)
                    snapshot = result.snapshot
                    continue
            metrics.DUE_ACTIONS.labels(due.action.name.lower()).inc()
            metrics.TIMER_LAG.observe(lag / 1000)
            return

    async def _change(self, table: Table, due: Due, hurry: bool) -> tuple[Change, int]:
        now = self._clock.now()
        if due.action is Action.DEAL:
            return start_deal(table, DealRequest(), now, new_seed()), now
        if due.action is Action.FILL:
            return fill_with_bots(table, now), now
        if due.action is Action.ABANDON:
            return end(table, EndReason.IDLE, now), now
        if due.action is Action.OFFER:
            return await self._offer(table, hurry)

        timed_out = due.action is Action.TIMEOUT
        if timed_out and self._uptime.was_down_at(shard_of(table.settings.id), due.time):
            return schedule.restart_clock(table, now), now
        seat = table.to_act
        assert seat is not None
        move = await self._bot_moves.in_turn(table, seat)
        now = self._clock.now()
        return make_move(table, seat, move, Actor.CLOCK if timed_out else Actor.BOT, now), now

    async def _offer(self, table: Table, hurry: bool) -> tuple[Change, int]:
        for seat in schedule.bots_with_an_offer(table):
            if move := await self._bot_moves.out_of_turn(table, seat, hurry=hurry):
                now = self._clock.now()
                return make_move(table, seat, move, Actor.BOT, now), now
        return schedule.decline_offer(table), self._clock.now()
