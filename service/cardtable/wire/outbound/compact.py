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
FRESH = 250
"""How many milliseconds old `server_time` may be, so that an event's time can stand for it."""


class Public(Struct, frozen=True, gc=False):
    """What all the readers who take one step are sent."""

    fields: bytes
    cleared: tuple[str, ...]
    is_within_a_deal: bool
    rest: bytes
    """What follows the changes, for a reader who has nothing more to clear."""
    piece: bytes
    """All the update, for a reader whose own part has not changed."""


class Step(Struct, gc=False):
    """From one table to a later one. It refers to neither, so tables form no chain in memory."""

    start: tuple[int, int]
    """The serial of the views that the reader holds, and their `server_time`."""
    end: tuple[int, int]
    event_time: int | None
    encoded: dict[tuple[Encoding, bool], Public]


class Shown(Struct, gc=False):
    """What a reader holds after an update."""

    views: Views
    caller: Caller
    own: Own | None
    point: tuple[int, int]


class CompactUpdate(Update, kw_only=True):
    before: Shown
    own: Own | None
    step: Step

    def piece(self, encoding: Encoding) -> bytes:
        views, before, own = self.views, self.before, self.own
        # Whether events are sent with their proofs depends on nothing else about the reader.
        key = encoding, views.table.settings.hide_proofs and self.caller.has_api_key
        public = self.step.encoded.get(key)
        if public is None:
            public = self.step.encoded[key] = self._public(encoding)
        had = before.own
        if own == had and public.is_within_a_deal:
            return public.piece

        pieces = [public.fields] if public.fields else []
        cleared: tuple[str, ...] = ()
        if not public.is_within_a_deal:
            was, now = (
                before.views.restricted(BINARY, before.caller),
                views.restricted(BINARY, self.caller),
            )
            more, cleared = table_changes.between(encoding, was, now)
            pieces += more
        if own and had and own.hand == had.hand and own.seat == had.seat:
            if own.moves != had.moves:
                if moves := legal_moves(encoding, own.moves):
                    pieces.append(encoding.nested(YOU, moves))
                if not own.moves:
                    cleared += ("you.legalMoves",)
        else:
            if had:
                cleared += ("you",)  # Shorter than the path of whatever is empty.
            if own:
                pieces.append(views.you(encoding, own))
        changes = encoding.nested(CHANGES, encoding.separator.join(pieces))
        return changes + _cleared(encoding, public.cleared + cleared) + public.rest

    def _public(self, encoding: Encoding) -> Public:
        before, after, step = self.before.views, self.views, self.step
        of_a_move = table_changes.move_changes(encoding, before, after)
        pieces, cleared = of_a_move or table_changes.any_changes(encoding, before, after)

        # What the reader makes of these three from the events alone.
        version, time, deadline = before.table.version, step.start[1], before.table.deadline
        if step.event_time is not None:
            if deadline is not None:
                deadline += step.event_time - time
            version, time = after.table.version, step.event_time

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
        fields, rest = encoding.separator.join(pieces), self.after_table(encoding)
        piece = encoding.nested(CHANGES, fields) + _cleared(encoding, cleared) + rest
        return Public(fields, cleared, of_a_move is not None, rest, piece)


class Compactor:
    """Makes the updates of one stream. Each must reach the reader, in order."""

    __slots__ = ("_shown",)

    def __init__(self) -> None:
        self._shown: Shown | None = None

    def update(self, views: Views, caller: Caller, now: int, events: Events, reset: bool) -> Update:
        before, own = self._shown, views.own(caller)
        if before is None or reset:
            self._shown = Shown(views, caller, own, (views.serial, now))
            return Update(views, caller, now, events, reset)
        step: Step | None = views.latest_step
        if step is None or step.start != before.point or abs(now - step.end[1]) > FRESH:
            step = views.latest_step = _step(before, views, now, events)
        self._shown = Shown(views, caller, own, step.end)
        time = step.end[1]
        return CompactUpdate(views, caller, time, events, False, before=before, own=own, step=step)


def _step(before: Shown, views: Views, now: int, events: Events) -> Step:
    event_time = None
    if events:
        time = TableEvent.FromString(events[-1]).time
        event_time = time.seconds * 1000 + time.nanos // NANOS_IN_A_MILLISECOND
        if abs(now - event_time) <= FRESH:
            now = event_time
    return Step(before.point, (views.serial, now), event_time, {})


@lru_cache(maxsize=1024)
def _cleared(encoding: Encoding, paths: tuple[str, ...]) -> bytes:
    items = (encoding.text_item(CLEARED, path) for path in paths)
    return encoding.separator + encoding.repeated(CLEARED, items) if paths else b""
