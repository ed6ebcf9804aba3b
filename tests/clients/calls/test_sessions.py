"""Following a table and playing at it, when nothing goes wrong."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from cardtable_client import Game, Hand, Move, MoveKind
from tests.clients.kit import ANN_AND_BOTS, create, fails, versions
from tests.support.tables import SASAKKI, stack
from tests.support.waiting import wait_until


def test_a_match_is_played_and_the_session_ends_with_it(kit):
    created = create(kit.portal(), seats=ANN_AND_BOTS, deal_count=1, timing={"auto_deal": 0})
    session, states = kit.follow(kit.player(kit.token("ann")), created)
    events = []
    for update in session:
        table = update.table
        events += update.events
        if table.you.legal_moves:
            last = table, table.you.legal_moves[0]
            session.move(*last)
    assert versions(events) == list(range(created.version + 1, table.version + 1))
    assert events[-1].HasField("table_ended")
    assert session.table == table
    wait_until(lambda: states == [("live", None), ("closed", None)])
    with fails("TABLE_ENDED"):
        session.move(*last)


def test_where_a_session_starts(kit):
    portal = kit.portal()
    before = create(portal)
    dealt = portal.deal(before)
    assert next(kit.follow(portal, before.id)[0]).events == []
    assert next(kit.follow(portal, before)[0]).events == dealt.events
    assert next(kit.follow(portal, before.id, cursor=before.cursor)[0]).events == dealt.events


def test_a_cursor_from_another_history_gives_a_reset(kit):
    portal = kit.portal()
    table, other = create(portal), create(portal)
    session, _ = kit.follow(portal, table.id, cursor=other.cursor)
    first = next(session)
    assert (first.reset, first.events, first.table.id) == (True, [], table.id)
    dealt = portal.deal(table)
    second = next(session)
    assert (second.reset, second.events) == (False, dealt.events)


def test_a_slow_reader_gets_the_latest_table_and_every_event(kit):
    portal = kit.portal()
    table = create(portal)
    session, _ = kit.follow(portal, table)
    next(session)
    for turn in range(6):
        latest = portal.act_as("ann").set_autopilot(table, turn % 2 == 0).table
    wait_until(lambda: session.table.version == latest.version)
    update = next(session)
    assert update.table.version == latest.version
    assert versions(update.events) == list(range(table.version + 1, latest.version + 1))


def test_a_held_move_waits_and_does_not_block_an_interrupt(kit):
    portal = kit.portal()
    table = create(portal, Game.GAME_SASAKKI, timing={"interrupt_window": 10})
    hands = [Hand(**hand) for hand in stack(SASAKKI, "8S", "8C 8D", "8H")]
    portal.deal(table, hands=hands, first_seat=0)
    ann = portal.act_as("ann")
    ann.move(ann.get_table(table), Move(kind=MoveKind.MOVE_KIND_PLAY, cards=["8S"]))
    session, _ = kit.follow(portal.act_as("bob"), table.id)
    view = next(session).table
    with ThreadPoolExecutor() as pool:
        held = pool.submit(session.move, view, Move(kind=MoveKind.MOVE_KIND_PASS))
        session.move(view, Move(kind=MoveKind.MOVE_KIND_INTERRUPT, cards=["8C", "8D"]))
        with fails("STALE_TURN"):
            held.result()
    assert sorted(session.table.sasakki.pile.cards) == ["8C", "8D"]


def test_closing_ends_the_loop_and_fails_later_moves(kit):
    portal = kit.portal()
    table = portal.deal(create(portal), first_seat=0).table
    session, states = kit.follow(portal.act_as("ann"), table)
    view = next(session).table
    assert abs(session.server_now() - datetime.now(UTC)) < timedelta(seconds=30)
    with ThreadPoolExecutor() as pool:
        rest = pool.submit(list, session)
        session.close()
        assert rest.result() == []
    with fails("CLOSED"):
        session.move(view, view.you.legal_moves[0])
    wait_until(lambda: states == [("live", None), ("closed", None)])


def test_an_error_that_no_retry_can_cure_ends_the_session(kit):
    table = create(kit.portal())
    for token, reason in [(kit.token("eve"), "TABLE_NOT_FOUND"), ("wrong", "BAD_CREDENTIAL")]:
        session, states = kit.follow(kit.player(token), table)
        with fails(reason):
            next(session)
        wait_until(lambda states=states, reason=reason: states == [("closed", reason)])
