"""The score tables, over every way in which a deal can end."""

from itertools import combinations, permutations

import pytest

from cardtable.games.sasakki.sides import result_of

# Who goes out, in order, by side: what each red and each black player then scores.
TWO_AGAINST_TWO = {
    "RR": (2, -2),
    "RBR": (1, -1),
    "RBB": (0, 0),
    "BB": (-2, 2),
    "BRB": (-1, 1),
    "BRR": (0, 0),
}
ONE_AGAINST_THREE = {"R": (3, -1), "BR": (0, 0), "BBR": (0, 0), "BBB": (-3, 1)}


@pytest.mark.parametrize("multiplier", [1, 2])
@pytest.mark.parametrize(("reds", "table"), [(2, TWO_AGAINST_TWO), (1, ONE_AGAINST_THREE)])
def test_sasakki_scores(reds, table, multiplier):
    seen = set()
    for red_seats in combinations(range(4), reds):
        for order in permutations(range(4)):
            for out in range(1, 4):
                sides = "".join("R" if seat in red_seats else "B" for seat in order[:out])
                result = result_of(order[:out], red_seats, multiplier)
                assert (result is not None) == (sides in table), sides
                if result:
                    red, black = table[sides]
                    expected = [red if seat in red_seats else black for seat in range(4)]
                    assert list(result.scores) == [multiplier * score for score in expected]
                    seen.add(sides)
                    break
    assert seen == set(table)
