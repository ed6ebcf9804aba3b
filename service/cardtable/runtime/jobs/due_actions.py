"""Doing what a table has due. The commit makes each thing happen once, whoever else tries."""

from collections.abc import Awaitable, Callable

from cardtable.bots.levels import Bot
from cardtable.errors import Reason, Refusal
from cardtable.runtime.bot_turns.bot_moves import BotMoves
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.loop import CommitLoop, Unchanged
from cardtable.runtime.commit.policy import Proposal, ServicePolicy
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.jobs.uptime import Uptime
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.randomness import new_shuffle_seed
from cardtable.store.keys import shard_of
from cardtable.tables import schedule
from cardtable.tables.dealing import DealRequest, start_deal
from cardtable.tables.ending import end
from cardtable.tables.events import Actor
from cardtable.tables.people.presence import restarting_the_wait
from cardtable.tables.people.seating import fill_with_bots
from cardtable.tables.playing import make_move
from cardtable.tables.schedule import Action, Due
from cardtable.tables.table import Change, EndReason, Table

TIME_TO_CONNECT = 10_000
"""The service must have been up for this long, or for the whole wait, to call anyone a no-show."""


class _DoWhatIsDue(ServicePolicy):
    def __init__(
        self,
        table_id: str,
        propose: Callable[[Table, Due], Awaitable[Proposal | None]],
        clock: Clock,
        *,
        may_guess: bool,
    ) -> None:
        super().__init__(table_id)
        self.may_guess = may_guess
        self.due: Due | None = None
        """What was due at the latest attempt."""
        self.lag = 0
        self.is_early = False
        """It is due only by a step of the clock that has not lasted yet."""
        self._propose = propose
        self._clock = clock

    async def propose_for(self, snapshot: Snapshot) -> Proposal | None:
        due = snapshot.due
        self.lag = self._clock.now() - due.time
        self.is_early = (
            self.lag >= 0
            and due.action not in schedule.PLAY
            and due.time > self._clock.settled_now()
        )
        self.due = due if self.lag >= 0 and not self.is_early else None
        return await self._propose(snapshot.table, self.due) if self.due else None


class DueActions:
    def __init__(
        self,
        commit_loop: CommitLoop,
        repository: TableRepository,
        bot_moves: BotMoves,
        stand_in: Bot,
        gate: FormatGate,
        uptime: Uptime,
        clock: Clock,
    ) -> None:
        self._commit_loop = commit_loop
        self._repository = repository
        self._bot_moves = bot_moves
        self._stand_in = stand_in
        self._gate = gate
        self._uptime = uptime
        self._clock = clock

    async def attend(self, table_id: str, *, may_guess: bool) -> bool:
        """Do the table's next action if it is due. False if that waits for the clock to settle."""
        policy = _DoWhatIsDue(table_id, self._propose, self._clock, may_guess=may_guess)
        try:
            outcome = await self._commit_loop.run(policy)
        except Refusal as refusal:
            if refusal.reason is not Reason.TABLE_NOT_FOUND:
                raise
            await self._repository.erase(table_id, b"")  # It has left its timer behind.
            return True
        if policy.due and policy.due.action is Action.ERASE:
            await self._repository.erase(table_id, outcome.snapshot.revision)
        _count(policy)
        return not policy.is_early

    async def answer_offer(self, table_id: str) -> None:
        """Have the bots interrupt, reveal or decline at once, since a player's move is waiting."""

        async def propose(table: Table, due: Due) -> Proposal | None:
            return await self._offer(table, hurry=True) if due.action is Action.OFFER else None

        policy = _DoWhatIsDue(table_id, propose, self._clock, may_guess=True)
        if not isinstance(await self._commit_loop.run(policy), Unchanged):
            _count(policy)

    async def _propose(self, table: Table, due: Due) -> Proposal | None:
        now = self._clock.now()
        match due.action:
            case Action.ERASE:
                return None
            case Action.DEAL:
                return Proposal(start_deal(table, DealRequest(), now, new_shuffle_seed()), now)
            case Action.FILL:
                return await self._fill(table)
            case Action.NO_SHOW:
                return Proposal(self._no_show(table, due.time, now), now)
            case Action.ABANDON:
                return Proposal(end(table, EndReason.IDLE, now), now)
            case Action.OFFER:
                return await self._offer(table, hurry=False)
            case Action.BOT_TURN:
                return await self._turn(table, Actor.BOT)
            case Action.TIMEOUT:
                if self._uptime.was_down_at(shard_of(table.settings.id), due.time):
                    return Proposal(schedule.restart_clock(table, now), now)
                return await self._turn(table, Actor.CLOCK)

    async def _fill(self, table: Table) -> Proposal:
        bot = self._stand_in
        # Format 1 has no strong bot, and there is no caller to refuse: the table must still start.
        if bot is Bot.STRONG and not await self._gate.allows(2, shard_of(table.settings.id)):
            bot = Bot.STEADY
        now = self._clock.now()
        return Proposal(fill_with_bots(table, bot, now), now)

    def _no_show(self, table: Table, deadline: int, now: int) -> Change:
        lead = min(TIME_TO_CONNECT, deadline - table.ready_time)
        if self._uptime.was_down_at(shard_of(table.settings.id), deadline, lead):
            return Change(restarting_the_wait(table, now), [])
        return end(table, EndReason.NO_SHOW, now)

    async def _turn(self, table: Table, actor: Actor) -> Proposal:
        seat = table.to_act
        assert seat is not None
        move = await self._bot_moves.in_turn(table, seat)
        now = self._clock.now()
        return Proposal(make_move(table, seat, move, actor, now), now)

    async def _offer(self, table: Table, *, hurry: bool) -> Proposal:
        for seat in schedule.bots_with_an_offer(table):
            if move := await self._bot_moves.out_of_turn(table, seat, hurry=hurry):
                now = self._clock.now()
                return Proposal(make_move(table, seat, move, Actor.BOT, now), now)
        return Proposal(schedule.decline_offer(table), self._clock.now())


def _count(policy: _DoWhatIsDue) -> None:
    if policy.due:
        metrics.DUE_ACTIONS.labels(policy.due.action.name.lower()).inc()
        metrics.TIMER_LAG.observe(policy.lag / 1000)
