"""Tables that ask for every kind of webhook, and what must reach their portal."""

import contextlib
from collections import Counter

from tests.chaos.checks.packed import abridged
from tests.chaos.play.crowd import PATIENCE, Stuck, until

NEVER_WITHDRAWN = {"deal_finished": "deal.finished", "player_left": "player.left"}


async def faults_in(received, history):
    """`received` is a set of `EventDelivery`, which may still grow. No write may have been lost."""
    kinds = (event.WhichOneof("kind") for event in history.events)
    owed = Counter(NEVER_WITHDRAWN[kind] for kind in kinds if kind in NEVER_WITHDRAWN)

    def told():
        return Counter(each.type for each in set(received) if each.type != "turn.started")

    with contextlib.suppress(Stuck):
        await until(lambda: told() >= owed, "the other webhooks", PATIENCE)
    faults, received = [], set(received)
    if told() != owed:
        faults.append(f"the log calls for {dict(owed)}, and the portal was sent {dict(told())}")
    if len({each.id for each in received}) < len(received):
        faults.append("two bodies came with one id")
    # A packed log has only part of a cursor that no stream happened to be sent.
    kept, sent = set(history.cursors), {each.cursor for each in received}
    if strays := {cursor for cursor in sent - kept if abridged(cursor) not in kept}:
        faults.append(f"the portal was sent a table that is not stored, at {min(strays)}")
    return faults
