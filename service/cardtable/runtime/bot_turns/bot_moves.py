"""Asking bots for their moves. An expert searches elsewhere, and strong stands in if it cannot."""

import asyncio
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from enum import Enum, auto
from functools import partial
from operator import attrgetter
from random import Random
from typing import NamedTuple

from cachetools import TTLCache

from cardtable.bots.levels import Bot, choose
from cardtable.bots.standing import Standing
from cardtable.games.game import Knowledge
from cardtable.games.moves import CLAIM_REDEAL, Move
from cardtable.runtime.bot_turns.search_pool import SearchPool
from cardtable.runtime.bot_turns.thinking import Thinking
from cardtable.runtime.commit.snapshots import Committed
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.tables.opening import SHORTEST_BOT_DELAY_FOR_TOKENS
from cardtable.tables.schedule import bot_turn_time, bots_with_an_offer, offer_time
from cardtable.tables.table import Table

LONGEST_WAIT = 1_500
"""How long past its time a turn waits for the search, where `botDelay` is too short for one."""
MARGIN = 100
"""A search is told to finish this long before its answer is needed."""
PONDERED_TABLES = 10_000
KEPT_SECONDS = 60
BOT = attrgetter("bot")


class Haste(Enum):
    AT_ONCE = auto()
    """A person's move is waiting for the choice."""
    SOON = auto()
    """A hint, or an answer to an offer: if that held up play, it would show who had one."""
    BETWEEN_CALLS = auto()


class Search(NamedTuple):
    knowledge: Knowledge
    result: asyncio.Future[Move | None] | None
    """None if the pool had no room."""


class BotMoves:
    def __init__(self, pool: SearchPool, thinking: Thinking, stand_in: Bot, clock: Clock) -> None:
        self._pool = pool
        self._thinking = thinking
        self._stand_in = stand_in
        self._clock = clock
        # Seeded by the operating system, so it owes nothing to any shuffle seed.
        self._rng = Random()
        self._begun: TTLCache[str, dict[int, Search]] = TTLCache(PONDERED_TABLES, KEPT_SECONDS)
        """The searches for each table's current turn, by seat."""

    async def hint(self, knowledge: Knowledge) -> Move | None:
        """What would be played for this person if they were away."""
        return await self._choose(self._stand_in, knowledge, Haste.SOON)

    def forget_idle(self) -> None:
        self._begun.expire()

    def ponder(self, commit: Committed) -> None:
        """Begin the searches that this turn will need, so that they run during `botDelay`."""
        table = commit.snapshot.table
        if Bot.EXPERT not in map(BOT, table.seats):
            return
        experts = [number for number, seat in enumerate(table.seats) if seat.bot is Bot.EXPERT]
        self._pool.start()
        self._thinking.load()
        self._drop_outdated(table)
        turn = table.turn
        if turn is None or table.pause:
            return
        if turn.window_end is not None and offer_time(table) is not None:
            for seat in set(bots_with_an_offer(table)).intersection(experts):
                self._search(table, seat, turn.window_end - MARGIN)
        if table.to_act in experts and table.deal and not _is_forced(table, table.to_act):
            self._search(table, table.to_act, bot_turn_time(table) + _patience(table) - MARGIN)

    async def in_turn(self, table: Table, seat: int) -> Move:
        by = self._clock.now() + _patience(table)
        move = await self._move(table, seat, by, Haste.BETWEEN_CALLS)
        assert move is not None
        return move

    async def out_of_turn(self, table: Table, seat: int, *, hurry: bool) -> Move | None:
        assert table.turn is not None
        by = 0 if hurry else (table.turn.window_end or 0) - MARGIN
        move = await self._move(table, seat, by, Haste.AT_ONCE if hurry else Haste.SOON)
        return None if move is None or move.kind.in_turn else move

    async def _move(self, table: Table, seat: int, by: int, haste: Haste) -> Move | None:
        assert table.deal is not None
        knowledge, bot = table.deal.knowledge(seat), table.seats[seat].bot or self._stand_in
        if bot is not Bot.EXPERT:
            return await self._choose(bot, knowledge, haste)
        if _is_forced(table, seat):
            return await self._choose(Bot.STRONG, knowledge, haste)
        search = self._search(table, seat, by)
        if search and search.result and not search.result.done() and by > self._clock.now():
            await asyncio.wait([search.result], timeout=self._clock.seconds_until(by))
        outcome = _outcome(search)
        metrics.SEARCHES.labels(outcome).inc()
        if outcome == "searched" and search and search.result:
            # It waits in line as a forced move does, or its speed would show that it was a choice.
            return await self._think(search.result.result, haste)
        return await self._choose(Bot.STRONG, knowledge, haste)

    async def _choose(self, bot: Bot, knowledge: Knowledge, haste: Haste) -> Move | None:
        choice = partial(choose, bot, knowledge, self._rng)
        return await self._think(choice, haste) if bot is Bot.STRONG else choice()

    async def _think(self, choice: Callable[[], Move | None], haste: Haste) -> Move | None:
        if haste is not Haste.AT_ONCE:
            return await self._thinking.in_line(choice, gives_way=haste is Haste.BETWEEN_CALLS)
        await self._thinking.loaded()
        return choice()

    def _search(self, table: Table, seat: int, by: int) -> Search | None:
        """The search for this seat and turn. It begins now if there is none and there is time."""
        assert table.deal is not None
        knowledge = table.deal.knowledge(seat)
        searches = self._begun.get(table.settings.id) or {}
        search = searches.get(seat)
        if search and search.knowledge == knowledge:
            return search
        if by <= self._clock.now():
            return None
        standing = Standing.after(table.results, table.settings.deal_count)
        result = self._pool.search(knowledge, standing, self._clock.seconds_until(by))
        searches[seat] = Search(knowledge, result)
        self._begun[table.settings.id] = searches
        return searches[seat]

    def _drop_outdated(self, table: Table) -> None:
        searches = self._begun.get(table.settings.id) or {}
        for seat, (knowledge, result) in tuple(searches.items()):
            if not (table.turn and table.deal and table.deal.knowledge(seat) == knowledge):
                del searches[seat]
                if result:
                    result.cancel()


def _patience(table: Table) -> int:
    """A move that came late would show that the bot had a choice, so normally none may."""
    pace = (table.turn and table.turn.pace) or table.settings.timing
    hurried = pace.bot_delay < SHORTEST_BOT_DELAY_FOR_TOKENS
    return LONGEST_WAIT if hurried else 0


def _is_forced(table: Table, seat: int) -> bool:
    """A claim is never searched, so that no delay shows a chance that the bot lets go."""
    assert table.deal is not None
    choices = set(table.deal.knowledge(seat).legal_moves()) - {CLAIM_REDEAL}
    return seat == table.to_act and len(choices) == 1


def _outcome(search: Search | None) -> str:
    if search is None:
        return "late"
    if search.result is None:
        return "pool_full"
    if not search.result.done() or search.result.cancelled():
        return "late"
    error = search.result.exception()
    if error is None:
        return "searched"
    if isinstance(error, TimeoutError):
        return "late"
    if isinstance(error, Exception) and not isinstance(error, BrokenExecutor):
        report_error(error)
    return "worker_died"
