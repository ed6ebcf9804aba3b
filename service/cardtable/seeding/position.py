"""A position, and the reading of its file. `docs/seeds.md` describes the format."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from cardtable.errors import Refusal
from cardtable.seeding.expectations import Expectations, read_expectations
from cardtable.seeding.nodes import Node, read_yaml
from cardtable.seeding.patterns import read_field
from cardtable.seeding.script import DealStep, MoveStep, Script
from cardtable.wire.encoding.descriptors import Descriptor
from cardtable.wire.encoding.json_in import read_fields
from cardtable.wire.gen.service_pb2 import CreateTableRequest
from cardtable.wire.requests import read_settings

# The table must stay in its position, and getting there must not wait on windows.
STILL = {"turnTimeout": "0s", "interruptWindow": "0s", "revealWindow": "0s"}
_SETTINGS: dict[str, Descriptor] = {
    field.json_name: field
    for field in CreateTableRequest.DESCRIPTOR.fields
    if field.name not in ("seats", "request_id")
}
_FIELDS = ("description", *_SETTINGS, "you", "earlier", "firstSeat", "hands", "moves", "expect")


class Position(NamedTuple):
    name: str
    description: str
    settings: CreateTableRequest
    """Without seats."""
    you: int
    """The seat from which the position is best seen."""
    steps: Sequence[DealStep | MoveStep]
    expectations: Expectations


def read_position(text: str, file: str) -> Position:
    """Raises `PositionError` for any mistake, illegal moves included."""
    root = read_yaml(text, file)
    given = root.fields(_FIELDS)
    nothing = Node(root.place, "")
    try:
        request = _read_request(given)
        settings = read_settings(request)
    except Refusal as refusal:
        raise _culprit(refusal, given, root).error(refusal.detail) from None

    script = Script(settings.game, settings.deal_count)
    if "earlier" in given:
        script.earlier_deals(given["earlier"])
    first = given.get("firstSeat")
    script.deal((first or root).place, given.get("hands"), first.number(0, 3) if first else None)
    for move in given.get("moves", nothing).items():
        script.move(move)
    return Position(
        name=PurePath(file).stem,
        description=" ".join(given.get("description", nothing).text().split()),
        settings=request,
        you=given["you"].number(0, 3) if "you" in given else script.to_act or 0,
        steps=script.steps,
        expectations=read_expectations(given.get("expect", nothing), script),
    )


def _read_request(given: dict[str, Node]) -> CreateTableRequest:
    fields = {n: read_field(given[n], _SETTINGS[n]).plain() for n in given if n in _SETTINGS}
    fields["timing"] = STILL | (fields.get("timing") or {})
    return CreateTableRequest(**read_fields(CreateTableRequest.DESCRIPTOR, fields))


def _culprit(refusal: Refusal, given: dict[str, Node], root: Node) -> Node:
    """The value that a refusal's field, such as "timing.revealWindow", names."""
    name, _, part = refusal.metadata.get("field", "").partition(".")
    node = given.get(name, root)
    if part and name == "timing":
        return node.fields([field.json_name for field in _SETTINGS[name].message_type.fields])[part]
    return node
