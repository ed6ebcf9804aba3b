"""BanPlayer and UnbanPlayer, with the ban made on one replica and felt on another."""

import asyncio
import time

import jwt
import pytest

from cardtable.runtime.access import bans
from cardtable.runtime.commands.players import banning
from cardtable.runtime.support.clock import Clock
from cardtable.server import wiring
from cardtable.store.connection import lua
from cardtable.store.keys import SHARDS, shard_of
from cardtable.store.players import bans as stored
from tests.support.formats import hold_at_format_1
from tests.support.in_memory import MemoryCaller, eventually
from tests.support.replica import OTHER_TENANT, TENANT, TOKEN_SECRET
from tests.support.tables import KING, SASAKKI, of_kind
from tests.support.waiting import PATIENCE

HOUR = 3_600_000
SLOW = {"revealWindow": "10s", "botDelay": "3600s"}


@pytest.fixture(autouse=True)
def quick_jobs(monkeypatch):
    monkeypatch.setattr(wiring, "POLL_INTERVAL", 0.02)


@pytest.fixture
async def pair(memory, monkeypatch):
    """With no jobs. Each asks for news before every call, as if 1.5 seconds had passed."""
    monkeypatch.setattr(bans, "TRUSTED_FOR", 0)
    return await memory.replica(), await memory.replica()


def signed(replica, **claims):
    """A token as the first release made them, or with `iat`, as an identity provider does."""
    usual = {"iss": "cardtable", "tenant": TENANT, "sub": "ann", "exp": int(time.time()) + 600}
    return MemoryCaller(replica, jwt.encode(usual | claims, TOKEN_SECRET))


async def fate(caller):
    outcome = await caller.attempt("ListTables")
    return outcome if isinstance(outcome, str) else "served"


async def seats(portal, table_id):
    return (await portal.call("GetTable", tableId=table_id))["table"]["seats"]


async def test_a_banned_player_is_refused_in_every_guise_and_only_in_that_tenant(pair):
    one, two = pair
    table_id = await one.portal.new_table(seats=["bob"], visibility="VISIBILITY_PUBLIC")
    tokens = [
        await two.portal.with_token("ann"),
        await two.portal.with_token("ann", tableId=table_id, spectate=True),
        signed(two),
        two.portal.acting_as("ann"),
    ]
    bob, namesake = (
        await two.portal.with_token("bob"),
        await two.caller(OTHER_TENANT).with_token("ann"),
    )
    assert await one.portal.call("BanPlayer", playerId="ann") == {"tableCount": 0}
    for ann in tokens:
        assert await fate(ann) == await ann.session(table_id).ended == "PLAYER_BANNED"
    assert await two.portal.attempt("IssueToken", playerId="ann") == "PLAYER_BANNED"
    seating = {"game": KING, "seats": [{"playerId": "bob"}, {"playerId": "ann"}]}
    assert await two.portal.attempt("CreateTable", **seating) == "PLAYER_BANNED"
    assert await fate(bob) == await fate(namesake) == "served"


@pytest.mark.parametrize("asker", [None, "bob"])
async def test_a_later_rematch_keeps_no_seat_for_them(pair, asker):
    one, two = pair
    ended = await one.portal.new_table(seats=["ann", "bob"])
    await one.portal.call("CloseTable", tableId=ended)
    await one.portal.call("BanPlayer", playerId="ann")
    caller = two.portal.acting_as(asker) if asker else two.portal
    first, second, *_ = (await caller.call("Rematch", tableId=ended))["table"]["seats"]
    assert (first["playerId"], first.get("reservedFor"), second["playerId"]) == ("", None, "bob")


async def test_they_leave_every_unfinished_table(pair):
    one, two = pair
    portal = one.portal
    waiting, playing, ended, alone = [
        await portal.new_table(seats=["ann", "bob"], managed=True),
        await portal.new_table(),
        await portal.new_table(),
        await portal.new_table(seats=["ann"]),
    ]
    await portal.call("Deal", tableId=playing)
    await portal.call("CloseTable", tableId=ended)
    rematch = (await portal.acting_as("bob").call("Rematch", tableId=ended))["table"]["id"]

    assert await two.portal.call("BanPlayer", playerId="ann") == {"tableCount": 4}
    for table_id in (waiting, playing, alone):
        events = (await portal.call("ListEvents", tableId=table_id))["events"]
        assert of_kind("playerLeft", events) == [{"seat": 0, "removed": True}]
    assert (await seats(portal, waiting))[0]["playerId"] == ""
    assert (await seats(portal, playing))[0]["left"]
    assert "reservedFor" not in (await seats(portal, rematch))[0]
    assert not (await seats(portal, ended))[0]["left"]
    left = await portal.acting_as("bob").call("LeaveTable", tableId=playing)
    assert of_kind("playerLeft", left["events"]) == [{"seat": 1}]


async def test_a_ban_and_its_lifting_in_one_millisecond_sign_a_player_out(pair, monkeypatch):
    one, two = pair
    now = int(time.time()) * 1000 + 500
    monkeypatch.setattr(Clock, "now", lambda _: now)
    dead = [signed(two), signed(two, iat=now // 1000)]
    for _ in range(2):
        dead.append(await two.portal.with_token("ann"))
        assert await fate(dead[-1]) == "served"
        await one.portal.call("BanPlayer", playerId="ann")
        await one.portal.call("UnbanPlayer", playerId="ann")
        assert {await fate(token) for token in dead} == {"TOKEN_EXPIRED"}
    later = now // 1000 + 1
    for ann in (signed(two, iat=later), signed(two, nbf=later), two.portal.acting_as("ann")):
        assert await fate(ann) == "served"


async def test_a_lifting_holds_at_once_on_a_replica_that_has_not_heard_of_it(pair, monkeypatch):
    one, two = pair
    await one.portal.call("BanPlayer", playerId="ann")
    assert await fate(signed(two)) == "PLAYER_BANNED"
    monkeypatch.setattr(bans, "TRUSTED_FOR", PATIENCE)
    await one.portal.call("UnbanPlayer", playerId="ann")
    assert await fate((await one.portal.with_token("ann")).at(two)) == "served"
    await two.portal.new_table()


async def test_a_ttl_ends_the_ban_but_not_by_a_jump_of_the_clock(pair, monkeypatch):
    one, two = pair
    ann = await two.portal.with_token("ann")
    await one.portal.call("BanPlayer", playerId="ann", ttl="3600s")
    now = Clock.now
    monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + HOUR)
    monkeypatch.setattr(Clock, "settled_now", now)
    assert await fate(ann) == "PLAYER_BANNED"
    monkeypatch.setattr(Clock, "settled_now", Clock.now)
    assert await fate(ann) == "TOKEN_EXPIRED"
    assert await fate(await two.portal.with_token("ann")) == "served"


async def test_a_late_repeat_does_nothing(pair):
    one, two = pair
    ban = {"playerId": "ann", "requestId": "ban"}
    await asyncio.gather(*(replica.portal.call("BanPlayer", **ban) for replica in pair * 2))
    await one.portal.call("UnbanPlayer", playerId="ann", requestId="unban")
    table_id = await one.portal.new_table()
    assert await two.portal.call("BanPlayer", **ban) == {"tableCount": 0}
    assert (await seats(two.portal.acting_as("ann"), table_id))[0]["playerId"] == "ann"
    assert await two.portal.attempt("BanPlayer", **ban, ttl="5s") == "REQUEST_ID_REUSED"
    await one.portal.call("BanPlayer", playerId="ann")
    await two.portal.call("UnbanPlayer", playerId="ann", requestId="unban")
    assert await fate(signed(two)) == "PLAYER_BANNED"


async def test_an_unban_that_overtakes_a_ban_revives_no_token(pair):
    one, two = pair
    ann = await one.portal.with_token("ann")
    stops = [two.stop_before(lua.BAN) for _ in stored.COPIES]
    two.parts.clock._offset += 100  # Its clock is a little ahead, so its change is the later.
    unban = two.portal.start("UnbanPlayer", playerId="ann")
    for stop in stops:
        await stop.reached()
    await one.portal.call("BanPlayer", playerId="ann")
    for stop in stops:
        stop.resume()
    await unban
    assert await fate(ann) in ("TOKEN_EXPIRED", "PLAYER_BANNED")


async def test_a_move_costs_one_call_to_redis_whoever_has_been_banned(memory, monkeypatch):
    monkeypatch.setattr(bans, "TRUSTED_FOR", PATIENCE)
    replica = await memory.replica()
    for rpc, player in [("BanPlayer", "eve"), ("BanPlayer", "ann"), ("UnbanPlayer", "ann")]:
        await replica.portal.call(rpc, playerId=player)
    table_id = await replica.portal.new_table()
    ann = await replica.portal.with_token("ann")
    await replica.portal.call("Deal", tableId=table_id, firstSeat=0)
    replica.client.sent.clear()
    await ann.call("DeclareContract", tableId=table_id, contract="CONTRACT_NO_TRICKS")
    await signed(replica, sub="bob").call("SetAutopilot", tableId=table_id, enabled=True)
    assert replica.client.sent == [lua.COMMIT.sha] * 2


async def test_a_replica_that_starts_later_knows_before_it_serves_a_token(memory, monkeypatch):
    monkeypatch.setattr(stored, "CHANGES_A_PAGE", 3)
    monkeypatch.setattr(bans, "REMEMBERED_RECORDS", 2)
    portal, players = (await memory.replica()).portal, [f"p{number}" for number in range(8)]
    for player in players:
        await portal.call("BanPlayer", playerId=player)
    later = await memory.replica()
    assert {await fate(signed(later, sub=p)) for p in reversed(players * 2)} == {"PLAYER_BANNED"}
    assert await fate(signed(later)) == "served"


async def test_a_replica_that_was_cut_off_serves_no_token_until_it_has_caught_up(pair):
    one, two = pair
    ann = signed(two)
    assert await fate(ann) == "served"
    two.client.dead_shards |= set(SHARDS)
    await one.portal.call("BanPlayer", playerId="ann")
    assert await fate(ann) == "STORE_UNAVAILABLE"
    issued_meanwhile = await two.portal.with_token("ann")
    two.client.dead_shards.clear()
    assert await fate(ann) == await fate(issued_meanwhile) == "PLAYER_BANNED"


async def test_a_restore_of_redis_takes_a_ban_back_on_every_replica(memory, pair):
    one, two = pair
    undo = memory.checkpoint()
    await one.portal.call("BanPlayer", playerId="ann")
    assert await fate(signed(two)) == "PLAYER_BANNED"
    undo()
    assert await fate(signed(two)) == "served"


@pytest.mark.parametrize("lost", stored.COPIES)
async def test_a_ban_holds_whichever_master_is_lost_then_or_later(memory, pair, lost):
    one, _ = pair
    table_id = await one.portal.new_table()
    while shard_of(table_id) in stored.COPIES:
        await one.portal.call("CloseTable", tableId=table_id)
        table_id = await one.portal.new_table()
    one.client.dead_shards.add(lost)
    # It cannot know whether the player has a table there.
    assert await one.portal.attempt("BanPlayer", playerId="ann") == "STORE_UNAVAILABLE"
    assert (await seats(one.portal, table_id))[0]["playerId"] == ""
    for lost_later in stored.COPIES:
        later = await memory.replica()
        later.client.dead_shards.add(lost_later)
        assert await signed(later).attempt("GetTable", tableId=table_id) == "PLAYER_BANNED"
        assert "table" in await signed(later, sub="bob").call("GetTable", tableId=table_id)


async def test_a_table_that_was_out_of_reach_is_left_when_it_is_back(memory, monkeypatch):
    monkeypatch.setattr(banning, "SECOND_LOOK", 0)
    replica = await memory.replica(jobs=True)
    table_id = await replica.portal.new_table()
    replica.client.dead_shards.add(shard_of(table_id))
    assert await replica.portal.attempt("BanPlayer", playerId="ann") == "STORE_UNAVAILABLE"
    replica.client.dead_shards.clear()
    await eventually(lambda: is_open(replica.portal, table_id, 0))


async def is_open(portal, table_id, seat):
    return not (await seats(portal, table_id))[seat]["playerId"]


@pytest.mark.parametrize("survivor", ["the one that seats", "the one that bans"])
async def test_a_join_that_races_with_the_ban_is_undone(memory, monkeypatch, survivor):
    monkeypatch.setattr(banning, "SECOND_LOOK", 0.3)
    seating = await memory.replica(jobs=survivor == "the one that seats")
    banner = await memory.replica(jobs=survivor == "the one that bans")
    table_id = await banner.portal.new_table(seats=["bob"], visibility="VISIBILITY_PUBLIC")
    stop = seating.stop_before(lua.COMMIT)
    join = signed(seating).start("JoinTable", tableId=table_id)
    await stop.reached()
    assert await banner.portal.call("BanPlayer", playerId="ann") == {"tableCount": 0}
    stop.resume()
    assert (await join)["table"]["you"]["seat"] == 1
    await eventually(lambda: is_open(banner.portal, table_id, 1))


async def test_streams_and_held_moves_end_on_another_replica(memory):
    one, two = await memory.replica(), await memory.replica(jobs=True)
    table_id = await one.portal.new_table(SASAKKI, timing=SLOW)
    await one.portal.call("Deal", tableId=table_id, firstSeat=0)
    spectator = await two.portal.with_token("ann", tableId=table_id, spectate=True)
    callers = [signed(two), two.portal.acting_as("ann"), spectator, signed(two, sub="bob")]
    *anns, bobs = sessions = [caller.session(table_id) for caller in callers]
    first, *_ = [await session.next() for session in sessions]
    card = first["update"]["table"]["you"]["hand"][0]
    held = signed(two).start("Play", tableId=table_id, cards=[card])

    async def is_held():
        return two.service._moves.held()

    await eventually(is_held)
    await one.portal.call("BanPlayer", playerId="ann")
    async with asyncio.timeout(PATIENCE):
        assert {*await asyncio.gather(*(session.ended for session in anns))} == {"PLAYER_BANNED"}
        assert await held in ("PLAYER_BANNED", "NOT_SEATED")  # By which it hears of first.
    assert of_kind("playerLeft", (await bobs.next())["update"]["events"])
    assert not bobs.ended.done()


@pytest.mark.parametrize("rpc", ["BanPlayer", "UnbanPlayer", "ErasePlayer"])
async def test_only_the_portal_may_and_it_must_name_a_player(pair, rpc):
    one, _ = pair
    assert await signed(one).attempt(rpc, playerId="ann") == "PORTAL_ONLY"
    for player_id in ("", " ann", "a" * 129, "ayşe"):
        assert await one.portal.attempt(rpc, playerId=player_id) == "INVALID_REQUEST"


async def test_a_ttl_must_be_positive_and_within_its_limit(pair):
    for ttl in ("0s", "-1s", "315360001s"):
        assert await pair[0].portal.attempt("BanPlayer", playerId="a", ttl=ttl) == "INVALID_REQUEST"


async def test_all_of_it_waits_for_the_migration_to_finish(memory):
    hold_at_format_1(memory.redis)
    replica = await memory.replica()
    calls = {
        "BanPlayer": {},
        "UnbanPlayer": {},
        "RenamePlayer": {"displayName": "Ann"},
        "ErasePlayer": {},
        "IssueToken": {"tableId": "any", "spectate": True},
    }
    await replica.portal.new_table(seats=[])
    await replica.parts.migration.begin()
    for rpc, fields in calls.items():
        assert await replica.portal.attempt(rpc, playerId="ann", **fields) == "MIGRATION_NEEDED"
    for shard in SHARDS:
        await replica.parts.migration.finish_shard(shard)
    for rpc, fields in calls.items():
        await replica.portal.call(rpc, playerId="ann", **fields)
