"""Moves, to and from the API."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from cardtable.errors import invalid
from cardtable.games.cards import names_of
from cardtable.games.moves import CLAIM_REDEAL, PASS, REVEAL, Contract, Move, MoveKind
from cardtable.tables.playing import MoveRequest
from cardtable.wire.gen import move_pb2, service_pb2, session_pb2
from cardtable.wire.values.cards import read_cards
from cardtable.wire.values.enums import CONTRACTS, MOVE_KINDS, SUITS


@lru_cache(maxsize=512)
def move_message(move: Move) -> move_pb2.Move:
    """Shared between callers, so do not change it."""
    return move_pb2.Move(
        kind=MOVE_KINDS.number(move.kind),
        cards=names_of(move.cards),
        contract=CONTRACTS.number(move.contract),
        trump_suit=SUITS.number(move.trump_suit),
    )


def read_move(message: move_pb2.Move, path: str = "move.") -> Move:
    kind = MOVE_KINDS.read(message.kind, f"{path}kind")
    has_cards = kind is MoveKind.PLAY or kind is MoveKind.INTERRUPT
    if message.cards and not has_cards:
        raise invalid(f"{path}cards", "Only a play or an interrupt has cards")
    if kind is MoveKind.DECLARE_CONTRACT:
        return _read_declaration(message, path)
    if message.contract or message.trump_suit:
        raise invalid(f"{path}contract", "Only a declaration has a contract or a trump suit")
    return Move(kind, read_cards(message.cards, f"{path}cards") if has_cards else 0)


def read_session_move(message: session_pb2.SessionMove) -> MoveRequest:
    return MoveRequest(read_move(message.move), _turn_number(message), _deal_number(message))


def _read_declaration(
    message: move_pb2.Move | service_pb2.DeclareContractRequest, path: str = ""
) -> Move:
    contract = CONTRACTS.read(message.contract, f"{path}contract")
    suit = None
    if contract is Contract.TRUMP:
        suit = SUITS.read(message.trump_suit, f"{path}trumpSuit")
    elif message.trump_suit:
        raise invalid(f"{path}trumpSuit", f"{contract.title} has no trumps: leave trumpSuit out")
    return Move(MoveKind.DECLARE_CONTRACT, contract=contract, trump_suit=suit)


def _turn_number(message: Any) -> int | None:
    return message.turn_number if message.HasField("turn_number") else None


def _deal_number(message: Any) -> int | None:
    return message.deal_number if message.HasField("deal_number") else None


def _with_cards(kind: MoveKind, message: Any) -> Move:
    return Move(kind, read_cards(message.cards, "cards"))


MOVE_READERS: dict[str, Callable[[Any], MoveRequest]] = {
    "DeclareContract": lambda m: MoveRequest(_read_declaration(m), _turn_number(m)),
    "Play": lambda m: MoveRequest(_with_cards(MoveKind.PLAY, m), _turn_number(m)),
    "Pass": lambda m: MoveRequest(PASS, _turn_number(m)),
    "Interrupt": lambda m: MoveRequest(_with_cards(MoveKind.INTERRUPT, m), None, _deal_number(m)),
    "Reveal": lambda m: MoveRequest(REVEAL, None, _deal_number(m)),
    "ClaimRedeal": lambda m: MoveRequest(CLAIM_REDEAL, _turn_number(m)),
}
