"""Our JSON reader and writer replace `json_format` for speed, so they must agree with it."""

import json

import pytest
from google.protobuf import json_format
from hypothesis import given, settings

from cardtable.wire.descriptors import RPCS
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.gen.error_pb2 import Problem
from cardtable.wire.json_in import from_json
from cardtable.wire.json_out import to_json
from tests.adapters.messages import messages

REQUESTS = [rpc.request for rpc in RPCS if rpc.http]
# Between them these hold every message that a reply can.
REPLIES = [pb.WatchTableResponse, pb.ListEventsResponse, pb.IssueTokenResponse, Problem]


@pytest.mark.parametrize("kind", REQUESTS, ids=lambda kind: kind.__name__)
def test_the_reader_reads_whatever_json_format_writes(kind):
    @settings(max_examples=20)
    @given(messages(kind.DESCRIPTOR))
    def check(message):
        for options in [
            {},
            {"always_print_fields_with_no_presence": True, "ensure_ascii": False},
            {"preserving_proto_field_name": True, "use_integers_for_enums": True},
        ]:
            text = json_format.MessageToJson(message, **options)
            assert from_json(kind, text.encode()) == message

    check()


@pytest.mark.parametrize("kind", REPLIES, ids=lambda kind: kind.__name__)
def test_the_writer_writes_what_json_format_does(kind):
    @settings(max_examples=50)
    @given(messages(kind.DESCRIPTOR))
    def check(message):
        expected = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
        assert json.loads(to_json(message)) == expected

    check()
