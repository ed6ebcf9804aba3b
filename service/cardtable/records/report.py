"""What `cardtable verify` prints about a sound record."""

from collections.abc import Iterable, Iterator, Sequence

from cardtable.errors import quoted
from cardtable.games.cards import in_words
from cardtable.games.seats import SEATS
from cardtable.records.record import Record
from cardtable.records.replay import CheckedDeal
from cardtable.wire.games.registry import codec_of, read_game
from cardtable.wire.gen import table_pb2
from cardtable.wire.gen.event_pb2 import DealVoided, TableEvent
from cardtable.wire.values.enums import BOTS, END_REASONS, VOID_CAUSES

_ENDINGS = {
    "COMPLETED": "completed",
    "ALL_LEFT": "cut short when everyone had left",
    "IDLE": "cut short as idle",
    "CLOSED": "closed by the portal",
    "NO_SHOW": "called off when someone did not come",
}


def report(record: Record, deals: Sequence[CheckedDeal]) -> str:
    table = record.table
    moves = sum(event.HasField("moved") for event in record.events)
    shuffles = sum(deal.has_proof and not deal.dealt.stacked for deal in deals)
    gaps = list(_gaps(record, deals))
    checked = (
        f"{_count(len(record.events), 'event')}, {_count(moves, 'move')}, "
        f"{_count(shuffles, 'shuffle')} and the scores"
    )
    if gaps:
        verdict = [f"Nothing is wrong in what could be checked: {checked}.", "Not checked:"]
    else:
        verdict = [f"Verified: {checked}."]
    paragraphs = [
        [*_heading(table), *replacements(record.events)],
        _sheet(table),
        [*_voids(record), *_choices(deals), *verdict, *(f"- {gap}" for gap in gaps)],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def table_name(table: table_pb2.Table) -> str:
    return f"{read_game(table).name} table {quoted(table.id, 80)[1:-1]}"


def house_rules(table: table_pb2.Table) -> Iterator[str]:
    game = read_game(table)
    given = codec_of(game).rules(game).ListFields()
    if rules := [_rule(field.json_name, value) for field, value in given]:
        yield f"House rules: {', '.join(rules)}"


def occupant(seat: table_pb2.Seat) -> str:
    """Display names are left out because no event vouches for them."""
    bot = BOTS.optional(seat.bot)
    who = f"{bot.name.lower()} bot" if bot else seat.player_id or "open"
    return f"{who}{' (left)' if seat.left else ''}"


def _heading(table: table_pb2.Table) -> Iterator[str]:
    reason = END_REASONS.optional(table.result.end_reason)
    state = _ENDINGS[reason.name] if reason else "not yet ended"
    played = f"{len(table.deal_results)} of {_count(table.deal_count, 'deal')} played"
    yield f"{table_name(table)}: {state}, {played}"
    yield from house_rules(table)
    for number, seat in enumerate(table.seats):
        yield f"Seat {number}: {occupant(seat)}"


def replacements(events: Iterable[TableEvent]) -> Iterator[str]:
    for event in events:
        if (joined := event.player_joined).replaces:
            who = occupant(table_pb2.Seat(player_id=joined.player_id, bot=joined.bot or None))
            yield f"At event {event.version} the portal gave seat {joined.seat} to {who}."


def _sheet(table: table_pb2.Table) -> Iterator[str]:
    codec = codec_of(read_game(table))
    rows: list[tuple[str, str, Iterable[object]]] = [
        ("Deal", "", [f"Seat {seat}" for seat in SEATS]),
        *(
            (str(line.deal_number), codec.describe_result(codec.read_result(line)), line.scores)
            for line in table.deal_results
        ),
        ("", "Total", [seat.score for seat in table.seats]),
    ]
    width = max(len(label) for _, label, _ in rows)
    for number, label, scores in rows:
        yield f"{number:>4}  {label:{width}}" + "".join(f"{score!s:>8}" for score in scores)
    if winners := table.result.winners:
        is_awarded = table.result.end_reason == table_pb2.END_REASON_CLOSED
        how = "Awarded by the portal to" if is_awarded else "Won by"
        yield f"{how} {_numbered('seat', winners)}."
    if note := table.result.note:
        yield f"The portal's note: {quoted(note, len(note))}"


def _voids(record: Record) -> Iterator[str]:
    for event in record.events:
        if event.HasField("deal_voided"):
            yield f"Deal {event.deal_voided.deal_number} was void: {why_void(event.deal_voided)}."


def why_void(voided: DealVoided) -> str:
    cause = VOID_CAUSES.member(voided.cause).name.lower().replace("_", " ")
    return f"{cause}, claimed by seat {voided.seat}" if voided.HasField("seat") else cause


def _choices(deals: Sequence[CheckedDeal]) -> Iterator[str]:
    if chosen := [deal.dealt.deal_number for deal in deals if deal.dealt.first_seat_chosen]:
        yield f"The portal chose who started {_numbered('deal', chosen)}."


def _gaps(record: Record, deals: Sequence[CheckedDeal]) -> Iterator[str]:
    if stacked := [deal.dealt.deal_number for deal in deals if deal.dealt.stacked]:
        yield f"The fairness of {_numbered('deal', stacked)}, which the portal stacked."
    unproven = [deal.dealt.deal_number for deal in deals if not deal.has_proof]
    unseen = "Moves were checked only against the cards that were played."
    if record.table.status == table_pb2.TABLE_STATUS_PLAYING:
        yield f"The hands of deal {unproven.pop()}, which is still being played. {unseen}"
    if unproven:
        yield (
            f"The hands of {_numbered('deal', unproven)}: the table hides its proofs, so export it "
            f"with an API key. {unseen}"
        )
    if record.unknown_fields:
        names = in_words(map(quoted, record.unknown_fields[:10]), "and")
        yield f"Fields that this version of cardtable does not know: {names}."


def _rule(name: str, value: object) -> str:
    return name if value is True else f"{name}={value}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _numbered(noun: str, numbers: Sequence[int]) -> str:
    distinct = dict.fromkeys(map(str, numbers))  # A redeal has the void deal's number.
    return f"{noun}{'' if len(distinct) == 1 else 's'} {in_words(distinct, 'and')}"
