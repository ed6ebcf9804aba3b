"""What must be true of a position, checked against what the server says."""

from collections.abc import Sequence
from typing import NamedTuple

from cardtable.errors import Reason, Refusal, quoted
from cardtable.games.moves import Move
from cardtable.seeding.calls import Seated
from cardtable.seeding.nodes import Node, Place, hint
from cardtable.seeding.notation import in_notation, read_move
from cardtable.seeding.patterns import Pattern, read_message
from cardtable.seeding.script import MoveStep, Script
from cardtable.wire.encoding.json_out import converter
from cardtable.wire.gen import event_pb2, table_pb2
from cardtable.wire.values import moves


class Expectations(NamedTuple):
    legal: Sequence[tuple[Place, int, frozenset[Move]]] = ()
    allowed: Sequence[MoveStep] = ()
    refused: Sequence[tuple[MoveStep, Reason]] = ()
    table: Pattern | None = None
    events: Pattern | None = None

    async def check(
        self, seated: Seated, table: table_pb2.Table, events: Sequence[event_pb2.TableEvent]
    ) -> None:
        """`events` are those of the last call that led to the position."""
        if self.table:
            self.table.check(converter(table.DESCRIPTOR)(table), "table")
        if self.events:
            caused = [converter(e.DESCRIPTOR)(e) for e in events if not e.HasField("moved")]
            self.events.check(caused, "events")
        seats = {seat for _, seat, _ in self.legal} | {step.seat for step in self.allowed}
        listed = {seat: await _legal_moves(seated, seat) for seat in seats}
        for place, seat, expected in self.legal:
            if set(listed[seat]) != expected:
                raise place.error(_having(seat, listed[seat]))
        for place, seat, move in self.allowed:
            if move not in listed[seat]:
                raise place.error(
                    f"{in_notation(move)} is not legal: {_having(seat, listed[seat])}"
                )
        for step, reason in self.refused:
            await _check_refusal(seated, step, reason)


def read_expectations(node: Node, script: Script) -> Expectations:
    given = node.fields(Expectations._fields)
    nothing = Node(node.place, "")
    events = None
    if "events" in given:
        each = [read_message(e, event_pb2.TableEvent.DESCRIPTOR) for e in given["events"].items()]
        events = Pattern(given["events"].place, each)
    return Expectations(
        legal=[
            (seat.place, seat.number(0, 3), frozenset(read_move(m)[1] for m in listed.items()))
            for seat, listed in given.get("legal", nothing).pairs()
        ],
        allowed=[script.read_step(move) for move in given.get("allowed", nothing).items()],
        refused=[
            (script.read_step(move), _read_reason(reason))
            for move, reason in given.get("refused", nothing).pairs()
        ],
        table=read_message(given.get("table", nothing), table_pb2.Table.DESCRIPTOR),
        events=events,
    )


def _read_reason(node: Node) -> Reason:
    name = "_".join(node.text().upper().replace("-", " ").split())
    if name not in Reason.__members__:
        raise node.error(f"{quoted(node.text())} is no reason{hint(name, Reason.__members__)}")
    return Reason[name]


async def _legal_moves(seated: Seated, seat: int) -> list[Move]:
    return [moves.read_move(move) for move in (await seated.view(seat)).you.legal_moves]


def _having(seat: int, listed: list[Move]) -> str:
    return f"seat {seat}'s legal moves are [{', '.join(map(in_notation, listed))}]"


async def _check_refusal(seated: Seated, step: MoveStep, reason: Reason) -> None:
    try:
        await seated.move(step.seat, step.move)
    except Refusal as refusal:
        if refusal.reason is reason:
            return
        outcome = f"refused with {refusal.reason.name} ({refusal.detail})"
    else:
        outcome = "accepted"
    attempt = f"seat {step.seat} tried to {in_notation(step.move)}"
    raise step.place.error(f"{attempt} and was {outcome}; expected {reason.name}")
