"""Void deals through the API, on two replicas in memory."""

import pytest

from cardtable.games.game import VoidCause
from cardtable.games.king.game import King
from cardtable.games.king.redeals import MOST_VOIDS_IN_A_ROW
from cardtable.games.king.rules import KingRules
from cardtable.runtime.commit.index_entries import digest, pool_key
from cardtable.tables.opening import quick_join_settings
from tests.games.void_deals import NO_HONOURS, VOID_DEALS, new_match, void_a_deal
from tests.runtime.commands.test_log_reading import Log
from tests.support.errors import refused
from tests.support.formats import format_of, hold_at_format_1
from tests.support.in_memory import eventually
from tests.support.tables import KING, SASAKKI, kinds, of_kind, stack

RULE = {"redealWithoutHonours": True}
NEW_RULES = [
    (KING, {"kingRules": {"makeKingTricks": 11}}),
    *((KING, {"kingRules": {name: True}}) for name in ("positiveScoresWin", "shortMatch", *RULE)),
    *((KING, {"kingRules": {name: True}}) for name in ("redealBareHeart", "redealSplitQueens")),
    (SASAKKI, {"sasakkiRules": {"spadeThreeLeads": True}}),
]


async def up_to_the_chance(portal, table_id):
    """Bob, in seat 1, may then claim. Returns the table."""
    await portal.call("Deal", tableId=table_id, hands=stack(KING, "AC", NO_HONOURS), firstSeat=0)
    ann = portal.acting_as("ann")
    trumps = {"contract": "CONTRACT_TRUMP", "trumpSuit": "SUIT_SPADES"}
    await ann.call("DeclareContract", tableId=table_id, **trumps)
    return (await ann.call("Play", tableId=table_id, cards=["AC"]))["table"]


async def test_a_claim_is_pinned_to_its_turn_and_safe_to_repeat(memory):
    one, two = await memory.replica(), await memory.replica()
    table_id = await one.portal.new_table(kingRules=RULE)
    turn = (await up_to_the_chance(one.portal, table_id))["turnNumber"]
    bob = await two.portal.with_token("bob")
    claim = {"tableId": table_id, "turnNumber": turn, "requestId": "once"}
    reply = await bob.call("ClaimRedeal", **claim)
    assert kinds(reply["events"]) == ["moved", "dealVoided"]
    assert await bob.attempt("ClaimRedeal", tableId=table_id) == "WRONG_PHASE"

    again = await up_to_the_chance(one.portal, table_id)
    assert (again["dealNumber"], again["turnNumber"]) == (1, turn + 4)
    assert (await bob.at(one).call("ClaimRedeal", **claim))["events"] == reply["events"]
    assert await bob.attempt("ClaimRedeal", tableId=table_id, turnNumber=turn) == "STALE_TURN"
    suggested = await bob.call("SuggestMove", tableId=table_id)
    assert suggested["move"]["kind"] == "MOVE_KIND_CLAIM_REDEAL"


async def test_a_table_without_the_rule_offers_and_takes_no_claim(memory):
    portal = (await memory.replica()).portal
    table_id, bob = await portal.new_table(), portal.acting_as("bob")
    await up_to_the_chance(portal, table_id)
    table = (await bob.call("GetTable", tableId=table_id))["table"]
    assert {move["kind"] for move in table["you"]["legalMoves"]} == {"MOVE_KIND_PLAY"}
    assert len(table["kingRules"]) == 7
    assert await bob.attempt("ClaimRedeal", tableId=table_id) == "CANNOT_CLAIM_REDEAL"
    assert await bob.attempt("ClaimRedeal", tableId=await portal.new_table(SASAKKI)) == "WRONG_GAME"


async def test_a_turn_clock_claims_and_the_table_deals_again_by_itself(memory):
    one = await memory.replica(jobs=True)
    table_id = await one.portal.new_table(kingRules=RULE)
    await up_to_the_chance(one.portal, table_id)
    # The turn begins afresh after a pause, with the new clock.
    await one.portal.call("PauseTable", tableId=table_id)
    timing = {"turnTimeout": "0.1s", "autoDeal": "0.05s"}
    await one.portal.call("UpdateTable", tableId=table_id, timing=timing)
    await one.portal.call("ResumeTable", tableId=table_id)

    async def redealt():
        events = (await one.portal.call("ListEvents", tableId=table_id, pageSize=999))["events"]
        return kinds(events).count("dealt") > 1 and events

    events = await eventually(redealt)
    claim = of_kind("moved", events)[2]
    assert (claim["move"]["kind"], claim["actor"]) == ("MOVE_KIND_CLAIM_REDEAL", "ACTOR_CLOCK")
    redeal = of_kind("dealt", events)[1]
    assert (redeal["dealNumber"], redeal["firstSeat"], redeal["stacked"]) == (1, 0, False)


async def test_boards_are_refused_with_a_redeal_rule(memory):
    portal, boards = (await memory.replica()).portal, [{"hands": stack(KING)}]
    for name in ("redealWithoutHonours", "redealBareHeart", "redealSplitQueens"):
        with refused("INVALID_REQUEST") as caught:
            await portal.new_table(dealCount=1, boards=boards, kingRules={name: True})
        assert caught.value.metadata["field"] == "boards"
    await portal.new_table(dealCount=1, boards=boards, kingRules={"shortMatch": True})


async def test_a_new_rule_waits_for_stored_format_2_and_one_that_is_off_does_not(memory):
    hold_at_format_1(memory.redis)
    one = await memory.replica()
    for game, rules in NEW_RULES:
        with refused("MIGRATION_NEEDED"):
            await one.portal.new_table(game, **rules)
        with refused("MIGRATION_NEEDED"):
            await one.portal.acting_as("ann").call("QuickJoin", game=game, **rules)
    off = {"shortMatch": False, "makeKingTricks": 0, "mustRaiseTrump": True}
    assert format_of(memory.redis, await one.portal.new_table(kingRules=off)) == 1
    await one.parts.migration.begin()
    for game, rules in NEW_RULES:
        assert format_of(memory.redis, await one.portal.new_table(game, **rules)) == 2


async def test_only_those_who_ask_for_the_same_rules_meet_in_quick_join(memory):
    portal = (await memory.replica()).portal

    async def seated(player, **rules):
        reply = await portal.acting_as(player).call("QuickJoin", game=KING, kingRules=rules)
        return reply["table"]

    plain, short = await seated("ann"), await seated("bob", shortMatch=True)
    assert (await seated("cem", shortMatch=False, makeKingTricks=0))["id"] == plain["id"]
    assert (await seated("dua", shortMatch=True))["id"] == short["id"] != plain["id"]
    assert (plain["dealCount"], short["dealCount"]) == (20, 12)


async def test_each_attempt_at_a_deal_has_its_replay_and_all_are_among_its_events(memory):
    portal = (await memory.replica()).portal
    table_id, bob = await portal.new_table(kingRules=RULE), portal.acting_as("bob")
    deal = {"tableId": table_id, "dealNumber": 1}
    await up_to_the_chance(portal, table_id)
    (voided,) = of_kind("dealVoided", (await bob.call("ClaimRedeal", tableId=table_id))["events"])
    await bob.call("SetAutopilot", tableId=table_id, enabled=True)
    void = await bob.call("GetReplay", **deal)
    assert (void["attempt"], void["voided"], "result" in void) == (1, voided, False)
    assert (void["hands"], len(void["steps"])) == (voided["proof"]["hands"], 3)
    assert void["steps"][-1]["king"]["voidCause"] == "VOID_CAUSE_NO_HONOURS"
    assert "toAct" not in void["steps"][-1]

    await portal.call("Deal", tableId=table_id)
    assert await bob.call("GetReplay", **deal, attempt=1) == void
    for attempt, reason in ((None, "WRONG_PHASE"), (3, "WRONG_PHASE"), (0, "INVALID_REQUEST")):
        assert await bob.attempt("GetReplay", **deal, attempt=attempt) == reason
    events = kinds((await bob.call("ListEvents", **deal))["events"])
    assert events == ["dealt", *["moved"] * 3, "dealVoided", "autopilotChanged", "dealt"]


async def test_split_queens_that_stood_after_many_void_deals_are_replayed_as_scored():
    match = new_match(deal_count=3)
    for _ in range(2 * (MOST_VOIDS_IN_A_ROW + 1)):
        void_a_deal(match, VoidCause.SPLIT_QUEENS)
    for number in (1, 2):
        replay = await Log(match).replay(number)
        assert (replay["attempt"], replay["result"]["scores"]) == (11, [-100] * 4)
        assert len(replay["steps"]) == len(VOID_DEALS[VoidCause.SPLIT_QUEENS][1])
        assert replay["steps"][-1]["king"]["points"] == [-100] * 4
        assert kinds((await Log(match).events(number))["events"]).count("dealVoided") == 10


@pytest.mark.parametrize(
    ("rules", "message"), [({}, b""), ({"must_raise_trump": True}, b"\x20\x01")]
)
def test_the_pool_of_released_rules_has_its_released_key(rules, message):
    settings = quick_join_settings(King(KingRules(**rules)), "evening")
    assert pool_key(settings) == digest("", "1", message, "evening")
