"""Nothing that a format or a replica lacks can hide in a stored table or an event."""

import zlib

import pytest
from google.protobuf import descriptor_pool

from cardtable.errors import Reason
from cardtable.wire import stored
from cardtable.wire.formats.schemas import NEWEST_FORMAT, Schema, outline_of
from cardtable.wire.games.registry import codec_of
from cardtable.wire.gen import king_pb2, stored_pb2, table_pb2
from tests.operations import dumps

UNKNOWN_FIELD = b"\xf8\x07\x01"  # Number 127.
KEYS, TABLES = dumps.read(dumps.RELEASED / "format-1.jsonl")


def values_of(kind):
    """What the released dump has under the keys of one kind, by the table's name."""
    names = {table["views"][0]["id"]: table["name"] for table in TABLES}
    lines = (line for line in KEYS if f":{kind}:" in line["key"])
    return {names[line["key"].rpartition(":")[2]]: dumps.words_of(line) for line in lines}


STATES = {name: words[words.index(b"state") + 1] for name, words in values_of("table").items()}
EVENTS = {name: [entry[8:] for entry in entries] for name, entries in values_of("log").items()}


def fits(name, outline):
    loaded = stored.load(STATES[name])
    schema = Schema(codec_of(loaded.table.settings.game), outline)
    return (
        schema.holds_table(STATES[name][stored.HEADER.size :])
        and schema.holds_lasting(loaded.lasting.whole)
        and all(map(schema.holds_event, EVENTS[name]))
    )


@pytest.mark.parametrize("name", STATES)
def test_what_the_release_stored_fits_format_1(name):
    assert stored.fits_its_format(stored.load(STATES[name]), STATES[name], EVENTS[name])


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("king mid-deal", "stored.Table.turn_number"),
        ("king ended", "stored.Lasting.end_time"),
        ("king mid-deal", "stored.Settings.labels"),
        ("king waiting", "stored.Seat.display_name"),
        ("king mid-deal", "stored.KingBetweenTricks.tricks"),
        ("sasakki mid-deal", "stored.SasakkiBoard.history"),
        ("king mid-deal", "v1.KingRules.must_raise_trump"),
        ("king mid-deal", "v1.KingResult.contract"),
        ("king mid-deal", "v1.TableEvent.trick_won"),
        ("king mid-deal", "v1.Dealt.entropy"),
        ("sasakki waiting", "v1.Game.GAME_SASAKKI"),
        ("king waiting", "v1.Visibility.VISIBILITY_PUBLIC"),
        ("king waiting", "v1.Bot.BOT_STEADY"),
        ("king ended", "v1.EndReason.END_REASON_COMPLETED"),
        ("sasakki ended", "v1.MoveKind.MOVE_KIND_PASS"),
    ],
)
def test_a_format_without_some_field_or_value_does_not_hold_a_table_that_uses_it(name, part):
    parent, _, member = f"cardtable.{part}".rpartition(".")
    pool = descriptor_pool.Default()
    if member.isupper():
        number = pool.FindEnumTypeByName(parent).values_by_name[member].number
    else:
        number = pool.FindFieldByName(f"{parent}.{member}").number
    outline = outline_of(1)
    assert fits(name, outline)
    assert not fits(name, outline | {parent: set(outline[parent]) - {number}})


def changed(message_type, data, path, change):
    """`path` is pairs of a field and the message that it holds. The last message is changed."""
    if not path:
        return data + UNKNOWN_FIELD if change is None else _with(message_type, data, change)
    (field, inner), *rest = path
    message = message_type.FromString(data)
    value = getattr(message, field)
    if isinstance(value, bytes):
        setattr(message, field, changed(inner, value, rest, change))
    else:
        value[0] = changed(inner, value[0], rest, change)
    return message.SerializeToString()


def _with(message_type, data, fields):
    return data + message_type(**fields).SerializeToString()


LASTING = [("lasting", stored_pb2.Lasting)]
SETTINGS = [*LASTING, ("settings", stored_pb2.Settings)]
SEAT = [*LASTING, ("seats", stored_pb2.Seat)]
SHEET = [*LASTING, ("sheet", stored_pb2.Sheet)]
RESULT = [*SHEET, ("results", table_pb2.DealResult)]
KING_BOARD = [("board", stored_pb2.KingBoard)]
BETWEEN_TRICKS = [*KING_BOARD, ("between_tricks", stored_pb2.KingBetweenTricks)]
SASAKKI_BOARD = [("board", stored_pb2.SasakkiBoard)]
FROM_A_LATER_RELEASE = {
    "a field of the table": ("king", [], None),
    "a lasting field": ("king", LASTING, None),
    "a setting": ("king", SETTINGS, None),
    "a house rule": ("king", [*SETTINGS, ("rules", king_pb2.KingRules)], None),
    "a field of a seat": ("king", SEAT, None),
    "a field of the sheet": ("king", SHEET, None),
    "a field of a result": ("king", RESULT, None),
    "a field of King's board": ("king", KING_BOARD, None),
    "a field between tricks": ("king", BETWEEN_TRICKS, None),
    "a field of Sasakki's board": ("sasakki", SASAKKI_BOARD, None),
    "a game": ("king", SETTINGS, {"game": 60}),
    "a visibility": ("king", SETTINGS, {"visibility": 60}),
    "a bot": ("king", SEAT, {"bot": 60}),
    "an ending": ("king", LASTING, {"end_reason": 60}),
    "a contract": ("king", BETWEEN_TRICKS, {"contract": 60}),
    "a contract on the sheet": ("king", RESULT, {"king": {"contract": 60}}),
    "a window": ("sasakki", SASAKKI_BOARD, {"window": 60}),
    "a kind of move": ("sasakki", SASAKKI_BOARD, {"history": [60 << 2]}),
}


@pytest.mark.parametrize("seen_before", [False, True])
@pytest.mark.parametrize("what", FROM_A_LATER_RELEASE)
def test_a_table_with_something_unknown_is_refused_and_not_cut_down(what, seen_before):
    game, path, change = FROM_A_LATER_RELEASE[what]
    state = STATES[f"{game} mid-deal"]
    body = changed(stored_pb2.Table, state[stored.HEADER.size :], path, change)
    with pytest.raises(stored.NewerTable) as caught:
        stored.load(
            stored.HEADER.pack(NEWEST_FORMAT, zlib.crc32(body)) + body,
            stored.load(state) if seen_before else None,
        )
    assert caught.value.reason is Reason.STORE_UNAVAILABLE
