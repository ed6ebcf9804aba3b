"""The tables that portals query, and the queries that docs/history.md gives."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cardtable.archive.schema import METADATA
from tests.support.tables import KING, SASAKKI, STEADY, request_for

DOCS = (Path(__file__).parents[2] / "docs" / "history.md").read_text()
PLAIN = ("matches", "seats", "deals", "labels")


async def play(portal, table_id):
    """Plays one deal, and gives the table."""
    view = (await portal.call("Deal", tableId=table_id))["table"]
    while view["status"] == "TABLE_STATUS_PLAYING":
        player = portal.acting_as(view["seats"][view["toAct"]]["playerId"])
        own = (await player.call("GetTable", tableId=table_id))["table"]
        rpc, fields = request_for(own["you"]["legalMoves"][-1])
        view = (await player.call(rpc, tableId=table_id, **fields))["table"]
    return view


def as_json(value):
    return json.loads(value) if isinstance(value, str) else value


def as_time(value):
    time = datetime.fromisoformat(value) if isinstance(value, str) else value
    return time if time.tzinfo else time.replace(tzinfo=UTC)


@pytest.fixture
async def played(start, archive):
    replica = await start(archive)
    portal = replica.portal
    labels = {"tournament": "spring", "odd\0": "'); DROP TABLE seats; --\0"}
    rules = {"mustRaiseTrump": True}
    king = await portal.new_table(dealCount=1, labels=labels, kingRules=rules, hideProofs=True)
    sasakki = await portal.new_table(SASAKKI, dealCount=2, labels={"tournament": "spring"})
    views = [await play(portal, king), await play(portal, sasakki)]
    await portal.call("Deal", tableId=sasakki)
    await portal.acting_as("bob").call("LeaveTable", tableId=sasakki)
    views[1] = (await portal.call("CloseTable", tableId=sasakki))["table"]
    for caller in (portal, replica.caller("globex")):
        empty = await caller.new_table(KING, [{"playerId": "ann", "displayName": "Ayşe"}, STEADY])
        await caller.call("CloseTable", tableId=empty)
    await replica.archive_all()
    return *views, empty


async def test_the_rows_say_what_the_api_said_and_the_queries_add_them_up(archive, played):
    king, sasakki, empty = played

    def rows(columns, table, view):
        return archive.query(f"SELECT {columns} FROM {table} WHERE table_id = '{view['id']}'")

    for view in (king, sasakki):
        result, (line,) = view["result"], view["dealResults"]
        assert rows("tenant, game, deal_count, deals_played, end_reason", "matches", view) == [
            ("acme", view["game"], view["dealCount"], 1, result["endReason"])
        ]
        (times,) = rows("create_time, end_time", "matches", view)
        assert [*map(as_time, times)] == [as_time(view["createTime"]), as_time(result["endTime"])]
        assert sorted(rows("seat, player_id, score, won, has_left", "seats", view)) == [
            (at, seat["playerId"], seat["score"], at in result["winners"], seat["left"])
            for at, seat in enumerate(view["seats"])
        ]
        scores = "deal_number, score_0, score_1, score_2, score_3"
        assert rows(scores, "deals", view) == [(1, *line["scores"])]
    line = king["dealResults"][0]["king"]
    assert rows("declarer, contract, trump_suit, red_seats", "deals", king) == [
        (line["declarer"], line["contract"], line.get("trumpSuit"), None)
    ]
    line = sasakki["dealResults"][0]["sasakki"]
    (stored,) = rows("finish_order, red_seats, multiplier", "deals", sasakki)
    assert [*map(as_json, stored)] == [line["finishOrder"], line["redSeats"], line["multiplier"]]
    assert as_json(rows("rules", "matches", king)[0][0]) == {"mustRaiseTrump": True}
    assert ("odd\ufffd", "'); DROP TABLE seats; --\ufffd") in rows("key, value", "labels", king)
    assert sorted(rows("seat, player_id, display_name, bot", "seats", {"id": empty})) == [
        (0, "ann", "Ayşe", None),
        (1, None, "", "BOT_STEADY"),
    ]

    everything = repr([archive.query(f"SELECT * FROM {table}") for table in PLAIN])
    assert not re.findall(r"\b(?:[2-9JQKA]|10)[CDHS]\b|[0-9a-f]{64}", everything)

    leaderboard, contracts, standings = map(
        archive.query, re.findall("(?s)```sql\n(S.*?)```", DOCS)
    )
    assert sorted(leaderboard) == [
        (seat["playerId"], 1, int(at in king["result"]["winners"]), seat["score"])
        for at, seat in enumerate(king["seats"])
    ]
    contract = king["dealResults"][0]["king"]["contract"]
    assert contracts == [(contract, 1, king["seats"][0]["score"])]
    totals = [
        (one["playerId"], 2, one["score"] + other["score"])
        for one, other in zip(king["seats"], sasakki["seats"], strict=True)
    ]
    assert standings == sorted(totals, key=lambda row: (-row[2], row[0]))


def test_every_column_is_documented():
    for name in PLAIN:
        section = DOCS.partition(f"### `{name}`\n")[2].partition("\n#")[0]
        documented = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|[^|]*", section)))
        assert sorted(documented) == sorted(METADATA.tables[name].columns.keys())
