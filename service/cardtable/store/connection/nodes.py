"""Which Redis node has each shard."""

import asyncio
import logging
from typing import Any

from redis.exceptions import ConnectionError, RedisError

from cardtable.store.connection.pipeline import CommitWait, Pipeline
from cardtable.store.connection.urls import Address, RedisUrl, Topology
from cardtable.store.keys import SHARDS, SLOTS

log = logging.getLogger(__name__)

STRAGGLER_WAIT = 0.1
SENTINEL_POLL = 0.5


class Nodes:
    def __init__(self, url: RedisUrl, wait: CommitWait) -> None:
        self.url = url
        self._wait = wait
        fixed = url.seeds[0] if url.topology is Topology.SINGLE else None
        self.addresses: list[Address | None] = [fixed] * len(SHARDS)
        """By shard. None until it has been found."""
        self._pipelines: dict[Address, Pipeline] = {}
        self._guides = set(url.seeds)
        self._guide_pipelines: dict[Address, Pipeline] = {}
        self._epoch = -1
        self._locating: asyncio.Task[RedisError | None] | None = None

    def pipeline(self, address: Address) -> Pipeline:
        pipeline = self._pipelines.get(address)
        if pipeline is None:
            pipeline = self._pipelines[address] = Pipeline(self.url.connection(address), self._wait)
        return pipeline

    def shards_by_node(self) -> list[list[int]]:
        groups: dict[Address | None, list[int]] = {}
        for shard, address in enumerate(self.addresses):
            groups.setdefault(address, []).append(shard)
        return list(groups.values())

    async def locate(self) -> None:
        """Ask where the shards are now. Callers at the same time share one round of questions."""
        if self.url.topology is Topology.SINGLE:
            return
        if self._locating is None or self._locating.done():
            self._locating = asyncio.create_task(self._ask_guides())
        if error := await asyncio.shield(self._locating):
            raise error.with_traceback(None)

    async def follow_sentinels(self) -> None:
        """A master that has been replaced may go on taking writes, so errors alone will not do."""
        while self.url.topology is Topology.SENTINEL:
            await asyncio.sleep(SENTINEL_POLL)
            try:
                await self.locate()
            except RedisError as error:
                log.debug("No sentinel answered: %s", error)

    def move(self, shard: int, address: Address) -> None:
        if self.addresses[shard] not in (None, address):
            log.info("Shard %d is now at %s", shard, address)
        self.addresses[shard] = address

    async def close(self) -> None:
        if self._locating:
            self._locating.cancel()
            await asyncio.wait([self._locating])
        for pipeline in (*self._pipelines.values(), *self._guide_pipelines.values()):
            await pipeline.close()

    async def _ask_guides(self) -> RedisError | None:
        sentinel = self.url.topology is Topology.SENTINEL
        ask = self._ask_sentinel if sentinel else _ask_cluster_node
        for guide in self._guide_pipelines.keys() - self._guides:
            await self._guide_pipelines.pop(guide).close()
        for guide in self._guides - self._guide_pipelines.keys():
            self._guide_pipelines[guide] = Pipeline(self.url.connection(guide, sentinel=sentinel))
        asked = {
            asyncio.create_task(ask(pipeline)): at for at, pipeline in self._guide_pipelines.items()
        }
        answers, error = await _answers(asked)
        if not answers:
            return error
        if sentinel:
            self._believe_sentinels([answer for _, answer in answers])
        else:
            self._believe_cluster(answers)
        # Calls that wait on a replaced master fail now, and are sent again to the new one.
        for address in self._pipelines.keys() - set(self.addresses):
            await self._pipelines.pop(address).close()
        return None

    async def _ask_sentinel(self, pipeline: Pipeline) -> Any:
        # While a sentinel leads a failover, MASTER has the new epoch but still the old address.
        questions = ("MASTER", "GET-MASTER-ADDR-BY-NAME")
        return [await pipeline.call(("SENTINEL", verb, self.url.service)) for verb in questions]

    def _believe_sentinels(self, answers: list[list[list[bytes]]]) -> None:
        epoch, (host, port) = max(
            (int(facts[facts.index(b"config-epoch") + 1]), master) for facts, master in answers
        )
        # A sentinel that was cut off still names the old master. If all of them have gone back in
        # time, though, they were set up anew.
        if epoch >= self._epoch or len(answers) == len(self._guides):
            self._epoch = epoch
            for shard in SHARDS:
                self.move(shard, Address(host.decode(), int(port)))

    def _believe_cluster(self, answers: list[tuple[Address, list[Any]]]) -> None:
        guides = set(self.url.seeds)
        votes: list[list[Address]] = [[] for _ in SHARDS]
        for guide, ranges in answers:
            for first, last, *members in ranges:
                nodes = [
                    Address(host.decode() if host else guide.host, port)
                    for host, port, *_ in members
                ]
                guides.update(nodes)
                for shard in SHARDS:
                    if first <= SLOTS[shard] <= last:
                        votes[shard].append(nodes[0])
        self._guides = guides
        for shard, named in enumerate(votes):
            if named:
                self.move(shard, max(named, key=named.count))


async def _ask_cluster_node(pipeline: Pipeline) -> Any:
    return await pipeline.call(("CLUSTER", "SLOTS"))


async def _answers(
    asked: dict[asyncio.Task[Any], Address],
) -> tuple[list[tuple[Address, Any]], RedisError]:
    """Wait for one answer and briefly for the rest, so that a hung node holds nothing up."""
    answers: list[tuple[Address, Any]] = []
    error: RedisError = ConnectionError("No node answered")
    pending = set(asked)
    try:
        while pending:
            done, pending = await asyncio.wait(
                pending,
                timeout=STRAGGLER_WAIT if answers else None,
                return_when=asyncio.FIRST_COMPLETED,
            )
            if not done:
                break
            for reply in done:
                try:
                    answers.append((asked[reply], reply.result()))
                except RedisError as failure:
                    error = failure
    finally:
        for reply in pending:
            reply.cancel()
    return answers, error
