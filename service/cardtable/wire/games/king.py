"""King on the wire and in storage."""

from functools import cache
from itertools import count
from typing import Any

from msgspec.structs import astuple, replace

from cardtable.games.cards import NAMES, Card, Suit, set_of
from cardtable.games.game import Event, Void
from cardtable.games.king.board import KingBoard, TrickWon
from cardtable.games.king.contracts import PENALTIES, KingResult, MadeKing
from cardtable.games.king.game import King
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.king.tricks import Trick
from cardtable.games.moves import Contract
from cardtable.wire.encoding.parts import (
    Fields,
    Item,
    PartsByField,
    Repeated,
    fields_of,
    parts_by_field,
)
from cardtable.wire.encoding.pieces import Field
from cardtable.wire.games.board_caches import board_cache
from cardtable.wire.games.codec import GameCodec
from cardtable.wire.games.house_rules import read_rules, rules_message
from cardtable.wire.gen import event_pb2, king_pb2, stored_pb2, table_pb2
from cardtable.wire.values.enums import CONTRACTS, SUITS, VOID_CAUSES

TRICK = Field(king_pb2.KingView, "trick")
STORED_TRICK_SIZE = 6


class KingCodec:
    number: table_pb2.Game.ValueType = table_pb2.GAME_KING
    field = "king"
    view_field = Field(table_pb2.Table, field)
    rules_type: type[Any] = king_pb2.KingRules

    def game(self, rules: king_pb2.KingRules) -> King:
        return King(read_rules(KingRules, rules))

    def rules(self, game: King) -> king_pb2.KingRules:
        return rules_message(king_pb2.KingRules, game.rules)

    def view(self, board: KingBoard) -> PartsByField:
        trick = Repeated(TRICK, [*map(_played_card, count(board.leader), board.trick)])
        return {**_view_between_tricks(_between_tricks(board)), "trick": trick}

    def write_event(self, event: Event, message: event_pb2.TableEvent) -> None:
        assert isinstance(event, TrickWon)
        won = message.trick_won
        won.seat, won.points = event.seat, event.points
        won.cards.extend([NAMES[card] for card in event.cards])

    def write_result(self, result: KingResult, message: table_pb2.DealResult) -> None:
        message.king.declarer = result.declarer
        message.king.contract = CONTRACTS.number(result.contract)
        if result.trump_suit is not None:
            message.king.trump_suit = SUITS.number(result.trump_suit)
        if result.made_king is not None:
            message.king.made_king = result.made_king

    def read_result(self, message: table_pb2.DealResult) -> KingResult:
        king = message.king
        contract, suit = CONTRACTS.member(king.contract), SUITS.optional(king.trump_suit)
        kind = MadeKing if king.HasField("made_king") else KingResult
        return kind(tuple(message.scores), king.declarer, contract, suit)

    def describe_result(self, result: KingResult) -> str:
        trumps = "" if result.trump_suit is None else f" {result.trump_suit.name.lower()}"
        made = "" if result.made_king is None else f"; seat {result.made_king} made King"
        return f"{result.contract.title}{trumps}, by seat {result.declarer}{made}"

    def stored_board(self, board: KingBoard) -> stored_pb2.KingBoard:
        stored = stored_pb2.KingBoard()
        stored.between_tricks = _dump_between_tricks(_between_tricks(board))
        stored.trick = bytes(board.trick)
        return stored

    def load_board(self, data: bytes, game: King, latest: KingResult | None) -> KingBoard:
        stored = stored_pb2.KingBoard.FromString(data)
        board = _load_between_tricks(stored.between_tricks, game.rules, latest)
        trick = tuple(stored.trick)
        return replace(board, trick=trick, played=board.played | set_of(trick))


CODEC: GameCodec[King, KingBoard, KingResult] = KingCodec()


def _between_tricks(board: KingBoard) -> KingBoard:
    """The board before the trick being played. It stands for four moves, so it is encoded once."""
    if not board.trick:
        return board
    return replace(board, trick=(), played=board.played & ~set_of(board.trick))


@cache
def _played_card(place: int, card: Card) -> Item:
    return Item(TRICK, king_pb2.PlayedCard(seat=place % 4, card=NAMES[card]))


@board_cache
def _view_between_tricks(board: KingBoard) -> PartsByField:
    view = {
        **_view_of_contract(board.quotas, board.declarer, board.contract, board.trump_suit),
        **parts_by_field(
            king_pb2.KingView,
            tricks_won=board.tricks_won,
            points=board.points,
            void_cause=VOID_CAUSES.number(board.void.cause) if board.void else None,
        ),
    }
    if board.tricks:
        last, message = board.tricks[-1], king_pb2.KingView()
        shown = message.last_trick
        shown.leader, shown.winner = last.leader, last.winner
        shown.cards.extend([NAMES[card] for card in last.cards])
        view["last_trick"] = Fields(message, ("last_trick",))
    return view


@board_cache
def _view_of_contract(
    quotas: Quotas, declarer: int, contract: Contract | None, suit: Suit | None
) -> PartsByField:
    counts = [
        king_pb2.ContractCount(contract=CONTRACTS.number(penalty), count=left)
        for penalty, left in zip(PENALTIES, quotas.contracts_left, strict=True)
    ]
    view = parts_by_field(
        king_pb2.KingView,
        declarer=declarer,
        contract=CONTRACTS.number(contract),
        trump_suit=SUITS.number(suit),
        penalties_left=quotas.penalties_left,
        trumps_left=quotas.trumps_left,
    )
    return {**view, "contracts_left": fields_of(king_pb2.KingView, contracts_left=counts)}


@board_cache
def _dump_between_tricks(board: KingBoard) -> bytes:
    penalties, trumps, contracts, declared = astuple(board.quotas)
    stored = stored_pb2.KingBetweenTricks(
        quotas=bytes((*penalties, *trumps, *contracts, declared)),
        declarer=board.declarer,
        contract=CONTRACTS.number(board.contract),
        trump_suit=SUITS.number(board.trump_suit),
        tricks=b"".join([bytes((t.leader, *t.cards, t.winner)) for t in board.tricks]),
        played=board.played,
        points=board.points,
        over=board.result is not None,
        voids=board.voids,
    )
    if void := board.void:
        stored.void_cause = VOID_CAUSES.number(void.cause)
        if void.seat is not None:
            stored.claimant = void.seat
    return stored.SerializeToString()


@board_cache
def _load_between_tricks(data: bytes, rules: KingRules, latest: KingResult | None) -> KingBoard:
    stored = stored_pb2.KingBetweenTricks.FromString(data)
    quotas, tricks = tuple(stored.quotas), tuple(stored.tricks)
    return KingBoard(
        rules=rules,
        quotas=Quotas(quotas[:4], quotas[4:8], quotas[8:-1], quotas[-1]),
        declarer=stored.declarer,
        contract=CONTRACTS.optional(stored.contract),
        trump_suit=SUITS.optional(stored.trump_suit),
        tricks=tuple(
            Trick(tricks[at], tricks[at + 1 : at + 5], tricks[at + 5])
            for at in range(0, len(tricks), STORED_TRICK_SIZE)
        ),
        played=stored.played,
        points=tuple(stored.points[:]),
        result=latest if stored.over else None,
        voids=stored.voids,
        void=_load_void(stored) if stored.void_cause else None,
    )


def _load_void(stored: stored_pb2.KingBetweenTricks) -> Void:
    seat = stored.claimant if stored.HasField("claimant") else None
    return Void(VOID_CAUSES.member(stored.void_cause), seat, stored.declarer, stored.voids + 1)
