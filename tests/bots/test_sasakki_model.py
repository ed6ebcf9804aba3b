"""The expert's model of Sasakki, held to the real rules."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from cardtable.bots.arena import positions
from cardtable.bots.levels import Bot, choose
from cardtable.bots.sasakki import plans
from cardtable.bots.sasakki.habits import BOMBS_OVER, PLAIN_OVER, usual_moves
from cardtable.bots.sasakki.model import INTERRUPT, Deals, encode
from cardtable.bots.sasakki.planning import BOMB_COST, plan
from cardtable.bots.sasakki.reading import guess, possible_cards
from cardtable.bots.sasakki.tallies import (
    BLACK_PIG,
    BOMBS,
    NUMBER,
    PLAIN,
    RANKS_IN,
    RED_PIG,
    one,
    tallies,
    tally,
)
from cardtable.bots.search.dealing import imagine
from cardtable.games.cards import ACE, SEVEN, TEN, by_suit, named, set_of
from cardtable.games.moves import PASS, REVEAL, Move, MoveKind
from cardtable.games.sasakki.combinations import RED_TENS, Combination, Shape
from cardtable.games.sasakki.game import Sasakki
from tests.bots.support import SASAKKIS, dealt, played_by, sasakki_deal

every_game = pytest.mark.parametrize("game", SASAKKIS, ids=lambda game: str(tuple(game.rules)))
PAIR_OF_TENS = NUMBER[Shape(Combination.PAIR, TEN, 2)]


def modelled(deal):
    return Deals(deal.board, tallies(np.array([deal.hands]).T))


def as_in_turn(shape, top):
    """But for beating the red pig, the black pig is a pair of tens."""
    return PAIR_OF_TENS if shape == BLACK_PIG and top != RED_PIG else shape


def model_plays(model):
    """The shapes that the model's tables allow the player to act."""
    top, hand = model.to_beat()[0], int(model.hands_of(model.to_act)[0])
    bombs = [NUMBER[b] for bit, b in enumerate(BOMBS) if not top or BOMBS_OVER[top] >> bit & 1]
    plain = PLAIN_OVER[:, top].tolist() if top else [NUMBER[shape] for shape in PLAIN]
    reds, blacks, guards = hand >> 48 & 15, hand >> 52 & 15, 0x888888888888
    held = {s for s in {*plain, *bombs} - {0} if (hand | guards) - RANKS_IN[s] & guards == guards}
    held -= {RED_PIG} if reds < 2 else set() if blacks else {PAIR_OF_TENS}
    return held | ({BLACK_PIG} if top == RED_PIG and blacks == 2 else set())


def assert_alike(model, deal):
    board = deal.board
    assert model.hands[:, 0].tolist() == [tally(hand) for hand in deal.hands]
    assert model.are_over()[0] == (board.result is not None)
    if board.result:
        assert tuple(model.scores(seat)[0] for seat in range(4)) == board.result.scores
        return
    assert (model.to_act[0], model.known_red[0]) == (board.to_act, set_of(board.red_seats))
    top = model.to_beat()[0]
    assert top == (NUMBER[board.to_beat.shape] if board.to_beat else 0)
    legal = [(seat, move) for seat in range(4) for move in deal.knowledge(seat).legal_moves()]
    assert model_plays(model) == {
        as_in_turn(encode(move)[0], top) for _, move in legal if move.kind is MoveKind.PLAY
    }
    assert {(seat, INTERRUPT[model.top[0]]) for seat in model.offers()[1]} == {
        (seat, encode(move)[0]) for seat, move in legal if move.kind is MoveKind.INTERRUPT
    }


def follow(turns):
    model = modelled(turns[0])
    for deal in turns[1:]:
        seat, move = deal.board.history[-1]
        if move == REVEAL:
            model.reveal(slice(None))
        else:
            model.play(*np.array([[seat, *encode(move)]]).T)
        assert_alike(model, deal)


@every_game
def test_turns_legal_moves_and_scores_match(game):
    rng = Random(str(game))
    for bot in [Bot.RANDOM, Bot.RANDOM, Bot.STEADY] * 12:
        follow(played_by(bot, dealt(game, rng), rng)[rng.randrange(12) :])


@every_game
@pytest.mark.parametrize(
    ("hands", "plays"),
    [
        (["10H 10D", "", "10S 10C", ""], ["10H 10D", "", "10S 10C"]),
        (["10S 10C", "JS JC", "10H 10D", ""], ["10S 10C", "JS JC", "10H 10D"]),
        (["10S", "10C", "10H 10D", ""], ["10S", "", "10H 10D"]),
        (["10S", "", "10C 10H 10D", ""], ["10S", ""]),
        (["10S 10H 10D", "10C", "", ""], ["10S", ""]),
    ],
)
def test_the_rare_moves_with_tens_match(game, hands, plays):
    deal = sasakki_deal(hands)
    turns = [replace(deal, board=replace(deal.board, rules=game.rules))]
    for seat, cards in enumerate(plays):
        turns.append(turns[-1].after(seat, Move(MoveKind.PLAY, named(cards)) if cards else PASS)[0])
    follow(turns)


@every_game
def test_habits_are_legal_and_mostly_the_steady_bots(game):
    rng = Random(str(game))
    same = []
    for bot in [Bot.RANDOM, Bot.STEADY] * 5:
        for deal, after in pairwise(played_by(bot, dealt(game, rng), rng)):
            seat, shape, cards = (int(values[0]) for values in usual_moves(modelled(deal)))
            legal = [move for move in deal.knowledge(seat).legal_moves() if move != REVEAL]
            assert cards in [encode(move)[1] for move in legal]
            if bot is Bot.STEADY:
                player, move = after.board.history[-1]
                same.append((seat, RANKS_IN[shape]) == (player, RANKS_IN[encode(move)[0]]))
    assert np.mean(same) > 0.9


def test_deals_played_out_together_end_as_each_does_alone():
    def scores(hands):
        model, rows, found = Deals(board, tallies(hands)), np.arange(hands.shape[1]), {}
        while rows.size:
            model.play(*usual_moves(model))
            over = model.are_over()
            found.update(zip(rows[over], model.scores(0)[over], strict=True))
            model.keep(np.flatnonzero(~over))
            rows = rows[~over]
        return [found[row] for row in sorted(found)]

    rng = Random(0)
    hands = np.array([dealt(Sasakki(), rng).hands for _ in range(12)]).T
    board = Sasakki().start((), [], 0)
    assert scores(hands) == [scores(hands[:, [row]])[0] for row in range(12)]


def test_the_table_of_plans_agrees_with_the_steady_bots_planning():
    rng = Random(0)
    hands = [set_of(rng.sample(by_suit(Sasakki.pack), rng.randint(1, 12))) for _ in range(2000)]
    keys, bombs = plans.keys_and_bombs(tallies(np.array(hands)))
    bombs = np.bitwise_count(bombs).astype(int)
    costs = (plans.COST[keys] + 32) % plans.PER_CARD - 32 + BOMB_COST * bombs
    assert list(zip(costs, plans.PLAYS[keys] + bombs, strict=True)) == [
        (cost, len(combinations)) for cost, combinations in map(plan, hands)
    ]


def test_imagined_deals_keep_the_card_counts_and_the_revealed_sides():
    rng = Random(0)
    for _ in range(25):
        deal = dealt(Sasakki(), rng)
        red = next(seat for seat in range(4) if deal.hands[seat] & RED_TENS)
        players = (lambda knowledge: choose(Bot.RANDOM, knowledge, rng),) * 4
        for turn in list(positions(deal.after(red, REVEAL)[0], players))[:-1:8]:
            board, seat, hand = knowledge = turn.knowledge(rng.randrange(4))
            possible = possible_cards(*knowledge)
            for hands in imagine(
                possible, board.card_counts, 3, np.random.default_rng(0)
            ).T.tolist():
                assert (hands[seat], sum(hands)) == (hand, sum(turn.hands))
                assert tuple(held.bit_count() for held in hands) == board.card_counts
                for imagined, real in zip(hands, turn.hands, strict=True):
                    assert (imagined & RED_TENS).bit_count() == (real & RED_TENS).bit_count()


def chance_of_holding(knowledge, rank, count):
    hands, weights, _ = guess(*knowledge, np.random.default_rng(0), (1000,))
    return np.average(hands // one(rank) % 16 == count, axis=1, weights=weights)


def test_a_pass_and_a_missed_interrupt_make_the_cards_for_them_less_likely():
    hands = ["7C 3C 3D 4C 5C 5D 8C 8D 9C JC QC KC", "", "", ""]
    before = sasakki_deal(hands).knowledge(0)
    after = sasakki_deal(hands, (0, "7C"), (1, "pass")).knowledge(0)
    assert chance_of_holding(after, SEVEN, 2)[2] < 0.7 * chance_of_holding(before, SEVEN, 2)[2]
    before = sasakki_deal(hands, (0, "KC")).knowledge(0)
    after = sasakki_deal(hands, (0, "KC"), (1, "pass")).knowledge(0)
    assert chance_of_holding(after, ACE, 0)[1] > 1.3 * chance_of_holding(before, ACE, 0)[1]
