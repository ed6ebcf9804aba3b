"""What has changed in a table's view, apart from the hand and the times that go with the events."""

from functools import lru_cache

from cardtable.games.cards import Cards
from cardtable.wire.encoding.differences import Difference, difference
from cardtable.wire.encoding.pieces import BINARY, Encoding, Field
from cardtable.wire.games.registry import codec_of
from cardtable.wire.gen import table_pb2 as pb
from cardtable.wire.outbound.views import CURSOR, TURN_NUMBER, Views

TO_ACT = Field(pb.Table, "to_act")


def any_changes(encoding: Encoding, before: Views, after: Views) -> Difference:
    """In what everyone sees, but for `version` and `deadline`."""
    old, new = (pb.Table.FromString(views.public(BINARY)) for views in (before, after))
    for message in (old, new):
        message.ClearField("version")
        message.ClearField("deadline")
    return difference(encoding, old, new)


def move_changes(encoding: Encoding, before: Views, after: Views) -> Difference | None:
    """The same as `any_changes` but far cheaper, or None unless one deal runs in both."""
    old, new = before.table, after.table
    if not (old.deal and new.deal and old.turn and new.turn and before.settled is after.settled):
        return None
    if old.pause or new.pause or old.ending or new.ending:
        return None
    if old.rematch_table_id != new.rematch_table_id:
        return None
    if old.seats == new.seats:
        seats = _card_counts(encoding, _counts(old.deal.hands), _counts(new.deal.hands))
    else:
        seats = between(encoding, before.seats(BINARY), after.seats(BINARY))
    pieces, cleared = [*seats.pieces], [*seats.cleared]
    if before.cursor != after.cursor:
        pieces.append(encoding.text(CURSOR, str(after.cursor)))
    if old.turn_number != new.turn_number:
        pieces.append(encoding.count(TURN_NUMBER, new.turn_number))
    if (to_act := new.deal.board.to_act) != old.deal.board.to_act:
        assert to_act is not None
        pieces.append(encoding.count(TO_ACT, to_act))
    if old.turn.window_end is not None or new.turn.window_end is not None:
        window = difference(
            encoding, pb.Table(window=before.window()), pb.Table(window=after.window())
        )
        pieces += window.pieces
        cleared += window.cleared

    codec, fields = codec_of(new.settings.game), []
    was, now = before.board(), after.board()
    for name, part in now.items():
        if part is not (earlier := was.get(name)):
            binary = part[BINARY]
            if earlier is None or binary != earlier[BINARY]:
                fields.append(binary if encoding is BINARY else part[encoding])
                if not binary:
                    cleared.append(_path(codec.field, name))
    if was.keys() != now.keys():
        cleared += [_path(codec.field, name) for name in was if name not in now]
    if body := encoding.separator.join(fields):
        pieces.append(encoding.nested(codec.view_field, body))
    return Difference(tuple(pieces), tuple(cleared))


def between(encoding: Encoding, before: bytes, after: bytes) -> Difference:
    """Of two pieces of a Table, in binary."""
    if before == after:
        return Difference()
    return difference(encoding, pb.Table.FromString(before), pb.Table.FromString(after))


def _counts(hands: tuple[Cards, ...]) -> bytes:
    return bytes(map(int.bit_count, hands))


@lru_cache(maxsize=4096)
def _card_counts(encoding: Encoding, before: bytes, after: bytes) -> Difference:
    old, new = (
        pb.Table(seats=[pb.Seat(card_count=count) for count in counts])
        for counts in (before, after)
    )
    return difference(encoding, old, new)


@lru_cache(maxsize=256)
def _path(game: str, name: str) -> str:
    view = pb.Table.DESCRIPTOR.fields_by_name[game]
    assert view.message_type is not None
    return f"{view.json_name}.{view.message_type.fields_by_name[name].json_name}"
