"""No transport tells a viewer anything of the other hands, in whole updates or in compact ones."""

import json
import re
from contextlib import ExitStack

import pytest

from tests.api.connect import FORMS, portal_over
from tests.api.sessions import TRANSPORTS
from tests.support.positions import KING_HANDS, SASAKKI_HANDS, without
from tests.support.tables import KING, SASAKKI, new_table, stack

# What differs between any two tables: ids, cursors, hashes and times.
INCIDENTAL = re.compile(r'"[\d-]*[0-9a-f]{16,}"|"\d{4}-\d\d-\d\dT[\d:.]+Z"')
HANDS = {KING: KING_HANDS, SASAKKI: SASAKKI_HANDS}
MOVES = {
    KING: [
        (0, "DeclareContract", {"contract": "CONTRACT_NO_TRICKS"}),
        (0, "Play", {"cards": ["2C"]}),
        (1, "Play", {"cards": ["3C"]}),
    ],
    SASAKKI: [(0, "Play", {"cards": ["8C"]}), (1, "Play", {"cards": ["9C"]}), (2, "Pass", {})],
}


def open_all(replica, table, token, compact, closing):
    """For each transport, its updates so far and a function that reads the next."""
    readers = {}
    for name, transport in TRANSPORTS.items():
        session = closing.enter_context(transport(replica))
        session.start(table, token, compact=compact)
        readers[name] = session.updates, session.next
    for form in FORMS:
        caller = portal_over(replica, form).using(token)
        watch = closing.enter_context(caller.watch(table.id, compact=compact))
        readers[form] = watch.messages, watch.next
    return readers


def sent_to(viewer, replica, rest, game, hands, compact):
    """Every update of a few moves, by transport, and then what the unary calls give."""
    table = new_table(rest, game, visibility="VISIBILITY_PUBLIC")
    table.call(None, "Deal", hands=hands, firstSeat=0)
    token, sent = rest.with_token(viewer).credential, {}
    with ExitStack() as closing:
        readers = open_all(replica, table, token, compact, closing)
        for seat, rpc, fields in MOVES[game]:
            table.call(seat, rpc, **fields)
            for updates, read in readers.values():
                read()
                while not updates[-1].get("events"):  # A heartbeat.
                    updates.pop()
                    read()
        for name, (updates, _) in readers.items():
            assert ["table" in update for update in updates] == [True, *[not compact] * 3]
            sent[name] = [comparable(update) for update in updates]
    for form in FORMS:
        caller = portal_over(replica, form).using(token)
        sent[form] += [caller.call(rpc, tableId=table.id) for rpc in ("GetTable", "ListEvents")]
    return json.loads(INCIDENTAL.sub('""', json.dumps(sent)))


def comparable(update):
    """A compact update names the time only if it is sent late, which depends on the machine."""
    cleared = [path for path in update.get("cleared", ()) if path != "serverTime"]
    return update | {"changes": without(update.get("changes", {})), "cleared": cleared}


@pytest.mark.parametrize("compact", [False, True], ids=["whole", "compact"])
@pytest.mark.parametrize("game", HANDS)
def test_swapping_hidden_cards_changes_nothing_on_any_transport(replica, rest, game, compact):
    hands = stack(game, *HANDS[game])
    swapped = [*hands[:2], hands[3], hands[2]]
    for viewer, may_tell in [("ann", False), ("eve", False), ("cem", True)]:
        one, other = (
            sent_to(viewer, replica, rest, game, each, compact) for each in (hands, swapped)
        )
        assert {one[name] != other[name] for name in one} == {may_tell}
