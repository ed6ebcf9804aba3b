"""`webhookEvents`, across two replicas: what each commit stores, and how it is delivered."""

import asyncio
import base64
import json
import time
from typing import NamedTuple

import pytest

from cardtable.runtime.jobs.webhooks import deliveries
from cardtable.runtime.jobs.webhooks.event_deliveries import EventDeliveries
from cardtable.runtime.jobs.webhooks.pacing import GIVE_UP_AFTER, HOUR
from cardtable.runtime.jobs.webhooks.sender import Failure, Sender
from cardtable.store.connection import lua
from cardtable.store.keys import SHARDS
from cardtable.store.webhooks.event_outbox import EventOutbox, event_keys
from cardtable.store.webhooks.outbox import Outbox
from tests.support.errors import refused
from tests.support.formats import hold_at_format_1
from tests.support.in_memory import eventually
from tests.support.positions import without
from tests.support.replica import OTHER_TENANT, TENANT
from tests.support.tables import GAMES, KING, PLAYERS, SASAKKI

ALL = ["deal.finished", "turn.started", "player.left"]
SETTINGS = {
    "WEBHOOKS": f"{TENANT}=http://127.0.0.1:9/never-called",
    "WEBHOOK_SECRETS": f"{TENANT}:whsec_{base64.b64encode(b's' * 32).decode()}",
}
RUN = "3H 4H 5H 6H 7H 8H 9H 10H JH QH KH".split()  # noqa: SIM905


class Sent(NamedTuple):
    id: str
    type: str
    data: dict


class Receiver:
    """Stands in for the sender, and for the clock and tasks of deliveries that the test runs."""

    is_set = True
    steps_back = ahead = 0

    def __init__(self, client):
        self.failure, self.answers, self.sent, self.started = None, asyncio.Event(), [], []
        self.answers.set()
        outboxes = EventOutbox(client), Outbox(client)
        self.deliveries = EventDeliveries([TENANT], self, *outboxes, self, self)

    def now(self):
        return int(time.time() * 1000) + 1000 + self.ahead

    settled_now = now

    def start(self, work):
        self.started.append(asyncio.create_task(work))

    async def send(self, _tenant, message_id, body, _now):
        message = json.loads(body)
        self.sent.append(Sent(message_id, message["type"], message["data"]))
        await self.answers.wait()
        return self.failure

    async def sweep(self):
        for shard in SHARDS:
            await self.deliveries.sweep(shard)

    async def take(self):
        await self.sweep()
        await asyncio.gather(*self.started)
        sent, self.sent = self.sent, []
        return sent

    async def told(self):
        return sorted(
            (s.type, s.data.get("seat"), s.data.get("playerId")) for s in await self.take()
        )


@pytest.fixture
async def portal(memory):
    return (await memory.replica(**SETTINGS)).portal


@pytest.fixture
async def other(memory):
    return (await memory.replica(**SETTINGS)).portal


@pytest.fixture
def receiver(other):
    return Receiver(other.replica.client)


def turn(seat, player=None):
    return [("turn.started", seat, player or PLAYERS[seat])]


async def dealt(portal, kinds=ALL, **fields):
    table_id = await portal.new_table(webhookEvents=kinds, timing={"botDelay": "3600s"}, **fields)
    await portal.call("Deal", tableId=table_id, firstSeat=0)
    return table_id


def declare(caller, table_id, **fields):
    as_ann = caller.acting_as("ann")
    return as_ann.start(
        "DeclareContract", tableId=table_id, contract="CONTRACT_NO_TRICKS", **fields
    )


async def play_a_quick_deal(portal, table_id):
    rest = [r + s for r in "3 4 5 6 7 8 9 10 J Q K A".split() for s in "CDHS"]  # noqa: SIM905
    rest = [card for card in rest if card not in [*RUN, "10D"]]
    hands = [{"cards": cards} for cards in ([*RUN, "10D"], rest[::3], rest[1::3], rest[2::3])]
    await portal.call("Deal", tableId=table_id, hands=hands, firstSeat=0)
    ann = portal.acting_as("ann")
    await ann.call("Reveal", tableId=table_id)
    await ann.call("Play", tableId=table_id, cards=RUN)
    for player in PLAYERS[1:]:
        await portal.acting_as(player).call("Pass", tableId=table_id)
    await ann.call("Play", tableId=table_id, cards=["10D"])


def stored(memory):
    return memory.redis.keys("*event-outbox*")


async def test_each_has_the_portals_view_as_of_its_commit(memory, portal, receiver):
    table_id = await portal.new_table(SASAKKI, dealCount=2, webhookEvents=ALL, labels={"a": "b"})
    await play_a_quick_deal(portal, table_id)
    view = (await portal.call("GetTable", tableId=table_id))["table"]
    await portal.acting_as("bob").call("LeaveTable", tableId=table_id)
    await play_a_quick_deal(portal, await portal.new_table(SASAKKI, webhookEvents=["player.left"]))
    finished, left = sorted(await receiver.take(), key=lambda sent: sent.type)
    assert (finished.type, finished.data.keys()) == ("deal.finished", {"table"})
    assert without(finished.data["table"], "serverTime") == without(view, "serverTime")
    assert (left.type, left.data["seat"], left.data["playerId"]) == ("player.left", 1, "bob")
    assert left.data["table"]["version"] == view["version"] + 1
    assert len({finished.id, left.id, f"msg_{table_id}"}) == 3
    assert stored(memory) == []


async def test_the_last_deal_and_the_last_leaver_are_told_beside_the_ending(portal, receiver):
    played = await portal.new_table(SASAKKI, dealCount=1, webhookEvents=ALL)
    await play_a_quick_deal(portal, played)
    deserted = await portal.new_table(seats=["ann"], webhookEvents=ALL)
    await portal.acting_as("ann").call("LeaveTable", tableId=deserted)
    for table_id in (played, deserted):
        await portal.call("DeleteTable", tableId=table_id)
        ending = await Outbox(portal.replica.client).read(table_id)
        assert json.loads(ending.body)["data"].keys() == {"table"}
    assert await receiver.told() == [("deal.finished", None, None), ("player.left", 0, "ann")]


async def test_a_turn_is_told_whenever_the_table_comes_to_wait_for_a_person(portal, receiver):
    table_id = await dealt(portal, ["turn.started"])
    assert await receiver.told() == turn(0)
    for player, rpc, fields, expected in [
        ("bob", "SetAutopilot", {"enabled": True}, []),
        ("ann", "SetAutopilot", {"enabled": True}, []),
        ("ann", "SetAutopilot", {"enabled": False}, turn(0)),
        (None, "UpdateTable", {"timing": {"turnTimeout": "90s"}}, []),
        (None, "PauseTable", {}, []),
        (None, "ReplacePlayer", {"seat": 0, "playerId": "eve"}, []),
        (None, "ResumeTable", {}, turn(0, "eve")),
        (None, "ReplacePlayer", {"seat": 0, "bot": "BOT_STEADY"}, []),
        (None, "ReplacePlayer", {"seat": 0, "playerId": "ann"}, turn(0)),
        ("ann", "LeaveTable", {}, []),
        ("ann", "JoinTable", {"rejoin": True}, turn(0)),
        ("ann", "DeclareContract", {"contract": "CONTRACT_NO_TRICKS"}, turn(0)),
    ]:
        await portal.acting_as(player).call(rpc, tableId=table_id, **fields)
        assert await receiver.told() == expected, (rpc, fields)


@pytest.mark.parametrize("rpc", ["CloseTable", "PauseTable", "LeaveTable"])
async def test_a_turn_that_has_passed_is_not_told(memory, portal, other, rpc):
    table_id = await dealt(portal, ["turn.started"])
    assert stored(memory)
    await other.acting_as("ann" if rpc == "LeaveTable" else None).call(rpc, tableId=table_id)
    assert stored(memory) == []


@pytest.mark.parametrize("failure", [None, Failure("HTTP 500", 500)])
async def test_the_answer_about_one_turn_does_not_settle_the_next(portal, receiver, failure):
    table_id = await dealt(portal)
    receiver.answers.clear()
    receiver.failure = failure
    await receiver.sweep()
    await eventually(lambda: asyncio.sleep(0, receiver.sent))
    await declare(portal, table_id)
    receiver.answers.set()
    first, second = await receiver.take()
    assert first.id != second.id
    assert [sent.data["table"]["turnNumber"] for sent in (first, second)] == [1, 2]


async def test_a_raced_and_repeated_request_is_told_once(portal, other, receiver):
    table_id = await dealt(portal, ["player.left"])
    stop = portal.replica.stop_before(lua.COMMIT)
    slow = portal.acting_as("bob").start("LeaveTable", tableId=table_id, requestId="1")
    await stop.reached()
    await other.acting_as("bob").call("LeaveTable", tableId=table_id, requestId="1")
    stop.resume()
    assert (await slow)["events"]
    assert await receiver.told() == [("player.left", 1, "bob")]


async def test_a_retry_keeps_its_id_and_what_a_failover_undid_gets_another(
    memory, portal, receiver
):
    table_id = await dealt(portal, ["player.left"])
    undo = memory.checkpoint()
    await portal.acting_as("bob").call("LeaveTable", tableId=table_id)
    receiver.failure = Failure("HTTP 500", 500)
    (first,) = await receiver.take()
    assert await receiver.take() == []
    receiver.failure, receiver.ahead = None, HOUR
    assert await receiver.take() == [first]
    undo()
    await portal.acting_as("cem").call("LeaveTable", tableId=table_id)
    (second,) = await receiver.take()
    assert second.data["table"]["version"] == first.data["table"]["version"]
    assert second.id != first.id


async def test_a_full_backlog_drops_the_oldest_and_says_so(memory, receiver, caplog):
    portal = (await memory.replica(**SETTINGS, WEBHOOK_BACKLOG=4 * len(SHARDS))).portal
    table_id = await portal.new_table(seats=["ann"], webhookEvents=ALL)
    for number in range(7):
        await portal.acting_as(f"p{number}").call("JoinTable", tableId=table_id)
        left = await portal.acting_as(f"p{number}").call("LeaveTable", tableId=table_id)
        assert left["events"]
    assert await receiver.told() == [("player.left", 1, f"p{number}") for number in range(3, 7)]
    assert [r.fields["count"] for r in caplog.records if "backlog" in r.message] == [3]
    assert stored(memory) == []


async def test_what_nobody_tries_is_given_up_after_three_days(memory, portal, receiver):
    await dealt(portal)
    for receiver.ahead, is_kept in [(GIVE_UP_AFTER - HOUR, True), (GIVE_UP_AFTER, False)]:
        await receiver.deliveries.expire([TENANT])
        assert bool(stored(memory)) == is_kept


async def test_they_are_tried_at_once_when_the_time_steps_back(portal, receiver):
    await dealt(portal)
    receiver.ahead, receiver.steps_back = -HOUR, 1
    assert await receiver.told() == turn(0)


@pytest.mark.slow
@pytest.mark.parametrize("answer", [None, Failure("HTTP 429", 429, HOUR)], ids=["slow", "429"])
async def test_thousands_of_turns_do_not_delay_an_ending(memory, portal, monkeypatch, answer):
    table_id, turns, endings = await dealt(portal), [], []
    for shard in SHARDS:
        keys, names = event_keys(shard, TENANT), [f"{shard:02x}{n:032x}" for n in range(200)]
        memory.redis.zadd(keys.due, dict.fromkeys(names, 1))
        fields = {"": '{"type":"turn.started"}', " id": "msg", " time": int(time.time() * 1000)}
        memory.redis.hset(keys.contents, mapping={n + f: fields[f] for n in names for f in fields})

    async def send(_sender, _tenant, message_id, body, _now):
        if b"turn.started" not in body:
            return endings.append(message_id)
        turns.append(message_id)
        return answer or await asyncio.Event().wait()

    monkeypatch.setattr(Sender, "send", send)
    monkeypatch.setattr(deliveries, "SWEEP_INTERVAL", 0.1)
    await memory.replica(jobs=True, **SETTINGS)
    await eventually(lambda: asyncio.sleep(0, len(turns) >= (1 if answer else len(SHARDS))))
    await portal.call("CloseTable", tableId=table_id)
    await eventually(lambda: asyncio.sleep(0, endings))
    assert endings == [f"msg_{table_id}"]
    assert len(turns) <= len(SHARDS)


async def test_a_move_at_a_table_that_asked_for_none_names_no_outbox(portal, monkeypatch):
    plain, asking = await dealt(portal, []), await dealt(portal)
    client, commands = portal.replica.client, []
    call = client.call
    monkeypatch.setattr(client, "call", lambda s, c, **o: commands.append(c) or call(s, c, **o))
    for table_id, key_count in [(plain, 4), (asking, 10)]:
        commands.clear()
        await declare(portal, table_id)
        assert [command[1:3] for command in commands] == [(lua.COMMIT.sha, key_count)]


@pytest.mark.parametrize("game", GAMES)
async def test_swapping_hands_and_later_boards_changes_no_webhook(portal, receiver, game):
    ranks = "2 3 4 5 6 7 8 9 10 J Q K A".split()[game == SASAKKI :]  # noqa: SIM905
    hands, seen = [{"cards": [rank + suit for rank in ranks]} for suit in "CDHS"], []
    for order in (hands, hands[::-1]):
        boards = [{"hands": order, "firstSeat": 0}] * 2
        table_id = await portal.new_table(game, boards=boards, webhookEvents=ALL)
        await portal.call("Deal", tableId=table_id)
        await portal.acting_as("bob").call("LeaveTable", tableId=table_id)
        own, sent = ("id", "cursor", "createTime", "serverTime"), await receiver.take()
        seen.append({s.type: s.data | {"table": without(s.data["table"], *own)} for s in sent})
    assert seen[0] == seen[1]
    assert seen[0].keys() == {"turn.started", "player.left"}


async def test_a_void_deal_is_not_a_finished_one(portal, receiver):
    pack = [r + s for r in "2 3 4 5 6 7 8 9 10 J Q K A".split() for s in "CDHS"]  # noqa: SIM905
    hands = [{"cards": pack[start : start + 13]} for start in (39, 0, 13, 26)]
    table_id = await portal.new_table(kingRules={"redealWithoutHonours": True}, webhookEvents=ALL)
    await portal.call("Deal", tableId=table_id, hands=hands, firstSeat=0)
    ann = portal.acting_as("ann")
    await ann.call(
        "DeclareContract", tableId=table_id, contract="CONTRACT_TRUMP", trumpSuit="SUIT_SPADES"
    )
    await ann.call("Play", tableId=table_id, cards=["AS"])
    await portal.acting_as("bob").call("ClaimRedeal", tableId=table_id)
    assert await receiver.told() == []
    await portal.call("Deal", tableId=table_id)
    assert await receiver.told() == turn(0)


async def test_erasure_reaches_those_that_wait_even_for_a_deleted_table(portal, other, receiver):
    seats = [{"playerId": "gone-id", "displayName": "Gone Name"}, *PLAYERS[1:]]
    deleted, replaced = await dealt(portal, seats=seats), await dealt(portal, seats=seats)
    for table_id in (deleted, replaced):
        await portal.acting_as("bob").call("LeaveTable", tableId=table_id)
    await portal.call("CloseTable", tableId=deleted)
    await portal.call("DeleteTable", tableId=deleted)
    await portal.call("ReplacePlayer", tableId=replaced, seat=0, bot="BOT_STEADY")
    await dealt(portal, seats=seats)
    await portal.new_table(seats=seats, webhookEvents=ALL)
    await other.call("ErasePlayer", playerId="gone-id")
    sent = await receiver.take()
    assert [each.type for each in sent] == ["player.left"] * 4
    assert "gone" not in json.dumps(sent).lower()
    assert sorted(each.data["playerId"][:6] for each in sent) == ["bob", "bob", "erased", "erased"]


async def test_those_who_ask_for_the_same_kinds_meet_and_a_rematch_keeps_them(
    portal, other, receiver
):
    async def join(caller, player, kinds):
        reply = await caller.acting_as(player).call("QuickJoin", game=KING, webhookEvents=kinds)
        return reply["table"]["id"]

    table_id = await join(portal, "ann", ["player.left", "deal.finished"])
    assert (
        await join(other, "bob", ["deal.finished", "table.ended", *2 * ["player.left"]]) == table_id
    )
    assert await join(other, "cem", []) != table_id
    await portal.call("CloseTable", tableId=table_id)
    again = (await portal.call("Rematch", tableId=table_id))["table"]["id"]
    await portal.acting_as("bob").call("LeaveTable", tableId=again)
    assert await receiver.told() == [("player.left", 1, "bob")]


@pytest.mark.parametrize("rpc", ["CreateTable", "QuickJoin"])
async def test_refusals(memory, rpc):
    hold_at_format_1(memory.redis)
    replica = await memory.replica(**SETTINGS)
    ann, token = replica.portal.acting_as("ann"), await replica.portal.with_token("ann")
    for caller, kinds, reason, words in [
        (token, ALL, "PORTAL_ONLY", ""),
        (
            replica.caller(OTHER_TENANT).acting_as("ann"),
            ALL,
            "INVALID_REQUEST",
            "CARDTABLE_WEBHOOKS",
        ),
        (ann, ["turn.started", "turn_started"], "INVALID_REQUEST", "player.left or turn.started"),
        (ann, ALL, "MIGRATION_NEEDED", "cardtable migrate"),
    ]:
        with refused(reason) as caught:
            await caller.call(rpc, game=KING, webhookEvents=kinds)
        assert words in str(caught.value)
