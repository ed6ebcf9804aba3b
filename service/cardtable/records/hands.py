"""The hands of a recorded deal: from its proof or, without one, as far as its moves show them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from cardtable.errors import Refusal
from cardtable.games.cards import Cards, by_suit
from cardtable.games.game import Game
from cardtable.games.seats import SEATS, BySeat
from cardtable.games.shuffle import commitment, shuffled_hands
from cardtable.records.faults import Fault
from cardtable.wire.gen.event_pb2 import DealProof, Dealt, TableEvent
from cardtable.wire.values.cards import read_cards


def proof_in(events: Sequence[TableEvent]) -> DealProof | None:
    for event in events:
        for ending in (event.deal_finished, event.deal_voided, event.table_ended):
            if ending.HasField("proof"):
                return ending.proof
    return None


def proven_hands(game: Game, dealt: Dealt, proof: DealProof) -> BySeat[Cards]:
    deal = f"deal {dealt.deal_number}"
    if len(proof.hands) != len(SEATS):
        raise Fault(f"the proof of {deal} has {len(proof.hands)} hands, not 4")
    hands = tuple(read_cards(hand.cards, f"a hand in the proof of {deal}") for hand in proof.hands)
    sizes = {hand.bit_count() for hand in hands}
    if sizes != {game.pack.bit_count() // len(SEATS)} or sum(hands) != game.pack:
        raise Fault(f"the hands in the proof of {deal} are not the pack, shared equally")
    if dealt.stacked:
        return hands
    if not re.fullmatch("[0-9a-f]{64}", proof.seed):
        raise Fault(f"the seed in the proof of {deal} is not 32 bytes in lower-case hex")
    shuffle_seed = bytes.fromhex(proof.seed)
    if commitment(shuffle_seed) != dealt.commitment:
        raise Fault(f"the seed in the proof of {deal} does not match the commitment")
    for seat, hand in enumerate(shuffled_hands(game.pack, shuffle_seed, dealt.entropy)):
        if hand != hands[seat]:
            raise Fault(f"the seed and entropy of {deal} do not give seat {seat} the proof's hand")
    return hands


def possible_hands(game: Game, events: Sequence[TableEvent]) -> Iterator[BySeat[Cards]]:
    """The cards that each seat went on to play, with each placing of the unseen telling cards.

    One of these is part of the true hands. A move that is legal from a hand is legal from any part
    of it that holds its cards, so a sound deal always replays from that one.
    """
    size = game.pack.bit_count() // len(SEATS)
    seen = [0] * len(SEATS)
    for event in events:
        moved = event.moved
        # The replay reports a bad move when it gets there.
        with suppress(Refusal):
            if moved.move.cards and moved.seat in SEATS:
                hand = seen[moved.seat] | read_cards(moved.move.cards, "") & game.pack & ~sum(seen)
                if hand.bit_count() <= size:
                    seen[moved.seat] = hand
    unseen = by_suit(game.telling_cards & ~sum(seen))
    for holders in product(SEATS, repeat=len(unseen)):
        hands = seen.copy()
        for card, seat in zip(unseen, holders, strict=True):
            hands[seat] |= 1 << card
        if all(hand.bit_count() <= size for hand in hands):
            yield tuple(hands)
