"""What is wrong with a record."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

from google.protobuf.message import Message

from cardtable.wire.encoding.json_out import converter


class Fault(Exception):
    """The record is not what the rules, or its own earlier events, would have made it."""

    def __init__(self, what: str, position: int = 0) -> None:
        super().__init__(what)
        self.position = position
        """How many events had been found sound."""


def difference(recorded: Message, replayed: Message) -> str | None:
    """The first field in which two messages differ, as a sentence."""
    if recorded == replayed:
        return None
    plain = converter(recorded.DESCRIPTOR)
    return next(_differences(plain(recorded), plain(replayed), ""), None)


def _differences(recorded: Any, replayed: Any, path: str) -> Iterator[str]:
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        for name in recorded | replayed:
            yield from _differences(recorded.get(name), replayed.get(name), f"{path}.{name}")
    elif _has_objects(recorded) and len(recorded) != len(replayed):
        yield f"{path[1:]} has {len(recorded)} entries, but the replay gives {len(replayed)}"
    elif _has_objects(recorded):
        for index, ours, theirs in zip(count(), recorded, replayed):
            yield from _differences(ours, theirs, f"{path}[{index}]")
    elif recorded != replayed:
        yield f"{path[1:]} is {_shown(recorded)}, but the replay gives {_shown(replayed)}"


def _has_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _shown(value: Any) -> str:
    text = "absent" if value is None else json.dumps(value)
    return text if len(text) <= 100 else f"{text[:97]}..."
