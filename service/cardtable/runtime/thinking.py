"""Asking bots for their moves."""

from random import Random

from cardtable.bots.levels import Bot, choose
from cardtable.games.game import Knowledge
from cardtable.games.moves import Move
from cardtable.runtime.snapshots import Snapshot


class Thinking:
    def __init__(self) -> None:
        # Seeded by the operating system, so it owes nothing to any deal's seed.
        self._rng = Random()

    def steady(self, knowledge: Knowledge) -> Move | None:
        return choose(Bot.STEADY, knowledge, self._rng)

    async def move(self, snapshot: Snapshot, seat: int, by: int | None = None) -> Move | None:
        """What the bot that plays the seat does. `by` is when an answer is needed at the latest."""
        table = snapshot.table
        assert table.deal is not None
        bot = table.seats[seat].played_by or Bot.STEADY
        return choose(bot, table.deal.knowledge(seat), self._rng)
