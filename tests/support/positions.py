"""Positions that many tests start from, and ways to compare and hold."""

from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from uuid import uuid4

from tests.support.tables import KING, RANKS, SASAKKI, new_table
from tests.support.waiting import PATIENCE

KING_HANDS = ("2C 2D 10H QS", "3C 4C 3D", "5C", "AC")
A_SUIT_EACH = tuple(" ".join(rank + suit for rank in RANKS) for suit in "HCDS")
# Seats 1 and 3 are red. On seat 0's 8C, seat 2 has the pair and seat 3 the fourth card.
SASAKKI_HANDS = ("8C 3C 5C 5D", "KC KD KH 10H 3D 9C", "8D 8H", "8S 10D")
# The longest window: a test acts inside it, and never waits for it.
LONG = "10s"


def king_lead(portal, **settings):
    """Seat 0 is to lead, in No Tricks."""
    table = new_table(portal, KING, **settings)
    table.deal(*KING_HANDS, firstSeat=0)
    table.call(0, "DeclareContract", contract="CONTRACT_NO_TRICKS")
    return table


def sasakki_lead(portal, **settings):
    """Seat 0 is to make the first lead."""
    table = new_table(portal, SASAKKI, **settings)
    table.deal(*SASAKKI_HANDS, firstSeat=0)
    return table


def without(view, *names):
    """A view without these fields, nor the one that differs in every reply."""
    return {name: value for name, value in view.items() if name not in {"serverTime", *names}}


def in_background(action):
    pool = ThreadPoolExecutor(1)
    future = pool.submit(action)
    pool.shutdown(wait=False)
    return future


def hold(table, seat, rpc, **fields):
    """Return the future outcome of a move, once the replica is certainly holding it.

    A hold cannot be seen. But a replica holds one move a seat, so when one of two is refused, the
    other is being held. The future's `request_id` is that of the move.
    """

    def send():
        request_id = str(uuid4())
        future = in_background(lambda: table.attempt(seat, rpc, requestId=request_id, **fields))
        future.request_id = request_id
        return future

    (older,), (newer,) = wait([send(), send()], PATIENCE, FIRST_COMPLETED)
    assert older.result() == "STALE_TURN"
    return newer
