"""The JSON reader: what people write, what is refused, and arbitrary input."""

import codecs
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.errors import Reason, Refusal
from cardtable.wire.encoding.json_in import from_json, read_fields
from cardtable.wire.encoding.json_in_text import parse_query
from cardtable.wire.gen import king_pb2, table_pb2
from cardtable.wire.gen import service_pb2 as pb

CREATE = pb.CreateTableRequest


def read(kind, **fields):
    return from_json(kind, json.dumps(fields).encode())


def refusal(body, kind=CREATE):
    with pytest.raises(Refusal) as caught:
        from_json(kind, body if isinstance(body, bytes) else body.encode())
    return caught.value


@pytest.mark.parametrize(
    "text", ["GAME_KING", "KING", "king", " King ", "game-king", "KİNG", 1, "1", 1.0]
)
def test_spellings_of_a_game(text):
    assert read(CREATE, game=text).game == table_pb2.GAME_KING


@pytest.mark.parametrize("text", ["no-last-two", "No Last 2", "noLastTwo", "CONTRACT_NO_LAST_2"])
def test_spellings_of_a_contract(text):
    assert read(pb.DeclareContractRequest, contract=text).contract == king_pb2.CONTRACT_NO_LAST_TWO


@pytest.mark.parametrize("number", [3, 3.0, "3", "3.0", "+3", " 3", "03", "3e0"])
def test_spellings_of_a_number(number):
    assert read(CREATE, deal_count=number).deal_count == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_encodings(encoding):
    body = '{"displayName": "Rıfkı 🂡"}\r\n'.encode(encoding)
    assert from_json(pb.JoinTableRequest, body).display_name == "Rıfkı 🂡"


@pytest.mark.parametrize("body", [b"", b" \r\n", codecs.BOM_UTF8, b'{"seat": null}'])
def test_nothing_is_an_empty_request(body):
    assert from_json(pb.JoinTableRequest, body) == pb.JoinTableRequest()


def test_zero_is_not_absent():
    assert read(pb.JoinTableRequest, seat=0).HasField("seat")
    request = read(CREATE, kingRules={}, timing={"autoDeal": "0s"})
    assert request.HasField("king_rules")
    assert request.timing.HasField("auto_deal")


@pytest.mark.parametrize(
    ("body", "field", "words"),
    [
        ('{"gmae": "king"}', "gmae", "dealCount"),
        ('{"timing": {"turn": "1s"}}', "timing.turn", "turnTimeout"),
        ('{"seats": [{}, {"bot": "clever"}]}', "seats[1].bot", '"clever"'),
        ('{"game": "poker"}', "game", "GAME_SASAKKI"),
        ('{"game": 9}', "game", "not 9"),
        ('{"game": true}', "game", "not true"),
        ('{"game": "king", "game": "sasakki"}', "game", "twice"),
        ('{"dealCount": null, "deal_count": 2}', "dealCount", "twice"),
        ('{"labels": {"a": "1", "a": "2"}}', "labels.a", "twice"),
        ('{"labels": {"a": 1}}', "labels.a", "a string"),
        ('{"labels": {"\\ud83d": "x"}}', "labels", "surrogate"),
        ('{"requestId": "\\udc00"}', "requestId", "surrogate"),
        ('{"\\ud83d\\n": 1}', "\\ud83d\\n", "no field"),
        ('{"dealCount": 1.5}', "dealCount", "whole number"),
        ('{"dealCount": true}', "dealCount", "whole number"),
        ('{"dealCount": "٣"}', "dealCount", "whole number"),
        ('{"dealCount": 1e999}', "dealCount", "whole number"),
        ('{"dealCount": 2147483648}', "dealCount", "32 bits"),
        ('{"dealCount": NaN}', "body", "NaN"),
        pytest.param('{"dealCount": ' + "9" * 5000 + "}", "body", "digits", id="long number"),
        ('{"managed": "false"}', "managed", "true or false"),
        ('{"seats": {}}', "seats", "a list"),
        ('{"seats": [null]}', "seats[0]", "an object"),
        ('{"timing": {"botDelay": 1}}', "timing.botDelay", '"30s"'),
        ('{"timing": {"botDelay": "soon"}}', "timing.botDelay", '"0.5s"'),
        ('{"dealCount": "1.000"}', "dealCount", "no separators"),
        ('{"dealCount": "1,000"}', "dealCount", "no separators"),
        ("{“game”: “king”}", "body", "curly"),
        ("'{game:king}'", "body", "double quotes"),
        ("{game:king}", "body", "a shell"),
        ('{\\"game\\":1}', "body", "escaped once too often"),
        ('{"game": 1,\n}', "body", "comma"),
        ('{"game": 1 // King\n}', "body", "comments"),
        ('{"game":\xa01}', "body", "invisible"),
        ("game=king&dealCount=2", "body", "a form"),
        ('"{\\"game\\": 1}"', "body", "encoded twice"),
        pytest.param(gzip.compress(b"{}"), "body", "compressed", id="gzip"),
        ('{"requestId": "é"}'.encode("latin-1"), "body", "code page"),
        ("[]", "body", "object"),
        ("null", "body", "object"),
        ('{"game": "king",\n!}', "body", "line 2"),
        ("game=king", "body", "not JSON"),
        ("{} {}", "body", "not JSON"),
        (b'{"requestId": "\xfd"}', "body", "UTF-8"),
    ],
)
def test_a_refusal_names_the_field_and_the_cause(body, field, words):
    error = refusal(body)
    assert (error.reason, error.metadata) == (Reason.INVALID_REQUEST, {"field": field})
    assert words in error.detail


def test_json_is_at_most_32_deep():
    def nested(depth):
        return '{"seats":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

    assert refusal(nested(32)).reason is Reason.INVALID_REQUEST
    for body in [nested(33), nested(30_000), "[" * 60_000, nested(33).encode("utf-16")]:
        assert refusal(body).reason is Reason.REQUEST_TOO_LARGE


def test_only_nesting_counts_as_depth():
    assert len(read(CREATE, seats=[{}] * 40).seats) == 40
    assert read(CREATE, requestId='\\"' + "[{" * 40).request_id == '\\"' + "[{" * 40
    assert refusal('["' + "]" * 40 + '",' + "[" * 32).reason is Reason.REQUEST_TOO_LARGE


def query(text):
    return pb.ListTablesRequest(**read_fields(pb.ListTablesRequest.DESCRIPTOR, parse_query(text)))


@pytest.mark.parametrize(("text", "truth"), [(b"true", True), (b"False", False), (b"1", True)])
def test_a_switch_in_a_query_string(text, truth):
    assert read_fields(CREATE.DESCRIPTOR, parse_query(b"managed=" + text)) == {"managed": truth}


def test_a_query_string():
    expected = pb.ListTablesRequest(game="GAME_KING", page_size=7, player_id="a b&")
    assert query(b"game=king&page_size=7&playerId=a+b%26&status=&pageToken") == expected


@pytest.mark.parametrize(
    "text",
    [
        b"2030-01-31T18:00:00.5Z",
        b"2030-01-31T21:00:00.500%2B03:00",
        b"2030-01-31T21:00:00.5+03:00",
        b"2030-01-31%2017:00:00.5000000001-01:00",
    ],
)
def test_spellings_of_a_time(text):
    assert query(b"endedAfter=" + text).ended_after.ToJsonString() == "2030-01-31T18:00:00.500Z"


@pytest.mark.parametrize(
    ("text", "field"),
    [
        (b"endedAfter=2030-01-31T18:00:00", "endedAfter"),
        (b"endedAfter=2030-02-30T18:00:00Z", "endedAfter"),
        (b"endedAfter=0001-01-01T00:00:00%2B01:00", "endedAfter"),
        (b"game=king&game=king", "game"),
        (b"limit=3", "limit"),
        (b"playerId=%ff", "query"),
    ],
)
def test_a_bad_query_string(text, field):
    with pytest.raises(Refusal) as caught:
        query(text)
    assert caught.value.metadata == {"field": field}


NAMES = ["game", "seats", "bot", "dealCount", "timing", "botDelay", "labels", "managed", "playerId"]
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=6)
VALUES = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), ANY_TEXT, st.just("1s")),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(NAMES) | ANY_TEXT, inner, max_size=2)
    ),
    max_leaves=4,
)
BODIES = st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=2).map(json.dumps).map(str.encode)


@st.composite
def damaged(draw):
    body = b'{"game":"king","seats":[{"playerId":"a\\u00e9"}],"timing":{"botDelay":"1.5s"}}'
    start = draw(st.integers(0, len(body)))
    return body[:start] + draw(st.binary(max_size=4)) + body[start + draw(st.integers(0, 3)) :]


@settings(max_examples=600)
@given(BODIES | damaged() | st.binary())
def test_any_body_is_read_or_refused_in_words_that_can_be_sent(body):
    try:
        message, said = from_json(CREATE, body), ""
    except Refusal as error:
        message, said = CREATE(), error.detail + error.metadata["field"]
    assert CREATE.FromString(message.SerializeToString()) == message
    assert said.isprintable()
    assert len(said) < 1000
