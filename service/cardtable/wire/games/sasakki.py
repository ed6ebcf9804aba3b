"""Sasakki on the wire and in storage."""

from functools import lru_cache
from typing import Any

from cardtable.games.cards import Cards, names_of
from cardtable.games.game import Event
from cardtable.games.moves import Move, MoveKind
from cardtable.games.sasakki.board import PileWon, SasakkiBoard, SidesRevealed, WentOut
from cardtable.games.sasakki.combinations import Combination
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.sasakki.piles import Pile, pile_of
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.games.sasakki.sides import SasakkiResult
from cardtable.wire.encoding.parts import Part, PartsByField, fields_of, parts_by_field
from cardtable.wire.encoding.pieces import Field
from cardtable.wire.games.board_caches import board_cache
from cardtable.wire.games.codec import GameCodec
from cardtable.wire.games.house_rules import read_rules, rules_message
from cardtable.wire.gen import event_pb2, sasakki_pb2, stored_pb2, table_pb2
from cardtable.wire.values.enums import MOVE_KINDS, WINDOW_KINDS, EnumCodec

COMBINATIONS = EnumCodec(Combination, sasakki_pb2.Combination.DESCRIPTOR)
KIND_BITS = {kind: MOVE_KINDS.number(kind) << 2 for kind in MoveKind}


class SasakkiCodec:
    number: table_pb2.Game.ValueType = table_pb2.GAME_SASAKKI
    field = "sasakki"
    view_field = Field(table_pb2.Table, field)
    rules_type: type[Any] = sasakki_pb2.SasakkiRules

    def game(self, rules: sasakki_pb2.SasakkiRules) -> Sasakki:
        return Sasakki(read_rules(SasakkiRules, rules))

    def rules(self, game: Sasakki) -> sasakki_pb2.SasakkiRules:
        return rules_message(sasakki_pb2.SasakkiRules, game.rules)

    def view(self, board: SasakkiBoard) -> PartsByField:
        view = {
            **_view_of_seats(
                board.must_lead, board.passed, board.finish_order, board.red_seats, board.multiplier
            )
        }
        for name, pile in (("pile", board.pile), ("last_pile", board.last_pile)):
            if pile:
                view[name] = _view_of_pile(name, pile.seat, pile.cards, pile.shape.combination)
        return view

    def write_event(self, event: Event, message: event_pb2.TableEvent) -> None:
        if isinstance(event, PileWon):
            message.pile_won.seat = event.seat
        elif isinstance(event, WentOut):
            message.went_out.seat = event.seat
            message.went_out.place = event.place
        else:
            assert isinstance(event, SidesRevealed)
            message.sides_revealed.red_seats.extend(event.red_seats)
            message.sides_revealed.multiplier = event.multiplier

    def write_result(self, result: SasakkiResult, message: table_pb2.DealResult) -> None:
        message.sasakki.finish_order.extend(result.finish_order)
        message.sasakki.red_seats.extend(result.red_seats)
        message.sasakki.multiplier = result.multiplier

    def read_result(self, message: table_pb2.DealResult) -> SasakkiResult:
        sides = message.sasakki
        order, reds = tuple(sides.finish_order), tuple(sides.red_seats)
        return SasakkiResult(tuple(message.scores), order, reds, sides.multiplier)

    def describe_result(self, result: SasakkiResult) -> str:
        red, out = (" ".join(map(str, seats)) for seats in (result.red_seats, result.finish_order))
        return f"red {red}, out {out}{', revealed' if result.multiplier > 1 else ''}"

    def stored_board(self, board: SasakkiBoard) -> stored_pb2.SasakkiBoard:
        stored = stored_pb2.SasakkiBoard(
            to_act=board.to_act,
            window=WINDOW_KINDS.number(board.window),
            card_counts=bytes(board.card_counts),
            played=board.played,
            passed=bytes(board.passed),
            finish_order=bytes(board.finish_order),
            red_seats=bytes(board.red_seats),
            multiplier=board.multiplier,
            history=[move.cards << 8 | KIND_BITS[move.kind] | seat for seat, move in board.history],
        )
        if board.pile:
            _dump_pile(board.pile, stored.pile)
        if board.last_pile:
            _dump_pile(board.last_pile, stored.last_pile)
        return stored

    def load_board(self, data: bytes, game: Sasakki, latest: SasakkiResult | None) -> SasakkiBoard:
        stored = stored_pb2.SasakkiBoard.FromString(data)
        over = not stored.HasField("to_act")
        return SasakkiBoard(
            rules=game.rules,
            to_act=None if over else stored.to_act,
            window=WINDOW_KINDS.optional(stored.window),
            card_counts=tuple(stored.card_counts),
            played=stored.played,
            pile=_load_pile(stored.pile),
            last_pile=_load_pile(stored.last_pile),
            passed=tuple(stored.passed),
            finish_order=tuple(stored.finish_order),
            red_seats=tuple(stored.red_seats),
            multiplier=stored.multiplier,
            history=tuple(map(_load_move, stored.history)),
            result=latest if over else None,
        )


CODEC: GameCodec[Sasakki, SasakkiBoard, SasakkiResult] = SasakkiCodec()


@board_cache
def _view_of_seats(
    must_lead: bool,
    passed: tuple[int, ...],
    finish_order: tuple[int, ...],
    red_seats: tuple[int, ...],
    multiplier: int,
) -> PartsByField:
    return parts_by_field(
        sasakki_pb2.SasakkiView,
        must_lead=must_lead,
        passed=passed,
        finish_order=finish_order,
        red_seats=red_seats,
        multiplier=multiplier,
    )


@board_cache
def _view_of_pile(name: str, seat: int, cards: Cards, combination: Combination) -> Part:
    number = COMBINATIONS.number(combination)
    pile = sasakki_pb2.Pile(seat=seat, cards=names_of(cards), combination=number)
    return fields_of(sasakki_pb2.SasakkiView, **{name: pile})


def _dump_pile(pile: Pile, stored: stored_pb2.Pile) -> None:
    stored.seat, stored.cards = pile.seat, pile.cards
    stored.combination = COMBINATIONS.number(pile.shape.combination)


def _load_pile(stored: stored_pb2.Pile) -> Pile | None:
    if not stored.cards:
        return None
    return pile_of(stored.seat, stored.cards, COMBINATIONS.member(stored.combination))


@lru_cache(maxsize=2048)
def _load_move(packed: int) -> tuple[int, Move]:
    return packed & 3, Move(MOVE_KINDS.member(packed >> 2 & 63), packed >> 8)
