"""A body of thousands of values is refused after little work, and no valid one is refused."""

import json
import sys

import pytest

from cardtable.errors import Reason, Refusal
from cardtable.games.cards import NAMES
from cardtable.wire import requests
from cardtable.wire.encoding.json_in import from_json
from cardtable.wire.encoding.json_in_text import MAX_VALUES, parse_query
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.values.moves import MOVE_READERS

KEYS = {f"{number:x}": "" for number in range(6000)}
LONG = {
    "seats": (pb.CreateTableRequest, {"game": 1, "seats": [{}] * 21_000}, "seats"),
    "labels": (pb.CreateTableRequest, {"game": 1, "labels": KEYS}, "body"),
    "hands": (pb.DealRequest, {"hands": [{}] * 21_000}, "hands"),
    "a hand": (pb.DealRequest, {"hands": [{"cards": ["2c"] * 3000}] * 4}, "hands"),
    "cards": (pb.PlayRequest, {"cards": ["2c"] * 12_000}, "cards"),
}
READERS = {
    pb.CreateTableRequest: lambda m: (requests.read_settings(m), requests.read_seats(m.seats)),
    pb.DealRequest: requests.read_deal,
    pb.PlayRequest: MOVE_READERS["Play"],
}


def cheap_refusal(work):
    """Counts calls, since time would depend on the machine's load."""
    calls = []
    sys.setprofile(lambda frame, event, _: calls.append(event))
    try:
        with pytest.raises(Refusal) as caught:
            work()
    finally:
        sys.setprofile(None)
    assert calls.count("call") < 500
    assert caught.value.reason is Reason.INVALID_REQUEST
    return caught.value.metadata["field"]


@pytest.mark.parametrize(("kind", "fields", "field"), LONG.values(), ids=LONG)
def test_a_long_list_is_refused_unread(kind, fields, field):
    text, binary = json.dumps(fields, separators=(",", ":")), kind(**fields).SerializeToString()
    for body in (text.encode(), text.encode("utf-16")):
        assert cheap_refusal(lambda body=body: from_json(kind, body)) == field
    assert cheap_refusal(lambda: READERS[kind](kind.FromString(binary)))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(KEYS),
        '{"game":1' + ',"game":1' * 7000 + "}",
        '{"a":"\\\\","seats":[' + "{}," * 21_000,
        "[" + "[]," * 600 + "[" * 50_000,
        "[" + '"",' * 21_000 + "[" * 2000,
    ],
    ids=["unknown keys", "one key", "unfinished", "deep at the end", "deep after strings"],
)
def test_other_long_bodies(text):
    assert cheap_refusal(lambda: from_json(pb.CreateTableRequest, text.encode())) == "body"


def test_a_long_query_string():
    assert cheap_refusal(lambda: parse_query(b"a&" * 30_000)) == "query"
    assert parse_query(b"&" * 30_000 + b"game=1") == {"game": "1"}


def test_the_fullest_valid_requests_are_well_within_the_limit():
    def every(message, value):
        return {field.json_name: value for field in message.fields}

    parts = pb.CreateTableRequest.DESCRIPTOR.fields_by_name
    create = every(pb.CreateTableRequest.DESCRIPTOR, None) | {
        "seats": [every(parts["seats"].message_type, None)] * 4,
        "labels": {f"{number}": "" for number in range(requests.MOST_LABELS)},
        **{
            field.json_name: every(field.message_type, None)
            for name, field in parts.items()
            if name == "timing" or name.endswith("_rules")
        },
    }
    deal = {"hands": [{"cards": NAMES[seat::4]} for seat in range(4)]}
    for fields in (create, deal):
        assert sum(map(json.dumps(fields).count, ",[{")) < MAX_VALUES / 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_punctuation_in_strings_and_spaces_between_them_do_not_count(encoding):
    labels = {f'{number}\\"{{': '\\",[{∀' * 42 + "\\" for number in range(16)}
    body = json.dumps({"labels": labels}, indent=500, ensure_ascii=False).encode(encoding)
    assert from_json(pb.CreateTableRequest, body).labels == labels
