"""Replies, which an adapter asks for in the encoding that it needs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from google.protobuf.message import Message
from msgspec import Struct
from msgspec.structs import replace

from cardtable.tables.callers import Caller
from cardtable.wire.encoding.pieces import BINARY, ENCODINGS, JSON, Encoding, Field
from cardtable.wire.gen import event_pb2, session_pb2
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.outbound.events import Events, without_proof
from cardtable.wire.outbound.views import Views

# Every reply that holds a table, or a table and events, gives them the same names and numbers.
TABLE, EVENTS = Field(pb.WatchTableResponse, "table"), Field(pb.WatchTableResponse, "events")
TABLES = Field(pb.ListTablesResponse, "tables")
PAGE_EVENTS = Field(pb.ListEventsResponse, "events")
SESSION_UPDATE = Field(session_pb2.SessionResponse, "update")
REQUEST_IDS = Field(session_pb2.SessionUpdate, "request_ids")
RESETS = {
    encoding: [
        encoding.piece(pb.WatchTableResponse(reset=flag), ("reset",)) for flag in (False, True)
    ]
    for encoding in ENCODINGS
}
FEW_EVENTS = 8


class Reply(Struct, gc=False):
    def piece(self, encoding: Encoding) -> bytes:
        """All the reply's fields."""
        raise NotImplementedError

    def binary(self) -> bytes:
        return self.piece(BINARY)

    def json(self) -> bytes:
        return whole(JSON, self.piece(JSON))


class MessageReply(Reply):
    message: Message

    def piece(self, encoding: Encoding) -> bytes:
        return encoding.piece(self.message)


class TableReply(Reply):
    views: Views
    caller: Caller
    now: int

    def piece(self, encoding: Encoding) -> bytes:
        return encoding.nested(TABLE, self.views.piece(encoding, self.caller, self.now))


class ChangeReply(Reply):
    views: Views
    caller: Caller
    now: int
    events: Events
    reset: bool | None = None
    """Only an update has this field."""

    def piece(self, encoding: Encoding) -> bytes:
        table = self.views.piece(encoding, self.caller, self.now)
        return encoding.nested(TABLE, table) + self.after_table(encoding)

    def after_table(self, encoding: Encoding) -> bytes:
        rest = _after_table if len(self.events) > FEW_EVENTS else _shared_after_table
        return rest(encoding, self.events, _hides_proofs(self.views, self.caller), self.reset)


class Update(ChangeReply):
    """One message of a watch."""

    @property
    def cursor(self) -> str:
        return str(self.views.cursor)

    def in_session(self, encoding: Encoding, request_ids: Sequence[str]) -> bytes:
        """As a SessionResponse that answers these moves."""
        update = self.piece(encoding)
        if encoding is not BINARY:
            answers = encoding.piece(
                session_pb2.SessionUpdate(request_ids=request_ids), ("request_ids",)
            )
            return whole(encoding, encoding.nested(SESSION_UPDATE, b"%b,%b" % (update, answers)))
        for request_id in request_ids:
            update += BINARY.text_item(REQUEST_IDS, request_id)
        return SESSION_UPDATE.heads[len(update)] + update


class Page(Reply):
    """A reply with a long list, whose items can be encoded a few at a time."""

    def items(self, encoding: Encoding) -> Iterator[bytes]:
        raise NotImplementedError

    def around(self, encoding: Encoding, items: Iterable[bytes]) -> bytes:
        """All the reply's fields, given its items."""
        raise NotImplementedError

    def piece(self, encoding: Encoding) -> bytes:
        return self.around(encoding, self.items(encoding))


class TablePage(Page):
    tables: Sequence[Views]
    caller: Caller
    now: int
    next_page_token: str

    def items(self, encoding: Encoding) -> Iterator[bytes]:
        onlooker = replace(self.caller, player_id=None)
        for views in self.tables:
            yield encoding.item(TABLES, views.piece(encoding, onlooker, self.now))

    def around(self, encoding: Encoding, items: Iterable[bytes]) -> bytes:
        rest = pb.ListTablesResponse(next_page_token=self.next_page_token)
        token = encoding.piece(rest, ("next_page_token",))
        return encoding.repeated(TABLES, items) + encoding.separator + token


class EventPage(Page):
    views: Views
    caller: Caller
    events: Events
    last_version: int | None = None
    """Of one deal's events, if only those were asked for."""

    def items(self, encoding: Encoding) -> Iterator[bytes]:
        hide_proofs = _hides_proofs(self.views, self.caller)
        return _event_items(encoding, PAGE_EVENTS, self.events, hide_proofs)

    def around(self, encoding: Encoding, items: Iterable[bytes]) -> bytes:
        rest = pb.ListEventsResponse(
            table_version=self.views.table.version, last_version=self.last_version
        )
        version = encoding.piece(rest, ("table_version", "last_version"))
        return encoding.repeated(PAGE_EVENTS, items) + encoding.separator + version


def whole(encoding: Encoding, fields: bytes) -> bytes:
    """A message to send, from all its fields."""
    return fields if encoding is BINARY else b"{%b}" % fields


def encoded(encoding: Encoding, message: Message) -> bytes:
    return whole(encoding, encoding.piece(message))


def _hides_proofs(views: Views, caller: Caller) -> bool:
    """From a read key too: in duplicate play, those hands are still in play at another table."""
    return views.table.settings.hide_proofs and not caller.has_api_key


def _after_table(
    encoding: Encoding, events: Events, hide_proofs: bool, reset: bool | None
) -> bytes:
    pieces = [b"", encoding.repeated(EVENTS, _event_items(encoding, EVENTS, events, hide_proofs))]
    if reset is not None:
        pieces.append(RESETS[encoding][reset])
    return encoding.separator.join(pieces)


def _event_items(
    encoding: Encoding, field: Field, events: Events, hide_proofs: bool
) -> Iterator[bytes]:
    for event in map(without_proof, events) if hide_proofs else events:
        if encoding is not BINARY:
            event = encoding.piece(event_pb2.TableEvent.FromString(event))
        yield encoding.item(field, event)


# The events of one move go to every watcher of its table.
_shared_after_table = lru_cache(maxsize=512)(_after_table)
