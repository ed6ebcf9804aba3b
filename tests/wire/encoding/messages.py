"""Hypothesis strategies for any message of the API."""

from google.protobuf import message_factory
from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp
from hypothesis import strategies as st

from cardtable.wire.encoding.descriptors import is_map

_NANOS = st.sampled_from([0, 1, 1_000, 1_000_000, 120_000_000, 999_999_999])
_WELL_KNOWN = {
    "Duration": st.builds(Duration, seconds=st.integers(0, 10**10), nanos=_NANOS),
    "Timestamp": st.builds(
        Timestamp, seconds=st.integers(-62_135_596_800, 253_402_300_799), nanos=_NANOS
    ),
}
_TEXT = st.text(max_size=8)


def messages(descriptor):
    if descriptor.name in _WELL_KNOWN:
        return _WELL_KNOWN[descriptor.name]
    kind = message_factory.GetMessageClass(descriptor)
    fields = {field.name: _values(field) for field in descriptor.fields}
    return st.fixed_dictionaries({}, optional=fields).map(lambda given: kind(**given))


def _values(field):
    if is_map(field):
        return st.dictionaries(_TEXT, _TEXT, max_size=2)
    if field.message_type:
        one = messages(field.message_type)
    elif field.enum_type:
        one = st.sampled_from([value.number for value in field.enum_type.values])
    else:
        one = {
            field.TYPE_STRING: _TEXT,
            field.TYPE_BOOL: st.booleans(),
            field.TYPE_INT32: st.integers(-(2**31), 2**31 - 1),
        }[field.type]
    return st.lists(one, max_size=2) if field.is_repeated else one
