"""Our JSON reader and writer replace `json_format` for speed, so they must agree with it."""

import json

import pytest
from google.protobuf import json_format
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.wire.encoding.descriptors import RPCS
from cardtable.wire.encoding.json_in import from_json
from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.encoding.pieces import BINARY, JSON, Field
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.gen.error_pb2 import Problem
from cardtable.wire.gen.table_pb2 import PlayerView, Table
from cardtable.wire.values.times import timestamp
from tests.wire.encoding.messages import messages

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


@settings(max_examples=200)
@given(
    st.integers(0, 2**31 - 1), st.text(max_size=5000), st.integers(0, 2**47), st.lists(st.text())
)
def test_fields_written_one_by_one_read_as_the_message_would(count, text, time, hand):
    expected = Table(version=count, cursor=text, deadline=timestamp(time), you={"hand": hand})
    version, cursor, deadline, you = (
        Field(Table, name) for name in ("version", "cursor", "deadline", "you")
    )
    cards = Field(PlayerView, "hand")

    def written(encoding):
        items = [encoding.text_item(cards, card) for card in hand]
        pieces = [
            encoding.count(version, count),
            encoding.text(cursor, text),
            encoding.time(deadline, time),
            encoding.nested(you, encoding.repeated(cards, items)),
        ]
        return encoding.separator.join(pieces)

    assert Table.FromString(written(BINARY)) == expected
    assert json_format.Parse(b"{%b}" % written(JSON), Table()) == expected
