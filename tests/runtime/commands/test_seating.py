"""CreateTable and JoinTable."""

import time

import pytest

from tests.support.errors import invalid, refused
from tests.support.positions import without
from tests.support.tables import KING, PLAYERS, SASAKKI, STEADY, kinds, new_table, of_kind, seconds

OPEN_SEAT = {
    "playerId": "",
    "displayName": "",
    "autopilot": False,
    "left": False,
    "botMoveCount": 0,
    "cardCount": 0,
    "score": 0,
}


@pytest.mark.parametrize(
    ("game", "deals", "rules"), [(KING, 20, "kingRules"), (SASAKKI, 4, "sasakkiRules")]
)
def test_a_new_table_has_its_defaults_filled_in(portal, game, deals, rules):
    before = time.time()
    reply = portal.call("CreateTable", game=game)
    table = reply["table"]
    assert without(table, "id", "cursor", "createTime", "nextCommitment", rules) == {
        "game": game,
        "dealCount": deals,
        "timing": {
            "turnTimeout": "30s",
            "interruptWindow": "2s",
            "revealWindow": "5s",
            "botDelay": "1s",
        },
        "visibility": "VISIBILITY_PRIVATE",
        "managed": False,
        "hideProofs": False,
        "status": "TABLE_STATUS_WAITING",
        "version": 1,
        "turnNumber": 0,
        "seats": [OPEN_SEAT] * 4,
        "dealNumber": 0,
        "commitment": "",
        "dealResults": [],
        "labels": {},
    }
    assert set(table[rules].values()) == {False}
    assert len(bytes.fromhex(table["nextCommitment"])) == 32
    assert (
        before - 1 < seconds(table["createTime"]) <= seconds(table["serverTime"]) < time.time() + 1
    )
    assert reply["events"] == [
        {"version": 1, "time": table["createTime"], "tableCreated": {"game": game}}
    ]
    assert without(portal.call("GetTable", tableId=table["id"])["table"]) == without(table)


def test_seats_take_people_bots_or_nobody(portal):
    seats = [{"playerId": "ann", "displayName": "Ann"}, {}, STEADY | {"displayName": "Robo"}]
    reply = portal.call("CreateTable", game=KING, seats=seats)
    assert reply["table"]["seats"] == [OPEN_SEAT | seat for seat in [*seats, {}]]
    assert kinds(reply["events"]) == ["tableCreated", "playerJoined", "playerJoined"]
    assert of_kind("playerJoined", reply["events"]) == [
        {"seat": 0, "playerId": "ann"},
        {"seat": 2, "playerId": "", "bot": "BOT_STEADY"},
    ]


def test_zero_is_a_duration_and_fractions_round_up(portal):
    timing = {"turnTimeout": "0s", "botDelay": "0.0001s", "autoDeal": "0s", "botFill": "86400s"}
    table = portal.call("CreateTable", game=SASAKKI, timing=timing)["table"]
    defaults = {"interruptWindow": "2s", "revealWindow": "5s"}
    assert table["timing"] == defaults | timing | {"botDelay": "0.001s"}


@pytest.mark.parametrize(
    ("game", "rules"), [(KING, "kingRules"), (SASAKKI, "sasakkiRules")], ids=["king", "sasakki"]
)
def test_each_house_rule_is_kept_by_itself(portal, replicas, game, rules):
    defaults = portal.call("CreateTable", game=game)["table"][rules]
    for option in defaults:
        table = new_table(portal, game, **{rules: {option: True}})
        assert table.at(replicas[1]).view()[rules] == defaults | {option: True}


@pytest.mark.parametrize(
    ("field", "fields"),
    [
        ("game", {"game": "GAME_UNSPECIFIED"}),
        ("game", {"game": 99}),
        ("visibility", {"visibility": 99}),
        ("dealCount", {"dealCount": 0}),
        ("dealCount", {"dealCount": 21}),
        ("dealCount", {"game": SASAKKI, "dealCount": 65}),
        ("sasakkiRules", {"sasakkiRules": {"forbidOwnInterrupt": True}}),
        ("kingRules", {"game": SASAKKI, "kingRules": {"noEarlyTrumps": True}}),
        ("seats", {"seats": [{}] * 5}),
        ("seats", {"seats": [{"playerId": "ann"} | STEADY]}),
        ("seats", {"seats": [{"playerId": "ann"}] * 2}),
        ("seats", {"seats": [{"bot": "BOT_UNSPECIFIED"}]}),
        ("turnTimeout", {"timing": {"turnTimeout": "-1s"}}),
        ("botFill", {"timing": {"botFill": "86401s"}}),
        ("interruptWindow", {"timing": {"interruptWindow": "10.001s"}}),
        ("revealWindow", {"timing": {"revealWindow": "11s"}}),
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_by_name(portal, field, fields):
    with invalid(field):
        portal.call("CreateTable", **{"game": KING} | fields)


def test_joining_fills_the_table(portal):
    table = new_table(portal, seats=[], visibility="VISIBILITY_UNLISTED")
    taken = []
    for player, fields in zip(PLAYERS, [{"seat": 2}, {}, {}, {}], strict=True):
        assert table.view()["status"] == "TABLE_STATUS_WAITING"
        reply = portal.with_token(player).call("JoinTable", tableId=table.id, **fields)
        assert reply["table"]["you"] == {
            "seat": reply["table"]["you"]["seat"],
            "hand": [],
            "legalMoves": [],
        }
        taken += of_kind("playerJoined", reply["events"])
    assert [(one["playerId"], one["seat"]) for one in taken] == [
        ("ann", 2),
        ("bob", 0),
        ("cem", 1),
        ("dua", 3),
    ]
    view = table.view()
    assert (view["status"], view["version"], view["turnNumber"]) == ("TABLE_STATUS_READY", 5, 0)
    with refused("TABLE_FULL"):
        portal.with_token("eve").call("JoinTable", tableId=table.id)


def test_a_seat_and_a_player_are_each_taken_once(portal):
    table = new_table(portal, seats=["ann"])
    with refused("ALREADY_SEATED"):
        table.call(0, "JoinTable", seat=3)
    with refused("SEAT_TAKEN"):
        portal.acting_as("bob").call("JoinTable", tableId=table.id, seat=0)
    for seat in [-1, 4]:
        with invalid("seat"):
            portal.acting_as("bob").call("JoinTable", tableId=table.id, seat=seat)


def test_a_tokens_own_name_wins(portal):
    table = new_table(portal, seats=[], visibility="VISIBILITY_UNLISTED")
    for caller in [portal.with_token("ann", displayName="Ann"), portal.with_token("bob")]:
        caller.call("JoinTable", tableId=table.id, displayName="Chosen")
    assert [seat["displayName"] for seat in table.view()["seats"][:2]] == ["Ann", "Chosen"]
    assert "Chosen" not in str(table.events())


def test_the_portal_or_a_seated_player_adds_a_bot(portal):
    table = new_table(portal, seats=["ann"])
    table.call(None, "JoinTable", bot="BOT_RANDOM", seat=3)
    view = portal.with_token("ann", displayName="Ann").call(
        "JoinTable", tableId=table.id, **STEADY
    )["table"]
    assert [seat.get("bot") for seat in view["seats"]] == [None, "BOT_STEADY", None, "BOT_RANDOM"]
    assert (view["seats"][1]["playerId"], view["seats"][1]["displayName"]) == ("", "")
