"""What the proto says about the service: its calls, their REST routes and their comments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

from google.api import annotations_pb2, field_behavior_pb2
from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.message import Message

from cardtable.wire.encoding.field_types import require_covered
from cardtable.wire.gen import service_pb2

# The stubs give each kind of descriptor two unrelated types, one for each protobuf back end.
Descriptor = Any

SERVICE: Descriptor = service_pb2.DESCRIPTOR.services_by_name["CardTableService"]


@dataclass(frozen=True)
class HttpRule:
    method: str
    path: str
    """With the proto's field names, as in /v1/tables/{table_id}."""
    has_body: bool


@dataclass(frozen=True)
class Rpc:
    name: str
    request: type[Message]
    response: type[Message]
    client_streams: bool
    server_streams: bool
    http: HttpRule | None
    only_reads: bool
    """The proto marks it NO_SIDE_EFFECTS."""


def _http_rule(method: Descriptor) -> HttpRule | None:
    rule = method.GetOptions().Extensions[annotations_pb2.http]
    verb = rule.WhichOneof("pattern")
    return HttpRule(verb.upper(), getattr(rule, verb), bool(rule.body)) if verb else None


RPCS = tuple(
    Rpc(
        method.name,
        message_factory.GetMessageClass(method.input_type),
        message_factory.GetMessageClass(method.output_type),
        method.client_streaming,
        method.server_streaming,
        _http_rule(method),
        method.GetOptions().idempotency_level == descriptor_pb2.MethodOptions.NO_SIDE_EFFECTS,
    )
    for method in SERVICE.methods
)

for _method in SERVICE.methods:
    require_covered(_method.input_type)
    require_covered(_method.output_type)


def is_required(field: Descriptor) -> bool:
    behaviors = field.GetOptions().Extensions[field_behavior_pb2.field_behavior]
    return field_behavior_pb2.REQUIRED in behaviors


def is_always_written(field: Descriptor) -> bool:
    """In a reply's JSON. A list that is marked optional is only for those who asked for it."""
    behaviors = field.GetOptions().Extensions[field_behavior_pb2.field_behavior]
    return not field.has_presence and field_behavior_pb2.OPTIONAL not in behaviors


def is_map(field: Descriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def enum_prefix(enum: Descriptor) -> str:
    """What every value's name starts with, such as "GAME_"."""
    return str(enum.values[0].name).removesuffix("UNSPECIFIED")


def comment(full_name: str) -> str:
    """The comment above a definition, a paragraph a line. An enum value is named under its enum."""
    return _comments()[full_name]


_PARTS = {
    "FileDescriptorProto": ("message_type", "enum_type", "service"),
    "DescriptorProto": ("field", "nested_type", "enum_type"),
    "EnumDescriptorProto": ("value",),
    "ServiceDescriptorProto": ("method",),
}


def _definitions(
    node: Any, name: str, path: Sequence[int]
) -> Iterator[tuple[tuple[int, ...], str]]:
    """Each definition's path, as source info gives it, and its full name."""
    yield tuple(path), name
    for part in _PARTS.get(node.DESCRIPTOR.name, ()):
        number = node.DESCRIPTOR.fields_by_name[part].number
        for index, child in enumerate(getattr(node, part)):
            yield from _definitions(child, f"{name}.{child.name}", (*path, number, index))


@cache
def _comments() -> dict[str, str]:
    data = resources.files("cardtable.wire.gen").joinpath("api.binpb").read_bytes()
    comments = {}
    for file in descriptor_pb2.FileDescriptorSet.FromString(data).file:
        names = dict(_definitions(file, file.package, ()))
        for location in file.source_code_info.location:
            if name := names.get(tuple(location.path)):
                paragraphs = location.leading_comments.split("\n\n")
                comments[name] = "\n\n".join(" ".join(text.split()) for text in paragraphs)
    return comments
