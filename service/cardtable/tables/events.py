"""What happens at a table, whatever its game. Each game adds events of its own."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from cardtable.bots.levels import Bot
from cardtable.games.cards import Cards
from cardtable.games.game import DealResult, Event
from cardtable.games.moves import Move
from cardtable.games.seats import BySeat
from cardtable.tables.table import Ending, Shuffle


class Actor(Enum):
    PLAYER = auto()
    BOT = auto()
    CLOCK = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and each move hashes this.


class Proof(NamedTuple):
    shuffle: Shuffle
    hands: BySeat[Cards]


@dataclass(frozen=True, slots=True)
class TableCreated(Event):
    pass


@dataclass(frozen=True, slots=True)
class PlayerJoined(Event):
    seat: int
    player_id: str
    bot: Bot | None


@dataclass(frozen=True, slots=True)
class PlayerLeft(Event):
    seat: int


@dataclass(frozen=True, slots=True)
class AutopilotChanged(Event):
    seat: int
    enabled: bool


@dataclass(frozen=True, slots=True)
class ClockRestarted(Event):
    seat: int
    deadline: int


@dataclass(frozen=True, slots=True)
class Dealt(Event):
    deal_number: int
    first_seat: int
    commitment: str
    entropy: str
    stacked: bool
    first_seat_chosen: bool


@dataclass(frozen=True, slots=True)
class Moved(Event):
    seat: int
    move: Move
    actor: Actor
    via_portal: bool


@dataclass(frozen=True, slots=True)
class DealFinished(Event):
    deal_number: int
    result: DealResult
    proof: Proof


@dataclass(frozen=True, slots=True)
class TableEnded(Event):
    ending: Ending
    scores: BySeat[int]
    proof: Proof | None
