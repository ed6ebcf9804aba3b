"""Running one plan: play, faults, and then the checks."""

import asyncio
import contextlib
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial

from cardtable.api.grpc.loop import GrpcLoop
from cardtable.wire.gen.table_pb2 import BOT_STRONG
from tests.chaos.checks import compact, event_webhooks
from tests.chaos.checks.checker import Finding, affecting, check, during, undone_moves
from tests.chaos.faults.effects import NoEffect, require
from tests.chaos.network.isolation import in_own_network
from tests.chaos.play.crowd import PATIENCE, Stuck, until
from tests.chaos.stage import Stage
from tests.chaos.transports.http_client import Failure
from tests.support.replica import DEFAULT_SETTINGS

USUAL_LIMITS = {name: None for name in DEFAULT_SETTINGS if name.startswith("PLAYER_")}


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    stalls: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """For each fault that took effect, the longest that a table went without a move."""
    counts: Counter = field(default_factory=Counter)
    moves: Counter = field(default_factory=Counter)
    """Those that were acknowledged, by transport."""
    failovers: list = field(default_factory=list)
    tables: list = field(default_factory=list)
    """Each one's journal and history, in a short run."""

    @property
    def fault_count(self):
        return sum(map(len, self.stalls.values()))


def run_plan(servers, plan, say=print):
    if plan.has_network:
        return in_own_network(servers, partial(_run_plan, plan=plan), say)
    return _run_plan(servers, plan, say)


def _run_plan(servers, plan, say):
    settings = (USUAL_LIMITS if plan.has_limits else {}) | plan.settings
    layout = {"routing": plan.routing, "is_distant": plan.is_distant}
    stage = Stage(servers, plan.redis(servers), **layout, COMMIT_WAIT=plan.commit_wait, **settings)
    stage.plan = plan
    return perform(stage, lambda outcome: _run(stage, outcome, say))


def perform(stage, run):
    outcome = Outcome(failovers=stage.failovers)
    try:
        with asyncio.Runner(loop_factory=GrpcLoop) as runner:
            runner.run(run(outcome))
    except* (NoEffect, Stuck) as errors:
        for error in errors.exceptions:
            kind = "stuck" if isinstance(error, Stuck) else "no effect"
            outcome.findings.append(Finding(kind, "", f"{stage.doing}: {error}"))
        # The run ended before its audit, and one of these may be why.
        outcome.findings += [Finding("error", *each) for _, *each in stage.crowd.surprises]
    except* (Failure, TimeoutError) as errors:
        for error in errors.exceptions:
            outcome.findings.append(Finding("error", "", f"{stage.doing}: a call got {error!r}"))
    outcome.findings += [Finding("spoilt", "", what) for what in stage.crowd.spoilt]
    outcome.findings += [Finding("error", "", line) for line in stage.logged_errors()]
    return outcome


async def _run(stage, outcome, say):
    plan = stage.plan
    async with stage.open() as crowd:
        outcome.moves = crowd.moves
        crowd.share_directed, crowd.websockets = plan.share_directed, plan.websockets
        crowd.is_migrated = getattr(stage.redis, "is_migrated", True)
        await crowd.arrive(plan.tables, plan.deals, within_limits=plan.has_limits)
        await crowd.play_resumes()
        watched = [await stage.metric(each, "cardtable_watched_tables") for each in stage.replicas]
        say(f"A table is watched on {sum(watched) / plan.tables:.1f} replicas")
        faults = plan.schedule()
        for number, fault in enumerate(faults, 1):
            crowd.pace.in_waves(plan.wave)
            await crowd.rush()
            stage.doing, started = fault.__doc__, time.monotonic()
            crowd.longest_stall, crowd.stall_report = 0, ""
            stage.times_done = faults[: number - 1].count(fault)
            await fault(stage)
            await crowd.play_resumes()
            outcome.stalls[stage.doing].append(crowd.longest_stall)
            say(
                f"{number:3}/{len(faults)} {stage.doing}: {time.monotonic() - started:.1f} s, "
                f"longest stall {crowd.longest_stall:.1f} s, {crowd.moves.total():,} moves so far"
            )
            if crowd.stall_report:
                say(crowd.stall_report)
            crowd.pace.in_waves(0)
            while crowd.moves.total() < plan.moves * number / len(faults):
                await crowd.play_resumes()
        stage.doing, calm = "Finishing", time.time()
        await until(lambda: crowd.matches[-1].journal.asked_time > calm, "a new table")
        await crowd.leave()
        await _audit(stage, outcome)


async def _audit(stage, outcome):
    crowd = stage.crowd
    gone = set()
    outcome.counts["moderated players"] = crowd.moderated
    outcome.counts["replays"] = crowd.reviewed
    outcome.counts["repeated moves"] = crowd.repeated_moves
    if stage.plan.is_distant:
        outcome.counts["overlapping batches"] = stage.proxy.overlaps
        require(stage.proxy.overlaps, "of several batches in flight")
    for match in crowd.matches:
        history = await audit_table(stage, match, outcome)
        if history is None:
            gone.add(match.table_id)
        if stage.plan.is_short and not stage.plan.has_network:
            outcome.tables.append((match.journal, history))
    audit_surprises(stage, outcome, gone)
    listed = Counter(each for each in await stage.listed_tables() if each not in crowd.side_tables)
    for table_id in listed - Counter(match.table_id for match in crowd.matches):
        outcome.findings.append(Finding("twice", table_id, "nobody was told of this table"))
    if listed.total() < outcome.counts["tables"]:
        outcome.findings.append(Finding("lost", "", "ListTables leaves some tables out"))


def audit_surprises(stage, outcome, gone=()):
    """Whether a table may be `gone` is the checker's question. To say that it is, is no error."""
    for when, table_id, what in stage.crowd.surprises:
        # A CreateTable that fails names no table, and so no shard.
        failovers = affecting(table_id, stage.failovers) if table_id else stage.failovers
        may_be_missing = table_id in gone or during(failovers, when)
        if not (what.endswith("TABLE_NOT_FOUND") and may_be_missing):
            outcome.findings.append(Finding("error", table_id, what))


async def audit_table(stage, match, outcome):
    journal = match.journal
    history = await stage.history(journal)
    if history:

        def delivered():
            return any(cursor == history.table.cursor for _, cursor in journal.deliveries)

        # The checker will say so if it never comes.
        with contextlib.suppress(Stuck):
            await until(delivered, "a webhook", match.moved_time + PATIENCE - time.time())
        if "webhookEvents" in match.request:
            received = stage.receiver.event_deliveries[journal.table_id]
            for fault in await event_webhooks.faults_in(received, history):
                outcome.findings.append(Finding("webhook", journal.table_id, fault))
            outcome.counts["event webhooks"] += len(received)
        outcome.counts["tables"] += 1
        outcome.counts["tables with presence"] += history.table.track_presence
        outcome.counts["tables with house rules"] += any(
            map(match.request.get, ("kingRules", "sasakkiRules"))
        )
        outcome.counts["tables with strong bots"] += any(
            s.bot == BOT_STRONG for s in history.table.seats
        )
        outcome.counts["void deals"] += sum(
            event.HasField("deal_voided") for event in history.events
        )
        outcome.counts["stored moves"] += sum(event.HasField("moved") for event in history.events)
    outcome.findings += check(journal, history, stage.failovers)
    comparison = compact.compare(journal)
    outcome.findings += [Finding("compact", journal.table_id, each) for each in comparison.faults]
    outcome.counts["compact updates compared"] += comparison.count
    outcome.counts["undone moves"] += undone_moves(journal, history)
    outcome.counts["directed events"] += len(journal.directed or ())
    outcome.counts["webhooks"] += len(journal.deliveries)
    for stream in journal.streams:
        outcome.counts["updates"] += len(stream.updates)
        outcome.counts["compact updates"] += sum(u.picture.is_rebuilt for u in stream.updates)
        outcome.counts["resets"] += sum(update.reset for update in stream.updates)
    return history
