"""Print the tables in `cardtable.bots.king.declaring`, fitted to deals between steady bots."""

import numpy as np

from cardtable.bots.king.declaring import key_suit
from cardtable.bots.king.habits import usual_cards
from cardtable.bots.king.model import Deals
from cardtable.bots.search.dealing import imagine
from cardtable.games.cards import FULL_PACK, Suit
from cardtable.games.king.board import DECLARATIONS
from cardtable.games.king.game import King

DEALS = 40_000
RANKS, LENGTHS = 13, 8


def features(hands, declaration):
    counts = np.zeros((len(hands), 2, RANKS + LENGTHS))
    for suit in Suit:
        held = hands[:, None] >> RANKS * suit + np.arange(RANKS) & 1
        length = np.eye(LENGTHS)[np.minimum(held.sum(axis=1), LENGTHS - 1)]
        counts[:, int(suit is key_suit(declaration))] += np.hstack([held, length])
    return counts.reshape(len(hands), -1)


def fit(declaration, rng):
    hands = imagine((FULL_PACK,) * 4, (RANKS,) * 4, DEALS, rng)
    deals = Deals(King().start((), [], 0).after(0, declaration, ())[0], hands, 0)
    while not deals.are_over:
        deals.play(usual_cards(deals))
    rows, scores = features(hands[0], declaration), deals.score.tolist()
    # Neighbouring ranks and lengths are held close, since the rare ones have few deals to go by.
    steps = 10 * np.diff(np.eye(len(rows[0])), axis=0)
    steps = np.delete(steps, [RANKS - 1, RANKS + LENGTHS - 1, 2 * RANKS + LENGTHS - 1], axis=0)
    weights, *_ = np.linalg.lstsq(np.vstack([rows, steps]), scores + [0] * len(steps))
    return weights.round().astype(int).reshape(2, -1).tolist()


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    fits = {declaration: fit(declaration, rng) for declaration, *_ in DECLARATIONS.values()}
    for index, name in enumerate(("PLAIN_SUIT", "KEY_SUIT")):
        print(f"{name} = {{")
        for declaration, weights in fits.items():
            if name == "PLAIN_SUIT" or key_suit(declaration) is not None:
                ranks, lengths = tuple(weights[index][:RANKS]), tuple(weights[index][RANKS:])
                print(f"    Contract.{declaration.contract.name}: Worth({ranks}, {lengths}),")
        print("}")
