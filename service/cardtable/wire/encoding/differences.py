"""What turns one message into another, by the rule for compact updates in docs/sessions.md."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

from google.protobuf.message import Message

from cardtable.wire.encoding.descriptors import is_map
from cardtable.wire.encoding.field_types import TIMESTAMP_TYPE
from cardtable.wire.encoding.pieces import Encoding, Field

_field: Callable[[Any, str], Field] = cache(Field)


class Difference(NamedTuple):
    pieces: tuple[bytes, ...] = ()
    """The fields to copy. JSON also has those that went back to zero, as in a whole message."""
    cleared: tuple[str, ...] = ()
    """The paths to clear first."""


def difference(encoding: Encoding, before: Message, after: Message) -> Difference:
    """Goes one level into the messages, and the lists of them, that both have."""
    pieces: list[bytes] = []
    cleared: list[str] = []
    replaced = []
    for field, old, new in _changed(before, after):
        path, kind = field.json_name, field.message_type
        if old is None or new is None or kind is None:
            replaced.append(field)
        elif kind.full_name == TIMESTAMP_TYPE or is_map(field) or _has_shrunk(field, old, new):
            # Cleared where it matters, so that a reader may replace these or merge them.
            replaced.append(field)
            if field.is_repeated or not new.nanos:
                cleared.append(path)
        elif field.is_repeated:
            items, paths = _within_items(encoding, _field(type(after), field.name), path, old, new)
            pieces.append(items)
            cleared += paths
        else:
            body, paths = _within(encoding, path, old, new)
            pieces.append(encoding.nested(_field(type(after), field.name), body))
            cleared += paths
        if new is None:
            cleared.append(path)
    if piece := _only(encoding, after, replaced):
        pieces.append(piece)
    return Difference(tuple(pieces), tuple(cleared))


def _within(encoding: Encoding, path: str, before: Any, after: Any) -> tuple[bytes, list[str]]:
    if before is None:
        return encoding.piece(after), []
    changed = _changed(before, after)
    cleared = [f"{path}.{field.json_name}" for field, _, new in changed if new is None]
    return _only(encoding, after, [field for field, _, _ in changed]), cleared


def _within_items(
    encoding: Encoding, field: Field, path: str, before: Iterable[Any], after: Iterable[Any]
) -> tuple[bytes, list[str]]:
    items, cleared, needed = [], [], 0
    for place, (old, new) in enumerate(zip_longest(before, after)):
        body = b""
        if old != new:
            body, paths = _within(encoding, f"{path}.{place}", old, new)
            cleared += paths
            needed = place + 1
        items.append(encoding.item(field, body))
    return encoding.repeated(field, items[:needed]), cleared


def _changed(before: Message, after: Message) -> list[tuple[Any, Any, Any]]:
    """Each field that differs, with its two values. One that is not set is None."""
    old, new = dict(before.ListFields()), dict(after.ListFields())
    pairs = ((field, old.get(field), new.get(field)) for field in old | new)
    return [(field, was, now) for field, was, now in pairs if was is None or was != now]


def _has_shrunk(field: Any, before: Any, after: Any) -> bool:
    return bool(field.is_repeated) and len(after) < len(before)


def _only(encoding: Encoding, message: Message, fields: list[Any]) -> bytes:
    if not fields:
        return b""
    values = {field.name: value for field, value in message.ListFields() if field in fields}
    names = tuple(sorted(field.name for field in fields))
    return encoding.piece(type(message)(**values), names)
