"""Some of the fields of an API message, as a position's file has them, in the API's JSON terms."""

import json
from typing import Any, NamedTuple

from cardtable.errors import Refusal, quoted
from cardtable.seeding.nodes import Node, Place
from cardtable.seeding.notation import read_card_names
from cardtable.wire.encoding import json_in_values as values
from cardtable.wire.encoding.descriptors import Descriptor, is_map
from cardtable.wire.encoding.json_in import TIME_READERS
from cardtable.wire.encoding.json_out import converter

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Pattern(NamedTuple):
    place: Place
    value: "dict[str, Pattern] | list[Pattern] | str | int | None"
    """None for a field that is absent."""

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {name: part.plain() for name, part in self.value.items()}
        if isinstance(self.value, list):
            return [part.plain() for part in self.value]
        return self.value

    def check(self, found: Any, path: str) -> None:
        """A message may have more fields than the pattern names; a list must be as long."""
        wanted = self.value
        if isinstance(wanted, dict) and isinstance(found, dict):
            for name, part in wanted.items():
                part.check(found.get(name), f"{path}.{name}")
        elif isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
            for index, part in enumerate(wanted):
                part.check(found[index], f"{path}[{index}]")
        elif self.plain() != found:
            raise self.place.error(f"{path} is {_shown(found)}, not {_shown(self.plain())}")


def read_message(node: Node, message: Descriptor) -> Pattern:
    fields = {field.json_name: field for field in message.fields}
    given = node.fields(fields)
    return Pattern(node.place, {name: read_field(given[name], fields[name]) for name in given})


def read_field(node: Node, field: Descriptor) -> Pattern:
    if is_map(field):
        entries = {key.text(): Pattern(item.place, item.text()) for key, item in node.pairs()}
        return Pattern(node.place, entries)
    if field.name in ("cards", "hand") and isinstance(node.value, str):
        names = read_card_names(node, node.value)
        return Pattern(node.place, [Pattern(node.place, name) for name in names])
    if field.is_repeated:
        return Pattern(node.place, [_read_one(item, field) for item in node.items()])
    if field.has_presence and node.value == "absent":
        return Pattern(node.place, None)
    return _read_one(node, field)


def _read_one(node: Node, field: Descriptor) -> Pattern:
    if field.message_type and field.message_type.full_name not in TIME_READERS:
        return read_message(node, field.message_type)
    try:
        return Pattern(node.place, _scalar(node, field))
    except Refusal as refusal:
        raise node.error(refusal.detail) from None


def _scalar(node: Node, field: Descriptor) -> Any:
    text, name = node.text(), field.json_name
    if message := field.message_type:
        return converter(message)(TIME_READERS[message.full_name](text, name))
    if enum := field.enum_type:
        return enum.values_by_number[values.enum_reader(enum)(text, name)].name
    if field.type == field.TYPE_BOOL:
        if text.lower() not in _TRUTHS:
            raise node.error(f"{name} must be true or false, not {quoted(text)}")
        return _TRUTHS[text.lower()]
    if field.type == field.TYPE_INT32:
        return values.read_int32(text.removeprefix("+"), name)
    return " ".join(read_card_names(node, text)) if name in ("card", "cards", "hand") else text


def _shown(value: Any) -> str:
    return "absent" if value is None else json.dumps(value)
