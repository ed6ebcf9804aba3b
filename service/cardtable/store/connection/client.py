"""Calls to Redis: sent to the node that has the shard, and sent again when that may help.

redis-py's own clients are not used for this. They take a pooled connection for each call, which
costs three times the CPU, and they cannot follow a call with WAIT on the same connection.
"""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Coroutine, Iterable, Sequence
from typing import Any, TypeAlias

from redis.exceptions import (
    AskError,
    AuthenticationError,
    ClusterDownError,
    ConnectionError,
    MovedError,
    NoScriptError,
    OutOfMemoryError,
    ReadOnlyError,
    RedisError,
    ResponseError,
    TimeoutError,
    TryAgainError,
)

from cardtable.errors import Reason, Refusal
from cardtable.store.connection.health import Verdict, judge, try_channels
from cardtable.store.connection.lua import SOURCES, Script
from cardtable.store.connection.nodes import Nodes
from cardtable.store.connection.pipeline import Command, CommitWait, NotSafeYet
from cardtable.store.connection.urls import Address, RedisUrl, Topology
from cardtable.store.keys import SHARDS

log = logging.getLogger(__name__)

CALL_LIMIT = 2.0
PAUSES = (0.0, 0.05, 0.15)
"""Before each new attempt after a failure. A Redis that is down is reported when they run out."""
MIGRATION_PAUSE = 0.02
# Redis's own states, as opposed to a mistake in the call.
PASSING_STATES = {"BUSY", "MASTERDOWN", "MISCONF", "NOPERM", "NOREPLICAS"}
WARNING_INTERVAL = 60.0


ScriptRun: TypeAlias = tuple[int, Sequence[bytes], Command]
"""A shard, keys and arguments."""


class StoreUnavailable(Refusal):
    def __init__(self, cause: RedisError) -> None:
        self.is_full = isinstance(cause, OutOfMemoryError)
        self.cause = cause
        if self.is_full:
            detail = "The store is out of memory, and nothing was changed: try again later"
        else:
            detail = "The store is not answering: try again shortly, with the same requestId"
        super().__init__(Reason.STORE_UNAVAILABLE, detail)


def is_outage(error: Exception) -> bool:
    """Whether Redis cannot even be read. A full one can."""
    return isinstance(error, StoreUnavailable) and not error.is_full


class Client:
    def __init__(self, url: RedisUrl, wait: CommitWait = CommitWait.NONE) -> None:
        self.nodes = Nodes(url, wait)
        self.wait = wait
        self._warned: dict[tuple[type, str | None], float] = {}

    def script(
        self,
        shard: int,
        script: Script,
        keys: Sequence[bytes],
        arguments: Command,
        *,
        confirmed: bool = False,
    ) -> Coroutine[Any, Any, Any]:
        command = (b"EVALSHA", script.sha, len(keys), *keys, *arguments)
        return self.call(shard, command, confirmed=confirmed)

    async def script_on_each(
        self, script: Script, runs: Sequence[ScriptRun], *, confirmed: bool = False
    ) -> list[Any]:
        """Many runs of a script in one round trip, without the cost of a task for each."""
        calls = []
        for shard, keys, arguments in runs:
            command = (b"EVALSHA", script.sha, len(keys), *keys, *arguments)
            address, confirmed_in = self.nodes.addresses[shard], shard if confirmed else None
            pipeline = self.nodes.pipeline(address) if address else None
            sent = pipeline.call(command, confirmed_in=confirmed_in) if pipeline else None
            calls.append((shard, command, sent))
        try:
            return [
                await self.call(shard, command, confirmed=confirmed, sent=sent)
                for shard, command, sent in calls
            ]
        finally:
            for _, _, sent in calls:
                if sent and not sent.cancel() and not sent.cancelled():
                    sent.exception()  # Or asyncio would log each failure that was not awaited.

    async def call(
        self,
        shard: int,
        command: Command,
        *,
        confirmed: bool = False,
        sent: asyncio.Future[Any] | None = None,
    ) -> Any:
        """With `confirmed`, the reply is subject to the commit wait. `sent` is a first attempt."""
        nodes = self.nodes
        give_up = time.monotonic() + CALL_LIMIT
        failures = 0
        detour: Address | None = None
        while True:
            try:
                address = detour or nodes.addresses[shard] or await self._locate(shard)
                if first_attempt := sent:
                    sent = None
                    return await first_attempt
                return await nodes.pipeline(address).call(
                    command, asking=detour is not None, confirmed_in=shard if confirmed else None
                )
            except NoScriptError:
                command = (b"EVAL", SOURCES[command[1]], *command[2:])
                continue
            except AskError as error:
                assert address is not None
                detour = Address(error.host or address.host, error.port)
                if isinstance(error, MovedError):
                    nodes.move(shard, detour)
                    detour = None
                failure: RedisError = error
            except TryAgainError as error:
                failure, detour = error, None
                await asyncio.sleep(MIGRATION_PAUSE)
            except (ConnectionError, TimeoutError, ReadOnlyError, ClusterDownError) as error:
                failure, detour = error, None
                if failures == len(PAUSES):
                    break
                await asyncio.sleep(PAUSES[failures])
                failures += 1
                with contextlib.suppress(RedisError):
                    await nodes.locate()
            except (OutOfMemoryError, NotSafeYet) as error:
                failure = error
                break
            except ResponseError as error:
                if error.status_code not in PASSING_STATES:
                    raise
                failure = error
                break
            if time.monotonic() > give_up:
                break
        if isinstance(failure, ResponseError | NotSafeYet):
            self._warn(failure)
        raise StoreUnavailable(failure)

    async def time(self, shard: int = 0) -> float:
        """The time, in milliseconds, of the node that has the shard."""
        seconds, microseconds = await self.call(shard, ("TIME",))
        return int(seconds) * 1000 + int(microseconds) / 1000

    async def examine(self, shards: Iterable[int] = SHARDS) -> Verdict:
        """What is wrong with these shards' nodes. Raises StoreUnavailable if one is down."""
        verdict = Verdict([], [])
        cluster = self.nodes.url.topology is Topology.CLUSTER
        try:
            await self.nodes.locate()
            nodes = {at: shard for shard in shards if (at := self.nodes.addresses[shard])}
            for address, shard in nodes.items():
                report = await self.nodes.pipeline(address).call(("INFO",))
                waits_for_aof = self.wait is CommitWait.AOF
                found = judge(str(address), report, waits_for_aof=waits_for_aof, cluster=cluster)
                verdict.errors.extend(found.errors)
                verdict.warnings.extend(found.warnings)
                if not found.errors:
                    verdict.warnings.extend(await try_channels(self.nodes.url, address, shard))
        except AuthenticationError:
            verdict.errors.append(
                "Redis wants a user name and password other than those in its URL"
            )
        except ResponseError as error:
            if error.status_code in PASSING_STATES - {"NOPERM"}:
                raise StoreUnavailable(error) from None
            verdict.errors.append(f"Redis refused a command that cardtable needs: {error}")
        except RedisError as error:
            raise StoreUnavailable(error) from None
        return verdict

    async def close(self) -> None:
        await self.nodes.close()

    def _warn(self, refusal: RedisError) -> None:
        """A Redis that refuses writes passes the health check, so nothing else would say why."""
        kind, now = (type(refusal), refusal.status_code), time.monotonic()
        if now - self._warned.get(kind, -math.inf) >= WARNING_INTERVAL:
            self._warned[kind] = now
            log.warning("Redis is refusing calls: %s", refusal)

    async def _locate(self, shard: int) -> Address:
        try:
            await self.nodes.locate()
        except ResponseError as error:
            raise ConnectionError(str(error)) from None
        if address := self.nodes.addresses[shard]:
            return address
        raise ConnectionError(f"No node serves shard {shard}")
