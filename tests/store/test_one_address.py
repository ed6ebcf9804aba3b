"""A failover behind one address, as managed Redis does it with DNS or a proxy."""

import asyncio

import pytest

from cardtable.store.connection.client import StoreUnavailable
from tests.store.stores import change, connected, creation
from tests.support.proxy import Proxy
from tests.support.waiting import PATIENCE, wait_until


class OneAddress(Proxy):
    def lead_to(self, redis):
        """As a change of DNS does, this leaves open connections where they are."""
        self._target_port = redis.port


@pytest.fixture
def failover(servers):
    """The address, and a function that swaps the master and its replica."""
    old = servers.redis("--repl-diskless-sync-delay", "0")
    new = servers.redis("--replicaof", "127.0.0.1", old.port, "--repl-diskless-sync-delay", "0")
    wait_until(lambda: new.client.info("replication")["master_link_status"] == "up")
    address = servers.add(OneAddress(old.port))

    def swap():
        def offset(node):
            return node.client.info("replication")["master_repl_offset"]

        wait_until(lambda: offset(new) == offset(old), "the replica to catch up")
        new.client.replicaof("NO", "ONE")
        old.client.replicaof("127.0.0.1", new.port)

    return address, swap, old, new


@pytest.mark.parametrize("stale_reads", ["yes", "no"], ids=["READONLY", "MASTERDOWN"])
async def test_writes_and_notices_follow_the_address(failover, stale_reads):
    address, swap, old, new = failover
    old.client.config_set("replica-serve-stale-data", stale_reads)
    async with connected(address.url) as store, connected(new.url) as other:
        first = await store.made(creation())
        async with store.listening(first.table_id) as next_notice:
            swap()
            if stale_reads == "no":
                old.client.replicaof("127.0.0.1", old.port)  # A link that never comes up.
            second = change(first)
            # The address lags behind, so the first new connection is no better than the old one.
            with pytest.raises(StoreUnavailable):
                await store.tables.commit(second)
            address.lead_to(new)

            assert await attempts_to_commit(store, second) <= 10
            assert await next_notice() == (first.table_id, None)
            third = await other.made(change(second))
            # Each new connection says once more that notices may have been missed.
            while (notice := (await next_notice())[1]) is None:
                pass
            assert notice.revision == third.revision


async def attempts_to_commit(store, commit):
    """An attempt that fails, and the pause after it, take half a second."""
    attempts = 1
    async with asyncio.timeout(PATIENCE):
        while True:
            try:
                await store.made(commit)
            except StoreUnavailable:
                attempts += 1
                await asyncio.sleep(0.25)
            else:
                return attempts
