"""The answers that a session owes for its moves.

A move is acknowledged in the update that shows it. An update with `reset` may come from a history
in which a failover has undone the move, so it acknowledges nothing. Such a move is in doubt until
its receipt has been looked up.
"""

from msgspec import Struct

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.wire.gen import session_pb2 as pb
from cardtable.wire.outbound.events import Events
from cardtable.wire.outbound.problems import problem


class Accepted(Struct, frozen=True, gc=False):
    request_id: str
    key: IdempotencyKey


class Acknowledgements:
    __slots__ = ("_in_doubt", "accepted", "refusals", "unshown")

    def __init__(self) -> None:
        self.accepted: list[Accepted] = []
        self._in_doubt: list[Accepted] = []
        self.refusals: list[pb.SessionResponse] = []
        """Yet to be sent."""
        self.unshown: Events = ()
        """Events of accepted moves that the stream did not have yet. Its next update must."""

    def __len__(self) -> int:
        return len(self.accepted) + len(self._in_doubt) + len(self.refusals)

    def accept(self, move: Accepted, unshown: Events) -> None:
        self.unshown += unshown
        if move.request_id:
            self.accepted.append(move)

    def refuse(self, request_id: str, refusal: Refusal) -> None:
        answer = pb.SessionRefusal(request_id=request_id, problem=problem(refusal))
        self.refusals.append(pb.SessionResponse(refusal=answer))

    def take_accepted(self) -> list[str]:
        """The request ids that an ordinary update acknowledges."""
        return [move.request_id for move in self._take()]

    def take_in_doubt(self) -> list[Accepted]:
        """The moves that an update with `reset` leaves in doubt. Each must be settled."""
        moves = self._take()
        self._in_doubt += moves
        return moves

    def settle(self, move: Accepted, *, stands: bool) -> None:
        self._in_doubt.remove(move)
        if stands:
            self.accepted.append(move)
        else:
            detail = "A failover may have undone this move: send it again, with the same requestId"
            self.refuse(move.request_id, Refusal(Reason.STORE_UNAVAILABLE, detail))

    def _take(self) -> list[Accepted]:
        moves, self.accepted, self.unshown = self.accepted, [], ()
        return moves
