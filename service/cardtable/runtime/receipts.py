"""Receipts, which make a repeated request take effect once."""

import os
import struct
from typing import NamedTuple

from google.protobuf.message import Message

from cardtable.errors import Reason, Refusal
from cardtable.store.keys import digest
from cardtable.tables.callers import Caller
from cardtable.tables.playing import MoveRequest
from cardtable.wire.text import read_ascii

# The request's fingerprint, the version of its first event, and how many events it caused.
RECEIPT = struct.Struct(">8sIH")


class Ticket(NamedTuple):
    """Stands for one request."""

    id: bytes
    fingerprint: bytes = b""

    def receipt(self, after_version: int, count: int) -> bytes:
        return RECEIPT.pack(self.fingerprint, after_version + 1, count)

    def versions_in(self, receipt: bytes) -> range:
        """The events that the request caused, if the receipt is for this very request."""
        fingerprint, first, count = RECEIPT.unpack(receipt)
        if self.fingerprint and fingerprint != self.fingerprint:
            raise Refusal(
                Reason.REQUEST_ID_REUSED,
                "This requestId was already used for a different request: make a new one for each",
            )
        return range(first, first + count)


def fresh_ticket() -> Ticket:
    """For a request with no id, which the store may still have to send twice."""
    return Ticket(os.urandom(16))


def move_ticket(caller: Caller, request_id: str, request: MoveRequest) -> Ticket:
    """The same however the move was spelt, and whether it came as a call or in a session."""
    if not request_id:
        return fresh_ticket()
    (kind, cards, contract, suit), turn, deal = request
    turn, deal = (turn, None) if kind.in_turn else (None, deal)  # A call has only the one.
    return _ticket(caller, request_id, f"{kind.name} {cards} {contract} {suit} {turn} {deal}")


def call_ticket(caller: Caller, request_id: str, request: Message) -> Ticket:
    if not request_id:
        return fresh_ticket()
    data = request.SerializeToString(deterministic=True)
    return _ticket(caller, request_id, request.DESCRIPTOR.name.encode() + data)


def _ticket(caller: Caller, request_id: str, request: str | bytes) -> Ticket:
    name = digest(caller.tenant, caller.player_id or "", read_ascii(request_id, "requestId"))
    return Ticket(name, digest(request, size=8))
