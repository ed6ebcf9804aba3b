"""CreateTable's `boards`."""

from random import Random

import pytest

from cardtable.store.keys import table_keys
from cardtable.wire import stored
from tests.runtime.commands.directing.room import Table
from tests.support.errors import invalid, refused
from tests.support.tables import GAMES, KING, SASAKKI, STEADY, of_kind, pack, stack
from tests.wire.outbound.test_visibility import cards_in


def boards_for(game, count, random_seed=0):
    rng = Random(random_seed)
    packs = (rng.sample(pack(game), len(pack(game))) for _ in range(count))
    return [
        {"hands": [{"cards": cards[seat::4]} for seat in range(4)], "firstSeat": (at + 1) % 4}
        for at, cards in enumerate(packs)
    ]


def as_sets(hands):
    return [set(hand["cards"]) for hand in hands]


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
async def test_a_table_deals_its_boards_in_turn_by_itself(running, game):
    boards = boards_for(game, 2)
    del boards[1]["firstSeat"]
    bots = [{"bot": "BOT_RANDOM"}] * 4
    table = await running.table(game, bots, {"autoDeal": "0s"}, boards=boards)
    assert (await table.until(lambda view: "result" in view))["dealCount"] == 2
    events = await table.events()
    proofs = [finished["proof"] for finished in of_kind("dealFinished", events)]
    assert [as_sets(proof["hands"]) for proof in proofs] == [as_sets(b["hands"]) for b in boards]
    first, second = of_kind("dealt", events)
    assert (first["firstSeat"], first["firstSeatChosen"], second["firstSeatChosen"]) == (
        1,
        True,
        False,
    )
    await table.verified()


async def test_no_board_is_shown_before_its_deal_or_kept_after_the_end(room, memory):
    boards = boards_for(KING, 3)
    made = [await room.table(boards=boards, requestId="once") for _ in range(2)]
    table = made[0]
    assert made[1].id == table.id
    assert cards_in([await table.view(), await table.view("ann"), await table.events()]) == set()
    assert (await table.view())["nextCommitment"] == ""
    for fields in ({"hands": stack(KING)}, {"firstSeat": 0}):
        with invalid(*fields):
            await table.call("Deal", **fields)
    assert cards_in(await table.call("Deal", "cem")) == set(boards[0]["hands"][2]["cards"])

    await table.call("CloseTable")
    state = memory.redis.hget(table_keys(table.id).table, "state")
    assert stored.load(state).table.settings.boards == b""
    again = Table(room, (await table.call("Rematch"))["table"]["id"])
    assert not (await again.call("Deal"))["events"][0]["dealt"]["stacked"]


async def test_boards_add_little_to_what_each_move_stores(room, memory):
    plain = await room.table(SASAKKI, dealCount=64)
    duplicate = await room.table(SASAKKI, boards=boards_for(SASAKKI, 64))
    sizes = [memory.redis.hstrlen(table_keys(t.id).table, "state") for t in (plain, duplicate)]
    assert sizes[1] - sizes[0] <= 64 * 14


async def test_bad_boards_are_refused_by_their_place(room):
    good = boards_for(KING, 2)
    short = [{"cards": hand["cards"][1:]} for hand in good[1]["hands"]]
    for field, fields in [
        ("boards", {"boards": good, "dealCount": 3}),
        ("boards", {"boards": [{}] * 21}),
        ("boards", {"boards": good, "kingRules": {"redealSplitQueens": True}}),
        ("boards", {"boards": [good[0]] * 6}),
        ("boards[1].hands", {"boards": [good[0], {}]}),
        ("boards[1].hands[0].cards", {"boards": [good[0], {"hands": short}]}),
        ("boards[1].firstSeat", {"boards": [good[0], good[1] | {"firstSeat": 4}]}),
    ]:
        with refused("INVALID_REQUEST", field=field):
            await room.table(**fields)
    with refused("PORTAL_ONLY"):
        ann = await room.two.portal.with_token("ann")
        await ann.call("CreateTable", game=KING, seats=[{}, STEADY], boards=good)
