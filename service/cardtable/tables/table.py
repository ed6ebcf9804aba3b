"""The whole state of a table, secrets included."""

from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from cardtable.bots.levels import Bot
from cardtable.errors import Reason, Refusal
from cardtable.games.game import Deal, DealResult, Event
from cardtable.games.seats import BySeat, with_seat
from cardtable.tables.settings import FOREVER, Lifetimes, Settings

PLAYER_ID = attrgetter("player_id")


class Status(Enum):
    WAITING = auto()
    READY = auto()
    PLAYING = auto()
    FINISHED = auto()
    ABANDONED = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and each move hashes this.


class EndReason(Enum):
    COMPLETED = auto()
    ALL_LEFT = auto()
    IDLE = auto()
    CLOSED = auto()
    NO_SHOW = auto()


class Pause(Enum):
    BY_PORTAL = auto()
    BY_PLAYER = auto()


class Seat(Struct, frozen=True, gc=False):
    player_id: str = ""
    display_name: str = ""
    bot: Bot | None = None
    autopilot: bool = False
    left: bool = False
    bot_move_count: int = 0
    timeouts: int = 0
    """How many turn clocks have run out since the player last moved."""
    reserved_for: str | None = None
    """The player for whom an open seat is kept at a rematch."""
    removed: bool = False
    """They were banned or erased, so only the portal can give them the seat back."""
    connected: bool = False
    disconnections: int = 0

    @property
    def is_open(self) -> bool:
        return not self.player_id and self.bot is None

    @property
    def played_by_bot(self) -> bool:
        """Its own bot, or the stand-in for a person who is away."""
        return self.bot is not None or self.autopilot or self.left


class Shuffle(NamedTuple):
    seed: bytes = b""
    """Empty for a stacked deal."""
    entropy: str = ""


class Replaced(NamedTuple):
    """A person who lost their seat to someone else."""

    player: bytes
    """A hash of their id."""
    seat: int
    deal_number: int
    """The deal whose cards they saw, or 0 if none was being played."""


class Pace(NamedTuple):
    """The part of the timing that is still used after a turn has begun."""

    turn_timeout: int
    bot_delay: int


class Turn(Struct, frozen=True, gc=False):
    start: int
    window_end: int | None = None
    deadline: int | None = None
    bots_declined: bool = False
    """The bots have let this turn's interrupt or reveal go by."""
    pace: Pace | None = None
    """What the turn began with, if the table's timing has been changed since."""


class Ending(Struct, frozen=True, gc=False):
    time: int
    reason: EndReason
    winners: tuple[int, ...] = ()
    """Those that the portal named as it closed the table."""
    note: str = ""


class Table(Struct, frozen=True, gc=False):
    settings: Settings
    next_seed: bytes
    """The shuffle seed of the next deal."""
    seats: BySeat[Seat] = (Seat(),) * 4
    version: int = 0
    turn_number: int = 0
    results: tuple[DealResult, ...] = ()
    deal: Deal | None = None
    """The current deal, or the latest."""
    shuffle: Shuffle = Shuffle()
    turn: Turn | None = None
    """Present exactly while a deal is being played."""
    ready_time: int = 0
    """When the last seat was taken or the last deal ended, or the wait for players began."""
    expire_time: int = 0
    """When the table is abandoned as idle or, if it has ended, erased."""
    seat_changes: int = 0
    """How many seat and autopilot changes there have been, unless they are counted by player."""
    seat_changes_by: tuple[tuple[bytes, int], ...] | None = None
    """Pairs of a hash of a player's id and their count, if the table counts by player."""
    ending: Ending | None = None
    rematch_table_id: str = ""
    amendments: int = 0
    """How often it has been changed since it ended, which tells the later of two copies."""
    pause: Pause | None = None
    resume_time: int = 0
    """When the latest pause ended."""
    replaced: tuple[Replaced, ...] = ()

    @property
    def status(self) -> Status:
        if self.turn:
            return Status.PLAYING
        if self.ending:
            completed = self.ending.reason is EndReason.COMPLETED
            return Status.FINISHED if completed else Status.ABANDONED
        return Status.WAITING if any(seat.is_open for seat in self.seats) else Status.READY

    @property
    def deal_number(self) -> int:
        unfinished = self.deal is not None and self.deal.board.result is None
        return len(self.results) + unfinished

    @property
    def to_act(self) -> int | None:
        return self.deal.board.to_act if self.turn and self.deal else None

    @property
    def deadline(self) -> int | None:
        """The turn clock, which runs only for people."""
        seat = self.to_act
        if self.turn is None or seat is None or self.pause or self.seats[seat].played_by_bot:
            return None
        return self.turn.deadline

    @property
    def next_deal_time(self) -> int | None:
        wait = self.settings.timing.auto_deal
        if wait is None or self.pause or self.status is not Status.READY or self.awaits_players:
            return None
        return self.ready_time + wait

    @property
    def is_everyone_here(self) -> bool:
        return all(seat.bot or seat.connected for seat in self.seats)

    @property
    def awaits_players(self) -> bool:
        """Whether `wait_for_players` is holding back the first deal."""
        waits = self.settings.timing.wait_for_players is not None
        return waits and self.deal is None and not self.is_everyone_here

    @property
    def waiting_since(self) -> int:
        """When the wait for its players began. It begins again after a pause."""
        return max(self.settings.create_time, self.resume_time)

    @property
    def people(self) -> list[str]:
        """The ids of those who have a seat and have not left it."""
        return [seat.player_id for seat in self.seats if seat.player_id and not seat.left]

    def seat_of(self, player_id: str | None) -> int | None:
        """The player's seat, unless they have left it. The empty id, a bot's, is nobody's."""
        if player_id:
            for number, seat in enumerate(self.seats):
                if seat.player_id == player_id and not seat.left:
                    return number
        return None

    def has_player(self, player_id: str | None) -> bool:
        return bool(player_id) and player_id in map(PLAYER_ID, self.seats)

    def expects(self, player_id: str | None) -> bool:
        """Whether a seat is reserved for the player."""
        return bool(player_id) and any(seat.reserved_for == player_id for seat in self.seats)

    def seating(self, number: int, seat: Seat) -> "Table":
        return replace(self, seats=with_seat(self.seats, number, seat))

    def require_unended(self) -> None:
        if self.ending:
            raise Refusal(Reason.TABLE_ENDED, "This table has ended: join or create another")

    def require_running(self) -> None:
        """Neither ended nor paused."""
        if self.ending or self.pause:
            self.require_unended()
            raise Refusal(Reason.TABLE_PAUSED, "This table is paused: wait until it is resumed")


class Change(Struct, frozen=True, gc=False):
    """What a command makes of a table. With no events it is stored, but nobody is told."""

    table: Table
    events: list[Event]
    is_play: bool = True
    """If not, its events do not extend the table's life."""

    def stamped(self, now: int, lifetimes: Lifetimes) -> Table:
        """The table as it is to be stored: its events counted, and its life extended by them."""
        table = self.table
        if not self.events:
            return table
        if not self.is_play:
            return replace(table, version=table.version + len(self.events))
        life = lifetimes.retention if table.ending else lifetimes.idle_limit
        if table.pause:
            by_portal = table.pause is Pause.BY_PORTAL
            life = FOREVER if by_portal else max(life, lifetimes.player_pause_limit)
        return replace(table, version=table.version + len(self.events), expire_time=now + life)
