"""The bots at a table with redeals, and where King can be made."""

from random import Random
from time import process_time

import numpy as np
import pytest
from msgspec.structs import replace

from cardtable.bots.arena import Contest
from cardtable.bots.king.declaring import MAKING_KING, gain_by_shape
from cardtable.bots.king.model import Deals
from cardtable.bots.levels import Bot, choose
from cardtable.games.cards import FULL_PACK, Suit, by_suit, named
from cardtable.games.game import Deal, Knowledge
from cardtable.games.king.board import KingBoard
from cardtable.games.king.game import King
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import CLAIM_REDEAL, Contract
from tests.bots.support import dealt, played_by
from tests.bots.test_arena import run, score
from tests.games.matches import GAMES
from tests.games.void_deals import (
    BARE_KING,
    NO_HONOURS,
    NO_KING,
    REDEALS,
    SPADES,
    hands_with,
    plays,
)

LONG_TRUMPS = "2C 3C 2D 3D 2H 3H 4S 5S 6S 7S 8S 9S 10S"
CHANCE_OF_KING = "2C 6C 2D 3D 5D 6D 7D 8D JD QD AD 3H 6H"
NO_CLUBS = "2D 3D 4D 5D 6D 7D JD KH 2S 3S 4S 9S 10S"


def chance(declaration, hand, rules=REDEALS):
    hands = hands_with("AC", hand)
    deal, _ = Deal(King(rules).start(hands, [], 0), hands, hands).after(0, declaration)
    return deal.after(0, *plays("AC"))[0].knowledge(1)


@pytest.mark.parametrize("bot", Bot, ids=lambda bot: bot.name)
@pytest.mark.parametrize(
    ("declaration", "hand", "claims"),
    [
        (SPADES, NO_HONOURS, True),
        (SPADES, LONG_TRUMPS, False),
        (NO_KING, BARE_KING, True),
        (NO_KING, NO_CLUBS, False),
    ],
)
def test_each_bot_claims_unless_the_hand_is_better_than_a_new_one(bot, declaration, hand, claims):
    knowledge = chance(declaration, hand)
    assert CLAIM_REDEAL in knowledge.legal_moves()
    for random_seed in range(8 if bot is Bot.RANDOM else 1):
        assert (choose(bot, knowledge, Random(random_seed)) == CLAIM_REDEAL) == claims


def test_an_expert_that_lets_a_claim_go_does_just_the_work_that_it_would_without_one():
    def searched(rules):
        steps = []
        knowledge = chance(SPADES, LONG_TRUMPS.replace("3C", "9C"), rules)
        move = choose(Bot.EXPERT, knowledge, Random(0), enough=lambda: steps.append(1))
        return move, len(steps)

    assert searched(REDEALS) == searched(KingRules())
    assert searched(REDEALS)[1] > 50


@pytest.mark.parametrize("bot", [Bot.STEADY, Bot.EXPERT], ids=lambda bot: bot.name)
def test_a_bot_spends_its_last_trump_contract_on_a_chance_of_making_king(bot):
    hand = named(CHANCE_OF_KING)

    def declared(tricks):
        board = KingBoard(KingRules(make_king_tricks=tricks), Quotas(trumps_left=(1,) * 4), 0)
        return choose(bot, Knowledge(board, 0, hand), Random(0)).contract

    assert declared(10) is Contract.TRUMP
    assert declared(0) is not Contract.TRUMP


def test_a_sure_king_is_worth_the_match_and_a_poor_hand_no_more_than_before():
    def added(hand):
        boards = (KingBoard(KingRules(make_king_tricks=n), Quotas(), 0) for n in (10, 0))
        with_rule, without = (gain_by_shape(board, named(hand), SPADES) for board in boards)
        return with_rule - without

    assert added("AC AD AH 5S 6S 7S 8S 9S 10S JS QS KS AS") == pytest.approx(MAKING_KING, rel=0.02)
    assert added(NO_HONOURS) == pytest.approx(0, abs=1)


def test_the_experts_model_agrees_with_the_rules_on_who_made_king():
    rng, game, seen = Random(0), King(KingRules(make_king_tricks=10)), set()
    for _ in range(30):
        trumps = rng.sample(by_suit(named("2S 3S 4S 5S 6S 7S 8S 9S 10S JS QS KS AS")), 10)
        strong = sum(1 << card for card in trumps)
        rest = by_suit(FULL_PACK & ~strong)
        rng.shuffle(rest)
        hands = [strong, 0, 0, 0]
        for seat in range(4):
            hands[seat] |= sum(1 << rest.pop() for _ in range(13 - hands[seat].bit_count()))
        rng.shuffle(hands)
        deal = replace(dealt(game, rng), hands=tuple(hands), dealt=tuple(hands))
        *turns, end = played_by(Bot.RANDOM, deal.after(deal.board.to_act, SPADES)[0], rng)
        start, seat = rng.randrange(len(turns)), rng.randrange(4)
        model = Deals(turns[start].board, np.array([turns[start].hands]).T, seat)
        for before, after in zip(turns[start:], [*turns[start + 1 :], end], strict=True):
            model.play(np.array([after.board.played ^ before.board.played]))
        king = end.board.result.made_king
        bonus = 0 if king is None else MAKING_KING if king == seat else -MAKING_KING // 3
        assert model.worth[0] == end.board.points[seat] + bonus
        assert end.board.trump_suit is Suit.SPADES
        seen.add(bonus)
    assert len(seen) == 3


@pytest.mark.slow
@pytest.mark.parametrize("bot", [Bot.RANDOM, Bot.STEADY], ids=lambda bot: bot.name)
def test_bots_finish_their_matches_under_any_house_rules_and_seldom_redeal(bot, monkeypatch):
    starts, start = [], King.start

    def counted(game, hands, results, first_seat, voids):
        starts.append(voids)
        return start(game, hands, results, first_seat, voids)

    monkeypatch.setattr(King, "start", counted)
    for number, game in enumerate(g for g in GAMES["king"] if g.rules[-3:] == REDEALS[-3:]):
        outcome = Contest(game, game.max_deal_count, bot, bot, 8, process_time).play_set(number)
        assert outcome.wins >= 0.25 or bot is Bot.RANDOM
    assert 0 < sum(map(bool, starts)) < len(starts) / 20


def test_the_arena_takes_every_rule_and_counts_wins():
    rules = "makeKingTricks=10 positiveScoresWin shortMatch redealWithoutHonours redealBareHeart"
    flags = " ".join(f"--rule {rule}" for rule in f"{rules} redealSplitQueens".split())
    printed = run(f"king --sets 3 --wins {flags}").stdout.splitlines()
    assert printed[0].startswith("King with makeKingTricks=10, positiveScoresWin, shortMatch")
    assert int(printed[2].removeprefix("Wins: ").partition("%")[0]) > 50
    assert score("sasakki --sets 3 --rule spadeThreeLeads") != score("sasakki --sets 3")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("makeKingTricks", "needs a number: write makeKingTricks=N"),
        ("makeKingTricks=ten", "needs a number"),
        ("makeKingTricks=9", "must be 10 to 13"),
        ("shortMatch=false", "shortMatch takes no value"),
    ],
)
def test_the_arena_names_a_rule_with_a_bad_value(rule, cause):
    result = run(f"king --rule {rule}")
    assert (result.exit_code, cause in result.stderr.splitlines()[-1]) == (2, True)
