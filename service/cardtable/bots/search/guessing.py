"""Guessing the hidden hands: deal them at random, learn what fits the play, and deal again."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from cardtable.bots.search import styles
from cardtable.bots.search.dealing import Bias, Dealer
from cardtable.bots.search.masks import Array
from cardtable.bots.search.rounds import Guesses
from cardtable.bots.search.styles import Evidence

# The dealing stops early once the guesses are worth this many of equal weight.
PLENTY = 250
# A decision that a guess fails to explain counts this little for it, when the dealer learns.
LEAST_FIT = 0.005
# The dealer learns half of a lesson whose square is this many times its variance.
DOUBT = 2
# The strong bot is slow, so it judges only this many guesses. A move that it would never make
# still has this chance, and its opinion this weight, as it is only one sensible player among many.
SECOND_LOOK, ODD_TO_STRONG, STRONGS_SAY = 240, 0.15, 0.8


def guesses(
    dealer: Dealer,
    read: Callable[[Array], Evidence],
    seat: int,
    counts: Sequence[int],
    rng: np.random.Generator,
) -> Guesses:
    """Every distinct deal if there are few, and else batches of the sizes in `counts`."""
    each_once = dealer.each_once()
    if each_once.total <= sum(counts[:2]):
        splits = dealer.draw(each_once, round(each_once.total))
        hands = dealer.hands(splits)
        return _weighed(hands, styles.by_seat(read(hands)), 1 / _odds(each_once, splits), seat)

    biases = [dealer.even]
    batches: list[tuple[Array, Array, Array]] = []
    while True:
        splits = dealer.draw(biases[-1], counts[len(batches)], rng)
        hands = dealer.hands(splits)
        evidence = read(hands)
        batches.append((splits, hands, styles.by_seat(evidence)))
        if len(batches) > 1 or len(counts) == 1:
            every, hands, chances = (
                np.concatenate(part, -1) for part in zip(*batches, strict=True)
            )
            # A deal that the biases made likelier to be drawn counts for that much less.
            drawn = np.dot(counts[: len(biases)], [_odds(bias, every) for bias in biases])
            found = _weighed(hands, chances, 1 / drawn, seat)
            if len(batches) == len(counts) or found.weights @ found.weights < 1 / PLENTY:
                return found
        biases.append(dealer.biased(biases[-1].favours + _lessons(dealer, splits, evidence)))


def after_second_look(
    found: Guesses,
    judge: Callable[[Array, list[int]], Iterable[tuple[int, Array]]],
    rng: np.random.Generator,
) -> Guesses:
    """Weigh the guesses again, by strong's judgement, where steady's habits explain a seat badly.

    `judge` is given hands and those seats. For each of their latest decisions it yields the seat,
    and for each guess the chance that the strong bot would have decided so.
    """
    if not (seats := np.flatnonzero(styles.slips(found.styles)).tolist()):
        return found
    found = found.thinned(SECOND_LOOK, rng)
    weights = found.weights.copy()
    for seat, chances in judge(found.hands, seats):
        weights *= (chances + ODD_TO_STRONG) ** (STRONGS_SAY * found.styles[seat, styles.SENSIBLE])
    return found._replace(weights=weights / weights.sum())


def _odds(bias: Bias, splits: Array) -> Array:
    return np.asarray(np.exp(bias.favours.take(splits).sum(axis=0)) / bias.total)


def _weighed(hands: Array, chances: Array, priors: Array, seat: int) -> Guesses:
    weights = priors * styles.likelihood(chances, seat)
    return Guesses(hands, weights / weights.sum(), styles.beliefs(chances, seat, priors))


def _lessons(dealer: Dealer, splits: Array, evidence: Evidence) -> Array:
    """For each split, how much better than others the deals that have it explain the decisions."""
    has = np.zeros((len(dealer.lot_of), splits.shape[1]), np.float32)
    has[splits, np.arange(splits.shape[1])] = 1
    fits = evidence.chances[styles.STEADY] + np.float32(LEAST_FIT)
    fits /= fits.mean(axis=1, keepdims=True)
    # By decision and split. Splits that give the deciding seat the same cards are pooled.
    sums, deals = fits @ has.T, np.tile(has.sum(axis=1), (len(fits), 1))
    same_lot = dealer.lot_of[:, None] == dealer.lot_of
    for seat in set(evidence.seats.tolist()):
        counts, theirs = dealer.counts[seat], evidence.seats == seat
        alike = (same_lot & (counts[:, None] == counts)).astype(np.float32)
        sums[theirs], deals[theirs] = sums[theirs] @ alike, deals[theirs] @ alike
    gains = (sums + 1) / (deals + 1) - 1
    noise = DOUBT * fits.var(axis=1, keepdims=True) / (deals + 1) + 1e-9
    return np.asarray(np.log1p(gains * gains**2 / (gains**2 + noise)).sum(axis=0), float)
