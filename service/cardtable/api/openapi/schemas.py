"""JSON Schemas of the proto's messages and enums, as ProtoJSON writes them."""

import re
from collections.abc import Iterable
from typing import Any

from cardtable.api.openapi.examples import EXAMPLES
from cardtable.wire.encoding.descriptors import (
    RPCS,
    Descriptor,
    comment,
    is_always_written,
    is_map,
    is_required,
)
from cardtable.wire.encoding.field_types import INTEGERS
from cardtable.wire.encoding.json_in_times import DURATION

Json = dict[str, Any]

_WELL_KNOWN: dict[str, Json] = {
    "google.protobuf.Duration": {
        "type": "string",
        "pattern": f"^{DURATION.pattern}$",
        "examples": ["30s"],
    },
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
}


def camel(name: str) -> str:
    return re.sub(r"(?<=[a-z])_([a-z])", lambda match: match[1].upper(), name)


def described(full_name: str) -> str:
    """A definition's comment, with the fields that it mentions under their JSON names."""
    return re.sub(r"`[a-z_.]+`", lambda match: camel(match[0]), comment(full_name))


def reference(definition: Descriptor) -> Json:
    return {"$ref": f"#/components/schemas/{definition.name}"}


def open_enum(names: list[str]) -> Json:
    """Text with some known values. A client made from `enum` would fail on a later one.

    So would some that are made from `anyOf` an enum and a string, which generators may simplify.
    """
    return {"type": "string", "x-extensible-enum": names, "examples": names[:1]}


def field_schema(field: Descriptor) -> Json:
    if field.name == "changes":  # Any of a Table's fields, where a whole one requires most.
        return {"type": "object", "additionalProperties": True}
    if is_map(field):
        value = field.message_type.fields_by_name["value"]
        return {"type": "object", "additionalProperties": field_schema(value)}
    if enum := field.enum_type:
        one = open_enum(_names(enum))
    elif definition := field.message_type:
        one = dict(_WELL_KNOWN.get(definition.full_name) or reference(definition))
    elif integer := INTEGERS.get(field.type):
        name = f"{'' if integer.signed else 'u'}int{integer.bits}"
        one = {"type": "string" if integer.is_quoted else "integer", "format": name}
    else:
        # Infinity and NaN are written as strings.
        others: dict[int, Json] = {
            field.TYPE_STRING: {"type": "string"},
            field.TYPE_BOOL: {"type": "boolean"},
            field.TYPE_BYTES: {"type": "string", "contentEncoding": "base64"},
            field.TYPE_FLOAT: {"type": ["number", "string"], "format": "float"},
            field.TYPE_DOUBLE: {"type": ["number", "string"], "format": "double"},
        }
        one = others[field.type]
    return {"type": "array", "items": one} if field.is_repeated else one


def schemas(roots: Iterable[Descriptor]) -> Json:
    """The schemas of these messages and of all that they refer to, by name."""
    routed = [(rpc.request.DESCRIPTOR, rpc.http) for rpc in RPCS if rpc.http]
    paths = {request.name: rule.path for request, rule in routed}
    inputs = _reachable(request for request, _ in routed)
    return {
        name: _message_schema(definition, name in inputs, paths.get(name, ""))
        if hasattr(definition, "fields")
        else _enum_schema(definition)
        for name, definition in sorted(_reachable(roots).items())
    }


def _reachable(roots: Iterable[Descriptor]) -> dict[str, Descriptor]:
    found = {}
    waiting = list(roots)
    while waiting:
        definition = waiting.pop()
        if definition.name not in found and definition.full_name not in _WELL_KNOWN:
            found[definition.name] = definition
            fields = [
                field.message_type.fields_by_name["value"] if is_map(field) else field
                for field in getattr(definition, "fields", ())
            ]
            waiting += filter(None, (field.message_type or field.enum_type for field in fields))
    return found


def _message_schema(message: Descriptor, is_input: bool, path: str) -> Json:
    fields = [field for field in message.fields if f"{{{field.name}}}" not in path]
    schema: Json = {
        "type": "object",
        "description": described(message.full_name),
        "properties": {
            field.json_name: {**field_schema(field), "description": _about(field)}
            for field in fields
        },
    }
    # A reply always has the fields without presence, even when they are zero or empty.
    required = [f for f in fields if (is_required(f) if is_input else is_always_written(f))]
    if required:
        schema["required"] = [field.json_name for field in required]
    if message.name in EXAMPLES:
        schema["examples"] = [EXAMPLES[message.name]]
    return schema


def _about(field: Descriptor) -> str:
    text = described(field.full_name)
    if enum := field.enum_type:
        return f"{text}\n\nThe schema `{enum.name}` has the values so far. More may come."
    return text


def _names(enum: Descriptor) -> list[str]:
    return [value.name for value in enum.values if value.number]


def _enum_schema(enum: Descriptor) -> Json:
    """No reply refers to it. It explains the values, and gives a generated client its constants."""
    names = _names(enum)
    lines = [f"- `{name}`: {described(f'{enum.full_name}.{name}')}" for name in names]
    description = "\n".join([described(enum.full_name), "", *lines])
    return {"type": "string", "description": description, "enum": names}
