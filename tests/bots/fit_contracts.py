"""Print the tables in `cardtable.bots.king.declaring`, fitted to deals between steady bots."""

from random import Random

import numpy as np

from cardtable.bots.arena import positions
from cardtable.bots.king.declaring import key_suit
from cardtable.bots.king.steady import steady_move
from cardtable.games.cards import OF_SUIT, Suit, by_suit, rank_of
from cardtable.games.game import Deal
from cardtable.games.king.board import DECLARATIONS
from cardtable.games.king.game import King
from cardtable.games.shuffle import shuffled_hands

DEALS = 3000
RANKS, LENGTHS = 13, 8
PLAYERS = (lambda knowledge: steady_move(*knowledge),) * 4


def features(hand, declaration):
    counts = np.zeros((2, RANKS + LENGTHS))
    for suit in Suit:
        row = counts[int(suit is key_suit(declaration))]
        cards = by_suit(hand & OF_SUIT[suit])
        row[[rank_of(card) for card in cards]] += 1
        row[RANKS + min(len(cards), LENGTHS - 1)] += 1
    return counts.ravel()


def fit(declaration, rng):
    rows, scores = [], []
    for _ in range(DEALS):
        hands = shuffled_hands(King.pack, rng.randbytes(32), "")
        declared, _ = Deal(King().start(hands, [], 0), hands, hands).after(0, declaration)
        *_, end = positions(declared, PLAYERS)
        rows.append(features(hands[0], declaration))
        scores.append(end.board.result.scores[0])
    # Neighbouring ranks and lengths are held close, since the rare ones have few deals to go by.
    steps = 4 * np.diff(np.eye(len(rows[0])), axis=0)
    steps = np.delete(steps, [RANKS - 1, RANKS + LENGTHS - 1, 2 * RANKS + LENGTHS - 1], axis=0)
    weights, *_ = np.linalg.lstsq(np.vstack([rows, steps]), scores + [0] * len(steps))
    return weights.round().astype(int).reshape(2, -1).tolist()


if __name__ == "__main__":
    rng = Random(0)
    fits = {declaration: fit(declaration, rng) for declaration, *_ in DECLARATIONS.values()}
    for index, name in enumerate(("PLAIN_SUIT", "KEY_SUIT")):
        print(f"{name} = {{")
        for declaration, weights in fits.items():
            if name == "PLAIN_SUIT" or key_suit(declaration) is not None:
                ranks, lengths = tuple(weights[index][:RANKS]), tuple(weights[index][RANKS:])
                print(f"    Contract.{declaration.contract.name}: Worth({ranks}, {lengths}),")
        print("}")
