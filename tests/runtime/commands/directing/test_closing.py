"""CloseTable's `winners` and `note`."""

import pytest

from tests.support.errors import invalid
from tests.support.tables import PLAYERS

VERDICT = {"winners": [0, 2], "note": 'Seat 1 forfeits:\n"<b>şike</b>"'}


async def test_the_verdict_is_in_the_result_for_everyone(room):
    table = await room.dealt()
    await table.call("PauseTable")
    reply = await table.call("CloseTable", **VERDICT | {"winners": [2, 0]})
    view = await table.view("bob")
    assert view["result"] == reply["events"][0]["tableEnded"]["result"]
    assert (VERDICT | {"endReason": "END_REASON_CLOSED"}).items() <= view["result"].items()
    assert "paused" not in view
    assert "Awarded by the portal to seats 0 and 2." in await table.verified()


@pytest.mark.parametrize("first", [{}, VERDICT])
async def test_a_result_never_changes(room, first):
    table = await room.dealt()
    result = (await table.call("CloseTable", **first))["table"]["result"]
    assert ("note" in result) == bool(first)
    for other in ({"winners": [1]}, {"note": "On second thoughts"}):
        assert await table.attempt("CloseTable", **other) == "TABLE_ENDED"
    for same in ({}, first):
        reply = await table.call("CloseTable", **same)
        assert (reply["events"], reply["table"]["result"]) == ([], result)


async def test_a_bad_verdict_leaves_the_table_open(room):
    table = await room.table(seats=PLAYERS[:3])
    for winners in ([4], [-1], [1, 1], [3]):
        with invalid("winners"):
            await table.call("CloseTable", winners=winners)
    for note in ("x" * 1001, "a\0b", "\x1b[2J"):
        with invalid("note"):
            await table.call("CloseTable", note=note)
    assert "result" not in await table.view()
