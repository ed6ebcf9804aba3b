"""King on the wire and in storage."""

from functools import lru_cache
from typing import Any

from cardtable.games.cards import NAMES
from cardtable.games.game import Event
from cardtable.games.king.board import KingBoard, TrickWon
from cardtable.games.king.contracts import PENALTIES, KingResult
from cardtable.games.king.game import King
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.king.tricks import Trick
from cardtable.wire.enums import CONTRACTS, SUITS
from cardtable.wire.gen import event_pb2, king_pb2, stored_pb2, table_pb2

STORED_TRICK_SIZE = 6


class KingCodec:
    number: table_pb2.Game.ValueType = table_pb2.GAME_KING
    field = "king"
    rules_type: type[Any] = king_pb2.KingRules

    def game(self, rules: king_pb2.KingRules) -> King:
        return King(KingRules(*(getattr(rules, name) for name in KingRules._fields)))

    def rules(self, game: King) -> king_pb2.KingRules:
        return king_pb2.KingRules(**game.rules._asdict())

    def write_view(self, board: KingBoard, table: table_pb2.Table) -> None:
        view = table.king
        view.MergeFromString(_quotas_view(board.quotas))
        view.declarer = board.declarer
        if board.contract is not None:
            view.contract = CONTRACTS.number(board.contract)
        if board.trump_suit is not None:
            view.trump_suit = SUITS.number(board.trump_suit)
        for seat, card in enumerate(board.trick, board.leader):
            view.trick.add(seat=seat % 4, card=NAMES[card])
        if board.tricks:
            last = view.last_trick
            last.leader, cards, last.winner = board.tricks[-1]
            last.cards.extend([NAMES[card] for card in cards])
        view.tricks_won.extend(board.tricks_won)
        view.points.extend(board.points)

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

    def read_result(self, message: table_pb2.DealResult) -> KingResult:
        king = message.king
        contract, suit = CONTRACTS.member(king.contract), SUITS.optional(king.trump_suit)
        return KingResult(tuple(message.scores), king.declarer, contract, suit)

    def dump_board(self, board: KingBoard) -> bytes:
        penalties, trumps, contracts, declared = board.quotas
        return stored_pb2.KingBoard(
            quotas=bytes((*penalties, *trumps, *contracts, declared)),
            declarer=board.declarer,
            contract=CONTRACTS.number(board.contract),
            trump_suit=SUITS.number(board.trump_suit),
            tricks=b"".join([bytes((t.leader, *t.cards, t.winner)) for t in board.tricks]),
            trick=bytes(board.trick),
            played=board.played,
            points=board.points,
            over=board.result is not None,
        ).SerializeToString()

    def load_board(self, data: bytes, game: King, latest: KingResult | None) -> KingBoard:
        stored = stored_pb2.KingBoard.FromString(data)
        quotas, tricks = tuple(stored.quotas), tuple(stored.tricks)
        return KingBoard(
            rules=game.rules,
            quotas=Quotas(quotas[:4], quotas[4:8], quotas[8:-1], quotas[-1]),
            declarer=stored.declarer,
            contract=CONTRACTS.optional(stored.contract),
            trump_suit=SUITS.optional(stored.trump_suit),
            tricks=tuple(
                Trick(tricks[at], tricks[at + 1 : at + 5], tricks[at + 5])
                for at in range(0, len(tricks), STORED_TRICK_SIZE)
            ),
            trick=tuple(stored.trick),
            played=stored.played,
            points=tuple(stored.points),
            result=latest if stored.over else None,
        )


@lru_cache(maxsize=1024)
def _quotas_view(quotas: Quotas) -> bytes:
    return king_pb2.KingView(
        penalties_left=quotas.penalties_left,
        trumps_left=quotas.trumps_left,
        contracts_left=[
            king_pb2.ContractCount(contract=CONTRACTS.number(contract), count=count)
            for contract, count in zip(PENALTIES, quotas.contracts_left, strict=True)
        ],
    ).SerializeToString()
