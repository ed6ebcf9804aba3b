"""Every call of every client, against real replicas."""

from datetime import timedelta

import pytest

from cardtable_client import Bot, EndReason, Game, Hand, Move, MoveKind, TableStatus, Visibility
from tests.clients.kit import PEOPLE, create, fails, versions
from tests.support.replica import api_key
from tests.support.tables import PLAYERS, SASAKKI, stack


def stacked(*hands):
    return [Hand(**hand) for hand in stack(SASAKKI, *hands)]


def legal(player, table, kind):
    view = player.get_table(table)
    return view, next(move for move in view.you.legal_moves if move.kind == kind)


def test_a_table_from_creation_to_deletion(kit):
    portal = kit.portal()
    table = create(portal, seats=[], visibility=Visibility.VISIBILITY_UNLISTED, labels={"a": "b"})
    assert dict(table.labels) == {"a": "b"}
    assert table.timing.HasField("bot_delay")
    assert table.timing.bot_delay.ToTimedelta() == timedelta(0)

    token = portal.issue_token("ann", display_name="Şule 🂡", ttl=timedelta(minutes=5))
    ann, bob = kit.player(token), portal.act_as("bob")
    joined = ann.join_table(table.id, seat=2)
    assert joined.table.seats[2].display_name == "Şule 🂡"
    assert [event.player_joined.player_id for event in joined.events] == ["ann"]
    assert bob.join_table(table).table.you.seat == 0
    assert not bob.leave_table(table).table.seats[0].player_id
    ann.add_bot(table, Bot.BOT_RANDOM, seat=3)
    portal.add_bot(table, Bot.BOT_STEADY)
    table = portal.add_bot(table, Bot.BOT_STEADY).table

    dealt = portal.deal(table, entropy="salt", first_seat=2)
    assert dealt.events[0].dealt.entropy == "salt"
    assert not dealt.table.HasField("you")
    assert ann.suggest_move(table) in ann.get_table(table).you.legal_moves
    assert ann.set_autopilot(table, False).table.status == TableStatus.TABLE_STATUS_PLAYING

    ended = portal.close_table(table).table
    assert ended.result.end_reason == EndReason.END_REASON_CLOSED
    assert versions(ann.list_events(table, page_size=2)) == list(range(1, ended.version + 1))
    assert versions(ann.list_events(table, after_version=ended.version - 1)) == [ended.version]
    portal.delete_table(table)
    with fails("TABLE_NOT_FOUND"):
        portal.delete_table(table)


def test_lists_are_filtered_and_paged(kit, new_tenant):
    portal = kit.portal(tenant=new_tenant())
    kings = [create(portal).id for _ in range(5)]
    other = create(portal, Game.GAME_SASAKKI, seats=[{"player_id": "a&b=c d+"}])
    listed = portal.list_tables(game=Game.GAME_KING, page_size=2)
    assert sorted(table.id for table in listed) == sorted(kings)
    assert [table.id for table in portal.list_tables(player_id="a&b=c d+")] == [other.id]
    portal.close_table(other)
    since = portal.get_table(kings[0]).create_time
    assert [table.id for table in portal.list_tables(ended_after=since)] == [other.id]


def test_quick_join(kit, new_tenant):
    portal = kit.portal(tenant=new_tenant())
    ann, bob = (portal.act_as(name).quick_join(game=Game.GAME_KING, pool="p") for name in "ab")
    assert ann.table.id == bob.table.id


def test_a_join_code_a_rematch_and_a_stake(kit, new_tenant):
    portal = kit.portal(tenant=new_tenant())
    ann = portal.act_as("ann")
    old = portal.create_table(game=Game.GAME_KING, with_join_code=True).table
    assert ann.join_by_code(old.join_code.lower(), display_name="Ann").table.id == old.id
    portal.close_table(old)
    new = ann.rematch(old).table
    assert (new.previous_table_id, portal.rematch(old.id).table.id) == (old.id, new.id)
    staked = ann.quick_join(game=Game.GAME_KING, deal_count=4, labels={"stake": "5"}).table
    assert (staked.deal_count, dict(staked.labels)) == (4, {"stake": "5"})


def test_a_move_is_pinned_to_the_turn_that_it_was_taken_from(kit):
    portal = kit.portal()
    ready = create(portal)
    portal.deal(ready, first_seat=0)
    with fails("STALE_TURN"):
        portal.deal(ready)
    ann = portal.act_as("ann")
    table = ann.get_table(ready)
    trump = table.you.legal_moves[-1]
    assert ann.move(table, trump).table.king.trump_suit == trump.trump_suit != 0
    with fails("STALE_TURN"):
        ann.move(table, ann.get_table(table).you.legal_moves[0])


@pytest.mark.parametrize("way", ["call", "session"])
def test_a_move_out_of_turn_outlives_a_pass(kit, way):
    portal = kit.portal()
    table = create(portal, Game.GAME_SASAKKI)
    portal.deal(table, hands=stacked("8S 10H", "8H", "", "8C 8D"), first_seat=0)
    ann, bob, _, dua = map(portal.act_as, PLAYERS)

    def move(player, table, move):
        (kit.follow(player, table)[0] if way == "session" else player).move(table, move)

    move(ann, *legal(ann, table, MoveKind.MOVE_KIND_REVEAL))
    move(ann, ann.get_table(table), Move(kind=MoveKind.MOVE_KIND_PLAY, cards=["8S"]))
    interrupt = legal(dua, table, MoveKind.MOVE_KIND_INTERRUPT)
    passing = legal(bob, table, MoveKind.MOVE_KIND_PASS)
    move(bob, *passing)
    move(dua, *interrupt)
    assert portal.get_table(table).sasakki.pile.seat == 3
    with fails("STALE_TURN"):
        move(bob, *passing)
    interrupt[0].deal_number += 1
    with fails("STALE_TURN"):
        move(dua, *interrupt)


def test_a_refusal_has_its_reason_message_and_metadata(kit):
    with fails("INVALID_REQUEST") as caught:
        create(kit.portal(), deal_count=99)
    assert caught.value.metadata["field"] == "dealCount"
    assert "20" in caught.value.message
    with fails("PORTAL_ONLY"):
        kit.player(kit.token("ann")).create_table(game=Game.GAME_KING, seats=PEOPLE)
    with fails("REQUEST_TOO_LARGE"):
        create(kit.portal(), labels={"a": "x" * 70_000})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("seats", [{"player": "ann"}]),
        ("seats", ["ann"]),
        ("timing", {"bot_delay": 500}),
        ("timing", {"delay": timedelta(0)}),
    ],
)
def test_a_mistake_in_a_request_is_named_and_never_dropped(kit, name, value):
    with fails("INVALID_REQUEST") as caught:
        kit.portal().create_table(game=Game.GAME_KING, **{name: value})
    assert caught.value.metadata["field"].startswith(name)


def test_a_given_request_id_is_applied_once(kit):
    portal = kit.portal()
    first, again = (create(portal, request_id=f"once-{kit.kind}") for _ in range(2))
    assert first.id == again.id
    assert create(portal).id != create(portal).id


@pytest.mark.parametrize("table_id", ["", "..", "../tokens", "a?b#c", "masa ş"])
def test_a_strange_table_id_reaches_no_other_route(kit, table_id):
    with pytest.raises(Exception, match=r"TABLE_NOT_FOUND|INVALID_REQUEST"):
        kit.portal().get_table(table_id)


@pytest.mark.parametrize("player_id", ["", " ann", "ann ", "a\nb", "şule"])
def test_a_player_id_that_a_header_would_change_is_refused(kit, player_id):
    with fails("INVALID_REQUEST"):
        kit.portal().act_as(player_id)


@pytest.mark.parametrize("server", ["localhost:1", "", "ftp://localhost", "http://u:secret@[::1]"])
def test_a_bad_address_is_refused_at_once(kit, server):
    with fails("INVALID_REQUEST") as caught:
        kit.library.Portal(server, api_key())
    assert caught.value.metadata == {"field": "server"}
    assert "secret" not in str(caught.value)


def test_credentials_stay_out_of_reprs_and_errors(kit):
    portal, token = kit.portal(), kit.token("ann")
    ann = kit.player(token)
    session, _ = kit.follow(ann, create(portal))
    next(session)
    for shown in map(repr, (portal, portal.act_as("ann"), ann, session)):
        assert api_key() not in shown
        assert token not in shown
    for bad in ("secret\nline", "secret-ş", "secret-but-wrong"):
        with fails("BAD_CREDENTIAL") as caught:
            kit.player(bad).get_table("any")
        assert "secret" not in repr(caught.value)
