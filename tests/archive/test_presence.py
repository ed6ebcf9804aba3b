"""Presence in the record of a table, wherever that lies."""

import copy
import json

import pytest

from cardtable.records.faults import Fault
from cardtable.records.record import write_record
from tests.records.samples import checked, first
from tests.runtime.presence.hall import Hall
from tests.support.positions import without
from tests.support.tables import STEADY


async def played_by_ann(hall):
    table = await hall.tracked(["ann", "bob", STEADY, STEADY], waitForPlayers="60s")
    await table.call("Deal", firstSeat=0)
    await table.connect("ann")
    await table.until(lambda view: view["seats"][0]["connected"])
    await table.move("ann")
    await table.call("CloseTable")
    return table


async def test_it_is_the_same_when_packed_and_archived(memory, start, archive):
    hall = Hall(await start(archive), await start(archive), memory.redis)
    table = await played_by_ann(hall)

    async def answers():
        view, replay = await table.view(), await table.call("GetReplay", dealNumber=1)
        return await table.changes(), without(view, "serverTime"), replay, await table.verified()

    live = await answers()
    assert (live[0], len(live[2]["steps"])) == ([(0, True)], 1)
    for step in (hall.one.pack, hall.one.move):
        await step()
        assert await answers() == live
    assert archive.query("SELECT count(*) FROM matches") == [(1,)]


async def test_verify_refuses_presence_that_does_not_add_up(memory):
    table = await played_by_ann(Hall(await memory.replica(), await memory.replica(), memory.redis))
    record = json.loads(write_record(await table.view(), await table.events()))
    no_show = {"endReason": "END_REASON_NO_SHOW"}
    for forge, complaint in [
        (lambda data: first(data, "connectionChanged").update(seat=2), "no person"),
        (lambda data: first(data, "connectionChanged").update(connected=False), "changes nothing"),
        (lambda data: data["table"]["seats"][1].update(connected=True), "connected"),
        (lambda data: data["table"].pop("trackPresence"), "nothing before it"),
        (lambda data: first(data, "tableEnded")["result"].update(no_show), "nothing before it"),
    ]:
        forge(forged := copy.deepcopy(record))
        with pytest.raises(Fault, match=complaint):
            checked(forged)
