"""A compact update that leaves a client with the wrong table is caught, in either encoding."""

import json

import pytest
from google.protobuf.json_format import ParseDict

from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.gen.session_pb2 import SessionUpdate
from tests.chaos.checks.compact import compare
from tests.chaos.checks.journal import Journal, Stream
from tests.chaos.transports.views import JsonViews, Views

BEFORE = {
    "cursor": "1-a",
    "serverTime": "2026-01-01T00:00:00Z",
    "toAct": 0,
    "seats": [{"cardCount": 1}],
    "you": {"hand": ["2C"], "legalMoves": [{"cards": ["2C"]}]},
}
AFTER = {
    "cursor": "2-b",
    "serverTime": "2026-01-01T00:00:09Z",
    "seats": [{}],
    "you": {"hand": ["2C"]},
}
CLEARED = {"toAct": "public", "seats.0.cardCount": "public", "you.legalMoves": "own"}


def stream(is_json, *messages):
    views = JsonViews() if is_json else Views()

    def as_sent(message):
        parsed = ParseDict(message, SessionUpdate())
        if not is_json:
            return parsed
        return json.loads(to_json(parsed)) if "table" in message else message | {"events": []}

    return Stream("a stream", 0, [views.after(as_sent(message)).update for message in messages])


@pytest.mark.parametrize("forgotten", [None, *CLEARED])
@pytest.mark.parametrize("is_json", [False, True])
def test_a_field_that_is_not_cleared_is_caught(is_json, forgotten):
    change = {"changes": {"cursor": "2-b"}, "cleared": [p for p in CLEARED if p != forgotten]}
    streams = [stream(is_json, {"table": BEFORE}, change), stream(is_json, {"table": AFTER})]
    count, faults = compare(Journal("t", 0, 0, streams=streams))
    assert count == 1
    wrong = [f"a stream, seat 0, rebuilt the {CLEARED.get(forgotten)} part wrongly at 2-b"]
    assert faults == (wrong if forgotten else [])
