"""What only the WebSocket's JSON subprotocol has. tests/api/test_sessions.py has the rest."""

import json

import pytest

from tests.api.sessions import JsonSession, WebSocketSession, encoded
from tests.support.errors import refused
from tests.support.positions import king_lead
from tests.support.replica import api_key
from tests.support.tables import kinds


def test_it_is_chosen_from_among_others_and_no_other_is(replica, rest):
    table = king_lead(rest)
    with JsonSession(replica, subprotocols=["cardtable.v2.json", "cardtable.v1.json"]) as session:
        assert session.socket.subprotocol == "cardtable.v1.json"
        assert session.start(table, api_key())["table"]["id"] == table.id
    with WebSocketSession(replica, subprotocols=["cardtable.v1.json2"]) as session:
        assert session.socket.subprotocol is None
        assert session.start(table, api_key())["table"]["id"] == table.id


def test_an_update_is_the_same_as_in_binary_and_over_rest(replica, rest):
    table = king_lead(rest)
    with JsonSession(replica) as text, WebSocketSession(replica) as binary:
        views = [each.start(table, api_key(), playerId="ann")["table"] for each in (text, binary)]
    views.append(table.call(0, "GetTable")["table"])
    for view in views:
        del view["serverTime"]
    assert views[0] == views[1] == views[2]


def test_a_message_is_read_as_a_rest_body_is_and_may_come_in_fragments(replica, rest):
    table = king_lead(rest)
    start = {"table_id": table.id, "credential": api_key(), "player_id": "ann", "cursor": None}
    text = json.dumps({"start": start}, indent=2)
    with JsonSession(replica) as session:
        session.send_bytes([text[:5], text[5:9], text[9:]])
        session.send(move={"move": {"kind": "play", "cards": ["2c"]}, "request_id": "a"})
        assert kinds(session.answer("a")["events"]) == ["moved"]


@pytest.mark.parametrize(
    ("message", "reason", "code", "words"),
    [
        (encoded(start={}), "INVALID_REQUEST", 1003, "as text"),
        ("[object Object]", "INVALID_REQUEST", 4400, "not JSON"),
        ("", "INVALID_REQUEST", 4400, "must be start"),
        ('{"start": {"table": "x"}}', "INVALID_REQUEST", 4400, 'no field "table" in start'),
        ('{"start": {}, "move": {}}', "INVALID_REQUEST", 4400, "not both"),
        ('{"start": {"tableId": "\\ud800"}}', "INVALID_REQUEST", 4400, "start.tableId"),
        (json.dumps({"move": {"move": {"cards": ["2C"] * 99}}}), "INVALID_REQUEST", 4400, "100"),
        ("[" * 60_000, "REQUEST_TOO_LARGE", 1009, "nested"),
        ([" " * 40_000] * 2, "REQUEST_TOO_LARGE", 1009, "64 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_message_ends_the_session_and_is_explained(replica, message, reason, code, words):
    with JsonSession(replica) as session:
        session.send_bytes(message)
        with refused(reason) as caught:
            session.next()
        assert words in caught.value.detail
        assert session.close_frame == (code, reason)
