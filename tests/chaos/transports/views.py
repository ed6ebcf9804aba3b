"""What a client makes of each update, in binary or in JSON, whole or compact."""

import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from cardtable.wire.gen.move_pb2 import Move
from cardtable.wire.gen.table_pb2 import Table
from cardtable_client._changes import rebuilt
from tests.chaos.checks.journal import Picture, Update
from tests.support.compact import rebuilt_json


class View(NamedTuple):
    update: Update
    turn_number: int
    deal_number: int
    legal_moves: Sequence
    has_ended: bool
    is_paused: bool


class Views:
    """For one connection. Compact updates are applied by the client library's own code."""

    def __init__(self):
        self._held = None

    def after(self, message):
        is_rebuilt = not message.HasField("table")
        table = self._held = rebuilt(self._held, message) if is_rebuilt else message.table
        return _view(table, message.events, message.reset, _picture(table, is_rebuilt))

    @staticmethod
    def of_reply(message):
        return _view(message.table, ())


class JsonViews:
    def __init__(self):
        self._held = None

    def after(self, message):
        table = self._held = rebuilt_json(self._held, message)
        picture = _json_picture(table, "table" not in message)
        return _json_view(table, message["events"], message.get("reset", False), picture)

    @staticmethod
    def of_reply(message):
        return _json_view(message["table"], ())


def _view(table, events, reset=False, picture=None):
    you = table.you
    update = Update(
        time.time(),
        sys.intern(table.cursor),
        table.version,
        reset,
        tuple([(event.version, event.SerializeToString()) for event in events]),
        you.seat if table.HasField("you") else None,
        sys.intern(" ".join(you.hand)),
        picture,
    )
    ended = table.HasField("result")
    return View(update, table.turn_number, table.deal_number, you.legal_moves, ended, table.paused)


def _json_view(table, events, reset=False, picture=None):
    you = table.get("you", {})
    update = Update(
        time.time(),
        sys.intern(table["cursor"]),
        table["version"],
        reset,
        tuple([(event["version"], msgspec.json.encode(event)) for event in events]),
        you.get("seat", 0) if "you" in table else None,
        sys.intern(" ".join(you.get("hand", ()))),
        picture,
    )
    moves = [
        Move(
            kind=move["kind"],
            cards=move.get("cards"),
            contract=move.get("contract"),
            trump_suit=move.get("trumpSuit"),
        )
        for move in you.get("legalMoves", ())
    ]
    return View(
        update,
        table.get("turnNumber", 0),
        table.get("dealNumber", 0),
        moves,
        "result" in table,
        table.get("paused", False),
    )


def _picture(table, is_rebuilt):
    public = Table()
    public.CopyFrom(table)
    for name in ("server_time", "you", "labels"):
        public.ClearField(name)
    own = table.you.SerializeToString(), frozenset(table.labels.items())
    return Picture(False, is_rebuilt, hash(public.SerializeToString()), hash(own))


def _json_picture(table, is_rebuilt):
    public = _without_defaults(table, _TABLE)
    del public["serverTime"]
    own = public.pop("you", None), public.pop("labels", None)
    hashes = (hash(msgspec.json.encode(part, order="sorted")) for part in (public, own))
    return Picture(True, is_rebuilt, *hashes)


def _fields(descriptor, *, with_inner=True):
    """For each JSON name, whether the field has presence, and the same of its own fields."""
    found = {}
    for field in descriptor.fields:
        inner = field.message_type
        is_object = inner and inner.file.package == "cardtable.v1" and field.name != "labels"
        parts = _fields(inner, with_inner=False) if is_object and with_inner else None
        found[field.json_name] = field.has_presence, parts
    return found


_TABLE = _fields(Table.DESCRIPTOR)


def _without_defaults(message, fields):
    """A whole table spells out a zero or an empty list, where a rebuilt one may lack the field."""
    kept = {}
    for name, value in message.items():
        has_presence, inner = fields[name]
        if inner and isinstance(value, list):
            kept[name] = [_without_defaults(item, inner) for item in value]
        else:
            kept[name] = _without_defaults(value, inner) if inner else value
        if not (value or has_presence):
            del kept[name]
    return kept
