"""The checker passes a real run with a failover in it, and catches each fault planted in that."""

import copy

import pytest

from cardtable.store.keys import SHARDS, shard_of
from cardtable.wire.gen.event_pb2 import ACTOR_PLAYER
from cardtable.wire.gen.table_pb2 import END_REASON_IDLE
from tests.chaos.checks.checker import check, during, undone_moves
from tests.chaos.checks.journal import Failover, Journal, Stream
from tests.chaos.plans import SHORT
from tests.chaos.running import run_plan


@pytest.fixture(scope="module")
def run(module_servers):
    return run_plan(module_servers, SHORT["sentinel"])


def kinds(journal, history, failovers):
    return {finding.kind for finding in check(journal, history, failovers)}


def test_moves_that_a_failover_undoes_reach_clients_as_resets(run):
    assert run.findings == []
    assert run.counts["undone moves"] > 0
    assert run.counts["resets"] > 0


def test_the_same_failover_is_a_loss_where_nothing_may_be_lost(run):
    harmed = [table for table in run.tables if undone_moves(*table)]
    assert harmed
    for journal, history in harmed:
        assert "lost" in kinds(journal, history, [])
        assert "lost" in kinds(journal, history, [Failover(0, run.failovers[0].start, SHARDS)])


def test_a_failover_excuses_a_loss_only_on_its_own_shards(run):
    (failover,) = run.failovers
    harmed = [table for table in run.tables if undone_moves(*table)]
    assert harmed
    for journal, history in harmed:
        own = {shard_of(journal.table_id)}
        assert kinds(journal, history, [failover._replace(shards=own)]) == set()
        assert "lost" in kinds(journal, history, [failover._replace(shards=set(SHARDS) - own)])


def test_a_reset_that_is_left_out_is_a_fork(run):
    reset = [(j, h) for j, h in run.tables if any(u.reset for u in j.streams[0].updates)]
    assert reset
    for journal, history in copy.deepcopy(reset):
        stream = journal.streams[0]
        stream.updates = [update._replace(reset=False) for update in stream.updates]
        assert kinds(journal, history, run.failovers) == {"fork"}


class Planter:
    """Each method spoils a sound table in one way. `at` is an ordinary update of `updates`."""

    def __init__(self, journal, history):
        self.journal, self.history = journal, history
        self.updates = journal.streams[0].updates
        self.at = next(
            at
            for at in range(len(self.updates) - 3, 0, -1)
            if self.updates[at].events and self.updates[at + 1].events
        )

    def _change(self, **fields):
        self.updates[self.at] = self.updates[self.at]._replace(**fields)

    def _acknowledged(self):
        return [answer for answer in self.journal.answers if answer.cursor][-1]

    def _last_move(self):
        return [e for e in self.history.events if e.moved.actor == ACTOR_PLAYER][-1]

    def table_missing(self):
        self.history = None

    def acknowledged_move_missing(self):
        self.journal.answers.append(self._acknowledged()._replace(turn_number=9_999))

    def acknowledged_move_with_no_turn_missing(self):
        self.journal.answers.append(self._acknowledged()._replace(turn_number=None))

    def acknowledged_in_another_history(self):
        self.journal.answers.append(self._acknowledged()._replace(cursor="9-" + "0" * 16))

    def move_stored_once_more_than_acknowledged(self):
        self.journal.answers.remove(self._acknowledged())

    def refused_move_stored(self):
        self.journal.answers.remove(answer := self._acknowledged())
        self.journal.answers.append(answer._replace(refusal="STALE_TURN", cursor=""))

    def internal_error(self):
        self.journal.answers.append(self._acknowledged()._replace(refusal="INTERNAL", cursor=""))

    def update_missing(self):
        del self.updates[self.at]

    def stream_cut_short(self):
        del self.updates[self.at :]

    def needless_reset(self):
        self._change(reset=True, events=())

    def update_sent_twice(self):
        self.updates.insert(self.at, self.updates[self.at])

    def event_altered(self):
        self._change(events=tuple((v, data + b" ") for v, data in self.updates[self.at].events))

    def shown_but_not_stored(self):
        self._change(cursor="9-" + "0" * 16)

    def another_seats_view(self):
        self._change(seat=(self.updates[self.at].seat + 1) % 4)

    def card_from_another_hand(self):
        theirs = next(update.hand for update in self.journal.streams[1].updates if update.hand)
        self._change(hand=theirs)

    def hand_for_a_spectator(self):
        self.journal.streams[0].seat = None

    def stored_move_out_of_turn(self):
        moved = self._last_move().moved
        moved.seat = (moved.seat + 1) % 4

    def stored_score_altered(self):
        self.history.table.result.scores[0] += 1

    def match_abandoned(self):
        self.history.table.result.end_reason = END_REASON_IDLE

    def event_a_minute_off(self):
        self._last_move().time.seconds += 60

    def webhook_missing(self):
        self.journal.deliveries.clear()

    def webhook_for_another_ending(self):
        self.journal.deliveries.append(self.journal.deliveries[-1]._replace(cursor="9-" + "0" * 16))


PLANTED = {
    Planter.table_missing: "lost",
    Planter.acknowledged_move_missing: "lost",
    Planter.acknowledged_move_with_no_turn_missing: "lost",
    Planter.acknowledged_in_another_history: "lost",
    Planter.shown_but_not_stored: "lost",
    Planter.move_stored_once_more_than_acknowledged: "twice",
    Planter.refused_move_stored: "twice",
    Planter.internal_error: "error",
    Planter.update_missing: "gap",
    Planter.stream_cut_short: "gap",
    Planter.needless_reset: "gap",
    Planter.update_sent_twice: "repeat",
    Planter.event_altered: "fork",
    Planter.another_seats_view: "hand",
    Planter.card_from_another_hand: "hand",
    Planter.hand_for_a_spectator: "hand",
    Planter.stored_move_out_of_turn: "rules",
    Planter.stored_score_altered: "rules",
    Planter.match_abandoned: "unfinished",
    Planter.event_a_minute_off: "clock",
    Planter.webhook_missing: "webhook",
    Planter.webhook_for_another_ending: "webhook",
}


@pytest.fixture
def planter(run):
    later = [(j, h) for j, h in run.tables if not during(run.failovers, j.asked_time) and j.answers]
    journal, history = copy.deepcopy(max(later, key=lambda table: table[0].asked_time))
    assert kinds(journal, history, run.failovers) == set()
    return Planter(journal, history)


@pytest.mark.parametrize("plant", PLANTED, ids=lambda plant: plant.__name__)
def test_a_planted_fault_is_caught(run, planter, plant):
    plant(planter)
    assert PLANTED[plant] in kinds(planter.journal, planter.history, run.failovers)


def test_a_reset_during_a_failover_needs_no_other_cause(planter):
    planter.needless_reset()
    time = planter.updates[planter.at].time
    own = {shard_of(planter.journal.table_id)}
    for failover, found in [
        (Failover(time - 1, time + 1, own), set()),
        (Failover(time - 2, time - 1, own), {"gap"}),
        (Failover(time - 1, time + 1, set(SHARDS) - own), {"gap"}),
    ]:
        assert kinds(planter.journal, planter.history, [failover]) == found


def test_a_deal_from_a_shuffle_seed_that_was_shown_before_a_reseed_is_caught(planter):
    dealt = next(event for event in planter.history.events if event.HasField("dealt"))
    time = dealt.time.ToMilliseconds() / 1000 - 1
    restore = Failover(time - 9, time, SHARDS, reseed_time=time)
    assert kinds(planter.journal, planter.history, [restore]) == set()

    events = ((dealt.version, dealt.SerializeToString()),)
    undone = planter.updates[0]._replace(time=time - 1, cursor="9-" + "0" * 16, events=events)
    planter.journal.streams.append(Stream("before the restore", None, [undone]))
    assert "shuffle" in kinds(planter.journal, planter.history, [restore])


@pytest.mark.parametrize(
    ("asked", "told", "found"),
    [(8, 9, {"lost"}), (9, 11, set()), (11, 12, set()), (19, 21, set()), (21, 22, {"lost"})],
)
def test_a_table_may_be_gone_only_if_it_could_have_been_made_during_a_failover(asked, told, found):
    assert kinds(Journal("00" * 17, asked, told), None, [Failover(10, 20, SHARDS)]) == found
