"""What the store promises, on a single Redis, under Sentinel and in a Cluster."""

import asyncio
import random

import pytest
from msgspec.structs import replace

from cardtable.store.connection.client import StoreUnavailable, is_outage
from cardtable.store.index import just_after, list_name, position
from cardtable.store.keys import SHARDS, digest
from cardtable.store.notices import Notice
from cardtable.store.tables import Claimed, Extras, Found, Webhook, event_of, mark_of
from tests.store.stores import change, contents, creation

NAME = list_name("a list")


async def test_a_commit_is_read_back_in_every_shard(store, other, redis):
    for shard in SHARDS:
        first = await store.made(creation(shard, events=[b"a", b"b"]))
        second = await store.made(change(first, events=[b"\0\r\n"]))
        found = await other.tables.read(first.table_id, versions=range(2, 10))
        assert (found.revision, found.state) == (second.revision, second.state)
        assert list(map(event_of, found.entries)) == [b"b", b"\0\r\n"]
        assert list(map(mark_of, found.entries)) == [first.revision, second.revision]
        assert (await other.tables.read(first.table_id, known=second.revision)).state is None
    assert all(master.client.dbsize() for master in redis.masters())


async def test_a_commit_on_an_old_revision_changes_nothing(store, redis):
    first = await store.made(creation())
    second = await store.made(change(first))
    before = contents(redis)
    extras = {"claim": digest("c"), "webhook": Webhook("acme", b"body", 1), "entries": []}
    for late in (change(first, **extras), replace(change(first), expected=b"")):
        assert await store.tables.commit(late) == Found(second.revision, second.state, None)
    assert contents(redis) == before


async def test_only_a_creation_commits_to_a_missing_table(store, redis):
    assert await store.tables.commit(change(creation())) == Found(None, None, None)
    assert contents(redis) == {}


async def test_of_racing_commits_one_is_stored(store, other):
    first = await store.made(creation())
    rivals = [change(first, events=[b"%d" % number]) for number in range(20)]
    results = await asyncio.gather(
        *((store, other)[at % 2].tables.commit(rival) for at, rival in enumerate(rivals))
    )
    (winner,) = [rival for rival, result in zip(rivals, results, strict=True) if result is None]
    assert {result.revision for result in results if result} == {winner.revision}
    found = await store.tables.read(first.table_id, versions=range(2, 30))
    assert list(map(event_of, found.entries)) == winner.events


async def test_a_commit_sent_twice_finds_its_own_receipt(store, redis):
    second = await store.made(change(await store.made(creation())))
    third = await store.made(change(second))
    before = contents(redis)
    expected = Found(third.revision, third.state, second.receipt)
    assert await store.tables.commit(second) == expected
    assert await store.tables.commit(change(third, receipt_id=second.receipt_id)) == expected
    assert await store.tables.read(second.table_id, receipt_id=second.receipt_id) == (
        expected._replace(entries=[])
    )
    assert contents(redis) == before


async def test_a_claim_ties_a_request_to_one_table(store, redis):
    claim = digest("a request")
    assert await store.tables.claimed(7, claim) is None
    first = await store.made(creation(7, claim=claim))
    before = contents(redis)
    for again in (first, creation(7, claim=claim)):
        assert await store.tables.commit(again) == Claimed(first.table_id)
    assert await store.tables.claimed(7, claim) == first.table_id
    assert contents(redis) == before


async def test_a_table_can_be_opened_only_while_a_list_is_vacant(store):
    first = await store.made(_listed(creation(vacant=NAME), [NAME], 1))
    assert await store.tables.commit(creation(vacant=NAME)) == Found(None, None, None)
    await store.made(change(first, entries=[]))
    await store.made(creation(vacant=NAME))


@pytest.mark.parametrize("shards", [SHARDS, [3, 3, 3, 3, 12]], ids=["even", "lopsided"])
async def test_pages_of_the_index_agree_with_a_sorted_list(store, shards):
    rng, names = random.Random(1), [list_name(letter) for letter in "abc"]
    model = {}
    for _ in range(150):
        commit = creation(rng.choice(shards))
        for _ in range(rng.randint(1, 2)):  # The second commit moves it to other lists.
            lists, time = rng.sample(names, rng.randint(0, 2)), rng.randrange(250, 290)
            commit = change(await store.made(_listed(commit, lists, time)))
        model[position(time, commit.table_id)] = set(lists)

    for wanted in (names[:1], names):
        places = sorted(place for place, lists in model.items() if lists & set(wanted))
        for newest_first, size in [(False, 1), (True, 7), (False, 50), (True, 200)]:
            pages, after = [], None
            while page := await store.index.merged(
                wanted, size, newest_first=newest_first, after=after
            ):
                pages.append(page)
                after = page[-1]
            ordered = places[::-1] if newest_first else places
            assert pages == [ordered[at : at + size] for at in range(0, len(ordered), size)]
        later = await store.index.merged(wanted, 200, newest_first=False, after=just_after(270))
        assert later == [place for place in places if place >= position(271, "")]


async def test_a_due_timer_is_leased_to_one_sweeper_at_a_time(store, other):
    first, second, third = [await store.made(creation(9, due=due)) for due in (10, 20, 30)]
    assert await store.tables.take_due(9, 9, 100, 50) == []
    assert await store.tables.take_due(9, 20, 100, 1) == [first.table_id]
    assert await other.tables.take_due(9, 20, 101, 50) == [second.table_id]
    assert await other.tables.take_due(9, 20, 101, 50) == []
    await store.made(change(second, due=500))
    await store.tables.postpone(third.table_id, 600)
    await store.tables.postpone(creation(9).table_id, 1)  # No such table, so no timer.
    assert await other.tables.take_due(9, 499, 1000, 50) == [first.table_id]
    assert await other.tables.take_due(9, 600, 1000, 50) == [second.table_id, third.table_id]


async def test_a_webhook_waits_in_its_tenants_outbox_and_outlives_its_table(store, redis):
    ended = await store.made(creation(15, webhook=Webhook("acme", b"{}", 10)))
    table_id, outbox = ended.table_id, store.outbox
    assert await store.tables.erase(table_id, ended.revision)
    assert await outbox.take_due(15, ["globex"], 10, 20, 4) == []
    assert await outbox.take_due(15, ["globex", "acme"], 10, 20, 4) == [("acme", table_id)]
    assert await outbox.take_due(15, ["acme"], 19, 30, 4) == []
    assert await outbox.read(table_id) == (b"{}", 10, 0)
    await outbox.retry("acme", table_id, 50, 1)
    assert await outbox.take_due(15, ["acme"], 49, 60, 4) == []
    assert await outbox.take_due(15, ["acme"], 50, 60, 4) == [("acme", table_id)]
    assert await outbox.read(table_id) == (b"{}", 10, 1)
    await outbox.remove("acme", table_id)
    await outbox.retry("acme", table_id, 70, 2)  # From a replica whose lease ran out.
    assert await outbox.read(table_id) is None
    assert contents(redis) == {}


async def test_erasing_leaves_nothing_of_a_table_and_all_of_its_neighbour(store, redis):
    await store.made(_listed(creation(claim=digest("neighbour")), [NAME], 1))
    before = contents(redis)
    first = await store.made(_listed(creation(claim=digest("first")), [NAME], 1))
    last = await store.made(_listed(change(first, claim=digest("last")), [list_name("b")], 2))
    assert not await store.tables.erase(first.table_id, first.revision)
    assert not await store.tables.erase(first.table_id, b"")
    assert await store.tables.erase(last.table_id, last.revision)
    assert contents(redis) == before


async def test_the_doorbell_brings_other_replicas_commits(store, other):
    firsts = [await store.made(creation(shard)) for shard in SHARDS]
    async with other.listening(*(first.table_id for first in firsts)) as next_ring:
        for first in firsts:
            second = await store.made(change(first, events=[b"a", b""]))
            notice = Notice(first.revision, second.revision, second.state, (b"a", b""))
            assert await next_ring() == (first.table_id, notice)


async def test_the_doorbell_is_silent_for_its_own_commits_and_forgotten_tables(store, other):
    own, forgotten, heard, fresh = [await store.made(creation()) for _ in range(4)]
    async with other.listening(own.table_id, forgotten.table_id, heard.table_id) as next_ring:
        other.subscriber.forget(forgotten.table_id)
        other.subscriber.listen(fresh.table_id)
        assert await next_ring() == (fresh.table_id, None)
        await other.made(change(own))
        await store.made(change(forgotten))
        await store.made(change(heard))
        assert (await next_ring())[0] == heard.table_id


async def test_the_doorbell_asks_for_a_read_after_a_broken_connection(store, other, redis):
    first = await store.made(creation())
    async with other.listening(first.table_id) as next_ring:
        for client in redis.master(first.table_id).client.client_list("pubsub"):
            if int(client["ssub"]):
                redis.master(first.table_id).client.client_kill_filter(client["id"])
        assert await next_ring() == (first.table_id, None)
        second = await store.made(change(first))
        assert (await next_ring())[1].revision == second.revision


async def test_flushed_scripts_are_loaded_again_within_a_pipeline(store, redis):
    firsts = [await store.made(creation(shard)) for shard in SHARDS]
    for master in redis.masters():
        master.client.script_flush()
    seconds = await asyncio.gather(*(store.made(change(first)) for first in firsts))
    found = await asyncio.gather(*(store.tables.read(first.table_id) for first in firsts))
    assert [table.revision for table in found] == [second.revision for second in seconds]


async def test_a_full_redis_refuses_commits_whole_and_does_everything_else(store, redis):
    first = await store.made(_listed(creation(due=1, webhook=Webhook("a", b"{}", 1)), [NAME], 1))
    before, master = contents(redis), redis.master(first.table_id).client
    master.config_set("maxmemory", 1)
    try:
        for commit in (creation(claim=digest("c")), change(first)):
            with pytest.raises(StoreUnavailable) as caught:
                await store.tables.commit(commit)
            assert not is_outage(caught.value)
            assert "out of memory" in caught.value.detail
        assert contents(redis) == before
        assert (await store.tables.read(first.table_id)).state == first.state
        assert len(await store.index.merged([NAME], 5, newest_first=True)) == 1
        assert await store.tables.take_due(0, 1, 2, 5) == [first.table_id]
        await store.outbox.retry("a", first.table_id, 5, 1)
        await store.outbox.remove("a", first.table_id)
        assert await store.tables.erase(first.table_id, first.revision)
        assert contents(redis) == {}
    finally:
        master.config_set("maxmemory", 0)
    await store.made(creation())


def _listed(commit, names, time):
    entries = [name + position(time, commit.table_id) for name in names]
    return replace(commit, extras=(commit.extras or Extras())._replace(entries=entries))
