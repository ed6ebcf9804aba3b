"""Replays, one deal's events and labels, through each client and so over both transports."""

import pytest

from cardtable_client import Bot, Game, Portal
from tests.clients.kit import create, fails
from tests.support.replica import api_key
from tests.support.tables import new_table
from tests.upgrades import release

BOTS = 4 * [{"bot": Bot.BOT_RANDOM}]


@pytest.mark.parametrize("game", [Game.GAME_KING, Game.GAME_SASAKKI])
def test_a_deals_events_and_its_replay(kit, game):
    portal = kit.portal()
    table = create(portal, game, BOTS, {"auto_deal": 0}, deal_count=3)
    *_, last = kit.follow(portal, table)[0]
    whole = list(portal.list_events(table))
    events = list(portal.list_events(table, deal_number=2, page_size=20))
    assert (events[0].dealt.deal_number, events[-1].deal_finished.result.deal_number) == (2, 2)
    assert events == whole[events[0].version - 1 : events[-1].version]
    assert list(portal.list_events(table, deal_number=4)) == []

    replay = portal.get_replay(table, 2)
    assert replay.hands == events[-1].deal_finished.proof.hands
    assert replay.result == last.table.deal_results[1]
    assert [step.moved for step in replay.steps] == [e.moved for e in events if e.HasField("moved")]
    for number in (0, -1, 4):
        with fails("INVALID_REQUEST") as caught:
            portal.get_replay(table, number)
        assert caught.value.metadata["field"] == "dealNumber"
    with fails("TABLE_NOT_FOUND"):
        kit.player(kit.token("eve")).get_replay(table, 2)


def test_a_replay_has_the_strong_bots_suggestions(kit):
    portal = kit.portal()
    seats = [{"bot": Bot.BOT_STRONG}, *3 * [{"bot": Bot.BOT_RANDOM}]]
    table = create(portal, Game.GAME_SASAKKI, seats, {"auto_deal": 0}, deal_count=2)
    list(kit.follow(portal, table)[0])
    steps = [step for deal in (1, 2) for step in portal.get_replay(table, deal).steps]
    assert any(step.HasField("suggestion") for step in steps)
    plain = [portal.get_replay(table, deal, without_suggestions=True) for deal in (1, 2)]
    assert not any(step.HasField("suggestion") for deal in plain for step in deal.steps)


def test_tables_by_label(kit, new_tenant):
    portal = kit.portal(tenant=new_tenant())
    table = create(portal, labels={"sipariş": "a=b & c+d"})
    create(portal, labels={"sipariş": "a"})
    assert [found.id for found in portal.list_tables(label="sipariş=a=b & c+d")] == [table.id]


def test_a_filter_that_a_released_server_skips_gives_no_wrong_answer(servers):
    old = release.replica(servers, servers.redis())
    with Portal(f"http://{old.grpc_address}", api_key()) as portal:
        table = create(portal, labels={"league": "silver"})
        for found in (
            portal.list_tables(label="league=gold"),
            portal.list_events(table, deal_number=1),
        ):
            with fails("INVALID_REQUEST") as caught:
                next(found)
            assert "upgrade it" in caught.value.message


@pytest.mark.parametrize(
    "rest", ["x/replay", "1.5/replay", "9" * 30 + "/replay", "1/replay?dealNumber=2"]
)
def test_a_deal_number_in_a_path_is_read_as_a_number(replicas, rest):
    portal = replicas[0].caller()
    path = f"/v1/tables/{new_table(portal).id}/deals/{rest}"
    problem = replicas[0].http.get(path, headers=portal.headers).json()
    assert (problem["reason"], problem["metadata"]) == ("INVALID_REQUEST", {"field": "dealNumber"})
