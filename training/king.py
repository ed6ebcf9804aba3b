"""Practice at King: deals of every contract, under house rules drawn at random."""

import numpy as np

from cardtable.bots.king.declaring import fair_share
from cardtable.bots.king.habits import usual_cards
from cardtable.bots.king.strong import features
from cardtable.bots.king.strong.features import ALL_DECLARATIONS, DECLARING, UNIT, holdings
from cardtable.bots.king.strong.view import View, WatchedDeals
from cardtable.bots.search.masks import Array
from cardtable.bots.strong.network import Inputs, packed
from cardtable.bots.strong.options import Options
from cardtable.games.cards import FULL_PACK, OF_SUIT, Suit
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import POINTS, TRICKS
from cardtable.games.king.game import King
from cardtable.games.king.quotas import FULL_MATCH
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import Contract
from training.league import ONWARD, Minds, Played, Style, Tables, narrowed, shuffled

HINDSIGHT = 0.5
# Making King wins the match, but a prize of its true size would drown all else that a deal teaches.
MAKING_KING = 450
# The chances that the quotas leave a penalty open, and trumps.
PENALTY_OPEN, TRUMPS_OPEN = 0.5, 0.55
# Declarers err by about this many points, and some name any contract, so that all get tried.
DECLARING_NOISE, ANY_CONTRACT = 25, 0.05

CONTRACTS = np.array([move.contract for move in ALL_DECLARATIONS])
FAIR_SHARES = np.array([fair_share(Contract(contract)) for contract in CONTRACTS])[:, None]
FIRST_TRUMP = int(Contract.TRUMP)


def practise(count: int, minds: Minds, rng: np.random.Generator) -> Played:
    """Seat 0 declares every deal."""
    hands = shuffled(FULL_PACK, count, rng)
    declared = _declarations(hands[0], minds, rng)
    hands = _with_clubs_as_trumps(hands, np.maximum(declared - FIRST_TRUMP, 0))
    decisions, gains, declarers, outcomes = [], [], [], []
    for contract in Contract:
        if not (rows := np.flatnonzero(CONTRACTS[declared] == contract)).size:
            continue
        tables = Tables(len(rows), minds, rng)
        trumps = Suit.CLUBS if contract is Contract.TRUMP else None
        board = KingBoard(_house_rules(rng), FULL_MATCH, 0, contract, trumps)
        scores, prizes = play_out(WatchedDeals(board, hands[:, rows], 0), tables)
        made, expected = tables.hindsight((scores + prizes) / UNIT, HINDSIGHT)
        decisions += made
        gains.append(tables.against_steady(scores) * King.default_deal_count)
        learners = tables.styles[0] == Style.LEARNER
        declarers.append(rows[learners])
        outcomes.append((scores[0] / UNIT if prizes.any() else expected[0])[learners])
    rows = np.hstack(declarers)
    inputs = features.declaring_inputs(hands[0, rows], CONTRACTS[declared[rows]])
    return Played(decisions, {DECLARING: (inputs, np.hstack(outcomes))}, np.hstack(gains))


def _house_rules(rng: np.random.Generator) -> KingRules:
    if rng.random() < 0.5:
        return KingRules()
    switches = {name: bool(rng.integers(2)) for name in KingRules._fields}
    tricks = int(rng.integers(10, 14)) * switches.pop("make_king_tricks")
    return KingRules(make_king_tricks=tricks, **switches)


def _declarations(hands: Array, minds: Minds, rng: np.random.Generator) -> Array:
    """Each hand's best among the contracts that some quotas might leave."""
    chances = np.where(np.array(Contract) == Contract.TRUMP, TRUMPS_OPEN, PENALTY_OPEN)[:, None]
    is_open = (rng.random((len(Contract), len(hands))) < chances)[CONTRACTS]
    is_open &= rng.random(len(hands)) > ANY_CONTRACT
    gains = rng.normal(0, DECLARING_NOISE, is_open.shape) - 1000
    for number, where in enumerate(is_open):
        if (rows := np.flatnonzero(where)).size:
            inputs = features.declaring_inputs(hands[rows], np.full(len(rows), number))
            scores = UNIT * minds.policy(DECLARING, inputs)
            gains[number, rows] += 1000 + scores - FAIR_SHARES[number]
    return np.asarray(gains.argmax(axis=0))


def _with_clubs_as_trumps(hands: Array, trumps: Array) -> Array:
    """The model has one trump suit for all its deals."""
    differences = (hands ^ hands >> 13 * trumps) & OF_SUIT[Suit.CLUBS]
    return np.asarray(hands ^ differences ^ differences << 13 * trumps)


def play_out(deals: WatchedDeals, tables: Tables) -> tuple[Array, Array]:
    """The points, and the prizes for making King, by seat and deal."""
    every = np.arange(len(deals.hand))
    scores = np.zeros((4, len(every)), np.int64)
    while not deals.are_over:
        cards = usual_cards(deals)
        at_stake = (deals.unplayed | deals.trick * (deals.place > 0)) & (deals.penalties or -1)
        rows = np.flatnonzero(at_stake)
        cards[rows] = tables.moves(_Turn(deals, rows, cards, scores))
        deals.play(cards)
        if deals.place or (deals.contract is Contract.NO_LAST_TWO and deals.tricks <= TRICKS - 2):
            continue
        taken = np.bitwise_count(deals.trick & deals.penalties) if deals.penalties else 1
        scores[deals.to_act, every] += np.int64(POINTS[deals.contract]) * taken
    needed = deals.rules.make_king_tricks * POINTS[Contract.TRUMP]
    made = (scores >= needed) & (needed > 0) & (deals.trumps != 0)
    return scores, MAKING_KING * made - MAKING_KING // 3 * (made.any(axis=0) & ~made)


class _Turn:
    def __init__(self, deals: WatchedDeals, rows: Array, usual: Array, scores: Array) -> None:
        self.network = features.network_for(deals.contract)
        self.deals, self.seats, self.usual = rows, deals.to_act[rows], usual[rows]
        self.scores = scores[self.seats, rows] / UNIT
        self._model, self._all = deals, deals.view()

    def options(self, rows: Array) -> Options:
        return features.options_in(self._view(rows))

    def inputs(self, rows: Array, options: Options) -> Inputs:
        return features.inputs_for(self._view(rows), options)

    def open_inputs(self, rows: Array) -> Inputs:
        view, model = self._view(rows), self._model
        hands = model.hands[model.place + ONWARD & 3, self.deals[rows]]
        held, penalties = holdings(hands), holdings(model.penalties)
        unplayed, led, beating = holdings(np.array((hands.sum(axis=0), view.led, view.beating)))
        by_seat = (
            *features.of_holding(held, unplayed ^ held, penalties),
            np.bitwise_count(held & beating & led),
            np.bitwise_count(held & ~beating & led),
        )
        each_suit = (
            *(feature for seats in by_seat for feature in seats),
            *(holdings(features.key_suit(view.contract, view.trumps)) != 0, led != 0),
            *features.of_contract(view.contract),
            *(view.place == place for place in range(4)),
        )
        whole = (
            *features.of_turn(view),
            *np.bitwise_count(hands & (model.penalties or model.trumps)),
            *(hands & view.beating != 0),
        )
        ones = np.ones(len(rows), np.intp)
        return Inputs(packed(each_suit, *led.shape), packed(whole, len(rows)), ones)

    def _view(self, rows: Array) -> View:
        return View._make(narrowed(self._all, self.deals[rows]))
