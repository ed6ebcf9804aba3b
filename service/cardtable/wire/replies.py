"""Replies, which an adapter asks for in the encoding that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Protocol

from google.protobuf.message import Message

from cardtable.tables.callers import Caller
from cardtable.wire.encodings import BINARY, JSON, Encoding, Field
from cardtable.wire.events import without_proof
from cardtable.wire.games import codec_of
from cardtable.wire.gen import event_pb2, session_pb2, table_pb2
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.views import Views

# Every reply that holds a table, or a table and events, gives them the same names and numbers.
TABLE, EVENTS = Field(pb.WatchTableResponse, "table"), Field(pb.WatchTableResponse, "events")
TABLES = Field(pb.ListTablesResponse, "tables")
PAGE_EVENTS = Field(pb.ListEventsResponse, "events")
SESSION_UPDATE = Field(session_pb2.SessionResponse, "update")


class Reply(Protocol):
    def binary(self) -> bytes: ...

    def json(self) -> bytes: ...


class PiecedReply:
    __slots__ = ()

    def pieces(self, encoding: Encoding) -> Sequence[bytes]:
        raise NotImplementedError

    def binary(self) -> bytes:
        return BINARY.join(self.pieces(BINARY))

    def json(self) -> bytes:
        return JSON.whole(JSON.join(self.pieces(JSON)))


@dataclass(slots=True)
class MessageReply(PiecedReply):
    message: Message

    def pieces(self, encoding: Encoding) -> Sequence[bytes]:
        return (encoding.piece(self.message),)


@dataclass(slots=True)
class TableReply(PiecedReply):
    views: Views
    caller: Caller
    now: int

    def pieces(self, encoding: Encoding) -> Sequence[bytes]:
        return (encoding.nested(TABLE, self.views.piece(encoding, self.caller, self.now)),)


@dataclass(slots=True)
class ChangeReply(PiecedReply):
    views: Views
    caller: Caller
    now: int
    events: Sequence[bytes]

    def pieces(self, encoding: Encoding) -> Sequence[bytes]:
        return (
            encoding.nested(TABLE, self.views.piece(encoding, self.caller, self.now)),
            encoding.repeated(EVENTS, _events(encoding, self.views, self.caller, self.events)),
        )


@dataclass(slots=True)
class OutsiderReply(ChangeReply):
    """Answers the repeated request of a player who may no longer see the table."""

    def pieces(self, encoding: Encoding) -> Sequence[bytes]:
        settings = self.views.table.settings
        table = table_pb2.Table(id=settings.id, game=codec_of(settings.game).number)
        return (
            encoding.nested(TABLE, encoding.piece(table)),
            encoding.repeated(EVENTS, _events(encoding, self.views, self.caller, self.events)),
        )


@dataclass(slots=True)
class Update(ChangeReply):
    """One message of a watch."""

    reset: bool

    @property
    def cursor(self) -> str:
        return str(self.views.cursor)

    def pieces(self, encoding: Encoding) -> Sequence[bytes]:
        return (*ChangeReply.pieces(self, encoding), _reset(encoding, self.reset))

    def in_session(self, request_ids: Sequence[str]) -> bytes:
        """As a SessionResponse that answers these moves."""
        update = self.binary()
        if request_ids:
            update += session_pb2.SessionUpdate(request_ids=request_ids).SerializeToString()
        return BINARY.nested(SESSION_UPDATE, update)


@dataclass(slots=True)
class TablePage(PiecedReply):
    tables: Sequence[Views]
    caller: Caller
    now: int
    next_page_token: str

    def pieces(self, encoding: Encoding) -> Sequence[bytes]:
        onlooker = self.caller._replace(player_id=None)
        tables = [views.piece(encoding, onlooker, self.now) for views in self.tables]
        rest = pb.ListTablesResponse(next_page_token=self.next_page_token)
        return encoding.repeated(TABLES, tables), encoding.piece(rest, ("next_page_token",))


@dataclass(slots=True)
class EventPage(PiecedReply):
    views: Views
    caller: Caller
    events: Sequence[bytes]

    def pieces(self, encoding: Encoding) -> Sequence[bytes]:
        events = _events(encoding, self.views, self.caller, self.events)
        rest = pb.ListEventsResponse(table_version=self.views.table.version)
        return encoding.repeated(PAGE_EVENTS, events), encoding.piece(rest, ("table_version",))


def _events(
    encoding: Encoding, views: Views, caller: Caller, events: Sequence[bytes]
) -> Sequence[bytes]:
    if views.table.settings.hide_proofs and not caller.is_portal:
        events = [without_proof(event) for event in events]
    return events if encoding is BINARY else [_recoded(encoding, event) for event in events]


@lru_cache(maxsize=1024)
def _recoded(encoding: Encoding, event: bytes) -> bytes:
    return encoding.piece(event_pb2.TableEvent.FromString(event))


@cache
def _reset(encoding: Encoding, reset: bool) -> bytes:
    return encoding.piece(pb.WatchTableResponse(reset=reset), ("reset",))
