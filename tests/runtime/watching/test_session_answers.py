"""What a session says of its moves when a failover, or a slow reader, gets in between."""

import pytest
from prometheus_client import REGISTRY

from cardtable.runtime.watching import feeds
from cardtable.store.connection import lua
from tests.support.tables import KING, SASAKKI, kinds, stack

DECLARE = {"kind": "MOVE_KIND_DECLARE_CONTRACT", "contract": "CONTRACT_NO_TRICKS"}


def resets():
    return REGISTRY.get_sample_value("cardtable_watch_resets_total")


@pytest.fixture
async def replica(memory):
    return await memory.replica()


@pytest.fixture
async def table_id(replica):
    """Ann is to declare."""
    table_id = await replica.portal.new_table()
    await replica.portal.call("Deal", tableId=table_id, hands=stack(KING), firstSeat=0)
    return table_id


@pytest.fixture
async def session(replica, table_id):
    session = replica.portal.acting_as("ann").session(table_id)
    assert "update" in await session.next()
    return session


async def moved_while_unwritable(replica, session):
    session.writable = False
    stop = replica.stop_after(lua.COMMIT)
    session.send(move={"move": DECLARE, "requestId": "mine"})
    await stop.reached()
    stop.resume()


async def test_a_move_is_acknowledged_in_the_update_that_shows_it(session):
    session.send(move={"move": DECLARE, "requestId": "mine"})
    update = (await session.next())["update"]
    assert (update["requestIds"], kinds(update["events"])) == (["mine"], ["moved"])


async def test_a_move_with_no_request_id_causes_no_reset_while_its_stream_catches_up(
    memory, replica, table_id, session
):
    session.writable = False
    # The stream hears of the first change, and with no notices it misses the second.
    for at, player in ((replica, "bob"), (await memory.replica(), "cem")):
        await at.portal.acting_as(player).call("SetAutopilot", tableId=table_id, enabled=True)
    catching_up = replica.stop_before(lua.READ)
    session.send(move={"move": DECLARE})
    await catching_up.reached()
    session.drain()
    catching_up.resume()
    update = (await session.next())["update"]
    assert not update["reset"]
    assert kinds(update["events"]) == ["autopilotChanged", "autopilotChanged", "moved"]


async def test_a_move_undone_before_its_stream_saw_it_is_refused_and_the_reset_counted(
    memory, replica, table_id, session
):
    other = await memory.replica()
    await other.portal.acting_as("bob").call("SetAutopilot", tableId=table_id, enabled=False)
    await other.portal.acting_as("cem").call("SetAutopilot", tableId=table_id, enabled=True)
    undo, counted = memory.checkpoint(), resets()
    # With no notices, the stream is behind, and reads the log after the commit.
    catching_up = replica.stop_before(lua.READ)
    session.send(move={"move": DECLARE, "requestId": "mine"})
    await catching_up.reached()
    undo()
    catching_up.resume()
    update = (await session.next())["update"]
    assert (update["reset"], update["requestIds"], resets()) == (True, [], counted + 1)
    refusal = (await session.next())["refusal"]
    assert (refusal["requestId"], refusal["problem"]["reason"]) == ("mine", "STORE_UNAVAILABLE")
    session.send(move={"move": DECLARE, "requestId": "mine"})
    assert (await session.next())["update"]["requestIds"] == ["mine"]


async def test_a_move_undone_while_its_answer_waited_for_the_reader_is_refused(
    memory, replica, table_id, session
):
    undo = memory.checkpoint()
    await moved_while_unwritable(replica, session)
    await replica.portal.call("GetTable", tableId=table_id)
    undo()
    await replica.portal.acting_as("cem").call("SetAutopilot", tableId=table_id, enabled=True)
    await replica.portal.call("GetTable", tableId=table_id)
    session.drain()
    update = (await session.next())["update"]
    assert (update["reset"], update["requestIds"]) == (True, [])
    assert "contract" not in update["table"]["king"]
    assert (await session.next())["refusal"]["problem"]["reason"] == "STORE_UNAVAILABLE"


async def test_a_move_that_stands_is_acknowledged_after_a_slow_readers_reset(
    replica, table_id, session, monkeypatch
):
    monkeypatch.setattr(feeds, "MOST_EVENTS_BEHIND", 2)
    await moved_while_unwritable(replica, session)
    for enabled in (True, False):
        await replica.portal.acting_as("cem").call(
            "SetAutopilot", tableId=table_id, enabled=enabled
        )
    session.drain()
    first, second = (await session.next())["update"], (await session.next())["update"]
    assert (first["reset"], first["requestIds"]) == (True, [])
    assert (second["reset"], second["requestIds"], second["events"]) == (False, ["mine"], [])


async def test_a_message_waits_for_the_move_before_it(replica, session):
    stop = replica.stop_before(lua.COMMIT)
    session.send(move={"move": DECLARE, "requestId": "first"})
    session.send(move={"move": {"kind": "MOVE_KIND_PLAY", "cards": ["2C"]}, "requestId": "second"})
    await stop.reached()
    stop.resume()
    accepted = []
    while len(accepted) < 2:
        accepted += (await session.next())["update"]["requestIds"]
    assert accepted == ["first", "second"]


async def test_a_held_move_lets_the_next_message_pass(replica):
    portal = replica.portal
    table_id = await portal.new_table(SASAKKI, timing={"revealWindow": "10s"})
    await portal.call("Deal", tableId=table_id, hands=stack(SASAKKI, "3C 10H 10D"), firstSeat=0)
    session = portal.acting_as("ann").session(table_id)
    await session.next()
    session.send(move={"move": {"kind": "MOVE_KIND_PLAY", "cards": ["3C"]}, "requestId": "held"})
    session.send(move={"move": {"kind": "MOVE_KIND_REVEAL"}, "requestId": "reveal"})
    assert (await session.next())["update"]["requestIds"] == ["reveal"]
    refusal = (await session.next())["refusal"]
    assert (refusal["requestId"], refusal["problem"]["reason"]) == ("held", "STALE_TURN")


async def test_whoever_leaves_a_private_table_is_sent_nothing_more(replica):
    table_id = await replica.portal.new_table(seats=["ann", "bob"])
    ann = await replica.portal.with_token("ann")
    session = ann.session(table_id)
    await session.next()
    await ann.call("LeaveTable", tableId=table_id)
    assert await session.ended == "TABLE_NOT_FOUND"
