"""What the expert makes of the others' play."""

from random import Random

import numpy as np
import pytest

from cardtable.bots.king import reading as king
from cardtable.bots.levels import Bot
from cardtable.bots.sasakki import reading as sasakki
from cardtable.bots.sasakki.tallies import tallies
from cardtable.bots.search import guessing, styles
from cardtable.bots.search.rounds import Guesses
from cardtable.games.king.game import King
from cardtable.games.sasakki.game import Sasakki
from tests.bots.support import dealt, played_by

both_games = pytest.mark.parametrize("game", [King(), Sasakki()], ids=lambda game: game.name)
BATCHES = (400, 1300)


def halfway(game, bot, count, unplayed=24):
    rng = Random(0)
    while count:
        turns = played_by(bot, dealt(game, rng), rng)[:-1]
        if late := [deal for deal in turns if sum(deal.hands).bit_count() <= unplayed]:
            count -= 1
            yield late[0]


def guess(game, deal, batches=BATCHES):
    reading = king if isinstance(game, King) else sasakki
    return reading.guess(*deal.knowledge(deal.board.to_act), np.random.default_rng(0), batches)


def holdings(game, hands, weights):
    """By seat, and by card or rank: how many it is expected to hold."""
    shifts, mask = (np.arange(52), 1) if isinstance(game, King) else (np.arange(0, 52, 4), 15)
    return (hands[:, None] >> shifts[:, None] & mask) @ weights


def error(game, deal, hands, weights):
    real = np.array([deal.hands]).T
    real = real if isinstance(game, King) else tallies(real)
    return ((holdings(game, hands, weights) - holdings(game, real, [1])) ** 2).sum()


@both_games
@pytest.mark.parametrize("bot", [Bot.STEADY, Bot.RANDOM], ids=lambda bot: bot.name)
def test_it_tells_steady_bots_from_players_whom_it_cannot_predict(game, bot):
    slips, strangeness = [], []
    for deal in halfway(game, bot, 10):
        beliefs = guess(game, deal).styles
        slips += np.delete(styles.slips(beliefs), deal.board.to_act).tolist()
        strangeness.append(styles.strangeness(beliefs))
    assert np.mean(slips) < 0.02 if bot is Bot.STEADY else np.mean(slips) > 0.25
    assert np.mean(strangeness) == pytest.approx(0 if bot is Bot.STEADY else 1, abs=0.2)


@both_games
def test_its_guesses_are_nearer_the_real_hands_than_those_that_merely_fit(game, monkeypatch):
    def total_error():
        deals = halfway(game, Bot.STEADY, 15)
        return sum(error(game, deal, *guess(game, deal, (400, 400))[:2]) for deal in deals)

    reading = total_error()
    monkeypatch.setattr(styles, "likelihood", lambda chances, seat: 1)
    assert reading < 0.85 * total_error()


@both_games
def test_dealing_with_a_bias_gives_the_same_belief_as_listing_every_deal(game):
    compared = 0
    for deal in halfway(game, Bot.STEADY, 10, unplayed=17):
        every, some = guess(game, deal, (40_000,)), guess(game, deal)
        if sum(BATCHES) < len(every.weights) < 40_000:
            compared += 1
            exact = holdings(game, every.hands, every.weights)
            # Where a few guesses have all the weight, their mean is that much less sure.
            noise = 0.05 + 1.5 * np.sqrt(some.weights @ some.weights)
            assert np.abs(holdings(game, some.hands, some.weights) - exact).max() < noise
    assert compared >= 2


@both_games
def test_strongs_judgement_improves_the_guesses_about_players_unlike_steady(game, monkeypatch):
    # In King it takes only about 2% off the error, which fewer deals would lose in the noise.
    deals = list(halfway(game, Bot.STRONG, 200, unplayed=16))

    def total_error():
        return sum(error(game, deal, *guess(game, deal, (300, 300))[:2]) for deal in deals)

    judged = total_error()
    monkeypatch.setattr(guessing, "STRONGS_SAY", 0)
    assert judged < total_error()


def test_thinning_keeps_the_heavy_guesses_and_each_ones_weight_on_average():
    rng, weights = np.random.default_rng(0), np.array([0.5, 0.2, *[0.06] * 3, *[0.02] * 6])
    guesses, found = Guesses(np.arange(11)[None], weights, None), np.zeros(11)
    for _ in range(2000):
        hands, kept, _ = guesses.thinned(5, rng)
        assert len(set(hands[0])) == 5
        assert dict(zip(hands[0], kept, strict=True))[0] == 0.5
        found[hands[0]] += kept / 2000
    assert found == pytest.approx(weights, abs=0.004)
