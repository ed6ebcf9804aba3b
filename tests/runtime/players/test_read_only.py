"""Read keys and spectator tokens see tables, and neither change them nor see a hand."""

import json

import jwt
import pytest

from cardtable.wire.encoding.descriptors import RPCS
from tests.support.errors import refused
from tests.support.in_memory import MemoryCaller
from tests.support.positions import without
from tests.support.replica import OTHER_TENANT, TENANT
from tests.support.tables import GAMES, stack

READ_KEY, OTHERS_READ_KEY = "read-key-".ljust(40, "r"), "others-read-key-".ljust(40, "r")
READ_KEYS = f"{TENANT}:{READ_KEY},{OTHER_TENANT}:{OTHERS_READ_KEY}"
# Written out, so that a changing call which the proto marks as a read fails this test.
READS = {"GetTable", "ListTables", "ListEvents", "GetReplay"}


@pytest.fixture
async def portal(memory):
    return (await memory.replica()).portal


@pytest.fixture(params=["read key", "spectator token"])
async def reader_of(request, memory, portal):
    """On another replica than the portal's. The spectator is also the player in seat 0."""
    replica = await memory.replica(READ_KEYS=READ_KEYS)

    async def reader(table_id):
        if request.param == "read key":
            return MemoryCaller(replica, READ_KEY)
        return (await portal.with_token("ann", tableId=table_id, spectate=True)).at(replica)

    return reader


async def test_every_call_but_the_four_reads_is_refused(portal, reader_of):
    table_id = await portal.new_table()
    before = await portal.call("Deal", tableId=table_id, firstSeat=0)
    reader = await reader_of(table_id)
    for rpc in RPCS:
        if not rpc.server_streams and rpc.name not in READS:
            named = "table_id" in rpc.request.DESCRIPTOR.fields_by_name
            fields = {"tableId": table_id} if named else {}
            assert await reader.attempt(rpc.name, **fields) == "READ_ONLY", rpc.name
    seen = await reader.call("GetTable", tableId=table_id)
    assert without(seen["table"]) == without(before["table"])


async def test_a_session_watches_and_makes_no_move(portal, reader_of):
    table_id = await portal.new_table()
    await portal.call("Deal", tableId=table_id, firstSeat=0)
    session = (await reader_of(table_id)).session(table_id)
    assert "you" not in (await session.next())["update"]["table"]
    move = {"kind": "MOVE_KIND_DECLARE_CONTRACT", "contract": "CONTRACT_NO_TRICKS"}
    session.send(move={"requestId": "1", "move": move})
    assert '"READ_ONLY"' in json.dumps(await session.next())
    assert (await portal.call("GetTable", tableId=table_id))["table"]["toAct"] == 0


async def test_neither_acts_as_a_player(portal, reader_of):
    table_id = await portal.new_table()
    as_ann = (await reader_of(table_id)).acting_as("ann")
    assert await as_ann.attempt("GetTable", tableId=table_id) == "READ_ONLY"
    assert await as_ann.session(table_id).ended == "READ_ONLY"


@pytest.mark.parametrize("game", GAMES)
async def test_swapping_the_hands_changes_nothing_that_they_are_sent(portal, reader_of, game):
    seen = []
    hands = stack(game)
    for dealt in (hands, hands[1:] + hands[:1]):
        table_id = await portal.new_table(game, labels={"board": "1"})
        await portal.call("Deal", tableId=table_id, hands=dealt, firstSeat=0)
        reader = await reader_of(table_id)
        views = [
            (await reader.call("GetTable", tableId=table_id))["table"],
            next(t for t in (await reader.call("ListTables"))["tables"] if t["id"] == table_id),
            (await reader.session(table_id).next())["update"]["table"],
        ]
        events = (await reader.call("ListEvents", tableId=table_id))["events"]
        own = ("id", "cursor", "createTime", "nextCommitment")
        seen.append([without(view, *own) for view in views] + [without(e, "time") for e in events])
        assert await reader.attempt("GetReplay", tableId=table_id, dealNumber=1) == "WRONG_PHASE"
    assert seen[0] == seen[1]


@pytest.mark.parametrize("hidden", [False, True])
async def test_hidden_proofs_are_hidden_from_them_too(portal, reader_of, hidden):
    table_id = await portal.new_table(hideProofs=hidden)
    await portal.call("Deal", tableId=table_id)
    await portal.call("CloseTable", tableId=table_id)
    reader = await reader_of(table_id)
    last = (await reader.call("ListEvents", tableId=table_id))["events"][-1]
    assert ("proof" not in last["tableEnded"]) == hidden
    replay = await reader.attempt("GetReplay", tableId=table_id, dealNumber=1)
    assert (replay == "PORTAL_ONLY") == hidden


async def test_a_read_key_sees_labels_and_only_its_own_tenant(memory):
    replica = await memory.replica(READ_KEYS=READ_KEYS)
    table_id = await replica.portal.new_table(labels={"stake": "5"})
    (listed,) = (await MemoryCaller(replica, READ_KEY).call("ListTables", label="stake=5"))[
        "tables"
    ]
    assert (listed["id"], listed["labels"]) == (table_id, {"stake": "5"})
    other = MemoryCaller(replica, OTHERS_READ_KEY)
    assert await other.attempt("GetTable", tableId=table_id) == "TABLE_NOT_FOUND"
    assert (await other.call("ListTables"))["tables"] == []


async def test_a_spectator_token_is_for_one_table_of_its_tenant(portal):
    table_id = await portal.new_table(labels={"stake": "5"})
    public = await portal.new_table(visibility="VISIBILITY_PUBLIC")
    eve = await portal.with_token("eve", tableId=table_id, spectate=True)
    assert (await eve.call("GetTable", tableId=table_id))["table"]["labels"] == {}
    assert await eve.attempt("GetTable", tableId=public) == "TABLE_NOT_FOUND"
    other = portal.replica.caller(OTHER_TENANT)
    stranger = await other.with_token("eve", tableId=table_id, spectate=True)
    assert await stranger.attempt("GetTable", tableId=table_id) == "TABLE_NOT_FOUND"
    with refused("INVALID_REQUEST"):
        await portal.with_token("eve", spectate=True)
    # The first release refuses a token that has no subject.
    assert "sub" not in jwt.decode(eve.credential, options={"verify_signature": False})


async def test_each_spectator_has_a_rate_of_their_own(memory):
    portal = (await memory.replica(PLAYER_RATE=1)).portal
    table_id = await portal.new_table()
    eve, max_ = [await portal.with_token(p, tableId=table_id, spectate=True) for p in ("e", "m")]
    assert "RATE_LIMITED" in [await eve.attempt("GetTable", tableId=table_id) for _ in range(20)]
    assert "table" in await max_.call("GetTable", tableId=table_id)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        (f"{TENANT}:short", "fewer than 32"),
        (f"nobody:{READ_KEY}", "names nobody, which has no API key"),
        (f"{OTHER_TENANT}:{'acme-key-1-'.ljust(40, 'k')}", "is also an API key"),
    ],
)
async def test_a_mistake_in_the_read_keys_is_named(memory, keys, complaint):
    with pytest.raises(Exception, match=f"CARDTABLE_READ_KEYS.*{complaint}"):
        await memory.replica(READ_KEYS=keys)
