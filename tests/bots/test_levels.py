from random import Random

import pytest

from cardtable.bots.levels import Bot, choose
from cardtable.games.king.game import King
from cardtable.games.moves import MoveKind
from cardtable.games.sasakki.game import Sasakki
from tests.bots.support import KINGS, SASAKKIS, dealt, in_words, played_by, sasakki_deal

quick_bots = pytest.mark.parametrize("bot", [Bot.RANDOM, Bot.STEADY], ids=lambda bot: bot.name)

# A deal refuses an illegal move, so to reach its end is to have made only legal ones.


@quick_bots
def test_finishes_king_deals_under_every_set_of_options(bot):
    rng = Random(1)
    results = []
    for game in KINGS * 2:
        earlier = results[len(results) // 20 * 20 :]
        results.append(played_by(bot, dealt(game, rng, earlier), rng)[-1].board.result)
    assert sum(sum(result.scores) for result in results[:20]) == 0
    assert len({result.contract for result in results}) == 7


@quick_bots
def test_makes_every_kind_of_sasakki_move_under_every_set_of_options(bot):
    rng = Random(2)
    for game in SASAKKIS:
        ends = [played_by(bot, dealt(game, rng), rng)[-1].board for _ in range(15)]
        assert {move.kind for end in ends for _, move in end.history} == game.move_kinds


@pytest.mark.parametrize("bot", Bot, ids=lambda bot: bot.name)
@pytest.mark.parametrize("game", [King(), Sasakki()], ids=lambda game: game.name)
def test_out_of_turn_a_bot_only_interrupts_reveals_or_declines(bot, game):
    rng = Random(3)
    for deal in played_by(Bot.RANDOM, dealt(game, rng), rng):
        for seat in {0, 1, 2, 3} - {deal.board.to_act}:
            knowledge = deal.knowledge(seat)
            move = choose(bot, knowledge, rng)
            assert move in (None, *knowledge.legal_moves())
            assert move is None or move.kind in (MoveKind.INTERRUPT, MoveKind.REVEAL)


def test_the_random_bot_both_takes_and_declines_an_offer():
    offer = sasakki_deal(["7C", "7S", "7D 7H", ""], (0, "7C")).knowledge(2)
    moves = {in_words(choose(Bot.RANDOM, offer, Random(seed))) for seed in range(20)}
    assert moves == {"interrupt 7D 7H", "decline"}
