"""One deal of a table's log: which events are its own, and its replay."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cardtable.bots.second_opinion import second_opinion
from cardtable.games.cards import NAMES, Cards
from cardtable.games.game import Board, Game, Knowledge
from cardtable.games.seats import with_seat
from cardtable.tables.table import Table
from cardtable.wire.encoding.parts import Item, Repeated, fields_of, joined
from cardtable.wire.encoding.pieces import Encoding, Field
from cardtable.wire.games.registry import codec_of
from cardtable.wire.gen.cards_pb2 import Hand
from cardtable.wire.gen.event_pb2 import DealProof, TableEvent
from cardtable.wire.gen.replay_pb2 import ReplayStep
from cardtable.wire.gen.service_pb2 import GetReplayResponse
from cardtable.wire.outbound.replies import Page
from cardtable.wire.values.cards import read_cards
from cardtable.wire.values.moves import move_message, read_move

STEPS, HANDS = Field(GetReplayResponse, "steps"), Field(ReplayStep, "hands")


class LoggedDeal(NamedTuple):
    """From its `dealt` to its `deal_finished`, or else to the log's end. Empty if not dealt.

    That takes in any void deals with the same number, which `attempts` tells apart.
    """

    events: Sequence[TableEvent]

    @classmethod
    def among(cls, events: Iterable[TableEvent], number: int) -> "LoggedDeal":
        own: list[TableEvent] = []
        for event in events:
            if own or (event.HasField("dealt") and event.dealt.deal_number == number):
                own.append(event)
                if event.HasField("deal_finished"):
                    break
        return cls(own)

    @property
    def attempts(self) -> list["LoggedDeal"]:
        """One for each time that the cards were dealt. All but the last end in `deal_voided`."""
        attempts: list[list[TableEvent]] = []
        for event in self.events:
            if event.HasField("dealt"):
                attempts.append([event])
            elif not attempts[-1][-1].HasField("deal_voided"):
                attempts[-1].append(event)
        return list(map(LoggedDeal, attempts))

    @property
    def proof(self) -> DealProof | None:
        """Only a deal that is over has one, whether it was played out, void or cut short."""
        for last in self.events[-1:]:
            for ending in (last.deal_finished, last.deal_voided, last.table_ended):
                if ending.HasField("proof"):
                    return ending.proof
        return None

    @property
    def moves(self) -> list[TableEvent]:
        return [event for event in self.events if event.HasField("moved")]


class Replay(Page):
    """Its hands come from the proof, so it holds no card that the proof does not."""

    table: Table
    deal: LoggedDeal
    proof: DealProof
    attempt: int
    suggest: bool

    def items(self, encoding: Encoding) -> Iterator[bytes]:
        game, dealt, board = self.table.settings.game, self._dealt(), self._opening()
        view = Field(ReplayStep, codec_of(game).field)
        hands, shown = dealt, tuple(_hand(game, hand) for hand in dealt)
        for event in self.deal.moves:
            seat, move = event.moved.seat, read_move(event.moved.move)
            knowledge = Knowledge(board, seat, hands[seat])
            opinion = second_opinion(knowledge, move) if self.suggest else move
            # The move is not judged again: a later correction of a rule must not undo history.
            board, _ = board.after(seat, move, dealt)
            if move.cards:
                hands = with_seat(hands, seat, hands[seat] & ~move.cards)
                shown = with_seat(shown, seat, _hand(game, hands[seat]))
            made = fields_of(
                ReplayStep,
                moved=event.moved,
                version=event.version,
                time=event.time,
                to_act=board.to_act,
                suggestion=None if opinion is None or opinion == move else move_message(opinion),
                suggests_no_move=opinion is None,
            )
            position = joined(encoding, view, codec_of(game).view(board))
            pieces = (made[encoding], Repeated(HANDS, shown)[encoding], position)
            yield encoding.item(STEPS, encoding.separator.join(pieces))

    def around(self, encoding: Encoding, items: Iterable[bytes]) -> bytes:
        codec = codec_of(self.table.settings.game)
        first, last = self.deal.events[0], self.deal.events[-1]
        outline = fields_of(
            GetReplayResponse,
            hands=self.proof.hands,
            first_seat=first.dealt.first_seat,
            result=last.deal_finished.result if last.HasField("deal_finished") else None,
            attempt=self.attempt,
            voided=last.deal_voided if last.HasField("deal_voided") else None,
        )
        view = Field(GetReplayResponse, codec.field)
        opening = joined(encoding, view, codec.view(self._opening()))
        steps = encoding.repeated(STEPS, items)
        return encoding.separator.join((outline[encoding], opening, steps))

    def _dealt(self) -> tuple[Cards, ...]:
        return tuple(read_cards(hand.cards, "hands") for hand in self.proof.hands)

    def _opening(self) -> Board:
        dealt = self.deal.events[0].dealt
        earlier = self.table.results[: dealt.deal_number - 1]
        return self.table.settings.game.start(
            self._dealt(), earlier, dealt.first_seat, self.attempt - 1
        )


def _hand(game: Game, hand: Cards) -> Item:
    return Item(HANDS, Hand(cards=[NAMES[card] for card in game.for_display(hand)]))
