"""Strong bots and suggestions, once their table is packed and archived."""

from tests.runtime.bot_turns.test_strong import AT_ONCE, STRONG, table_with
from tests.support.tables import SASAKKI


async def test_they_read_the_same_from_the_archive(start, archive):
    replica = await start(archive)
    portal, seats = replica.portal, [STRONG, *3 * [{"bot": "BOT_RANDOM"}]]
    table_id = await portal.new_table(SASAKKI, seats, AT_ONCE, dealCount=2)
    await table_with(portal, table_id, lambda table: "result" in table)

    async def read():
        return [await portal.call("GetReplay", tableId=table_id, dealNumber=n) for n in (1, 2)]

    live = await read()
    advised = {s["moved"]["seat"] for deal in live for s in deal["steps"] if "suggestion" in s}
    assert advised, "random bots agreed with strong for two whole deals"
    await replica.pack()
    assert await read() == live
    await replica.move()
    assert await read() == live
    assert archive.query("SELECT bot FROM seats WHERE seat = 0") == [("BOT_STRONG",)]
