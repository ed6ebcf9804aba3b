"""What happens at a table, whatever its game. Each game adds events of its own."""

from enum import Enum, auto
from typing import NamedTuple

from cardtable.bots.levels import Bot
from cardtable.games.cards import Cards
from cardtable.games.game import DealResult, Event, Void
from cardtable.games.moves import Move
from cardtable.games.seats import BySeat
from cardtable.tables.settings import Timing
from cardtable.tables.table import Ending, Shuffle


class Actor(Enum):
    PLAYER = auto()
    BOT = auto()
    CLOCK = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and each move hashes this.


class Proof(NamedTuple):
    shuffle: Shuffle
    hands: BySeat[Cards]


class TableCreated(Event, frozen=True):
    pass


class PlayerJoined(Event, frozen=True):
    seat: int
    player_id: str
    bot: Bot | None
    replaces: bool = False
    rejoined: bool = False


class PlayerLeft(Event, frozen=True):
    seat: int
    removed: bool = False


class PlayerRenamed(Event, frozen=True):
    seat: int


class AutopilotChanged(Event, frozen=True):
    seat: int
    enabled: bool


class TablePaused(Event, frozen=True):
    seat: int | None
    """None for the portal."""


class TableResumed(Event, frozen=True):
    pass


class TimingChanged(Event, frozen=True):
    timing: Timing


class ConnectionChanged(Event, frozen=True):
    seat: int
    connected: bool


class ClockRestarted(Event, frozen=True):
    seat: int
    deadline: int


class Reseeded(Event, frozen=True):
    next_commitment: str


class Dealt(Event, frozen=True):
    deal_number: int
    first_seat: int
    commitment: str
    entropy: str
    stacked: bool
    first_seat_chosen: bool


class Moved(Event, frozen=True):
    seat: int
    move: Move
    actor: Actor
    via_portal: bool


class DealFinished(Event, frozen=True):
    deal_number: int
    result: DealResult
    proof: Proof


class DealVoided(Event, frozen=True):
    deal_number: int
    void: Void
    proof: Proof


class TableEnded(Event, frozen=True):
    ending: Ending
    scores: BySeat[int]
    winners: list[int]
    proof: Proof | None
