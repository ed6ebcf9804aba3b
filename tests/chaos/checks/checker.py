"""Holds one table's journal against its stored history and the rules.

Only `failovers` excuse anything, each for its own time and its own shards. There are none where the
arrangement promises to lose nothing.
"""

from collections import Counter
from itertools import pairwise, takewhile
from typing import NamedTuple

from cardtable.errors import Reason
from cardtable.records.faults import Fault
from cardtable.records.hands import proof_in
from cardtable.records.record import Record
from cardtable.records.replay import verify
from cardtable.store.keys import shard_of
from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.gen import event_pb2, table_pb2
from cardtable.wire.outbound.problems import STATUSES
from tests.chaos.checks.journal import move_key

MOST_EVENTS_BEHIND = 1_000
CLOCK_SLACK = 1.0
FAIR_REFUSALS = {reason.name for reason, status in STATUSES.items() if status.http_status == 409}
FAIR_REFUSALS -= {Reason.REQUEST_ID_REUSED.name}


class Finding(NamedTuple):
    kind: str
    table_id: str
    detail: str


def affecting(table_id, failovers):
    return [failover for failover in failovers if shard_of(table_id) in failover.shards]


def during(failovers, time):
    return any(failover.start <= time <= failover.end for failover in failovers)


def check(journal, history, failovers=()):
    """`history` is None if Redis has no such table."""
    failovers = affecting(journal.table_id, failovers)
    if history is None:
        # It was stored at some moment between these two.
        found, times = [], (journal.asked_time, journal.told_time)
        if not any(during(failovers, time) for time in times):
            found.append(("lost", f"the table is gone: it was made in {times}, among {failovers}"))
    else:
        checker = _Checker(journal, history, failovers)
        found = list(checker.rules()) or [
            *checker.moves(),
            *checker.clocks(),
            *checker.directions(),
            *checker.presence(),
            *checker.shuffles(),
            *checker.webhook(),
            *(finding for stream in journal.streams for finding in checker.stream(stream)),
        ]
    return [Finding(kind, journal.table_id, detail) for kind, detail in found]


def undone_moves(journal, history):
    """How many acknowledgements came with a table that the stored history does not have."""
    kept = set(history.cursors) if history else ()
    return sum(1 for answer in journal.answers if answer.cursor and answer.cursor not in kept)


class _Checker:
    def __init__(self, journal, history, failovers):
        self._journal = journal
        self._table, self._events, self._cursors = history
        self._failovers = failovers
        self._kept = set(self._cursors)
        self._binary = [event.SerializeToString() for event in self._events]
        self._hands = None

    def rules(self):
        reason = table_pb2.EndReason.Name(self._table.result.end_reason)
        if reason != self._journal.end_reason:
            yield "unfinished", f"the table has {reason}, at version {self._table.version}"
        try:
            verify(Record(self._table, self._events, []))
        except Fault as fault:
            yield "rules", str(fault)

    def moves(self):
        """Every player's move in the history is owed to one acknowledged request, and back."""
        stored, turn_number = set(), 0
        for event in self._events:
            moved = event.moved
            if moved.actor == event_pb2.ACTOR_PLAYER:
                stored.add((moved.seat, move_key(moved.move), turn_number))
            turn_number += event.HasField("moved") or event.HasField("dealt")

        loose, doubtful = Counter(), Counter()
        for answer in self._journal.answers:
            move, excused = (answer.seat, answer.move), during(self._failovers, answer.time)
            if answer.refusal:
                vanished = excused and answer.refusal == "TABLE_NOT_FOUND"
                if answer.refusal not in FAIR_REFUSALS and not vanished:
                    yield "error", f"{answer} got no answer that the rules give"
            elif excused and (answer.reset or answer.cursor not in self._kept):
                doubtful[move] += 1
            elif answer.cursor not in self._kept:
                yield "lost", f"{answer} was acknowledged at a point that is not in the history"
            elif answer.turn_number is None:
                loose[move] += 1
            elif (*move, answer.turn_number) in stored:
                stored.remove((*move, answer.turn_number))
            else:
                yield "lost", f"{answer} was acknowledged, and is not in the history"
        rest = Counter((seat, move) for seat, move, _ in stored)
        for move in loose - rest:
            yield "lost", f"{move} was acknowledged more often than it was made"
        for move in rest - loose - doubtful:
            yield "twice", f"{move} was made more often than it was acknowledged"

    def directions(self):
        """The director's events in the history are just those that it was answered with."""
        answered = self._journal.directed
        stored = [event.version for event in self._events if _is_a_directors(event)]
        if answered is not None and stored != answered:
            kind = "twice" if len(stored) > len(answered) else "lost"
            yield kind, f"the director was told of events {answered}, and the history has {stored}"

    def presence(self):
        """A table that waits for its players has seen them all when it first deals."""
        if self._table.timing.HasField("wait_for_players"):
            missing = {number for number, seat in enumerate(self._table.seats) if seat.player_id}
            for event in takewhile(lambda event: not event.HasField("dealt"), self._events):
                if event.HasField("connection_changed"):
                    missing ^= {event.connection_changed.seat}
            if missing:
                yield "presence", f"it did not wait for seats {sorted(missing)}"

    def clocks(self):
        times = [event.time.ToMilliseconds() / 1000 for event in self._events]
        if times[0] < self._journal.asked_time - CLOCK_SLACK:
            yield "clock", "the table is dated before it was asked for"
        for version, (before, after) in enumerate(pairwise(times), 2):
            if after < before - CLOCK_SLACK:
                yield "clock", f"event {version} is dated {before - after:.1f} s before the last"
        for stream in self._journal.streams:
            for update in stream.updates:
                kept = update.cursor in self._kept
                if kept and times[update.version - 1] > update.time + CLOCK_SLACK:
                    yield "clock", f"event {update.version} was seen before its time"
                    return
        timeout, turn_start = self._table.timing.turn_timeout.ToMilliseconds(), 0
        for event in self._events:
            now = event.time.ToMilliseconds()
            if event.moved.actor == event_pb2.ACTOR_CLOCK and now < turn_start + timeout:
                yield "clock", f"the turn clock ran out early at event {event.version}"
            if event.HasField("moved") or event.HasField("dealt"):
                turn_start = now

    def shuffles(self):
        """After a reseed, no deal uses a shuffle seed that an undone deal has used."""
        updates = [update for stream in self._journal.streams for update in stream.updates]
        for time in filter(None, (failover.reseed_time for failover in self._failovers)):
            shown = b"".join(data for u in updates if u.time < time for _, data in u.events)
            for event in self._events:
                is_later = event.HasField("dealt") and event.time.ToMilliseconds() / 1000 > time
                if is_later and event.dealt.commitment.encode() in shown:
                    yield "shuffle", f"deal {event.dealt.deal_number} has a known shuffle seed"

    def webhook(self):
        deliveries = self._journal.deliveries
        if all(delivery.cursor != self._table.cursor for delivery in deliveries):
            yield "webhook", "the portal was not sent the table as it ended"
        for time, cursor in deliveries:
            if cursor != self._table.cursor and not during(self._failovers, time):
                yield "webhook", f"the portal was sent an ending at {cursor}"

    def stream(self, stream):
        """Stops at the first thing wrong, since the rest would follow from it."""
        before = None
        for update in stream.updates:
            if wrong := self._step(before, update) or self._hand(stream.seat, update):
                place = f"{before and before.cursor} to {update.cursor}"
                yield wrong[0], f"{stream.name}, seat {stream.seat}, from {place}: {wrong[1]}"
                return
            before = update
        if before is None or before.cursor != self._table.cursor:
            kind = "fork" if before and before.cursor not in self._kept else "gap"
            yield kind, f"{stream.name}, seat {stream.seat}, was left at {before and before.cursor}"

    def _step(self, before, update):
        kept = update.cursor in self._kept
        if not kept and not during(self._failovers, update.time):
            return "lost", "what was shown is not in the history"
        if before is None:
            return ("repeat", "a new watch had past events") if update.events else None
        was_kept = before.cursor in self._kept
        if update.reset:
            near = update.version - before.version <= MOST_EVENTS_BEHIND
            # A failover can also undo events that the replica had not yet sent.
            needless = was_kept and kept and near and not during(self._failovers, update.time)
            return ("gap", "a reset had no cause") if needless else None

        versions = [version for version, _ in update.events]
        if kept and not was_kept:
            return "fork", "the history changed with no reset"
        if versions != list(range(before.version + 1, update.version + 1)):
            new = {version for version in versions if version > before.version}
            return "repeat" if len(new) < len(versions) else "gap", f"the events were {versions}"
        if not versions and update.cursor != before.cursor:
            return "fork", "the table changed with no event and no reset"
        for version, data in update.events if kept else ():
            if data != self._binary[version - 1] and data != to_json(self._events[version - 1]):
                return "fork", f"event {version} is not the stored one"
        return None

    def _hand(self, seat, update):
        if update.seat != seat:
            return "hand", f"it was sent the view of seat {update.seat}"
        if seat is None or update.cursor not in self._kept:
            return None
        self._hands = self._hands or list(_hands_after_each(self._events))
        if set(update.hand.split()) != self._hands[update.version - 1][seat]:
            return "hand", f"{update.hand} is not its hand"
        return None


def _is_a_directors(event):
    kinds = ("table_paused", "table_resumed", "timing_changed", "player_left")
    seated = event.player_joined.replaces or event.player_joined.rejoined
    return event.WhichOneof("kind") in kinds or seated or event.table_ended.result.HasField("note")


def _hands_after_each(events):
    hands = [set()] * 4
    for at, event in enumerate(events):
        if event.HasField("dealt"):
            hands = [set(hand.cards) for hand in proof_in(events[at:]).hands]
        elif cards := event.moved.move.cards:
            hands = hands.copy()
            hands[event.moved.seat] = hands[event.moved.seat].difference(cards)
        yield hands
