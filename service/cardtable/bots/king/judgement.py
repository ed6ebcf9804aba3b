"""Rules of thumb for weighing a card: the higher the figure, the sooner it is played.

`lower` and `higher` count the cards of its suit that the others hold below and above it, `length`
the player's own cards of the suit, and `voids` the others who have failed to follow it.
"""

from enum import IntEnum
from functools import cache
from math import comb

OTHERS = 3
MOST_AT_STAKE = 3


class Lead(IntEnum):
    SIDE_SUIT = 0
    SIDE_SUIT_AGAINST_TRUMPS = 1
    TRUMP = 2


def danger(lower: int, higher: int, guards: int, catches_penalty: int) -> int:
    """How likely the card is to win a trick later, given the own lower cards that guard it."""
    if not lower:
        return -150
    return 100 * lower // (lower + higher) - 12 * guards + 40 * catches_penalty


def safety_of_leading(lower: int, higher: int, length: int, at_stake: int, voids: int = 0) -> int:
    """For a penalty deal. `at_stake` counts the penalty cards that could fall if the card wins."""
    if not lower + higher:
        return -999  # It keeps the lead, while the others throw away all that they fear.
    cost = 10 + 100 * at_stake + 120 * _discards(lower + higher, voids)
    return -round(cost * _chance_of_winning(lower, higher, voids)) - 20 * length


def promise_of_leading(lower: int, higher: int, length: int, lead: int, voids: int = 0) -> int:
    """For a trump deal."""
    if lead == Lead.TRUMP:
        if not 0 < lower + higher < 2 * length:
            return -200 + higher if higher else -100
        return -90 + higher if higher else 400  # Long trumps draw the others'.
    ruffs = _discards(lower + higher, voids) if lead == Lead.SIDE_SUIT_AGAINST_TRUMPS else 0
    if not higher and ruffs < 0.7:
        return 300 + lower
    # A low card from a short suit, so as to trump that suit soon, or one that costs them trumps.
    return 14 * higher - 12 * length + round(40 * ruffs)


def _discards(cards: int, voids: int) -> float:
    """How many of the others to expect not to follow a suit in which they hold so many cards."""
    followers = OTHERS - voids
    return voids + followers * (1 - 1 / followers) ** cards if followers else OTHERS


@cache
def _chance_of_winning(lower: int, higher: int, voids: int) -> float:
    """That nobody has to overtake the lead, by holding a higher card and no lower one."""
    followers = OTHERS - voids
    if not followers:
        return 1

    def all_overtake(seats: int) -> float:
        each_has_higher = sum(
            (-1) ** bare * comb(seats, bare) * (1 - bare / followers) ** higher
            for bare in range(seats + 1)
        )
        return float(each_has_higher * (1 - seats / followers) ** lower)

    # Both sums are by inclusion and exclusion.
    return float(
        sum((-1) ** n * comb(followers, n) * all_overtake(n) for n in range(followers + 1))
    )
