"""Who sees a table, what of it they see, and what a managed table keeps for the portal."""

import json
import re

import pytest

from tests.support.errors import refused
from tests.support.positions import king_lead, sasakki_lead, without
from tests.support.tables import GAMES, KING, PLAYERS, new_table

OPEN = ["VISIBILITY_UNLISTED", "VISIBILITY_PUBLIC"]


def cards_in(reply):
    return set(re.findall(r"\b(?:10|[2-9JQKA])[CDHS]\b", json.dumps(reply)))


def test_a_private_table_looks_like_no_table(portal):
    table = new_table(portal, seats=["ann"])
    eve = portal.with_token("eve")
    for rpc in ["GetTable", "ListEvents", "JoinTable", "Deal", "LeaveTable", "SuggestMove"]:
        with refused("TABLE_NOT_FOUND") as hidden:
            eve.call(rpc, tableId=table.id)
    with refused("TABLE_NOT_FOUND"):
        eve.watch(table.id)
    table.call(None, "CloseTable")
    table.call(None, "DeleteTable")
    with refused("TABLE_NOT_FOUND") as missing:
        eve.call("SuggestMove", tableId=table.id)
    assert str(hidden.value) == str(missing.value)


def test_the_portal_seats_a_player_at_a_private_table(portal):
    table = new_table(portal, seats=["ann"])
    portal.acting_as("eve").call("JoinTable", tableId=table.id)
    assert portal.with_token("eve").call("GetTable", tableId=table.id)["table"]["you"]["seat"] == 1


@pytest.mark.parametrize("visibility", OPEN)
def test_anyone_may_watch_or_join_an_open_table(portal, visibility):
    table = new_table(portal, seats=["ann"], visibility=visibility)
    eve = portal.with_token("eve")
    with eve.watch(table.id) as watch:
        assert "you" not in watch.table
    assert eve.call("ListEvents", tableId=table.id)["events"] == table.events()
    assert eve.call("JoinTable", tableId=table.id)["table"]["you"]["seat"] == 1


def test_a_spectator_changes_nothing(portal):
    table = king_lead(portal, visibility="VISIBILITY_PUBLIC")
    eve = portal.with_token("eve")
    for rpc, fields in [
        ("Play", {"cards": ["2C"]}),
        ("Deal", {}),
        ("JoinTable", {"bot": "BOT_STEADY"}),
        ("LeaveTable", {}),
        ("SetAutopilot", {"enabled": True}),
        ("SuggestMove", {}),
    ]:
        with refused("NOT_SEATED"):
            eve.call(rpc, tableId=table.id, **fields)


@pytest.mark.parametrize("game", GAMES)
def test_everyone_sees_one_table_and_no_hand_but_their_own(portal, game):
    table = new_table(portal, game, visibility="VISIBILITY_PUBLIC", labels={"stake": "5"})
    public = table.play_until(lambda view: view["turnNumber"] == 8)
    events = table.events()
    played = cards_in(events)
    assert cards_in(without(public, "id", "cursor", "you")) <= played
    hands = []
    for player in [*PLAYERS, "eve"]:
        caller = portal.with_token(player)
        view = caller.call("GetTable", tableId=table.id)["table"]
        assert without(view, "you", "labels") == without(public, "you", "labels")
        assert caller.call("ListEvents", tableId=table.id)["events"] == events
        you = view.get("you", {"hand": []})
        assert cards_in(you) == set(you["hand"])
        hands += you["hand"]
    assert len(set(hands) | played) == len(hands) + len(played) == (52 if game == KING else 48)


def test_a_refusal_is_the_same_wherever_the_card_is(portal):
    table = sasakki_lead(portal)
    details = set()
    for card in ["KC", "8D", "10D"]:
        with refused("CARD_NOT_IN_HAND") as caught:
            table.play(0, card)
        details.add(str(caught.value).replace(card, "the card"))
    assert len(details) == 1


def test_only_an_api_key_sees_labels(portal):
    labels = {"stake": "5 ₺", "round/1": "", "<b>": '"\\'}
    table = new_table(portal, labels=labels)
    ann = portal.with_token("ann")
    assert table.view()["labels"] == table.view(0)["labels"] == labels
    with table.watch() as by_key, ann.watch(table.id) as by_token:
        assert ann.call("Deal", tableId=table.id)["table"]["labels"] == {}
        assert by_key.first["table"]["labels"] == by_key.next()["table"]["labels"] == labels
        assert by_token.first["table"]["labels"] == by_token.next()["table"]["labels"] == {}
    assert ann.call("GetTable", tableId=table.id)["table"]["labels"] == {}


def test_at_a_managed_table_players_only_play(portal):
    table = new_table(portal, seats=PLAYERS[:2], managed=True, visibility="VISIBILITY_PUBLIC")
    ann = portal.with_token("ann")
    with refused("PORTAL_ONLY"):
        portal.with_token("cem").call("JoinTable", tableId=table.id)
    with refused("PORTAL_ONLY"):
        ann.call("JoinTable", tableId=table.id, bot="BOT_STEADY")
    with refused("PORTAL_ONLY"):
        ann.call("LeaveTable", tableId=table.id)

    table.call(1, "LeaveTable")
    for player in PLAYERS[1:3]:
        portal.acting_as(player).call("JoinTable", tableId=table.id)
    table.call(None, "JoinTable", bot="BOT_STEADY")
    with refused("PORTAL_ONLY"):
        ann.call("Deal", tableId=table.id)

    table.deal(firstSeat=0)
    with refused("PORTAL_ONLY"):
        ann.call("SuggestMove", tableId=table.id)
    assert table.call(0, "SuggestMove")["move"]["kind"] == "MOVE_KIND_DECLARE_CONTRACT"
    ann.call("DeclareContract", tableId=table.id, contract="CONTRACT_NO_TRICKS")
    assert ann.call("LeaveTable", tableId=table.id)["table"]["seats"][0]["left"]
