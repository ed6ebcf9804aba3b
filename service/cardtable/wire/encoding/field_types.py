"""The types of field that the JSON reader, the JSON writer and the OpenAPI schemas all cover.

These are every scalar, enums, messages, lists, maps, oneofs, Timestamp and Duration. A proto that
uses anything else fails when it is imported, and not in the first call that meets the field.
"""

from typing import Any, NamedTuple

from google.protobuf.descriptor import FieldDescriptor as F

DURATION_TYPE, TIMESTAMP_TYPE = "google.protobuf.Duration", "google.protobuf.Timestamp"


class Integer(NamedTuple):
    bits: int
    signed: bool

    @property
    def values(self) -> range:
        least = -(1 << self.bits - 1) if self.signed else 0
        return range(least, least + (1 << self.bits))

    @property
    def is_quoted(self) -> bool:
        """JavaScript would round a 64-bit number, so ProtoJSON writes it as a string."""
        return self.bits == 64


INTEGERS: dict[int, Integer] = {
    **dict.fromkeys((F.TYPE_INT32, F.TYPE_SINT32, F.TYPE_SFIXED32), Integer(32, signed=True)),
    **dict.fromkeys((F.TYPE_UINT32, F.TYPE_FIXED32), Integer(32, signed=False)),
    **dict.fromkeys((F.TYPE_INT64, F.TYPE_SINT64, F.TYPE_SFIXED64), Integer(64, signed=True)),
    **dict.fromkeys((F.TYPE_UINT64, F.TYPE_FIXED64), Integer(64, signed=False)),
}


def require_covered(message: Any, within: tuple[str, ...] = ()) -> None:
    """Raise a TypeError that names the first field, at any depth, that is not covered."""
    within += (message.full_name,)
    for field in message.fields:
        inner = field.message_type or field.enum_type
        if inner is None or inner.full_name in (DURATION_TYPE, TIMESTAMP_TYPE):
            continue
        if inner.file.package == "google.protobuf" or field.type == F.TYPE_GROUP:
            raise TypeError(f"{field.full_name}: the JSON code does not cover {inner.full_name}")
        if inner.full_name in within:
            raise TypeError(f"{field.full_name}: the JSON code covers no message that holds itself")
        if field.message_type:
            require_covered(inner, within)
