"""Receipts, which make a repeated request take effect once."""

import os
from hashlib import blake2b

from google.protobuf.message import Message
from msgspec import Struct

from cardtable.errors import Reason, Refusal
from cardtable.games.moves import Move
from cardtable.store.keys import digest
from cardtable.store.receipts import RECEIPT, abridged
from cardtable.tables.callers import Caller
from cardtable.tables.playing import MoveRequest
from cardtable.wire.values.text import read_ascii


class IdempotencyKey(Struct, frozen=True, gc=False):
    """Stands for one request."""

    id: bytes
    fingerprint: bytes = b""

    def receipt(self, after_version: int, count: int) -> bytes:
        return RECEIPT.pack(self.fingerprint, after_version + 1, count)

    def versions_in(self, receipt: bytes) -> range:
        """The events that the request caused, if the receipt is for this very request."""
        fingerprint, first, count = RECEIPT.unpack(receipt)
        own = (self.fingerprint, abridged(self.fingerprint).ljust(len(fingerprint), b"\0"))
        if self.fingerprint and fingerprint not in own:
            raise Refusal(
                Reason.REQUEST_ID_REUSED,
                "This requestId was already used for a different request: make a new one for each",
            )
        return range(first, first + count)


def fresh_key() -> IdempotencyKey:
    """For a request with no id, which the store may still have to send twice."""
    return IdempotencyKey(os.urandom(16))


def move_key(caller: Caller, request_id: str, request: MoveRequest) -> IdempotencyKey:
    """The same however the move was spelt, and whether it came as a call or in a session."""
    if not request_id:
        return fresh_key()
    move = request.move
    meant_for = request.turn_number if move.kind.in_turn else request.deal_number
    return IdempotencyKey(_name(caller, request_id), _move_fingerprint(move, meant_for))


def call_key(caller: Caller, request_id: str, request: Message) -> IdempotencyKey:
    if not request_id:
        return fresh_key()
    data = request.SerializeToString(deterministic=True)
    return IdempotencyKey(_name(caller, request_id), digest(request.DESCRIPTOR.name, data, size=8))


def _name(caller: Caller, request_id: str) -> bytes:
    # None of the three can hold a control character, so no two callers' names can meet.
    name = f"{caller.tenant}\n{caller.player_id or ''}\n{read_ascii(request_id, 'requestId')}"
    return blake2b(name.encode(), digest_size=16).digest()


def _move_fingerprint(move: Move, meant_for: int | None) -> bytes:
    text = f"{move.kind._name_} {move.cards} {move.contract} {move.trump_suit} {meant_for}"
    return blake2b(text.encode(), digest_size=8).digest()
