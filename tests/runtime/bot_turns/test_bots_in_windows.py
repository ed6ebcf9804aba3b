"""Bots that could move out of turn give nothing away until they do."""

import re
from functools import partial

import pytest

from tests.support.positions import without
from tests.support.tables import SASAKKI, STEADY, new_table, seconds
from tests.support.waiting import at_once

# Seat 0 sees the same hand in every deal. Each other hand has two places left, for these pairs.
OWN = "8C 10H 10D 3C 3D 3H 3S 4C 4D 4H 4S 5C"
OTHERS = [
    "6C 6D 6H 6S JC JD JH JS 5D 10C",
    "7C 7D 7H 7S QC QD QH QS 5H 10S",
    "KC KD KH KS AC AD AH AS 5S 9S",
]
SPARE = {
    1: ["8D 8H", "8S 9C", "9D 9H"],
    2: ["8S 9C", "8D 8H", "9D 9H"],
    3: ["8S 9C", "9D 9H", "8D 8H"],
    None: ["8D 9C", "8H 9D", "8S 9H"],
}


def lead_an_eight(replica, holder, timing, seats=("ann", STEADY, STEADY, STEADY)):
    """Lead 8C, when `holder` is the seat that has the pair."""
    table = new_table(replica.caller(), SASAKKI, seats, timing)
    hands = [f"{hand} {two}" for hand, two in zip(OTHERS, SPARE[holder], strict=True)]
    table.deal(OWN, *hands, firstSeat=0)
    return table, table.play(0, "8C")


def comparable(view, start):
    """A view without what is random, and with its times counted from `start`."""
    text = str(without(view, "id", "cursor", "createTime", "nextCommitment"))
    return re.sub(r"\d{4}-\S+?Z", lambda found: f"{seconds(found[0]) - start:.3f}", text)


def test_what_others_see_and_when_is_the_same_whichever_bot_could_interrupt(replicas):
    timing = {"botDelay": "0.6s", "interruptWindow": "1.6s", "turnTimeout": "30s"}

    def observe(holder):
        table, reply = lead_an_eight(replicas[0], holder, timing)
        start, view = seconds(reply["events"][0]["time"]), reply["table"]
        with table.at(replicas[1]).watch(0, view["cursor"]) as watch:
            watch.until_version(view["version"] + 1)
        table.call(None, "CloseTable")
        # Until a bot moves, no message comes but the first, which repeats the lead's own reply.
        silent = [message["table"] for message in watch.messages if not message["events"]]
        assert [without(one) for one in silent] in ([], [without(view)])
        moved, delay = watch.events[0]["moved"], seconds(watch.events[0]["time"]) - start
        interrupted = moved["move"]["kind"] == "MOVE_KIND_INTERRUPT"
        assert moved["seat"] == (holder if interrupted else 1)
        assert delay > (0.6 if interrupted else 1.6) - 0.002
        return comparable(view, start), interrupted

    views, interrupts = zip(*at_once(partial(observe, holder) for holder in SPARE), strict=True)
    assert len(set(views)) == 1
    assert any(interrupts), "no bot interrupted, so these deals show nothing"


@pytest.mark.parametrize(
    ("delay", "window", "due"), [("0.1s", "0.6s", 0.1), ("3600s", "0.4s", 0.2), ("3600s", "0s", 0)]
)
def test_a_bots_interrupt_comes_before_a_persons_play(replicas, delay, window, due):
    timing = {"botDelay": delay, "interruptWindow": window}
    table, reply = lead_an_eight(replicas[0], 2, timing, ["ann", "bob", STEADY, "dua"])
    outcome = table.at(replicas[1]).attempt(1, "Play", cards=["9C"], turnNumber=2)
    assert outcome == "STALE_TURN"
    lead, interrupt = table.events()[reply["events"][0]["version"] - 1 :][:2]
    assert interrupt["moved"]["move"] == {"kind": "MOVE_KIND_INTERRUPT", "cards": ["8D", "8H"]}
    assert seconds(interrupt["time"]) - seconds(lead["time"]) > due - 0.002
    table.call(None, "CloseTable")


def test_a_due_interrupt_comes_first_even_if_no_timer_has_fired(servers, shared_redis, replicas):
    victim = servers.replica(shared_redis)
    timing = {"botDelay": "3600s", "interruptWindow": "0.2s"}
    table, _ = lead_an_eight(victim, 2, timing, ["ann", "bob", STEADY, "dua"])
    victim.kill()
    table = table.at(replicas[0])
    assert table.attempt(1, "Play", cards=["9C"], turnNumber=2) == "STALE_TURN"
    assert table.call(None, "CloseTable")["table"]["sasakki"]["pile"]["cards"] == ["8D", "8H"]
