"""The one place where the store, the runtime and their background jobs are put together."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import NamedTuple

from cardtable.runtime.access.bans import POLL_INTERVAL, Bans
from cardtable.runtime.access.credentials import Credentials
from cardtable.runtime.access.identity_providers import IdentityProviders
from cardtable.runtime.access.keyring import Keyring
from cardtable.runtime.access.limits import Admission
from cardtable.runtime.bot_turns.bot_moves import BotMoves
from cardtable.runtime.bot_turns.search_pool import SearchPool
from cardtable.runtime.bot_turns.thinking import Thinking
from cardtable.runtime.calls import Calls
from cardtable.runtime.commands.directing import Directing
from cardtable.runtime.commands.listing import Listing
from cardtable.runtime.commands.lobby.handlers import LobbyHandlers
from cardtable.runtime.commands.lobby.join_codes import Guesses
from cardtable.runtime.commands.lobby.lobby import Lobby
from cardtable.runtime.commands.lobby.surveys import Surveyor
from cardtable.runtime.commands.lobby.table_limits import TableLimits
from cardtable.runtime.commands.lobby.taking_a_seat import LobbyDeps
from cardtable.runtime.commands.log_reading import LogReading
from cardtable.runtime.commands.moves import Moves
from cardtable.runtime.commands.players.banning import Banning
from cardtable.runtime.commands.players.erasure import Erasure
from cardtable.runtime.commands.players.handlers import PlayerHandlers
from cardtable.runtime.commands.players.listed_tables import ListedTables
from cardtable.runtime.commands.players.visitors import Visitors
from cardtable.runtime.commands.table_access import TableAccess
from cardtable.runtime.commit.cache import SnapshotCache
from cardtable.runtime.commit.drafts import Drafter
from cardtable.runtime.commit.event_webhooks import EventWebhookWriter
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.listeners import CommitListeners
from cardtable.runtime.commit.loop import CommitLoop
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.walk import TableWalk
from cardtable.runtime.jobs import format_report, rewinder, timers
from cardtable.runtime.jobs.due_actions import DueActions
from cardtable.runtime.jobs.migration import Migration
from cardtable.runtime.jobs.uptime import Uptime
from cardtable.runtime.jobs.webhooks import deliveries
from cardtable.runtime.jobs.webhooks.event_deliveries import EventDeliveries
from cardtable.runtime.jobs.webhooks.sender import Sender
from cardtable.runtime.jobs.webhooks.tenants import WebhookTenants
from cardtable.runtime.presence import tracker
from cardtable.runtime.presence.roll_call import RollCall
from cardtable.runtime.rpcs import Rpcs
from cardtable.runtime.service import Service
from cardtable.runtime.support import loop_lag, metrics, store_health
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.http_clients import HttpClients
from cardtable.runtime.support.pacer import Pacer
from cardtable.runtime.support.tasks import Tasks
from cardtable.runtime.support.tracing import Tracer
from cardtable.runtime.watching import feeds, streams
from cardtable.runtime.watching.session import Session, SessionDeps
from cardtable.server.history import History
from cardtable.server.settings import secret_sources
from cardtable.server.settings.config import Config
from cardtable.store.connection.client import Client
from cardtable.store.connection.subscriber import Subscriber
from cardtable.store.formats import FormatRecords
from cardtable.store.index import Index
from cardtable.store.keys import SHARDS
from cardtable.store.players.bans import BanStore
from cardtable.store.players.leases import Leases
from cardtable.store.players.surveys import SurveyStore
from cardtable.store.probe import OldReplicaProbe
from cardtable.store.tables import TableStore
from cardtable.store.walk import TableIds
from cardtable.store.webhooks.event_outbox import EventOutbox
from cardtable.store.webhooks.outbox import Outbox
from cardtable.wire.games import board_caches

CACHE_AGE = 30.0
"""What is not used for between one and two of these leaves the caches."""


class Wired(NamedTuple):
    service: Service
    start_jobs: Callable[[], None]


class StoreParts(NamedTuple):
    """What reads and changes tables, in a replica and in a command alike. None of it runs a job."""

    client: Client
    subscriber: Subscriber
    clock: Clock
    store: TableStore
    history: History
    gate: FormatGate
    cache: SnapshotCache
    listeners: CommitListeners
    pacer: Pacer
    repository: TableRepository
    commit_loop: CommitLoop
    walk: TableWalk
    migration: Migration
    bans: Bans
    listed_tables: ListedTables
    visitors: Visitors
    webhook_tenants: WebhookTenants


def _store_parts(config: Config) -> StoreParts:
    client = Client(config.redis, config.commit_wait)
    subscriber = Subscriber(client.nodes)
    clock = Clock(client)
    store = TableStore(client, subscriber.own_suffix)
    records = FormatRecords(client)
    history = History(config, client, clock)
    gate = FormatGate(records)
    bans = Bans(BanStore(client), clock)
    cache = SnapshotCache()
    listeners = CommitListeners()
    pacer = Pacer()
    webhook_tenants = WebhookTenants(config.webhooks, Outbox(client), clock)
    event_webhooks = EventWebhookWriter(webhook_tenants, config.webhook_backlog)
    drafter = Drafter(gate, bans, config.lifetimes, webhook_tenants, event_webhooks)
    repository = TableRepository(
        store, history.lookup, gate, drafter, clock, cache, listeners, pacer
    )
    commit_loop = CommitLoop(repository, cache)
    walk = TableWalk(TableIds(client), commit_loop, clock)
    listed_tables = ListedTables(Index(client), history.lookup, commit_loop)
    visitors = Visitors(listed_tables, repository, clock)
    migration = Migration(records, OldReplicaProbe(client), walk, visitors.index_shard)
    return StoreParts(
        client,
        subscriber,
        clock,
        store,
        history,
        gate,
        cache,
        listeners,
        pacer,
        repository,
        commit_loop,
        walk,
        migration,
        bans,
        listed_tables,
        visitors,
        webhook_tenants,
    )


@contextlib.asynccontextmanager
async def opened_store(config: Config) -> AsyncIterator[StoreParts]:
    """For a command that works on the stored tables and serves nobody."""
    parts = _store_parts(config)
    try:
        yield parts
    finally:
        await parts.bans.close()
        await parts.history.close()
        await parts.client.close()


@contextlib.asynccontextmanager
async def wired(
    config: Config, tracer: Tracer | None, on_unfit_store: Callable[[str], None]
) -> AsyncIterator[Wired]:
    tasks = Tasks()
    parts = _store_parts(config)
    client, subscriber, clock, store = parts.client, parts.subscriber, parts.clock, parts.store
    cache, listeners, pacer = parts.cache, parts.listeners, parts.pacer
    repository, commit_loop = parts.repository, parts.commit_loop
    index = Index(client)
    health = store_health.StoreHealth(client, clock, tasks, on_unfit_store)
    rewinds = rewinder.Rewinder(parts.walk, clock)

    keyring, http = config.secrets.read(), HttpClients()
    providers = IdentityProviders(config.identity_providers, http, clock, tasks)
    credentials = Credentials(keyring, providers, parts.bans, clock)
    admission = Admission(config.limits)

    uptime = Uptime(clock)
    tables = TableAccess(commit_loop, repository, clock)
    table_feeds = feeds.Feeds(repository, subscriber, tasks)
    leases = Leases(client)
    roll_call = RollCall(commit_loop, leases, uptime, clock)
    presence = tracker.Tracker(roll_call, leases, table_feeds, clock, tasks)
    open_streams = streams.Streams(
        streams.StreamDeps(table_feeds, admission, credentials, clock, presence)
    )
    search_pool = SearchPool(config.search_workers)
    thinking = Thinking(admission.has_calls)
    bot_moves = BotMoves(search_pool, thinking, config.stand_in_bot, clock)
    due_actions = DueActions(
        commit_loop, repository, bot_moves, config.stand_in_bot, parts.gate, uptime, clock
    )
    table_timers = timers.Timers(due_actions, store, cache, uptime, clock, tasks)
    sender = Sender(config.webhooks, keyring.webhook_secrets, http)
    outbox, event_outbox = Outbox(client), EventOutbox(client)
    webhooks = deliveries.Deliveries(config.webhooks, sender, outbox, clock, tasks)
    event_webhooks = EventDeliveries(config.webhooks, sender, event_outbox, outbox, clock, tasks)
    listeners.committed.add(table_feeds.offer, table_timers.after_commit, bot_moves.ponder)
    listeners.in_doubt.add(table_feeds.refresh)
    listeners.unreachable.add(uptime.lost)

    moves = Moves(tables, due_actions, table_feeds, admission, clock)
    surveys = SurveyStore(client, health.shards_up)
    new_surveyor = partial(Surveyor, surveys, health.shards_up, clock)
    table_limits = TableLimits(config.limits, config.portal_only_tenants, surveys)
    guesses = Guesses(surveys, config.limits.player_code_guesses)
    lobby_deps = LobbyDeps(
        new_surveyor, table_limits, repository.claimed, parts.gate, index, clock, parts.bans
    )
    lobby = LobbyHandlers(
        Lobby(commit_loop, lobby_deps, tables, guesses, parts.history.lookup, health.shards_up),
        tables,
        parts.webhook_tenants,
    )
    listing = Listing(repository, index, parts.history.lookup, parts.gate, admission)
    log = LogReading(tables, admission, pacer, thinking)
    listed, lookup = parts.listed_tables, parts.history.lookup
    banning = Banning(parts.bans, listed, lambda: (*open_streams, *moves.held()), clock)
    listeners.seated.add(banning.after_seating)
    outboxes = Outbox(client), EventOutbox(client)
    erasure = Erasure(listed, repository, lookup, parts.visitors, *outboxes, clock)
    players = PlayerHandlers(credentials, banning, erasure, listed, parts.gate, admission, clock)
    rpcs = Rpcs(
        tables,
        repository,
        moves,
        lobby,
        listing,
        log,
        Directing(tables, parts.gate),
        bot_moves,
        players,
        admission,
        pacer,
        clock,
    )
    calls = Calls(admission, tracer)
    session_deps = SessionDeps(
        open_streams,
        credentials,
        admission,
        calls,
        moves.make,
        repository.has_receipt,
        clock,
        tasks,
    )
    service = Service(
        rpcs,
        calls,
        moves,
        open_streams,
        partial(Session, session_deps),
        credentials,
        admission,
        health,
    )

    def age_caches() -> None:
        for part in (cache, credentials, admission, bot_moves):
            part.forget_idle()
        open_streams.collect_closed()

    def use_secrets(changed: Keyring) -> None:
        credentials.use(changed)
        sender.sign_with(changed.webhook_secrets)

    def start_jobs() -> None:
        tasks.start(subscriber.run(table_feeds.on_notice))
        tasks.start(client.nodes.follow_sentinels())
        tasks.every(store_health.CHECK_INTERVAL, health.check)
        tasks.every(rewinder.CHECK_INTERVAL, rewinds.catch_up)
        tasks.start(loop_lag.measure())
        tasks.every(format_report.INTERVAL, format_report.FormatReport(parts.gate).check)
        tasks.every(feeds.CHECK_INTERVAL, table_feeds.check_some)
        tasks.every(streams.TICK, open_streams.tick)
        tasks.every(streams.TICK, lambda: metrics.TASKS.set(len(asyncio.all_tasks())))
        tasks.every(POLL_INTERVAL, banning.follow)
        tasks.every(POLL_INTERVAL, banning.take_second_looks)
        tasks.every(CACHE_AGE, age_caches)
        tasks.every(board_caches.CLEARING_INTERVAL, board_caches.clear)
        reloader = secret_sources.Reloader(config.secrets, keyring, use_secrets)
        tasks.every(secret_sources.RELOAD_INTERVAL, reloader.reload)
        tasks.start(parts.webhook_tenants.follow(tasks))
        tenants = dict(keyring.api_keys).keys()
        tasks.every(deliveries.EXPIRY_INTERVAL, partial(webhooks.expire, tenants))
        tasks.every(deliveries.EXPIRY_INTERVAL, partial(event_webhooks.expire, tenants))
        parts.history.start_jobs(tasks)
        # Each shard has its own sweeps, so that a node that hangs holds up only its own.
        for shard in SHARDS:
            tasks.every(timers.SWEEP_INTERVAL, partial(table_timers.sweep, shard))
            tasks.every(tracker.SWEEP_INTERVAL, partial(presence.sweep, shard))
            if config.webhooks:
                tasks.every(deliveries.SWEEP_INTERVAL, partial(webhooks.sweep, shard))
                tasks.every(deliveries.SWEEP_INTERVAL, partial(event_webhooks.sweep, shard))

    try:
        await parts.history.check()
        yield Wired(service, start_jobs)
    finally:
        table_timers.stop()
        search_pool.close()
        await presence.close()
        await tasks.cancel()
        for part in (sender, providers, parts.bans, parts.history, client):
            await part.close()
