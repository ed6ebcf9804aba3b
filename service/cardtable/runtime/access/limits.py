"""How much one player, and all callers together, may ask of a replica."""

import math
from collections import Counter
from typing import NamedTuple

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.rate_limiter import RateLimiter
from cardtable.runtime.support import metrics
from cardtable.tables.callers import Caller

BURST_SECONDS = 3
REMEMBERED_PLAYERS = 200_000

# A player's rate counts work. Each of these costs a replica about as much as one plain call.
BYTES_A_CALL = 4096
TABLES_A_CALL = 10
EVENTS_A_CALL = 100
STEPS_A_CALL = 10
SUGGESTIONS_A_CALL = 2


class Limits(NamedTuple):
    """Zero means no limit."""

    player_rate: int = 20
    player_streams: int = 16
    player_tables: int = 20
    player_daily_tables: int = 500
    player_code_guesses: int = 10
    max_calls: int = 2_000
    max_streams: int = 20_000


class Admission:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._calls = 0
        """Calls under way, but for held moves, which cost nothing while they wait."""
        self._streams = 0
        self._player_streams: Counter[tuple[str, str | None]] = Counter()
        rate = limits.player_rate
        self._rate_limiter = RateLimiter(rate or math.inf, rate * BURST_SECONDS, REMEMBERED_PLAYERS)

    def admit(self, caller: Caller, size: int = 0) -> None:
        """Let in a call or a stream whose request has this many bytes, before it is parsed."""
        if self._limits.max_calls and self._calls >= self._limits.max_calls:
            raise _overloaded("calls")
        self.spend(caller, 1 + size // BYTES_A_CALL)

    def spend(self, caller: Caller, calls: int) -> None:
        """Pay for coming work that is worth this many calls, or be refused."""
        if caller.is_portal or not calls:
            return
        if not self._rate_limiter.spend((caller.tenant, caller.person), calls):
            raise Refusal(
                Reason.RATE_LIMITED,
                f"A player may make {self._limits.player_rate} calls a second, and a large request "
                "or page counts as several: slow down",
                limit="playerRate",
            )

    def owe(self, caller: Caller, calls: int) -> None:
        """Pay for work that is not to be refused. The player's next calls wait for it."""
        if not caller.is_portal:
            self._rate_limiter.owe((caller.tenant, caller.person), calls)

    def begin_call(self) -> None:
        self._calls += 1

    def end_call(self) -> None:
        self._calls -= 1

    def has_calls(self) -> bool:
        return self._calls > 0

    def forget_idle(self) -> None:
        self._rate_limiter.forget_idle()

    def open_stream(self, caller: Caller) -> None:
        limits = self._limits
        if limits.max_streams and self._streams >= limits.max_streams:
            raise _overloaded("streams")
        if not caller.is_portal:
            player = (caller.tenant, caller.person)
            if limits.player_streams and self._player_streams[player] >= limits.player_streams:
                raise Refusal(
                    Reason.RATE_LIMITED,
                    f"A player may have {limits.player_streams} streams open: close one",
                    limit="playerStreams",
                )
            self._player_streams[player] += 1
        self._streams += 1
        metrics.STREAMS.inc()

    def close_stream(self, caller: Caller) -> None:
        self._streams -= 1
        metrics.STREAMS.dec()
        if not caller.is_portal:
            player = (caller.tenant, caller.person)
            self._player_streams[player] -= 1
            if not self._player_streams[player]:
                del self._player_streams[player]


def _overloaded(what: str) -> Refusal:
    return Refusal(Reason.OVERLOADED, f"This replica has too many {what} open: try again shortly")
