"""Requests other than moves, checked for form and turned into the tables' own terms."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cardtable.errors import invalid, quoted
from cardtable.games.seats import SEATS
from cardtable.tables.dealing import DealRequest
from cardtable.tables.directing.replacing import Replacement
from cardtable.tables.directing.updating import Update
from cardtable.tables.ending import Verdict
from cardtable.tables.people.presence import check_wait
from cardtable.tables.people.seating import Join
from cardtable.tables.settings import (
    CODE_TO_COME,
    MOST_LABELS,
    Labels,
    Settings,
    Timing,
    Visibility,
)
from cardtable.tables.table import Seat, Status
from cardtable.wire.games.registry import read_game, read_game_number
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.gen import table_pb2
from cardtable.wire.values.deals import read_boards, read_hands, read_seat
from cardtable.wire.values.enums import BOTS, STATUSES, VISIBILITIES
from cardtable.wire.values.text import read_ascii, read_display_name, read_note, read_player_id
from cardtable.wire.values.times import read_duration, read_timestamp
from cardtable.wire.values.webhook_events import read_webhook_events

HOUR = 3_600_000
DEFAULT_TOKEN_LIFE, LONGEST_TOKEN_LIFE = 4 * HOUR, 7 * 24 * HOUR
LONGEST_WINDOW, LONGEST_CLOCK, LONGEST_TURN = 10_000, 24 * HOUR, 14 * 24 * HOUR
LONGEST_LABEL_KEY, LONGEST_LABEL_VALUE = 63, 255
DEFAULT_PAGE_SIZE, MOST_TABLES_A_PAGE, MOST_EVENTS_A_PAGE = 50, 200, 1_000


class TokenRequest(NamedTuple):
    player_id: str
    display_name: str
    table_id: str
    life: int
    spectate: bool


class TableFilter(NamedTuple):
    game: int | None
    status: Status | None
    player_id: str | None
    ended_after: int | None
    label: tuple[str, str] | None = None
    """A key and its value."""


def read_token_request(request: pb.IssueTokenRequest) -> TokenRequest:
    player_id = read_player_id(request.player_id, "playerId")
    life = DEFAULT_TOKEN_LIFE
    if request.HasField("ttl"):
        life = read_duration(request.ttl, "ttl", LONGEST_TOKEN_LIFE)
        if not life:
            raise invalid("ttl", "ttl must be more than 0s")
    name = read_display_name(request.display_name)
    table_id = read_ascii(request.table_id, "tableId")
    if request.spectate and not table_id:
        raise invalid("tableId", "A spectator token is for one table: send tableId with spectate")
    return TokenRequest(player_id, name, table_id, life, request.spectate)


def read_settings(request: pb.CreateTableRequest) -> Settings:
    game = read_game(request)
    deal_count = min(len(request.boards), game.max_deal_count) or game.default_deal_count
    if request.HasField("deal_count"):
        deal_count = request.deal_count
    if not 1 <= deal_count <= game.max_deal_count:
        is_usual = game.max_deal_count == type(game)().max_deal_count
        where = game.name if is_usual else f"{game.name} with these house rules"
        raise invalid("dealCount", f"dealCount must be 1 to {game.max_deal_count} in {where}")
    visibility = Visibility.PRIVATE
    if request.visibility:
        visibility = VISIBILITIES.read(request.visibility, "visibility")
    timing, labels = _read_timing(request.timing), _read_labels(request.labels)
    settings = Settings(
        game,
        deal_count,
        timing,
        visibility,
        request.managed,
        request.hide_proofs,
        labels,
        boards=read_boards(request.boards, game, deal_count),
        join_code=CODE_TO_COME if request.with_join_code else "",
        webhook_events=read_webhook_events(request.webhook_events),
        track_presence=request.track_presence,
    )
    check_wait(settings)
    return settings


def read_seats(assignments: Sequence[pb.SeatAssignment]) -> list[Seat]:
    if len(assignments) > len(SEATS):
        raise invalid("seats", f"A table has four seats, and seats lists {len(assignments)}")
    seats: list[Seat] = []
    for number, given in enumerate(assignments):
        path = f"seats[{number}]"
        name = read_display_name(given.display_name, f"{path}.displayName")
        bot = BOTS.read(given.bot, f"{path}.bot") if given.HasField("bot") else None
        if given.player_id:
            read_player_id(given.player_id, f"{path}.playerId")
            if bot:
                raise invalid(path, f"{path} has both a playerId and a bot: give one")
            if any(seat.player_id == given.player_id for seat in seats):
                raise invalid(f"{path}.playerId", f"{quoted(given.player_id)} has two seats")
        elif given.display_name and not bot:
            raise invalid(f"{path}.playerId", f"{path} has a displayName but no playerId")
        seats.append(Seat(given.player_id, name, bot))
    return seats


def read_join(request: pb.JoinTableRequest) -> Join:
    if request.rejoin and request.HasField("bot"):
        raise invalid("rejoin", "Only a person can rejoin: leave out bot or rejoin")
    return Join(
        read_seat(request.seat, "seat") if request.HasField("seat") else None,
        read_display_name(request.display_name),
        BOTS.read(request.bot, "bot") if request.HasField("bot") else None,
        request.rejoin,
    )


def read_replacement(request: pb.ReplacePlayerRequest) -> Replacement:
    if not request.HasField("seat"):
        raise invalid("seat", "seat is not set: say whose seat it is, 0 to 3")
    bot = BOTS.read(request.bot, "bot") if request.HasField("bot") else None
    if bot and request.player_id:
        raise invalid("bot", "There is both a playerId and a bot: give one")
    player_id = "" if bot else read_player_id(request.player_id, "playerId")
    newcomer = Seat(player_id, read_display_name(request.display_name), bot)
    return Replacement(read_seat(request.seat, "seat"), newcomer)


def read_update(request: pb.UpdateTableRequest) -> Update:
    # It may remove every label, and set as many others.
    return Update(read_timing_fields(request.timing), _read_labels(request.labels, 2 * MOST_LABELS))


def read_verdict(request: pb.CloseTableRequest | table_pb2.TableResult) -> Verdict:
    winners: set[int] = set()
    for seat in request.winners:
        if seat in winners:
            raise invalid("winners", f"winners names seat {seat} twice")
        winners.add(read_seat(seat, f"winners[{len(winners)}]"))
    return Verdict(tuple(sorted(winners)), read_note(request.note))


def read_deal(request: pb.DealRequest) -> DealRequest:
    return DealRequest(
        read_ascii(request.entropy, "entropy"),
        request.turn_number if request.HasField("turn_number") else None,
        read_hands(request.hands) if request.hands else None,
        read_seat(request.first_seat, "firstSeat") if request.HasField("first_seat") else None,
    )


def read_enabled(request: pb.SetAutopilotRequest) -> bool:
    if not request.HasField("enabled"):
        raise invalid("enabled", "enabled is not set: send true or false")
    return request.enabled


def read_filter(request: pb.ListTablesRequest) -> TableFilter:
    ended = request.HasField("ended_after")
    return TableFilter(
        read_game_number(request.game).number if request.game else None,
        STATUSES.read(request.status, "status") if request.status else None,
        read_player_id(request.player_id, "playerId") if request.player_id else None,
        read_timestamp(request.ended_after, "endedAfter") if ended else None,
        _read_label(request.label) if request.label else None,
    )


def read_page_size(size: int, most: int) -> int:
    return min(read_count(size, "pageSize") or DEFAULT_PAGE_SIZE, most)


def read_count(count: int, field: str) -> int:
    if count < 0:
        raise invalid(field, f"{field} cannot be negative")
    return count


def read_deal_number(number: int) -> int:
    if number < 1:
        raise invalid("dealNumber", "dealNumber must be 1 or more: deals count from 1")
    return number


def _read_timing(timing: table_pb2.Timing) -> Timing:
    return Timing(**read_timing_fields(timing))


def read_timing_fields(timing: table_pb2.Timing) -> dict[str, int]:
    given = {}
    for field, length in timing.ListFields():
        most = LONGEST_WINDOW if field.name.endswith("_window") else LONGEST_CLOCK
        if field.name == "turn_timeout":
            most = LONGEST_TURN
        given[field.name] = read_duration(length, f"timing.{field.json_name}", most)
    return given


def _read_labels(labels: Mapping[str, str], most: int = MOST_LABELS) -> Labels:
    if len(labels) > most:
        raise invalid("labels", f"There are {len(labels)} labels, and the limit is {MOST_LABELS}")
    for key, value in labels.items():
        _check_label(key, value, "labels")
    return tuple(sorted(labels.items()))


def _read_label(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise invalid("label", f'label must be written key=value, and {quoted(text)} has no "="')
    _check_label(key, value, "label")
    return key, value


def _check_label(key: str, value: str, field: str) -> None:
    if not 1 <= len(key) <= LONGEST_LABEL_KEY:
        raise invalid(
            field, f"The label key {quoted(key)} must have 1 to {LONGEST_LABEL_KEY} characters"
        )
    if len(value) > LONGEST_LABEL_VALUE:
        raise invalid(field, f"The label {quoted(key)} has over {LONGEST_LABEL_VALUE} characters")
