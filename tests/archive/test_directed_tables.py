"""What a director did outlasts packing and archiving."""

from tests.runtime.commands.directing.room import Room
from tests.runtime.commands.directing.test_boards import boards_for
from tests.support.positions import without
from tests.support.tables import KING


async def test_a_directed_table_is_the_same_wherever_it_lies(start, archive):
    room = Room(await start(archive), await start(archive))
    table = await room.table(boards=boards_for(KING, 3))
    calls = [
        ("Deal", {}),
        ("PauseTable", {}),
        ("UpdateTable", {"timing": {"turnTimeout": "9s"}, "labels": {"round": "2"}}),
        ("ReplacePlayer", {"seat": 0, "playerId": "eve"}),
        ("ResumeTable", {}),
        ("CloseTable", {"winners": [0, 2], "note": "Hükmen"}),
    ]

    async def answers():
        repeats = [await table.call(rpc, **fields, requestId=rpc) for rpc, fields in calls]
        return (
            [reply["events"] for reply in repeats],
            without(await table.view("eve"), "serverTime"),
            await table.call("GetReplay", dealNumber=1),
            await table.verified(),
            await table.attempt("GetTable", "ann"),
            await table.attempt("CloseTable", winners=[1]),
            await table.attempt("UpdateTable", labels={"round": "3"}),
        )

    live = await answers()
    assert live[-3:] == ("TABLE_NOT_FOUND", "TABLE_ENDED", "TABLE_ENDED")
    await room.one.pack()
    assert await answers() == live
    await room.one.move()
    assert await answers() == live
    assert archive.query("SELECT note FROM matches") == [("Hükmen",)]
    assert archive.query("SELECT key, value FROM labels") == [("round", "2")]
    assert archive.query("SELECT player_id FROM seats WHERE won ORDER BY seat") == [
        ("eve",),
        ("cem",),
    ]
