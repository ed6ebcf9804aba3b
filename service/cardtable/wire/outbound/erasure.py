"""Taking a player's id and name out of what is stored as it was sent: events and webhooks."""

from collections.abc import Iterable, Sequence
from typing import Any

from google.protobuf.message import Message
from msgspec import json

from cardtable.tables.people.erasure import Erased
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.values.cursors import MARK_SIZE


def erased_entries(log: Sequence[bytes], erased: Erased) -> dict[int, bytes]:
    """The entries of a whole log that change, by version. Their marks stay, and so do cursors."""
    wanted, changed = erased.player_id.encode(), {}
    for version, entry in enumerate(log, 1):
        if wanted in entry or version == len(log):
            event = TableEvent.FromString(entry[MARK_SIZE:])
            if has_note := event.table_ended.result.HasField("note"):
                event.table_ended.result.ClearField("note")
            if _erase_in_message(event, erased) or has_note:
                changed[version] = entry[:MARK_SIZE] + event.SerializeToString()
    return changed


def erased_webhook(erased: Erased, body: bytes) -> bytes:
    document = json.decode(body)
    return without_note(json.encode(document)) if _erase_in_json(document, erased) else body


def without_note(body: bytes) -> bytes:
    document = json.decode(body)
    result = document["data"]["table"].get("result", {})
    return json.encode(document) if result.pop("note", None) else body


def players_who_joined(log: Iterable[bytes]) -> list[str]:
    return list(filter(None, (TableEvent.FromString(e).player_joined.player_id for e in log)))


def _erase_in_message(message: Message, erased: Erased) -> bool:
    """By the fields' names, so that a later kind of event needs nothing here."""
    found = False
    for field, value in message.ListFields():
        if field.name.endswith("player_id") and value == erased.player_id:
            setattr(message, field.name, erased.stand_in)
            found = True
        elif field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                found |= _erase_in_message(part, erased)
    return found


def _erase_in_json(value: Any, erased: Erased) -> bool:
    if isinstance(value, list):
        return any([_erase_in_json(item, erased) for item in value])  # noqa: C419 (each is changed)
    if not isinstance(value, dict):
        return False
    found = _erase_in_json([part for name, part in value.items() if name != "labels"], erased)
    if value.get("playerId") == erased.player_id:
        value["playerId"] = erased.stand_in
    elif value.get("reservedFor") == erased.player_id:
        del value["reservedFor"]
    else:
        return found
    if "displayName" in value:
        value["displayName"] = ""
    return True
