"""Void deals and a made King, once their table is packed and archived."""

from tests.runtime.commands.test_redeals import RULE, up_to_the_chance
from tests.support.positions import A_SUIT_EACH
from tests.support.tables import KING, PLAYERS, RANKS, stack


async def test_they_read_the_same_from_the_archive_and_have_their_rows(start, archive):
    replica = await start(archive)
    portal = replica.portal
    table_id = await portal.new_table(kingRules=RULE | {"makeKingTricks": 11}, hideProofs=True)
    await up_to_the_chance(portal, table_id)
    await portal.acting_as("bob").call("ClaimRedeal", tableId=table_id)
    hands = stack(KING, *A_SUIT_EACH)
    await portal.call("Deal", tableId=table_id, hands=hands)
    trumps = {"contract": "CONTRACT_TRUMP", "trumpSuit": "SUIT_HEARTS"}
    await portal.acting_as("ann").call("DeclareContract", tableId=table_id, **trumps)
    for rank in RANKS:
        for player, suit in zip(PLAYERS, "HCDS", strict=True):
            await portal.acting_as(player).call("Play", tableId=table_id, cards=[rank + suit])
    cem, deal = await portal.with_token("cem"), {"tableId": table_id, "dealNumber": 1}

    async def read():
        return [
            await cem.call("ListEvents", **deal, pageSize=1000),
            await portal.call("GetReplay", **deal, attempt=1),
            await portal.call("GetReplay", **deal),
            (await cem.call("GetTable", tableId=table_id))["table"]["result"],
        ]

    live = await read()
    assert "proof" not in str(live[0])
    await replica.pack()
    assert await read() == live
    await replica.move()
    assert await read() == live

    assert archive.query(
        "SELECT ordinal, deal_number, declarer, contract, trump_suit, score_0, void_cause,"
        " claimed_by, made_king FROM deals ORDER BY ordinal"
    ) == [
        (1, 1, 0, "CONTRACT_TRUMP", "SUIT_SPADES", 0, "VOID_CAUSE_NO_HONOURS", 1, None),
        (2, 1, 0, "CONTRACT_TRUMP", "SUIT_HEARTS", 650, None, None, 0),
    ]
    assert archive.query("SELECT deal_count, deals_played FROM matches") == [(20, 1)]
    assert archive.query("SELECT seat FROM seats WHERE won") == [(0,)]
