"""Join codes: short enough to read aloud, and hard enough to guess."""

import secrets

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commands.lobby.table_limits import player_name
from cardtable.runtime.commit.index_entries import join_code_list
from cardtable.store.keys import digest, shard_for
from cardtable.store.players.surveys import SurveyStore
from cardtable.tables.callers import Caller
from cardtable.wire.values.join_codes import ALPHABET, LENGTH

GUESSING_PERIOD = 60_000


def shard_of_code(tenant: str, code: str) -> int:
    return shard_for(join_code_list(tenant, code))


def new_join_code(tenant: str, shard: int) -> str:
    """A code that leads to this shard, where one commit can also make sure that it is free."""
    while True:
        code = "".join(secrets.choice(ALPHABET) for _ in range(LENGTH))
        if shard_of_code(tenant, code) == shard:
            return code


class Guesses:
    """Counts a player's wrong codes over all replicas."""

    def __init__(self, store: SurveyStore, most_a_minute: int) -> None:
        self._store = store
        self._most = most_a_minute

    async def require_one_left(self, caller: Caller) -> None:
        """Even for a right code, or the refusal would tell the wrong ones apart."""
        if not await self._count(caller, add=0):
            raise Refusal(
                Reason.RATE_LIMITED,
                f"A player may try {self._most} wrong join codes a minute: check it, and wait",
                limit="joinCodeGuesses",
            )

    async def count_wrong(self, caller: Caller) -> None:
        await self._count(caller, add=1)

    async def _count(self, caller: Caller, *, add: int) -> bool:
        name = digest("guesses", player_name(caller))
        return not self._most or await self._store.count(name, self._most, GUESSING_PERIOD, add)
