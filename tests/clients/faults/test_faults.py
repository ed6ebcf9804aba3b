"""Killed replicas, lost replies and silent connections."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from cardtable_client import Actor, Contract, Move, MoveKind
from tests.clients.kit import ANN_AND_BOTS, create, fails, versions
from tests.support.errors import refused
from tests.support.ports import free_port
from tests.support.processes import require_program
from tests.support.replica import Endpoint
from tests.support.waiting import PATIENCE, wait_until

BALANCER = """
defaults
    mode tcp
    timeout connect 5s
    timeout client 60s
    timeout server 60s
listen http
    bind 127.0.0.1:{front.http_port}
    server first 127.0.0.1:{first.http_port} check inter 100ms fall 1
    server spare 127.0.0.1:{spare.http_port} backup
listen grpc
    bind 127.0.0.1:{front.grpc_port}
    server first 127.0.0.1:{first.grpc_port} check inter 100ms fall 1
    server spare 127.0.0.1:{spare.grpc_port} backup
"""


def test_a_match_is_finished_when_its_replica_is_killed(kit, servers, shared_redis, tmp_path):
    haproxy = require_program("haproxy")
    victim = servers.replica(shared_redis)
    front = servers.add(Endpoint(free_port(), free_port()))
    config = tmp_path / "haproxy.cfg"
    config.write_text(BALANCER.format(front=front, first=victim, spare=kit.home))
    servers.process([haproxy, "-db", "-f", config])
    wait_until(front.is_ready)

    portal = kit.portal(front)
    created = create(portal, seats=ANN_AND_BOTS, deal_count=2, timing={"auto_deal": 0})
    session, states = kit.follow(kit.player(lambda: portal.issue_token("ann"), front), created)
    events, moves = [], 0
    for update in session:
        assert not update.reset
        events += update.events
        if update.table.you.legal_moves:
            if (moves := moves + 1) == 2:
                victim.kill()
            session.move(update.table, update.table.you.legal_moves[0])

    assert len(update.table.deal_results) == 2
    assert events == list(portal.list_events(created, after_version=created.version))
    assert sum(event.moved.actor == Actor.ACTOR_PLAYER for event in events) == moves
    assert ("reconnecting", "UNREACHABLE") in states


def test_a_silent_connection_is_replaced(kit, servers):
    portal, proxy = kit.portal(), servers.proxy(kit.port(kit.home))
    table = create(portal)
    session, states = kit.follow(kit.portal(proxy), table, silence=1)
    next(session)
    proxy.stall()
    dealt = portal.deal(table)
    wait_until(lambda: ("reconnecting", "UNREACHABLE") in states)
    proxy.mend()
    assert next(session).events == dealt.events


def test_a_reconnection_with_no_news_gives_no_update(kit, servers):
    portal, proxy = kit.portal(), servers.proxy(kit.port(kit.home))
    table = create(portal)
    session, states = kit.follow(kit.portal(proxy), table)
    next(session)
    with ThreadPoolExecutor() as pool:
        update = pool.submit(next, session)
        proxy.cut()
        wait_until(lambda: session.state == "reconnecting")
        proxy.mend()
        wait_until(lambda: session.state == "live")
        dealt = portal.deal(table)
        assert update.result().events == dealt.events
    assert [state for state, _ in states] == ["live", "reconnecting", "live"]


def test_a_move_whose_answer_is_lost_is_made_once(kit, servers):
    """Also the last of a match, after which a session can answer nothing."""
    portal, proxy = kit.portal(), servers.proxy(kit.port(kit.home))
    table = portal.deal(create(portal, seats=ANN_AND_BOTS, deal_count=1), first_seat=0).table
    session, _ = kit.follow(kit.player(kit.token("ann"), proxy), table)
    no_tricks = Move(kind=MoveKind.MOVE_KIND_DECLARE_CONTRACT, contract=Contract.CONTRACT_NO_TRICKS)
    events, lost = [], []
    for update in session:
        events += update.events
        you = update.table.you
        declaring = no_tricks in you.legal_moves
        if you.legal_moves and (declaring or len(you.hand) == 1):
            # A WebSocket's frames are masked, so there the next one must do.
            lost.append(proxy.drop_reply(b"" if kit.kind == "typescript" else b"lose-"))
        if you.legal_moves:
            name = f"lose-{len(lost)}" if declaring or len(you.hand) == 1 else None
            move = no_tricks if declaring else you.legal_moves[0]
            session.move(update.table, move, request_id=name)
    assert [dropped.is_set() for dropped in lost] == [True, True]
    assert versions(events) == list(range(table.version + 1, update.table.version + 1))
    assert sum(event.moved.actor == Actor.ACTOR_PLAYER for event in events) == 14


def test_a_call_whose_reply_is_lost_is_made_once(kit, servers, new_tenant):
    proxy = servers.proxy(kit.port(kit.home))
    portal = kit.portal(proxy, new_tenant())
    assert list(portal.list_tables()) == []
    dropped = proxy.drop_reply(b"lose-this")
    table = create(portal, labels={"note": "lose-this"})
    assert dropped.wait(PATIENCE)
    assert [listed.id for listed in portal.list_tables()] == [table.id]

    portal.close_table(table)
    dropped = proxy.drop_reply(table.id.encode())
    portal.delete_table(table)
    assert dropped.wait(PATIENCE)
    assert list(portal.list_tables()) == []


def test_a_move_that_timed_out_can_be_repeated_with_its_request_id(kit, servers):
    portal, proxy = kit.portal(), servers.proxy(kit.port(kit.home))
    ann = portal.act_as("ann")
    table = ann.get_table(portal.deal(create(portal), first_seat=0).table)
    proxy.stall()
    with fails("UNREACHABLE") as caught:
        kit.player(kit.token("ann"), proxy, timeout=0.3).move(table, table.you.legal_moves[0])
    proxy.mend()
    for _ in range(2):
        made = ann.move(table, table.you.legal_moves[0], request_id=caught.value.request_id)
        assert made.table.turn_number == table.turn_number + 1


@pytest.fixture(scope="session")
def cut_off(session_servers, shared_redis):
    """A replica, and the proxy through which it reaches Redis."""
    to_redis = session_servers.proxy(shared_redis)
    return session_servers.replica(to_redis), to_redis


def test_play_goes_on_after_redis_was_down(kit, cut_off):
    replica, to_redis = cut_off
    portal = kit.portal()
    table = portal.deal(create(portal), first_seat=0).table
    session, _ = kit.follow(kit.player(kit.token("ann"), replica), table)
    view = next(session).table
    to_redis.cut()
    with ThreadPoolExecutor() as pool:
        moving = pool.submit(session.move, view, view.you.legal_moves[0])
        reading = pool.submit(kit.portal(replica).get_table, table)
        with refused("STORE_UNAVAILABLE"):
            replica.caller().call("GetTable", tableId=table.id)
        to_redis.mend()
        moving.result()
        assert reading.result().id == table.id
    assert versions(next(session).events) == [table.version + 1]


def test_a_server_that_is_not_there(kit):
    nowhere = SimpleNamespace(port=free_port())
    portal = kit.portal(nowhere, timeout=0.2)
    with fails("UNREACHABLE") as caught:
        portal.get_table("any")
    assert f"127.0.0.1:{nowhere.port}" in caught.value.message
    with fails("UNREACHABLE"):
        next(kit.follow(portal, "any")[0])
