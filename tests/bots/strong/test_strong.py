import os
import subprocess
import sys
from importlib.resources import files
from random import Random

import numpy as np
import pytest

from cardtable.bots.arena import Contest, positions
from cardtable.bots.king.strong import player as king
from cardtable.bots.levels import Bot, choose
from cardtable.bots.registry import REPERTOIRES
from cardtable.bots.sasakki.strong import player as sasakki
from cardtable.games.cards import Suit, by_suit, named, set_of
from cardtable.games.game import Deal, Knowledge
from cardtable.games.king.board import KingBoard
from cardtable.games.king.game import King
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import REVEAL, Contract
from cardtable.games.sasakki.game import Sasakki
from tests.bots.support import KINGS, SASAKKIS, dealt, in_words, played_by, sasakki_deal

both_games = pytest.mark.parametrize("game", [King(), Sasakki()], ids=lambda game: game.name)


def strong(knowledge):
    return choose(Bot.STRONG, knowledge, Random())


def test_it_makes_only_legal_moves_under_every_house_rule():
    rng = Random(1)
    players = (strong, lambda knowledge: choose(Bot.RANDOM, knowledge, rng)) * 2
    kinds = set()
    for game in (*rng.sample(KINGS, 24), *SASAKKIS * 3):
        # A deal refuses an illegal move.
        *_, end = positions(dealt(game, rng), players)
        assert end.board.result
        kinds |= {move.kind for seat, move in getattr(end.board, "history", ()) if seat in (0, 2)}
    assert kinds == Sasakki.move_kinds


@both_games
def test_its_move_is_the_same_wherever_the_hidden_cards_lie(game):
    rng = Random(2)
    for deal in played_by(Bot.STEADY, dealt(game, rng), rng)[:-1]:
        seat = deal.board.to_act
        hidden = by_suit(sum(deal.hands) - deal.hands[seat])
        rng.shuffle(hidden)
        hands = tuple(
            hand if other == seat else set_of(hidden.pop() for _ in by_suit(hand))
            for other, hand in enumerate(deal.hands)
        )
        assert strong(Deal(deal.board, hands, hands).knowledge(seat)) == strong(
            deal.knowledge(seat)
        )


@pytest.mark.parametrize(
    ("game", "player"), [(King(), king), (Sasakki(), sasakki)], ids=["King", "Sasakki"]
)
def test_its_move_is_the_first_of_its_chances(game, player):
    rng = Random(3)
    for deal in played_by(Bot.STEADY, dealt(game, rng), rng)[1:-1]:
        knowledge = deal.knowledge(deal.board.to_act)
        chances = player.chances(*knowledge)
        assert set(chances) <= set(knowledge.legal_moves())
        assert sum(chances.values()) == pytest.approx(1, abs=1e-4)
        assert strong(knowledge) in (next(iter(chances)), REVEAL)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "deals", "sets"), [(King(), 20, 4), (Sasakki(), 1, 60)], ids=["King", "Sasakki"]
)
def test_the_weights_in_the_package_beat_steady(game, deals, sets):
    contest = Contest(game, deals, Bot.STRONG, Bot.STEADY, 1, lambda: 0)
    assert sum(contest.play_set(number).score for number in range(sets)) > 0


def trumps_named(rules, penalties, trumps):
    board = KingBoard(rules, Quotas((penalties,) * 4, (trumps,) * 4), 0)
    hands = [hand for number in range(25) for hand in dealt(King(), Random(number)).hands]
    return sum(strong(Knowledge(board, 0, hand)).contract is Contract.TRUMP for hand in hands)


def test_it_spends_its_trump_contracts_as_its_quotas_allow():
    times = [trumps_named(KingRules(), *quotas) for quotas in ((3, 0), (3, 1), (1, 2), (0, 1))]
    assert times[0] == 0 < times[1] < 45 < times[2] < 100 == times[3]


def test_it_is_readier_to_name_trumps_where_king_can_be_made():
    hand = named("AS KS QS JS 9S 5S 3S AH KH 2H AD 2D 2C")
    plain, making = (
        king.declaration_gains(KingBoard(KingRules(make_king_tricks=tricks), Quotas(), 0), hand)
        for tricks in (0, 10)
    )
    best = next(iter(making))
    assert best.trump_suit is Suit.SPADES
    assert making[best] > plain[best] + 300


@pytest.mark.parametrize(
    ("hand", "moves", "answer"),
    [
        ("10H 5D 6D 7D 8D 9D AS AC AD KS KC KD", [], "reveal"),
        ("10H 3D 4D 6D 7D 9D QD QS 3S 6S 9S KS", [], "decline"),
        ("6D 6S 8D 9D 10S JD QS KS 3S AC AD AH", [(0, "6C")], "interrupt 6D 6S"),
    ],
)
def test_it_judges_offers_out_of_turn(hand, moves, answer):
    assert in_words(strong(sasakki_deal(["6C", "", hand, ""], *moves).knowledge(2))) == answer


@pytest.mark.parametrize("game", REPERTOIRES)
def test_its_weights_are_small_arrays_of_numbers(game):
    with (
        files(f"cardtable.bots.{game}.strong").joinpath("weights.npz").open("rb") as file,
        np.load(file, allow_pickle=False) as arrays,
    ):
        assert {array.dtype.name for array in arrays.values()} == {"float16"}
        assert all(np.isfinite(array).all() for array in arrays.values())
        assert sum(array.nbytes for array in arrays.values()) < 1_000_000


def test_it_loads_late_without_the_expert_and_starts_no_threads_under_the_command():
    program = """
import contextlib, sys, psutil
from cardtable.bots.levels import Bot, warm_up
from cardtable.cli.main import main
sys.argv = ["cardtable", "--version"]
with contextlib.suppress(SystemExit):
    main()
assert "numpy" not in sys.modules
warm_up(Bot.STRONG)
assert "numpy" in sys.modules and not any(name.endswith(".expert") for name in sys.modules)
assert psutil.Process().num_threads() == 1
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
