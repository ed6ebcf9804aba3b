"""The file that `cardtable export` writes."""

import json
from collections import Counter
from typing import Any, NamedTuple

from cardtable.errors import Refusal, quoted
from cardtable.wire.encoding.descriptors import Descriptor, is_map
from cardtable.wire.encoding.json_in import read_fields
from cardtable.wire.encoding.json_in_text import likely_cause
from cardtable.wire.encoding.json_in_values import read_int32
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.gen.table_pb2 import Table

FORMAT = 1


class DamagedRecord(Exception):
    """The text is not a record that this version can read."""


class Record(NamedTuple):
    table: Table
    events: list[TableEvent]
    unknown_fields: list[str]
    """What a newer server wrote, and this version has left out."""


def write_record(table: dict[str, Any], events: list[dict[str, Any]]) -> str:
    """From the API's JSON. An event takes a line, all in ASCII, which no editor garbles."""
    public = {name: value for name, value in table.items() if name != "you"}
    shown = json.dumps(public, indent=2).replace("\n", "\n  ")
    lines = ",\n".join(f"    {json.dumps(event)}" for event in events)
    return f'{{\n  "format": {FORMAT},\n  "table": {shown},\n  "events": [\n{lines}\n  ]\n}}\n'


def read_record(text: str) -> Record:
    data = _parse(text)
    if not isinstance(data, dict) or "format" not in data:
        raise DamagedRecord('it has no "format" number, so `cardtable export` did not write it')
    try:
        number = read_int32(data["format"], "format")
    except Refusal as refusal:
        raise DamagedRecord(refusal.detail.removesuffix(".")) from None
    if number != FORMAT:
        advice = ": upgrade cardtable" if number > FORMAT else ""
        raise DamagedRecord(f"it has format {number}, and this version reads {FORMAT}{advice}")
    if not isinstance(data.get("events"), list):
        raise DamagedRecord('it has no list of "events"')
    unknown: set[str] = set()
    table = _message(Table, data.get("table"), "table", unknown)
    events = [
        _message(TableEvent, event, f"events[{index}]", unknown)
        for index, event in enumerate(data["events"])
    ]
    return Record(table, events, sorted(unknown))


def _parse(text: str) -> Any:
    if not text.strip():
        raise DamagedRecord("it is empty")
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise DamagedRecord(f"it breaks off at {place}") from None
        fault = error.msg.removesuffix(" at") + likely_cause(error)
        raise DamagedRecord(f"it is not JSON at {place}: {fault}") from None
    except (RecursionError, ValueError):
        raise DamagedRecord("its JSON is nested too deep, or has an enormous number") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated key, which would show a reader one value and the check another."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise DamagedRecord(f"one of its objects has {quoted(key)} twice")
    return fields


def _message(kind: Any, data: Any, path: str, unknown: set[str]) -> Any:
    if not isinstance(data, dict):
        raise DamagedRecord(f"{path} is missing, or is not an object")
    try:
        known = _known(data, kind.DESCRIPTOR, unknown)
        return kind(**read_fields(kind.DESCRIPTOR, known, f"{path}."))
    except Refusal as refusal:
        raise DamagedRecord(refusal.detail.removesuffix(".")) from None


def _known(data: Any, message: Descriptor, unknown: set[str]) -> Any:
    if not isinstance(data, dict):
        return data
    kept = {}
    for name, value in data.items():
        field = message.fields_by_camelcase_name.get(name) or message.fields_by_name.get(name)
        if field is None:
            unknown.add(name)
        elif field.message_type is None or is_map(field):
            kept[name] = value
        elif isinstance(value, list):
            kept[name] = [_known(item, field.message_type, unknown) for item in value]
        else:
            kept[name] = _known(value, field.message_type, unknown)
    return kept
