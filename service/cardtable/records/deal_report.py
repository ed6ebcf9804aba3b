"""What `cardtable replay` prints: one deal, told from its events."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from cardtable.games.cards import in_words
from cardtable.games.moves import MoveKind
from cardtable.games.seats import SEATS
from cardtable.records.report import house_rules, occupant, replacements, table_name, why_void
from cardtable.wire.games.registry import codec_of, read_game
from cardtable.wire.gen.event_pb2 import ACTOR_BOT, ACTOR_CLOCK, Moved, TableEvent
from cardtable.wire.gen.table_pb2 import Seat, Table
from cardtable.wire.outbound.deals import LoggedDeal
from cardtable.wire.values.moves import read_move

MOVES_A_LINE = 4


def deal_report(table: Table, deal: LoggedDeal, log: Sequence[TableEvent]) -> str:
    """Any void deals with its number come first. `log` has all events up to the deal's last."""
    return "\n\n".join(
        _attempt(_as_seated(table, log[: attempt.events[0].version]), attempt)
        for attempt in deal.attempts
    )


def _as_seated(table: Table, earlier: Sequence[TableEvent]) -> Table:
    """The table with the players that it had after these events. Some may since be replaced."""
    then = deepcopy(table)
    arrivals = (event.player_joined for event in earlier if event.HasField("player_joined"))
    for number, joined in {joined.seat: joined for joined in arrivals}.items():
        seat = then.seats[number]
        if (seat.player_id, seat.bot) != (joined.player_id, joined.bot):
            seat.CopyFrom(Seat(player_id=joined.player_id, bot=joined.bot or None))
    return then


def _attempt(table: Table, deal: LoggedDeal) -> str:
    paragraphs = [
        _heading(table, deal),
        _hands(table, deal),
        replacements(deal.events),
        _play(table, deal.events),
        _score(table, deal),
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs)))


def _heading(table: Table, deal: LoggedDeal) -> Iterator[str]:
    first = deal.events[0]
    yield f"{table_name(table)}: deal {first.dealt.deal_number} of {table.deal_count}"
    yield from house_rules(table)
    how = "Stacked by the portal" if first.dealt.stacked else "Dealt"
    yield f"{how} at {first.time.ToDatetime():%Y-%m-%d %H:%M:%S} UTC"


def _hands(table: Table, deal: LoggedDeal) -> Iterator[str]:
    names = [f"Seat {number}: {occupant(seat)}" for number, seat in enumerate(table.seats)]
    if deal.proof:
        width = max(map(len, names))
        for name, hand in zip(names, deal.proof.hands, strict=True):
            yield f"{name:{width}}   {' '.join(hand.cards)}"
        return
    yield from names
    if deal.events[-1].WhichOneof("kind") in ("deal_finished", "deal_voided", "table_ended"):
        yield "This table hides its proofs, so only an API key is shown the hands."
    else:
        yield "The hands are not shown until the deal is over."


def _play(table: Table, events: Sequence[TableEvent]) -> Iterator[str]:
    """A round is a trick or a pile: the moves up to an event that says who won them."""
    moves: list[str] = []
    kinds: list[MoveKind] = []
    rounds: list[tuple[str, list[str], str]] = []
    for event in events:
        match event.WhichOneof("kind"):
            case "moved":
                moved, move = event.moved, read_move(event.moved.move)
                by = _stand_in(table, moved)
                if move.contract is not None:
                    suit = "" if move.trump_suit is None else f" {move.trump_suit.name.lower()}"
                    yield f"Seat {moved.seat} declares {move.contract.title}{suit}{by}."
                elif move.kind is MoveKind.REVEAL:
                    yield f"Seat {moved.seat} reveals the red side{by}."
                else:
                    verb = [] if move.kind is MoveKind.PLAY else [move.kind.value]
                    moves.append(f"{moved.seat}: {' '.join([*verb, *moved.move.cards])}{by}")
                    kinds.append(move.kind)
            case "sides_revealed":
                shown = event.sides_revealed
                red = in_words((f"seat {seat}" for seat in shown.red_seats), "and")
                yield f"Red is {red}, and the scores count {shown.multiplier} times."
            case "went_out":
                moves[-1] += " (out)"
            case "trick_won":
                won = event.trick_won
                points = f", {won.points:+}" if won.points else ""
                rounds.append((f"Trick {len(rounds) + 1}", moves, f"to seat {won.seat}{points}"))
                moves = []
            case "pile_won":
                # An interrupt that could have been answered wins only when the next lead is made.
                end = len(moves) - (kinds[-2:] == [MoveKind.INTERRUPT, MoveKind.PLAY])
                winner = f"to seat {event.pile_won.seat}"
                rounds.append((f"Pile {len(rounds) + 1}", moves[:end], winner))
                moves, kinds = moves[end:], []
    if moves:
        rounds.append(("Then", moves, ""))
    yield from _in_columns(rounds)


def _stand_in(table: Table, moved: Moved) -> str:
    """Who made a person's move, if they did not."""
    if moved.actor == ACTOR_CLOCK:
        return " (clock)"
    return " (bot)" if moved.actor == ACTOR_BOT and table.seats[moved.seat].player_id else ""


def _in_columns(rounds: Sequence[tuple[str, list[str], str]]) -> Iterator[str]:
    rows = [
        [
            "" if at else title,
            *(moves[at : at + MOVES_A_LINE] + MOVES_A_LINE * [""])[:MOVES_A_LINE],
            outcome if at + MOVES_A_LINE >= len(moves) else "",
        ]
        for title, moves, outcome in rounds
        for at in range(0, len(moves), MOVES_A_LINE)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "   ".join(map(str.ljust, row, widths)).rstrip()


def _score(table: Table, deal: LoggedDeal) -> Iterator[str]:
    last = deal.events[-1]
    if last.HasField("table_ended"):
        yield "The table ended here, so this deal was not scored."
    elif last.HasField("deal_voided"):
        yield f"This deal was void, and scored nothing: {why_void(last.deal_voided)}."
    elif not last.HasField("deal_finished"):
        yield "This deal is still being played."
    else:
        codec, line = codec_of(read_game(table)), last.deal_finished.result
        so_far = (earlier.scores for earlier in table.deal_results[: line.deal_number - 1])
        totals = map(sum, zip(line.scores, *so_far, strict=True))
        yield f"Result: {codec.describe_result(codec.read_result(line))}"
        seats = [f"Seat {seat}" for seat in SEATS]
        for title, row in (("", seats), ("This deal", line.scores), ("Match so far", totals)):
            yield f"{title:12}" + "".join(f"{cell!s:>8}" for cell in row)
