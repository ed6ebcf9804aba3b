import pickle
import subprocess
import sys
from functools import partial
from itertools import count
from random import Random

import pytest

from cardtable.bots.arena import positions
from cardtable.bots.levels import Bot, choose
from cardtable.games.cards import by_suit, set_of
from cardtable.games.game import Deal, Knowledge
from cardtable.games.king.board import KingBoard
from cardtable.games.king.game import King
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import Contract
from cardtable.games.sasakki.game import Sasakki
from tests.bots.support import KINGS, SASAKKIS, dealt, in_words, played_by, sasakki_deal

both_games = pytest.mark.parametrize("game", [King(), Sasakki()], ids=lambda game: game.name)


def decisions(game, rng, how_many):
    """Turns with a choice, from deals between steady bots."""
    deals = (played_by(Bot.STEADY, dealt(game, rng), rng) for _ in range(3))
    turns = [(deal, deal.board.to_act) for turns in deals for deal in turns[:-1]]
    choices = [(deal, seat) for deal, seat in turns if len(deal.knowledge(seat).legal_moves()) > 2]
    return [choices[0], *rng.sample(choices, how_many - 1)]


def finished(deal, seat, others, rng):
    """The result, with the expert in this seat."""
    levels = [Bot.EXPERT if s == seat else others for s in range(4)]
    *_, end = positions(deal, [partial(choose, bot, rng=rng) for bot in levels])
    return end.board.result


def reshuffled(deal, seat, rng):
    hidden = by_suit(sum(deal.hands) - deal.hands[seat])
    rng.shuffle(hidden)
    hands = [
        hand if s == seat else set_of(hidden.pop() for _ in by_suit(hand))
        for s, hand in enumerate(deal.hands)
    ]
    first = (now | was & deal.board.played for now, was in zip(hands, deal.dealt, strict=True))
    return Deal(deal.board, tuple(hands), tuple(first))


@both_games
def test_reshuffling_the_cards_that_it_cannot_see_does_not_change_its_move(game):
    rng = Random(0)
    turns = [(deal, reshuffled(deal, seat, rng), seat) for deal, seat in decisions(game, rng, 6)]
    assert sum(other.hands != deal.hands for deal, other, _ in turns) >= 4
    for deal, other, seat in turns:
        # A search in another process gets these bytes and nothing else.
        sent = pickle.dumps(other.knowledge(seat))
        assert sent == pickle.dumps(deal.knowledge(seat))
        move = choose(Bot.EXPERT, deal.knowledge(seat), Random(1))
        assert choose(Bot.EXPERT, pickle.loads(sent), Random(1)) == move


@both_games
def test_with_no_time_it_moves_as_strong_does_and_with_little_it_still_moves(game):
    rng = Random(1)
    for deal, seat in decisions(game, rng, 4):
        knowledge = deal.knowledge(seat)
        strong = choose(Bot.STRONG, knowledge, rng)
        assert choose(Bot.EXPERT, knowledge, rng, enough=lambda: True) == strong
        for checks in (1, 2, 30, 60):
            enough = (asked >= checks for asked in count()).__next__
            assert choose(Bot.EXPERT, knowledge, rng, enough=enough) in knowledge.legal_moves()


@pytest.mark.parametrize("game", [KINGS[-1], SASAKKIS[-1]], ids=lambda game: game.name)
def test_it_finishes_a_deal_with_house_rules_among_players_that_it_cannot_predict(game):
    rng = Random(2)
    assert finished(dealt(game, rng), 0, Bot.RANDOM, rng) is not None


@pytest.mark.parametrize(
    ("game", "deals", "last_moves"),
    [(King(), 50, 24), (Sasakki(), 25, 20)],
    ids=["King", "Sasakki"],
)
def test_it_plays_the_end_of_a_deal_better_than_steady(game, deals, last_moves):
    rng = Random(3)
    gains = []
    for _ in range(deals):
        *turns, end = played_by(Bot.STEADY, dealt(game, rng), rng)
        start = turns[1:][-last_moves:][0]
        seat = start.board.to_act
        scores = finished(start, seat, Bot.STEADY, rng).scores
        gains.append(scores[seat] - end.board.result.scores[seat])
    assert sum(gains) > 0
    assert sum(gain > 0 for gain in gains) > 1.5 * sum(gain < 0 for gain in gains)


def test_it_weighs_the_quotas_in_choosing_a_contract():
    def trumps_named(penalties, trumps):
        board = KingBoard(KingRules(), Quotas((penalties,) * 4, (trumps,) * 4), 0)
        hands = [hand for seed in range(3) for hand in dealt(King(), Random(seed)).hands]
        moves = [choose(Bot.EXPERT, Knowledge(board, 0, hand), Random(0)) for hand in hands]
        return sum(move.contract is Contract.TRUMP for move in moves)

    assert trumps_named(penalties=1, trumps=2) >= trumps_named(penalties=3, trumps=1) + 3


@pytest.mark.parametrize(
    ("hand", "moves", "answer"),
    [
        ("10H 5D 6D 7D 8D 9D AS AC AD KS KC KD", [], "reveal"),
        ("10H 3D 4D 6D 7D 9D QD QS 3S 6S 9S KS", [], "decline"),
        ("6D 6S 8D 9D 10S JD QS KS 3S AC AD AH", [(0, "6C")], "interrupt 6D 6S"),
    ],
)
def test_it_searches_offers_out_of_turn(hand, moves, answer):
    offer = sasakki_deal(["6C", "", hand, ""], *moves).knowledge(2)
    assert in_words(choose(Bot.EXPERT, offer, Random(0))) == answer


def test_numpy_is_loaded_only_for_the_expert():
    program = (
        "import sys; from cardtable.bots import levels; "
        "print('numpy' in sys.modules); levels.warm_up(); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"False", b"True"]
