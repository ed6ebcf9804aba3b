"""A move from `legal_moves`, as a call."""

from typing import Any

from ._errors import invalid
from ._transport import Transport
from ._update import Update, to_update
from .gen.move_pb2 import Move, MoveKind
from .gen.table_pb2 import Table

RPCS = {
    MoveKind.MOVE_KIND_DECLARE_CONTRACT: "DeclareContract",
    MoveKind.MOVE_KIND_PLAY: "Play",
    MoveKind.MOVE_KIND_PASS: "Pass",
    MoveKind.MOVE_KIND_INTERRUPT: "Interrupt",
    MoveKind.MOVE_KIND_REVEAL: "Reveal",
    MoveKind.MOVE_KIND_CLAIM_REDEAL: "ClaimRedeal",
}
# The fields of a move that each call takes.
FIELDS = {
    "DeclareContract": ("contract", "trump_suit"),
    "Play": ("cards",),
    "Interrupt": ("cards",),
}


def pin(table: Table, move: Move) -> dict[str, Any]:
    """Tie a move to the moment at which it was chosen. Moves out of turn outlive others' passes."""
    if not isinstance(table, Table) or not isinstance(move, Move):
        raise invalid("move", "Give the table, and then one of its you.legal_moves")
    if move.kind in (MoveKind.MOVE_KIND_INTERRUPT, MoveKind.MOVE_KIND_REVEAL):
        return {"deal_number": table.deal_number}
    return {"turn_number": table.turn_number}


async def call_move(
    transport: Transport, table: Table, move: Move, request_id: str | None
) -> Update:
    fields = pin(table, move)
    rpc = RPCS.get(move.kind)
    if rpc is None:
        raise invalid("move", "This client has no call for that kind of move: make it in a session")
    taken = FIELDS.get(rpc, ())
    fields |= {field.name: value for field, value in move.ListFields() if field.name in taken}
    return to_update(await transport.call(rpc, table_id=table.id, request_id=request_id, **fields))
