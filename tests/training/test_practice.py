"""What the learner is told that its moves were worth."""

from types import SimpleNamespace

import numpy as np
import pytest

from cardtable.bots.king.strong.features import ALL_DECLARATIONS
from cardtable.bots.king.strong.view import WatchedDeals
from cardtable.bots.strong.network import Inputs
from cardtable.bots.strong.options import Options
from cardtable.games.cards import FULL_PACK
from cardtable.games.game import Deal
from cardtable.games.king.board import KingBoard
from cardtable.games.king.quotas import FULL_MATCH
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import Move, MoveKind
from training import king
from training.league import Minds, Style, Tables, shuffled


def indifferent(name, inputs):
    return np.zeros(len(inputs.options), np.float32)


MINDS = Minds(indifferent, indifferent, indifferent, imitating=False)


@pytest.mark.parametrize("declaration", ALL_DECLARATIONS[:7], ids=lambda move: move.contract.name)
def test_practice_at_king_is_played_and_scored_by_the_real_rules(declaration):
    rng, plays = np.random.default_rng(1), []

    class Recorded(WatchedDeals):
        def play(self, cards):
            plays.append(cards.tolist())
            super().play(cards)

    hands = shuffled(FULL_PACK, 20, rng)
    board, _ = KingBoard(KingRules(), FULL_MATCH, 0).after(0, declaration, ())
    scores, _ = king.play_out(Recorded(board, hands, 0), Tables(20, MINDS, rng))
    for dealt, cards, score in zip(
        hands.T.tolist(), zip(*plays, strict=True), scores.T, strict=True
    ):
        deal, cards = Deal(board, tuple(dealt), tuple(dealt)), iter(cards)
        while deal.board.result is None:
            deal, _ = deal.after(deal.board.to_act, Move(MoveKind.PLAY, next(cards)))
        assert deal.board.result.scores == tuple(score)


def test_every_table_has_the_learner_and_every_style_is_met():
    styles = Tables(500, MINDS, np.random.default_rng(2)).styles
    assert (styles == Style.LEARNER).any(axis=0).all()
    assert set(styles.ravel()) == set(Style)


def test_a_move_is_worth_what_followed_it_blended_with_the_critics_next_estimate():
    estimates = iter([5.0, 2.0])
    minds = MINDS._replace(critic=lambda name, inputs: np.array([next(estimates)]))
    tables = Tables(1, minds, np.random.default_rng(3))
    tables.styles[:] = Style.LEARNER

    def inputs(options):
        return Inputs(
            np.ones((1, 1, 1), np.uint8), np.ones((options, 1), np.uint8), np.array([options])
        )

    for so_far in (0, 1):
        tables.moves(
            SimpleNamespace(
                network="any",
                deals=np.array([0]),
                seats=np.array([2]),
                usual=np.array([1]),
                scores=np.array([so_far]),
                options=lambda rows: Options(np.array([2]), np.array([1, 2])),
                inputs=lambda rows, options: inputs(2),
                open_inputs=lambda rows: inputs(1),
            )
        )
    [(_, first), (_, last)], _ = tables.hindsight(np.array([[0], [0], [10], [0]]), 0.7)
    assert last.returns == [10 - 1]
    assert first.returns == pytest.approx([0.7 * 10 + 0.3 * (1 + 2)])
