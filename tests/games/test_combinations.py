"""Every Sasakki combination against every other, by a second reading of the rules."""

from itertools import combinations, product

from cardtable.games.cards import RANK_NAMES, by_suit, named, set_of
from cardtable.games.sasakki.combinations import beats, plays_in, shape_of
from cardtable.games.sasakki.game import Sasakki

RANKS = RANK_NAMES[1:]
TEN = RANKS.index("10")


def of_a_kind(rank, count):
    # Clubs and diamonds come first, so that a pair of tens is no pig.
    return " ".join(rank + suit for suit in "CDHS"[:count])


def every_shape():
    """(kind, height, cards), one for each thing that can be played in turn."""
    for height, rank in enumerate(RANKS):
        for count, kind in enumerate(["single", "pair", "three", "four"], 1):
            yield kind, height, of_a_kind(rank, count)
        for low in range(height - 1):
            run = RANKS[low : height + 1]
            cards = " ".join(r + "CDHS"[i % 4] for i, r in enumerate(run))
            yield f"sequence of {len(run)}", height, cards
    yield "sasakki", 0, "4C 4H AS"
    yield "red pig", 0, "10H 10D"
    yield "black pig", TEN, "10S 10C"


def should_beat(kind, height, top, top_height):
    if kind == "black pig":
        return top == "red pig" or (top == "pair" and top_height < TEN)
    top = "pair" if top == "black pig" else top
    if kind == top:
        return height > top_height
    plain = top in ("single", "pair") or top.startswith("sequence")
    return {
        "three": plain,
        "sasakki": plain or top == "three",
        "four": plain or top in ("three", "sasakki"),
        "red pig": True,
    }.get(kind, False)


def test_each_combination_is_recognised():
    for kind, _, cards in every_shape():
        assert shape_of(named(cards)).combination.title == kind.split(" of ")[0], cards


def test_what_beats_what():
    shapes = list(every_shape())
    assert len(shapes) == 4 * 12 + 55 + 3
    for (kind, height, cards), (top, top_height, top_cards) in product(shapes, repeat=2):
        expected = should_beat(kind, height, top, top_height)
        actual = beats(shape_of(named(cards)), shape_of(named(top_cards)))
        assert actual == expected, f"{cards} on {top_cards}"


def test_the_pack_holds_exactly_the_small_combinations_that_can_be_counted():
    found = {}
    for size in (1, 2, 3):
        for cards in combinations(by_suit(Sasakki.pack), size):
            if shape := shape_of(set_of(cards)):
                found[shape.combination.title] = found.get(shape.combination.title, 0) + 1
    assert found == {
        "single": 48,
        "pair": 12 * 6 - 2,
        "red pig": 1,
        "black pig": 1,
        "three": 12 * 4,
        "sequence": 10 * 4**3,
        "sasakki": 6 * 4,
    }


def test_a_hand_offers_each_of_its_combinations_once():
    for names in (
        "3C 3D 4C 4D 4H 5C 5D 6C 6S 7H AS AD",
        "9C 10C 10D 10H 10S JC JD QH KH KS AC 3D",
        "3C 4D 5H 6S 7C 8D 9H 10S JC QD KH AS",
    ):
        hand = by_suit(named(names))
        subsets = (set_of(c) for size in range(1, 13) for c in combinations(hand, size))
        offered = [move.cards for _, moves in plays_in(named(names)) for move in moves]
        assert sorted(offered) == sorted(cards for cards in subsets if shape_of(cards))
