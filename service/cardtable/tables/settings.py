"""What is chosen when a table is created. Times and durations are in milliseconds."""

from enum import Enum, auto
from typing import TypeAlias

from msgspec import Struct

from cardtable.games.game import Game, WindowKind

Labels: TypeAlias = tuple[tuple[str, str], ...]
MOST_LABELS = 16

CODE_TO_COME = "?"
"""The join code in the settings of a table that has not been opened yet."""


class Visibility(Enum):
    PRIVATE = auto()
    UNLISTED = auto()
    PUBLIC = auto()


class Timing(Struct, frozen=True, gc=False):
    turn_timeout: int = 30_000
    interrupt_window: int = 2_000
    reveal_window: int = 5_000
    bot_delay: int = 1_000
    auto_deal: int | None = None
    bot_fill: int | None = None
    wait_for_players: int | None = None

    def window(self, kind: WindowKind | None) -> int:
        if kind is None:
            return 0
        return self.reveal_window if kind is WindowKind.REVEAL else self.interrupt_window


class Settings(Struct, frozen=True, gc=False):
    game: Game
    deal_count: int
    timing: Timing = Timing()
    visibility: Visibility = Visibility.PRIVATE
    managed: bool = False
    hide_proofs: bool = False
    labels: Labels = ()
    pool: str | None = None
    """The pool of a table that QuickJoin opened."""
    id: str = ""
    tenant: str = ""
    create_time: int = 0
    pool_terms: bytes = b""
    """A hash of the settings that QuickJoin was asked for, unless they were its defaults."""
    join_code: str = ""
    previous_table_id: str = ""
    boards: bytes = b""
    """Those still to be dealt, packed. They are secret, and an ended table has none."""
    track_presence: bool = False
    webhook_events: tuple[str, ...] = ()
    """The kinds of webhook to send, besides `table.ended`."""


FOREVER = 2**47
"""As a retention. It is over four thousand years, and needs no case of its own in Redis."""


class Lifetimes(Struct, frozen=True, gc=False):
    """The operator's limits."""

    idle_limit: int = 24 * 3_600_000
    retention: int = 7 * 24 * 3_600_000
    player_pause_limit: int = 30 * 24 * 3_600_000
