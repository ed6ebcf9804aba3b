"""The project's enums and the API's, matched by name."""

import re
from enum import Enum
from typing import Any, Generic, TypeVar

from cardtable.bots.levels import Bot
from cardtable.errors import invalid
from cardtable.games.cards import Suit, in_words
from cardtable.games.game import VoidCause, WindowKind
from cardtable.games.moves import Contract, MoveKind
from cardtable.tables.events import Actor
from cardtable.tables.settings import Visibility
from cardtable.tables.table import EndReason, Status
from cardtable.wire.gen import cards_pb2, event_pb2, move_pb2, table_pb2

E = TypeVar("E", bound=Enum)


class EnumCodec(Generic[E]):
    def __init__(self, members: type[E], descriptor: Any) -> None:
        self.descriptor = descriptor
        prefix = re.sub(r"(?<=.)(?=[A-Z])", "_", descriptor.name).upper()
        values = {m: descriptor.values_by_name[f"{prefix}_{m.name}"] for m in members}
        self._names = [value.name for value in values.values()]
        self._members = {value.number: member for member, value in values.items()}
        self._numbers = {member._name_: value.number for member, value in values.items()}

    def number(self, member: E | None) -> Any:
        """The API's number. None stays None, which leaves a protobuf field unset."""
        return None if member is None else self._numbers[member._name_]

    def member(self, number: int) -> E:
        return self._members[number]

    def optional(self, number: int) -> E | None:
        return self._members[number] if number else None

    def read(self, number: int, field: str) -> E:
        """The member that a request names."""
        if number in self._members:
            return self._members[number]
        found = f"{field} has the unknown value {number}" if number else f"{field} is not set"
        raise invalid(field, f"{found}: use {in_words(self._names, 'or')}")


ACTORS = EnumCodec(Actor, event_pb2.Actor.DESCRIPTOR)
BOTS = EnumCodec(Bot, table_pb2.Bot.DESCRIPTOR)
CONTRACTS = EnumCodec(Contract, move_pb2.Move.DESCRIPTOR.fields_by_name["contract"].enum_type)
END_REASONS = EnumCodec(EndReason, table_pb2.EndReason.DESCRIPTOR)
MOVE_KINDS = EnumCodec(MoveKind, move_pb2.MoveKind.DESCRIPTOR)
STATUSES = EnumCodec(Status, table_pb2.TableStatus.DESCRIPTOR)
SUITS = EnumCodec(Suit, cards_pb2.Suit.DESCRIPTOR)
VISIBILITIES = EnumCodec(Visibility, table_pb2.Visibility.DESCRIPTOR)
VOID_CAUSES = EnumCodec(
    VoidCause, event_pb2.DealVoided.DESCRIPTOR.fields_by_name["cause"].enum_type
)
WINDOW_KINDS = EnumCodec(WindowKind, table_pb2.WindowKind.DESCRIPTOR)
