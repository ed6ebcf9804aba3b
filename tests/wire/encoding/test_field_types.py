"""Types that the API does not use yet: each works as `json_format` has it, or fails at import."""

import json
import math
from itertools import count

import jsonschema_rs
import pytest
from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    duration_pb2,
    json_format,
    message_factory,
    wrappers_pb2,
)

from cardtable.api.openapi.schemas import field_schema
from cardtable.errors import Refusal
from cardtable.wire.encoding.field_types import require_covered
from cardtable.wire.encoding.json_in import from_json
from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.encoding.pieces import Field

F = descriptor_pb2.FieldDescriptorProto
SAMPLES = {
    **dict.fromkeys(["INT32", "SINT32", "SFIXED32"], (-(2**31), 2**31 - 1)),
    **dict.fromkeys(["UINT32", "FIXED32"], (0, 2**32 - 1)),
    **dict.fromkeys(["INT64", "SINT64", "SFIXED64"], (-(2**63), 2**63 - 1)),
    **dict.fromkeys(["UINT64", "FIXED64"], (0, 2**64 - 1)),
    "BOOL": (False, True),
    "STRING": ("", "é"),
    "BYTES": (b"", b"\xfb\xff"),
    "FLOAT": (-math.inf, 1.5),
    "DOUBLE": (math.inf, 1e-300),
}
_numbers = count()


def message_with(kind, type_name=None):
    """A message with one such value, a list and a map of them, and a oneof."""
    package = f"sample{next(_numbers)}"
    typed = {"type": f"TYPE_{kind}", "type_name": type_name}
    key = "STRING" if kind in ("BYTES", "FLOAT", "DOUBLE", "MESSAGE") else kind
    entry = {
        "name": "MapEntry",
        "options": {"map_entry": True},
        "field": [F(name="key", number=1, type=f"TYPE_{key}"), F(name="value", number=2, **typed)],
    }
    fields = [
        F(name="one", number=1, **typed),
        F(name="list", number=2, label="LABEL_REPEATED", **typed),
        F(name="map", number=3, label="LABEL_REPEATED", type="TYPE_MESSAGE", type_name="MapEntry"),
        F(name="left", number=4, oneof_index=0, **typed),
        F(name="right", number=5, oneof_index=0, **typed),
    ]
    sample = {"field": fields, "nested_type": [entry], "oneof_decl": [{"name": "side"}]}
    file = descriptor_pb2.FileDescriptorProto(
        name=f"{package}.proto",
        package=package,
        syntax="proto3",
        dependency=[duration_pb2.DESCRIPTOR.name, wrappers_pb2.DESCRIPTOR.name],
        message_type=[{"name": "Sample", **sample}],
    )
    added = descriptor_pool.Default().AddSerializedFile(file.SerializeToString())
    return message_factory.GetMessageClass(added.message_types_by_name["Sample"]), SAMPLES[key]


def check(kind, keys, values):
    require_covered(kind.DESCRIPTOR)
    message = kind(one=values[1], list=values, map=dict(zip(keys, values, strict=True)))
    for each in (message, kind(), kind(left=values[0])):
        expected = json_format.MessageToDict(each, always_print_fields_with_no_presence=True)
        assert json.loads(to_json(each)) == expected
        assert from_json(kind, to_json(each)) == each
        for name, value in expected.items():
            jsonschema_rs.validate(field_schema(kind.DESCRIPTOR.fields_by_name[name]), value)


def test_every_scalar_has_a_sample():
    others = {"GROUP", "MESSAGE", "ENUM"}
    assert {name.removeprefix("TYPE_") for name, _ in F.Type.items()} == SAMPLES.keys() | others


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_scalar_is_written_read_and_described(kind):
    check(*message_with(kind), SAMPLES[kind])


def test_negative_durations_and_maps_of_messages():
    lengths = [duration_pb2.Duration(nanos=-5000), duration_pb2.Duration(seconds=-1, nanos=-1)]
    check(*message_with("MESSAGE", ".google.protobuf.Duration"), lengths)


@pytest.mark.parametrize(
    ("kind", "fields", "words"),
    [
        ("UINT32", {"one": -1}, "not negative"),
        ("INT64", {"one": str(2**63)}, "64 bits"),
        ("FLOAT", {"one": 1e39}, "no larger"),
        ("DOUBLE", {"one": 10**400}, "no larger"),
        ("BYTES", {"one": "é!"}, "base64"),
        ("INT32", {"map": {"1": 1, "01": 2}}, "twice"),
        ("BOOL", {"left": True, "right": False}, "not both"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(kind, fields, words):
    with pytest.raises(Refusal) as caught:
        from_json(message_with(kind)[0], json.dumps(fields).encode())
    assert words in caught.value.detail


@pytest.mark.parametrize("type_name", [".google.protobuf.Int32Value", "Sample"])
def test_what_is_not_covered_is_named(type_name):
    with pytest.raises(TypeError, match=r"Sample\.one"):
        require_covered(message_with("MESSAGE", type_name)[0].DESCRIPTOR)


@pytest.mark.parametrize(
    ("kind", "name"),
    [("SINT32", "one"), ("INT64", "one"), ("BYTES", "one"), ("INT32", "list"), ("STRING", "map")],
)
def test_a_field_that_would_be_miswritten_by_itself_is_refused(kind, name):
    with pytest.raises(TypeError, match=name):
        Field(message_with(kind)[0], name)
