"""In King's last deals the expert plays for its place in the match."""

from functools import partial
from random import Random
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from msgspec.structs import replace

from cardtable.bots import arena
from cardtable.bots.arena import positions
from cardtable.bots.king import placing
from cardtable.bots.king.model import Deals
from cardtable.bots.levels import Bot, choose
from cardtable.bots.standing import Standing
from cardtable.games.king.contracts import KingResult
from cardtable.games.king.game import King
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import Contract
from cardtable.runtime.bot_turns.bot_moves import BotMoves
from cardtable.tables.settings import Timing
from cardtable.tables.table import Seat
from tests.bots.support import dealt, played_by
from tests.games.void_deals import NO_HONOURS, deal_to, hands_with, new_match


def prize(end, seat, totals, deals_after):
    """What the expert adds to its score in a deal that has ended so."""
    deals = Deals(end.board, np.array([end.hands]).T, seat)
    worth = placing.worth(end.board, seat, Standing(totals, deals_after), deals)[0]
    return worth - end.board.points[seat]


def ending(game, rng):
    return played_by(Bot.STEADY, dealt(game, rng), rng)[-1]


@pytest.mark.parametrize("positive_scores_win", [False, True])
def test_after_the_last_deal_the_prize_goes_to_those_whom_the_rules_call_winners(
    positive_scores_win,
):
    rng, game = Random(0), King(KingRules(positive_scores_win=positive_scores_win))
    for _ in range(40):
        end = ending(game, rng)
        final = [rng.choice((-20, -10, 0, 0, 10, 20)) for _ in range(4)]
        totals = tuple(np.subtract(final, end.board.points).tolist())
        winners = game.winners([KingResult(totals, 0, Contract.TRUMP, None), end.board.result])
        for seat in range(4):
            places = sum(final[seat] >= total for total in final) - 1
            expected = placing.WINNING * (seat in winners) + placing.EACH_PLACE * places
            assert prize(end, seat, totals, 0) == expected


def test_a_lead_is_worth_less_with_more_deals_to_come_and_nothing_early_in_the_match():
    end = ending(King(), Random(0))
    totals = tuple(np.subtract((150, -50, -50, -50), end.board.points).tolist())
    last, one_more, two_more, early = (prize(end, 0, totals, after) for after in range(4))
    assert last > one_more > two_more > early == 0


def test_a_total_above_zero_is_judged_by_the_contracts_that_are_left():
    def chance(trumps_left, penalties_left):
        rules = KingRules(positive_scores_win=True, short_match=True)
        end = ending(King(rules), Random(0))
        quotas = replace(end.board.quotas, trumps_left=trumps_left, penalties_left=penalties_left)
        end = replace(end, board=replace(end.board, quotas=quotas))
        totals = tuple(np.subtract((0, 3000, 3000, 3000), end.board.points).tolist())
        return prize(end, 0, totals, 1) / placing.WINNING

    one, none = (0, 1, 0, 0), (0, 0, 0, 0)
    assert chance(one, none) > 0.8 > 0.2 > chance(none, one)


def test_it_wins_more_close_matches_for_knowing_the_totals():
    rng, wins = Random(0), {True: 0, False: 0}
    for _ in range(40):
        *turns, end = played_by(Bot.STEADY, dealt(King(), rng), rng)
        start = turns[1:][-20:][0]
        seat = start.board.to_act
        # If it plays as steady did, it loses by ten points to the other seat that took most.
        rival = max(
            {0, 1, 2, 3} - {seat}, key=lambda s: end.board.points[s] - start.board.points[s]
        )
        final = [0 if s == seat else 10 if s == rival else -2000 for s in range(4)]
        totals = tuple(np.subtract(final, end.board.points).tolist())
        for knows in wins:
            standing = Standing(totals, 0) if knows else None
            levels = [Bot.EXPERT if s == seat else Bot.STEADY for s in range(4)]
            players = [partial(choose, bot, rng=Random(0), standing=standing) for bot in levels]
            *_, other_end = positions(start, players)
            scores = np.add(totals, other_end.board.points)
            wins[knows] += scores[seat] == scores.max()
    assert wins[True] >= wins[False] + 3


def test_the_arena_tells_the_bots_how_the_match_stands(monkeypatch):
    told = []

    def watched(bot, knowledge, rng, standing):
        told.append(standing)
        return choose(bot, knowledge, rng)

    monkeypatch.setattr(arena, "choose", watched)
    arena.Contest(King(), 2, Bot.STEADY, Bot.STEADY, 0, float).play_set(0)
    first, second = dict.fromkeys(told)
    assert first == ((0, 0, 0, 0), 1)
    assert (any(second.totals), second.deals_after) == (True, 0)


async def test_a_replica_tells_the_search_how_the_match_stands():
    match = new_match(timing=Timing(bot_delay=0))
    deal_to(match, hands_with("AC", NO_HONOURS))
    scores = (50, 100, 200, 300)
    table = replace(match.table, results=(KingResult(scores, 3, Contract.TRUMP, None),) * 2)
    table, pool = table.seating(table.to_act, Seat(bot=Bot.EXPERT)), mock.Mock()
    bots = BotMoves(pool, mock.Mock(), Bot.STEADY, mock.Mock(now=lambda: table.turn.start))
    bots.ponder(SimpleNamespace(snapshot=SimpleNamespace(table=table)))
    assert pool.search.call_args.args[1] == ((100, 200, 400, 600), table.settings.deal_count - 3)
