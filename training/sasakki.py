"""Practice at Sasakki, with its reveals and interrupts, under house rules drawn at random."""

import numpy as np

from cardtable.bots.sasakki.habits import usual_interrupts, usual_turns
from cardtable.bots.sasakki.model import INTERRUPT
from cardtable.bots.sasakki.steady import STRONG_HAND
from cardtable.bots.sasakki.strong import features
from cardtable.bots.sasakki.strong.moves import CARDS, NOTHING, PLAYABLE, REVEALING, SHAPE
from cardtable.bots.sasakki.strong.shedding import of_hand
from cardtable.bots.sasakki.strong.view import View, WatchedDeals
from cardtable.bots.sasakki.tallies import ALL_RANKS, RED_SHIFT, REDS, cards_for, tallies
from cardtable.bots.search.masks import Array
from cardtable.bots.strong.network import Inputs, packed
from cardtable.bots.strong.options import Options
from cardtable.games.cards import named
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.games.seats import SEATS
from training.league import ONWARD, Minds, Played, Tables, shuffled

HINDSIGHT = 0.7


def _numbers() -> Array:
    """The move, by its shape and its red tens. The habits call any two tens a pair."""
    numbers = np.zeros((SHAPE.max() + 1, 3), np.intp)
    in_turn = np.flatnonzero(PLAYABLE[0])
    for move in in_turn:
        alike = in_turn[CARDS[in_turn] & ALL_RANKS == CARDS[move] & ALL_RANKS]
        numbers[SHAPE[move], CARDS[alike] >> RED_SHIFT & 15] = alike
    plays = np.flatnonzero(SHAPE)
    numbers[SHAPE[plays], CARDS[plays] >> RED_SHIFT & 15] = plays
    return numbers


NUMBERS = _numbers()


def practise(count: int, minds: Minds, rng: np.random.Generator) -> Played:
    hands = shuffled(Sasakki.pack, count, rng)
    switches = rng.integers(2, size=len(SasakkiRules._fields)) * rng.integers(2)
    deals = WatchedDeals(SasakkiBoard(SasakkiRules(*map(bool, switches)), 0), tallies(hands))
    # A three decides who leads a match's first deal, but not its later ones.
    deals.to_act = (hands & named("3H") != 0).argmax(axis=0) * rng.integers(2, size=count)
    tables = Tables(count, minds, rng)
    numbers = np.arange(count)
    _offer_reveals(deals, numbers, tables)
    scores = np.zeros((len(SEATS), count), np.int64)
    while numbers.size:
        _move(deals, numbers, tables)
        if (over := deals.are_over()).any():
            scores[:, numbers[over]] = [deals.scores(seat)[over] for seat in SEATS]
            deals.keep(going := np.flatnonzero(~over))
            numbers = numbers[going]
    return Played(tables.hindsight(scores, HINDSIGHT)[0], {}, tables.against_steady(scores))


def _offer_reveals(deals: WatchedDeals, numbers: Array, tables: Tables) -> None:
    for after_leader in (1, 2, 3, 0):
        seats = deals.to_act + after_leader & 3
        hands = deals.hands_of(seats)
        rows = np.flatnonzero((hands & REDS != 0) & (deals.multiplier == 1))
        # The habits have no reveal, but these costs are close to those by which steady judges one.
        costs, _ = of_hand(hands[rows], hands[rows])
        usual = np.where(costs <= STRONG_HAND, REVEALING, NOTHING)
        moves = tables.moves(_Turn(deals, numbers, rows, seats[rows], usual, revealing=True))
        deals.reveal(rows[moves == REVEALING])


def _move(deals: WatchedDeals, numbers: Array, tables: Tables) -> None:
    """In each deal, an interrupt if somebody takes the offer of one, or else the move in turn."""
    seats, shapes = deals.to_act.copy(), usual_turns(deals)
    rows, eager = usual_interrupts(deals)
    interrupts = np.zeros_like(seats)
    interrupts[rows] = _number(INTERRUPT[deals.top[rows]], deals.hands[eager, rows])
    usual = _number(shapes, deals.hands_of(seats))
    own = rows[eager == seats[rows]]
    usual[own] = interrupts[own]

    moves = np.full_like(seats, NOTHING)
    rows, able = deals.offers()
    asked = (deals.passes[rows] == 0) & (able != seats[rows])
    rows, able = rows[asked], able[asked]
    moves[rows] = tables.moves(_Turn(deals, numbers, rows, able, interrupts[rows]))
    seats[rows] = np.where(moves[rows] == NOTHING, seats[rows], able)

    rows = np.flatnonzero(moves == NOTHING)
    moves[rows] = tables.moves(_Turn(deals, numbers, rows, seats[rows], usual[rows]))
    deals.play(seats, SHAPE[moves], CARDS[moves])


def _number(shapes: Array, hands: Array) -> Array:
    numbers: Array = NUMBERS[shapes, cards_for(shapes, hands) >> RED_SHIFT & 15]
    return numbers


class _Turn:
    def __init__(
        self,
        model: WatchedDeals,
        numbers: Array,
        rows: Array,
        seats: Array,
        usual: Array,
        *,
        revealing: bool = False,
    ) -> None:
        self.network = features.PLAYING
        self.deals, self.seats, self.usual = numbers[rows], seats, usual
        self.scores = np.zeros(len(rows))
        self._model, self._rows, self._revealing = model, rows, revealing

    def options(self, rows: Array) -> Options:
        return features.options_in(self._view(rows))

    def inputs(self, rows: Array, options: Options) -> Inputs:
        return features.inputs_for(self._view(rows), options)

    def open_inputs(self, rows: Array) -> Inputs:
        """The parts are the seats."""
        view, count = self._view(rows), len(rows)
        around = self.seats[rows] + ONWARD & 3
        hands = self._model.hands[around, self._rows[rows]]
        red = self._model.red[self._rows[rows]] >> around & 1
        partner = red == red[0]
        rivals = np.where(partner, (hands * ~partner).sum(axis=0), (hands * partner).sum(axis=0))
        _, shedding = of_hand(hands.ravel(), rivals.ravel())
        answers = features.answers(hands.ravel(), np.arange(4 * count), np.tile(view.top, 4))
        on_top = (view.top_seat == ONWARD) & (view.top != 0)
        each_seat = (
            *(np.reshape(feature, hands.shape) for feature in (*shedding, *answers)),
            *(seat == ONWARD for seat in SEATS),
            *(partner, ~partner, red, view.known_red, view.first_out, on_top),
            *(view.to_act == ONWARD, (view.to_act == ONWARD) & (view.top == 0)),
            *(red.sum(axis=0) == 1, view.multiplier > 1, view.first_out.any(axis=0)),
        )
        whole = (
            *features.of_turn(view),
            *(*partner[1:], red.sum(axis=0) == 1, partner.sum(axis=0) == 1),
            *((partner & (flag != 0)).any(axis=0) for flag in (view.first_out, on_top)),
            *(*view.sizes, *(view.sizes * partner)),
        )
        return Inputs(packed(each_seat, 4, count), packed(whole, count), np.ones(count, np.intp))

    def _view(self, rows: Array) -> View:
        return self._model.view(self._rows[rows], self.seats[rows], revealing=self._revealing)
