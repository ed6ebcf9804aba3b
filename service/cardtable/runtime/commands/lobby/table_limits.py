"""How many tables a player with a token may be at, and may sit down at in a day."""

from collections.abc import Container

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.limits import Limits
from cardtable.runtime.commit import index_entries
from cardtable.store.keys import digest
from cardtable.store.players.surveys import Range, SurveyStore
from cardtable.tables.callers import Caller

DAY = 24 * 3_600_000


def player_name(caller: Caller) -> bytes:
    """Stands for the caller's player in fences, queues and counters."""
    return digest("player", caller.tenant, caller.require_player())


class TableLimits:
    def __init__(
        self, limits: Limits, portal_only_tenants: Container[str], store: SurveyStore
    ) -> None:
        self._most_unfinished = limits.player_tables
        self._most_a_day = limits.player_daily_tables
        self._portal_only_tenants = portal_only_tenants
        self._store = store

    def require_open_lobby(self, caller: Caller) -> None:
        if caller.tenant in self._portal_only_tenants:
            caller.require_portal("open a table or quick-join here")

    def unfinished_tables(self, caller: Caller) -> Range | None:
        """What a survey must count for this caller, if they have a limit."""
        if caller.is_portal or not self._most_unfinished:
            return None
        name = index_entries.unfinished_list(caller.tenant, caller.require_player())
        return Range(name, self._most_unfinished)

    def require_room(self, unfinished: int) -> None:
        if 0 < self._most_unfinished <= unfinished:
            raise Refusal(
                Reason.TOO_MANY_TABLES,
                f"A player may be at {self._most_unfinished} unfinished tables: "
                "finish or leave one",
                limit="playerTables",
            )

    async def count_for_today(self, caller: Caller) -> None:
        """Even a table that is left at once is stored for the whole retention."""
        if caller.is_portal or not self._most_a_day:
            return
        if not await self._store.count(player_name(caller), self._most_a_day, DAY):
            raise Refusal(
                Reason.TOO_MANY_TABLES,
                f"A player may open or join {self._most_a_day:,} tables a day: come back tomorrow",
                limit="playerDailyTables",
            )
