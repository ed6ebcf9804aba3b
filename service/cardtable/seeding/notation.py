"""Cards, hands and moves in a position's file: "3C-7C AS, no hearts", "2 interrupts 8C 8D"."""

import re

from cardtable.errors import Refusal, quoted
from cardtable.games.cards import NAMES, OF_SUIT, Cards, Suit, in_words, names_of, suit_of
from cardtable.games.moves import Contract, Move, MoveKind, require_well_formed
from cardtable.seeding.nodes import Node, hint
from cardtable.wire.encoding.json_in_values import enum_reader
from cardtable.wire.values.cards import read_card
from cardtable.wire.values.enums import CONTRACTS, SUITS

_VERBS = {
    "declare": MoveKind.DECLARE_CONTRACT,
    "declares": MoveKind.DECLARE_CONTRACT,
    "play": MoveKind.PLAY,
    "plays": MoveKind.PLAY,
    "pass": MoveKind.PASS,
    "passes": MoveKind.PASS,
    "interrupt": MoveKind.INTERRUPT,
    "interrupts": MoveKind.INTERRUPT,
    "reveal": MoveKind.REVEAL,
    "reveals": MoveKind.REVEAL,
    "claim": MoveKind.CLAIM_REDEAL,
    "claims": MoveKind.CLAIM_REDEAL,
}
_A_REDEAL = re.compile(r"(claims?)(?: a)?[ _-]redeal\b", re.IGNORECASE)
_DASH = re.compile("[-–—]")
_read_contract = enum_reader(CONTRACTS.descriptor)
_read_suit = enum_reader(SUITS.descriptor)


def read_card_names(node: Node, text: str) -> list[str]:
    """In the order written, with a run such as 3C-7C spelled out."""
    names: list[str] = []
    for word in text.replace(",", " ").split():
        try:
            ends = [read_card(end, "") for end in _DASH.split(word, 1)]
        except Refusal as refusal:
            raise node.error(refusal.detail) from None
        if suit_of(ends[0]) != suit_of(ends[-1]) or ends[0] > ends[-1]:
            raise node.error(f"{quoted(word)} is no run: go up within one suit, as in 3C-7C")
        names += NAMES[ends[0] : ends[-1] + 1]
    return names


def read_hand(node: Node) -> tuple[Cards, Cards]:
    """The cards named, and those ruled out by a closing "no clubs or other spades"."""
    parts = node.items() if isinstance(node.value, list) else [node]
    text = " ".join(part.text() for part in parts)
    cards, *ruled_out = re.split(r"\bno\b", text, flags=re.IGNORECASE)
    barred = 0
    for word in " ".join(ruled_out).lower().replace(",", " ").split():
        if word not in ("other", "or", "and"):
            barred |= OF_SUIT[_suit(node, word)]
    return _cards(node, cards), barred


def read_move(node: Node) -> tuple[int | None, Move]:
    """The seat, if one is named, and the move."""
    words = _A_REDEAL.sub(r"\1", node.text()).split()
    seat = None
    if len(words) > 1 and words[0].isdigit():
        if words[0] not in ("0", "1", "2", "3"):
            raise node.error(f"{quoted(node.text())} must start with a move, or a seat from 0 to 3")
        seat = int(words.pop(0))
    kind = _VERBS.get(words[0].lower()) if words else None
    if kind:
        words.pop(0)
    elif words and words[0].lower().startswith(("no", "trump", "contract")):
        kind = MoveKind.DECLARE_CONTRACT
    elif words and len(words[0]) > 3 and words[0].isalpha():
        raise node.error(f"{quoted(words[0])} is no move{hint(words[0].lower(), _VERBS)}")
    try:
        if kind is MoveKind.DECLARE_CONTRACT:
            move = _declaration(node, words)
        else:
            move = Move(kind or MoveKind.PLAY, _cards(node, " ".join(words)))
        require_well_formed(move)
    except Refusal as refusal:
        raise node.error(refusal.detail) from None
    return seat, move


def in_notation(move: Move) -> str:
    words = [move.kind.value.split()[0], *names_of(move.cards)]
    words += (_word(part) for part in (move.contract, move.trump_suit) if part is not None)
    return " ".join(words)


def _word(member: Contract | Suit) -> str:
    return member.name.lower().replace("_", "-")


def _cards(node: Node, text: str) -> Cards:
    cards = 0
    for name in read_card_names(node, text):
        if cards >> NAMES.index(name) & 1:
            raise node.error(f"{name} is named twice")
        cards |= 1 << NAMES.index(name)
    return cards


def _suit(node: Node, word: str) -> Suit:
    try:
        return SUITS.read(_read_suit(word, ""), "")
    except Refusal:
        raise node.error(f"{quoted(word)} is not {in_words(map(_word, Suit), 'or')}") from None


def _declaration(node: Node, words: list[str]) -> Move:
    suit = None
    if len(words) == 2 and "trump" in words[0].lower():
        suit = _suit(node, words.pop())
    name = " ".join(words)
    try:
        contract = CONTRACTS.read(_read_contract(name, ""), "")
    except Refusal:
        choices = [_word(contract) for contract in Contract]
        raise node.error(f"{quoted(name)} is no contract{hint(name, choices)}") from None
    return Move(MoveKind.DECLARE_CONTRACT, contract=contract, trump_suit=suit)
