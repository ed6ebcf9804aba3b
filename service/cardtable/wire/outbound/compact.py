"""Compact updates, which carry only what has changed since the reader's last."""

from functools import lru_cache

from msgspec import Struct

from cardtable.tables.callers import Caller
from cardtable.wire.encoding.pieces import BINARY, Encoding, Field
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.gen.service_pb2 import WatchTableResponse
from cardtable.wire.outbound import table_changes
from cardtable.wire.outbound.events import Events
from cardtable.wire.outbound.replies import Update
from cardtable.wire.outbound.seat_views import YOU, legal_moves
from cardtable.wire.outbound.views import DEADLINE, SERVER_TIME, VERSION, Own, Views
from cardtable.wire.values.times import NANOS_IN_A_MILLISECOND

CHANGES, CLEARED = Field(WatchTableResponse, "changes"), Field(WatchTableResponse, "cleared")
FRESH = 50
"""For this many milliseconds an event's time serves as `server_time`. A network adds as much."""


class Shown(Struct, gc=False):
    """What a reader holds after an update."""

    views: Views
    caller: Caller
    server_time: int
    own: Own | None


class Public(Struct, frozen=True, gc=False):
    """The part of an update that all who hold the same table are sent."""

    fields: bytes
    cleared: tuple[str, ...]
    is_within_a_deal: bool


class CompactUpdate(Update, kw_only=True):
    before: Shown
    own: Own | None
    event_time: int | None

    def piece(self, encoding: Encoding) -> bytes:
        views, before, own = self.views, self.before, self.own
        key = (encoding, before.views.serial, before.server_time, self.now, self.event_time)
        if views.compacted is None or views.compacted[0] != key:
            views.compacted = key, self._public(encoding)
        public: Public = views.compacted[1]
        pieces, cleared = [public.fields] if public.fields else [], public.cleared
        if not public.is_within_a_deal:
            more = table_changes.between(
                encoding,
                before.views.restricted(BINARY, before.caller),
                views.restricted(BINARY, self.caller),
            )
            pieces += more.pieces
            cleared += more.cleared
        if own != (had := before.own):
            if own and had and own.hand == had.hand and own.seat == had.seat:
                if moves := legal_moves(encoding, own.moves):
                    pieces.append(encoding.nested(YOU, moves))
                if not own.moves:
                    cleared += ("you.legalMoves",)
            else:
                if had:
                    cleared += ("you",)  # Shorter than the path of whatever is empty.
                if own:
                    pieces.append(views.you(encoding, own))
        piece = encoding.nested(CHANGES, encoding.separator.join(pieces))
        if cleared:
            piece += _cleared(encoding, cleared)
        return piece + self.after_table(encoding)

    def _public(self, encoding: Encoding) -> Public:
        before, after = self.before.views, self.views
        of_a_move = table_changes.move_changes(encoding, before, after)
        pieces, cleared = of_a_move or table_changes.any_changes(encoding, before, after)

        # What the reader makes of these three from the events alone.
        version, time = before.table.version, self.before.server_time
        deadline = before.table.deadline
        if self.event_time is not None:
            if deadline is not None:
                deadline += self.event_time - time
            version, time = after.table.version, self.event_time

        if version != after.table.version:
            pieces += (encoding.count(VERSION, after.table.version),)
        for field, path, held, true in (
            (SERVER_TIME, "serverTime", time, self.now),
            (DEADLINE, "deadline", deadline, after.table.deadline),
        ):
            if true != held:
                if true is not None:
                    pieces += (encoding.time(field, true),)
                # Merging a whole second would keep the old fraction.
                if true is None or (held is not None and true % 1000 == 0):
                    cleared += (path,)
        return Public(encoding.separator.join(pieces), cleared, of_a_move is not None)


class Compactor:
    """Makes the updates of one stream. Each must reach the reader, in order."""

    __slots__ = ("_shown",)

    def __init__(self) -> None:
        self._shown: Shown | None = None

    def update(self, views: Views, caller: Caller, now: int, events: Events, reset: bool) -> Update:
        before, own = self._shown, views.own(caller)
        if before is None or reset:
            self._shown = Shown(views, caller, now, own)
            return Update(views, caller, now, events, reset)
        event_time = _time_of(events[-1]) if events else None
        if event_time is not None and abs(now - event_time) <= FRESH:
            now = event_time
        self._shown = Shown(views, caller, now, own)
        return CompactUpdate(
            views, caller, now, events, False, before=before, own=own, event_time=event_time
        )


@lru_cache(maxsize=256)
def _time_of(event: bytes) -> int:
    time = TableEvent.FromString(event).time
    return time.seconds * 1000 + time.nanos // NANOS_IN_A_MILLISECOND


@lru_cache(maxsize=1024)
def _cleared(encoding: Encoding, paths: tuple[str, ...]) -> bytes:
    items = (encoding.text_item(CLEARED, path) for path in paths)
    return encoding.separator + encoding.repeated(CLEARED, items)
