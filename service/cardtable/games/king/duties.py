"""Which cards may be played: the one source of both the legal plays and the refusals."""

from collections.abc import Iterator

from msgspec import Struct

from cardtable.errors import Reason
from cardtable.games.cards import (
    ACE,
    KING,
    OF_RANK,
    OF_SUIT,
    Card,
    Cards,
    Suit,
    highest,
    set_of,
    suit_of,
)
from cardtable.games.king.contracts import BOYS, HEARTS, KING_OF_HEARTS, QUEENS
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import Contract


class Duty(Struct, frozen=True, gc=False):
    """Play one of these cards if you can. Each duty narrows what those before it have left."""

    cards: Cards
    reason: Reason
    sentence: str


def _penalty(cards: Cards, sentence: str) -> Duty:
    return Duty(cards, Reason.MUST_PLAY_PENALTY_CARD, sentence)


FOLLOW_SUIT = tuple(
    Duty(
        OF_SUIT[suit],
        Reason.MUST_FOLLOW_SUIT,
        f"You hold {suit.name.lower()}, so you must play one",
    )
    for suit in Suit
)
VOID = "You cannot follow suit, so you must play"


def duties(
    rules: KingRules,
    contract: Contract,
    trump_suit: Suit | None,
    played: Cards,
    trick: tuple[Card, ...],
    hand: Cards,
) -> Iterator[Duty]:
    trumps = 0 if trump_suit is None else OF_SUIT[trump_suit]
    if not trick:
        yield from _leading(rules, contract, trumps, played)
        return
    led = suit_of(trick[0])
    if hand & OF_SUIT[led]:
        yield FOLLOW_SUIT[led]
        top = highest(set_of(trick) & OF_SUIT[led])
        yield from _following(rules, contract, trumps, top)
    else:
        yield from _void(rules, contract, trumps)


def _leading(rules: KingRules, contract: Contract, trumps: Cards, played: Cards) -> Iterator[Duty]:
    if contract is Contract.NO_KING and not rules.no_king_hearts_break:
        barred, rule = HEARTS, "In No King you may not lead a heart while you hold another suit"
    elif contract in (Contract.NO_HEARTS, Contract.NO_KING) and not played & HEARTS:
        barred, rule = HEARTS, "You may not lead a heart until one has been played"
    elif trumps and rules.trumps_must_break and not played & trumps:
        barred, rule = trumps, "You may not lead a trump until one has been played"
    else:
        return
    yield Duty(~barred, Reason.LEAD_NOT_ALLOWED, f"{rule}, so lead another card")


def _following(rules: KingRules, contract: Contract, trumps: Cards, top: Card) -> Iterator[Duty]:
    lower = (1 << top) - 1
    if contract is Contract.NO_QUEENS:
        yield _penalty(QUEENS & lower, "A higher card is in the trick, so your queen must fall")
    elif contract is Contract.NO_BOYS:
        yield _penalty(
            BOYS & lower, "A higher card is in the trick, so your king or jack must fall"
        )
    elif contract is Contract.NO_KING and rules.king_falls_under_ace:
        yield _penalty(KING_OF_HEARTS & lower, "The ace is in the trick, so your king must fall")
    elif rules.must_raise_trump and trumps >> top & 1:
        yield Duty(
            ~lower, Reason.MUST_RAISE_TRUMP, "You can beat the highest trump here, so you must"
        )


def _void(rules: KingRules, contract: Contract, trumps: Cards) -> Iterator[Duty]:
    if trumps:
        yield Duty(trumps, Reason.MUST_TRUMP, f"{VOID} a trump")
    elif contract is Contract.NO_QUEENS:
        yield _penalty(QUEENS, f"{VOID} a queen")
    elif contract is Contract.NO_BOYS and rules.no_boys_ace_or_king:
        yield _penalty(OF_RANK[ACE] | OF_RANK[KING], f"{VOID} an ace or a king")
    elif contract is Contract.NO_BOYS:
        yield _penalty(BOYS, f"{VOID} a king or a jack")
    elif contract is Contract.NO_KING:
        yield _penalty(KING_OF_HEARTS, f"{VOID} the king of hearts")
    if rules.must_discard_hearts and contract in (Contract.NO_HEARTS, Contract.NO_KING):
        yield _penalty(HEARTS, f"{VOID} a heart")
