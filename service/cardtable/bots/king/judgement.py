"""Rules of thumb for weighing a card: the higher the figure, the sooner it is played.

`lower` and `higher` count the cards of its suit that the others hold below and above it, and
`length` the player's own cards of the suit.
"""

from enum import IntEnum

MOST_AT_STAKE = 4


class Lead(IntEnum):
    SIDE_SUIT = 0
    SIDE_SUIT_AGAINST_TRUMPS = 1
    TRUMP = 2


def danger(lower: int, higher: int, guards: int, catches_penalty: int) -> int:
    """How likely the card is to win a trick later, given the own lower cards that guard it."""
    if not lower:
        return -150
    return 100 * lower // (lower + higher) - 12 * guards + 40 * catches_penalty


def safety_of_leading(lower: int, higher: int, length: int, at_stake: int) -> int:
    """For a penalty deal. `at_stake` counts the penalty cards that could fall if the card wins."""
    # An opponent must overtake with a higher card and no lower one.
    overtakes = (2 / 3) ** lower * (1 - (2 / 3) ** higher)
    wins = (1 - overtakes) ** 3 if lower or not higher else 0
    return -round(100 * wins * (1 + at_stake)) - 4 * length


def promise_of_leading(lower: int, higher: int, length: int, lead: int) -> int:
    """For a trump deal."""
    if lead == Lead.TRUMP:
        if 0 < lower + higher < 2 * length:
            return 100 + higher if higher else 400  # Long trumps draw the others'.
        return -200 + higher if higher else -100
    if not higher and (lower >= 5 or lead == Lead.SIDE_SUIT):
        return 300 + lower
    # A low card from a short suit, so as to trump that suit soon.
    return 5 * higher - 10 * length
