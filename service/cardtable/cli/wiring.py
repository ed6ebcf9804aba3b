"""The one place where the store, the runtime and their background jobs are put together."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import NamedTuple

from cardtable.cli import secret_sources
from cardtable.cli.config import Config
from cardtable.runtime import feeds, metrics, store_health, streams, timers, webhooks
from cardtable.runtime.calls import Calls
from cardtable.runtime.chores import Chores
from cardtable.runtime.clock import Clock
from cardtable.runtime.credentials import Credentials
from cardtable.runtime.identity_providers import IdentityProviders
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.limits import Admission
from cardtable.runtime.listing import Listing
from cardtable.runtime.lobby import Lobby
from cardtable.runtime.moves import Moves
from cardtable.runtime.referee import Referee
from cardtable.runtime.rpcs import Rpcs
from cardtable.runtime.search_pool import SearchPool
from cardtable.runtime.service import Service
from cardtable.runtime.session import Desk
from cardtable.runtime.tasks import Tasks
from cardtable.runtime.thinking import Thinking
from cardtable.runtime.tracing import Tracer
from cardtable.runtime.uptime import Uptime
from cardtable.store.client import Client
from cardtable.store.doorbell import Doorbell
from cardtable.store.index import Index
from cardtable.store.keys import SHARDS
from cardtable.store.outbox import Outbox
from cardtable.store.tables import TableStore
from cardtable.wire import board_caches

CACHE_AGE = 30.0
"""What is not used for between one and two of these leaves the caches."""


class Wired(NamedTuple):
    service: Service
    start_jobs: Callable[[], None]


@contextlib.asynccontextmanager
async def wired(
    config: Config, tracer: Tracer | None, on_unfit_store: Callable[[str], None]
) -> AsyncIterator[Wired]:
    tasks = Tasks()
    client = Client(config.redis, config.commit_wait)
    doorbell = Doorbell(client.nodes)
    index = Index(client)
    clock = Clock(client)
    health = store_health.StoreHealth(client, clock, on_unfit_store)

    providers = IdentityProviders(config.identity_providers, clock, tasks)
    credentials = Credentials(config.secrets.read(), providers, clock)
    admission = Admission(config.limits)

    store = TableStore(client, doorbell.own_suffix)
    uptime = Uptime(clock)
    ledger = Ledger(store, clock, uptime, config.lifetimes, config.webhooks)
    referee = Referee(ledger, clock)
    table_feeds = feeds.Feeds(ledger, doorbell, tasks)
    open_streams = streams.Streams(table_feeds, admission, credentials, clock)
    search_pool = SearchPool(config.search_workers)
    thinking = Thinking(search_pool, clock)
    chores = Chores(ledger, thinking, uptime, clock)
    table_timers = timers.Timers(chores, ledger, uptime, clock, tasks)
    deliveries = webhooks.Webhooks(config.webhooks, Outbox(client), credentials, clock, tasks)
    ledger.on_commit += (table_feeds.offer, table_timers.after_commit, thinking.ponder)
    ledger.on_doubt.append(table_feeds.refresh)

    moves = Moves(referee, chores, table_feeds, admission, clock)
    lobby = Lobby(referee, ledger, index, clock, config.limits.player_tables)
    listing = Listing(ledger, index)
    rpcs = Rpcs(referee, ledger, moves, lobby, listing, thinking, credentials, clock)
    desk = Desk(open_streams, Calls(admission, tracer), moves, tasks)

    def age_caches() -> None:
        for cache in (
            ledger.cache,
            credentials.verified,
            admission.allowance.paid_until,
            thinking.begun,
        ):
            cache.age()
        open_streams.collect_closed()

    def start_jobs() -> None:
        tasks.start(doorbell.run(table_feeds.ring))
        tasks.start(client.nodes.follow_sentinels())
        tasks.every(store_health.CHECK_INTERVAL, health.check)
        tasks.every(feeds.CHECK_INTERVAL, table_feeds.check_some)
        tasks.every(streams.TICK, open_streams.tick)
        tasks.every(streams.TICK, lambda: metrics.TASKS.set(len(asyncio.all_tasks())))
        tasks.every(CACHE_AGE, age_caches)
        tasks.every(board_caches.CLEARING_INTERVAL, board_caches.clear)
        reloader = secret_sources.Reloader(config.secrets, credentials)
        tasks.every(secret_sources.RELOAD_INTERVAL, reloader.reload)
        # Each shard has its own sweeps, so that a node that hangs holds up only its own.
        for shard in SHARDS:
            tasks.every(timers.SWEEP_INTERVAL, partial(table_timers.sweep, shard))
            if config.webhooks:
                tasks.every(webhooks.SWEEP_INTERVAL, partial(deliveries.sweep, shard))

    try:
        yield Wired(Service(rpcs, desk, credentials, health), start_jobs)
    finally:
        table_timers.stop()
        search_pool.close()
        await tasks.cancel()
        for part in (deliveries, providers, client):
            await part.close()
