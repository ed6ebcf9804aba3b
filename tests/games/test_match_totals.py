"""What each game's deals add up to."""

from random import Random

import pytest

from cardtable.games.moves import Contract
from tests.games.matches import GAMES, Match

KING_TOTALS = dict(zip(Contract, (-650, -390, -400, -480, -360, -320, 650), strict=True))
FULL_LENGTH = [g for g in GAMES["king"] if not (g.rules.short_match or g.rules.make_king_tricks)]

pytestmark = pytest.mark.parametrize("random_seed", range(8))


def results_of(games, random_seed):
    rng = Random(random_seed)
    game = rng.choice(games)
    return Match(game, rng, game.default_deal_count).play_until(lambda table: table.ending).results


def test_a_king_match_uses_up_its_quotas(random_seed):
    results = results_of(FULL_LENGTH, random_seed)
    assert all(sum(result.scores) == KING_TOTALS[result.contract] for result in results)
    assert [r.declarer for r in results] == [(results[0].declarer + n) % 4 for n in range(20)]
    assert [sum(r.contract is c for r in results) for c in Contract] == [2, 2, 2, 2, 2, 2, 8]
    trumps = [result.declarer for result in results if result.contract is Contract.TRUMP]
    assert sorted(trumps) == [0, 0, 1, 1, 2, 2, 3, 3]


def test_each_sasakki_deal_sums_to_zero(random_seed):
    assert [sum(result.scores) for result in results_of(GAMES["sasakki"], random_seed)] == [0] * 4
