"""The network must be told in play exactly what it was told in training."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest

from cardtable.bots.king.strong import features as king_features
from cardtable.bots.king.strong import view as king_view
from cardtable.bots.levels import Bot
from cardtable.bots.sasakki.model import encode
from cardtable.bots.sasakki.strong import features as sasakki_features
from cardtable.bots.sasakki.strong import view as sasakki_view
from cardtable.bots.sasakki.strong.moves import CARDS, SHAPE
from cardtable.bots.sasakki.tallies import tallies
from cardtable.games.cards import by_suit, set_of, suit_of
from cardtable.games.king.contracts import PENALTY_CARDS
from cardtable.games.king.game import King
from cardtable.games.moves import REVEAL
from tests.bots.support import KINGS, SASAKKIS, dealt, played_by


def assert_same(in_play, in_training):
    for field in in_play._fields:
        assert np.array_equal(getattr(in_play, field), getattr(in_training, field)), field


def king_deals():
    rng = Random(1)
    for game in rng.sample(KINGS, 40):
        game = King(game.rules._replace(make_king_tricks=10))
        yield played_by(Bot.RANDOM, dealt(game, rng), rng)[1:]


def test_a_king_board_and_the_model_give_the_same_view():
    contracts = set()
    for number, deals in enumerate(king_deals()):
        deals = deals[number % 7 :]
        hands = np.array(deals[0].hands)[:, None]
        model = king_view.WatchedDeals(deals[0].board, hands, number % 4)
        for deal, after in pairwise(deals):
            assert_same(king_view.view_of(*deal.knowledge(deal.board.to_act)), model.view())
            model.play(np.array([deal.board.played ^ after.board.played]))
        contracts.add(deal.board.contract)
    assert len(contracts) == 7


def test_kings_options_are_the_lowest_card_of_each_run_of_legal_equals():
    for deals in king_deals():
        for deal in deals[:-1]:
            board, seat, hand = deal.knowledge(deal.board.to_act)
            legal, penalties = board.playable(hand), PENALTY_CARDS.get(board.contract, 0)
            live = by_suit(sum(deal.hands) | set_of(board.trick))
            equals = {
                card
                for below, card in pairwise(live)
                if legal >> below & 1
                and suit_of(below) == suit_of(card)
                and penalties >> below & 1 == penalties >> card & 1
            }
            options = king_features.options_in(king_view.view_of(board, seat, hand))
            assert options.moves.tolist() == [1 << c for c in by_suit(legal) if c not in equals]


@pytest.mark.parametrize("game", SASAKKIS[::2], ids=range(4))
def test_a_sasakki_board_and_the_model_give_the_same_view_and_the_legal_options(game):
    rng = Random(str(game))
    for _ in range(8):
        *deals, end = played_by(Bot.RANDOM, dealt(game, rng), rng)
        hands = tallies(np.array(end.dealt)[:, None])
        model = sasakki_view.WatchedDeals(deals[0].board, hands)
        for deal, (mover, move) in zip(deals, end.board.history, strict=True):
            for seat in range(4):
                view = sasakki_view.view_of(*deal.knowledge(seat))
                assert_same(view, model.view(np.array([0]), np.array([seat])))
                legal = {encode(m) for m in deal.knowledge(seat).legal_moves() if m != REVEAL}
                legal |= set() if seat == deal.board.to_act else {(0, 0)}
                moves = sasakki_features.options_in(view).moves
                assert sorted(zip(SHAPE[moves], CARDS[moves], strict=True)) == sorted(legal)
            if move == REVEAL:
                model.reveal(slice(None))
            else:
                model.play(*np.array([mover, *encode(move)])[:, None])


def together(views):
    fields = zip(*views, strict=True)
    return views[0]._make(
        np.concatenate(each, axis=-1) if isinstance(each[0], np.ndarray) else each[0]
        for each in fields
    )


def assert_batched_as_alone(features, views):
    batch = together(views)
    inputs = features.inputs_for(batch, features.options_in(batch))
    for row, view in enumerate(views):
        alone = features.inputs_for(view, features.options_in(view))
        assert_same(alone, inputs.of(np.array([row])))
    # A count that had gone below zero would have wrapped round to far more than this.
    assert max(inputs.parts.max(), inputs.options.max()) < 100


@pytest.mark.parametrize(
    "contract", king_features.ALL_DECLARATIONS[:7], ids=lambda move: move.contract.name
)
def test_king_positions_have_the_same_features_together_as_alone(contract):
    rng = Random(2)
    starts = [dealt(King(), rng) for _ in range(6)]
    plays = [
        played_by(Bot.RANDOM, deal.after(deal.board.to_act, contract)[0], rng) for deal in starts
    ]
    for turn in (0, 9, 14, 19):
        deals = [play[turn] for play in plays if len(play) > turn + 1]
        views = [king_view.view_of(*deal.knowledge(deal.board.to_act)) for deal in deals]
        assert_batched_as_alone(king_features, views)


def test_sasakki_positions_have_the_same_features_together_as_alone():
    rng = Random(3)
    deals = played_by(Bot.RANDOM, dealt(SASAKKIS[0], rng), rng)[:-1]
    views = [sasakki_view.view_of(*deal.knowledge(seat)) for deal in deals for seat in (0, 1)]
    assert_batched_as_alone(sasakki_features, views)
