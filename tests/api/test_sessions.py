"""Live sessions: the same over a WebSocket, in binary or in JSON, and over gRPC."""

from contextlib import ExitStack

import pytest

from cardtable.store.keys import table_keys
from tests.api import raw
from tests.api.connect import portal_over
from tests.api.sessions import TRANSPORTS, GrpcSession
from tests.support.errors import refused
from tests.support.positions import LONG, king_lead, sasakki_lead, without
from tests.support.replica import api_key
from tests.support.tables import KING, PLAYERS, kinds, new_table


def token(portal, player, **fields):
    return portal.with_token(player, **fields).credential


def test_four_sessions_on_two_replicas_play_a_match(replicas, rest, transport):
    table = new_table(rest, KING, dealCount=1)
    version = table.deal()["table"]["version"]
    with ExitStack() as stack:
        sessions = [stack.enter_context(transport(replicas[seat % 2])) for seat in range(4)]
        for session, player in zip(sessions, PLAYERS, strict=True):
            session.start(table, token(rest, player))
        while "result" not in sessions[0].table:
            mover = sessions[sessions[0].table["toAct"]]
            turn = mover.table["turnNumber"]
            move = mover.table["you"]["legalMoves"][0]
            mover.send(move={"move": move, "requestId": f"m{turn}", "turnNumber": turn})
            update = mover.answer(f"m{turn}")
            assert update["events"][0]["moved"]["move"] == move
            for session in sessions:
                session.until_version(update["table"]["version"])
        for seat, session in enumerate(sessions):
            assert session.next() is None
            assert session.versions == list(range(version + 1, table.view()["version"] + 1))
            assert {update["table"]["you"]["seat"] for update in session.updates} == {seat}


def test_a_refused_move_is_answered_and_the_session_goes_on(replica, rest, transport):
    table = king_lead(rest)
    with transport(replica) as session:
        session.start(table, api_key(), playerId="ann")
        for name, kind, cards, fields, reason in [
            ("a", "PLAY", "3C", {}, "CARD_NOT_IN_HAND"),
            ("b", "PLAY", "joker", {}, "INVALID_CARD"),
            ("d", "PLAY", "2C", {"turnNumber": 99}, "STALE_TURN"),
        ]:
            session.move(name, kind, cards, **fields)
            assert session.answer(name) == reason
        session.send(move={"move": {}, "requestId": "no kind"})
        assert session.answer("no kind") == "INVALID_REQUEST"
        session.move("e", "PLAY", "2C")
        assert kinds(session.answer("e")["events"]) == ["moved"]


def test_a_session_resumes_and_a_repeated_move_is_made_once(replicas, rest, transport):
    table, ann = king_lead(rest), token(rest, "ann")
    with transport(replicas[0]) as first:
        before = first.start(table, ann)["table"]
        first.move("once", "PLAY", "2C")
        first.answer("once")
    with transport(replicas[1]) as second:
        assert kinds(second.start(table, ann, cursor=before["cursor"])["events"]) == ["moved"]
        second.move("once", "PLAY", "2C")
        assert second.answer("once")["table"]["version"] == before["version"] + 1
        assert second.versions == [before["version"] + 1]


def test_a_held_move_does_not_block_the_messages_behind_it(replica, rest, transport):
    table = sasakki_lead(rest, timing={"revealWindow": "0s", "interruptWindow": LONG})
    table.play(0, "8C")
    with transport(replica) as session:
        session.start(table, token(rest, "bob"))
        session.move("held", "PLAY", "9C")
        session.move("behind", "REVEAL")
        assert session.answer("behind") == "CANNOT_REVEAL"
        table.call(2, "Interrupt", cards=["8D", "8H"])
        assert session.answer("held") == "STALE_TURN"


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ({"start": {"tableId": "x"}}, "BAD_CREDENTIAL"),
        ({"start": {"tableId": "x", "credential": "wrong"}}, "BAD_CREDENTIAL"),
        ({"start": {"tableId": "x", "credential": api_key()}}, "TABLE_NOT_FOUND"),
        ({"move": {}}, "INVALID_REQUEST"),
        (b"\xff\xff", "INVALID_REQUEST"),
        ({"start": {"tableId": "x" * 65_536}}, "REQUEST_TOO_LARGE"),
    ],
    ids=["no credential", "wrong credential", "no table", "no start", "garbage", "too large"],
)
def test_a_bad_first_message_ends_the_session(replica, transport, first, reason):
    with transport(replica) as session:
        if isinstance(first, bytes):
            session.send_bytes(first)
        else:
            session.send(**first)
        with refused(reason):
            session.next()


@pytest.mark.parametrize(
    ("mistake", "reason", "advice"),
    [
        ({"credential": ""}, "BAD_CREDENTIAL", "send it in start.credential"),
        ({"credential": f"Bearer {api_key()}"}, "BAD_CREDENTIAL", 'credential without "Bearer"'),
        ({"playerId": "x" * 129}, "INVALID_REQUEST", "start.playerId"),
        ({"tableId": ""}, "TABLE_NOT_FOUND", "start.tableId is not set"),
    ],
)
def test_a_mistake_in_start_is_named_by_its_field(replica, transport, mistake, reason, advice):
    with transport(replica) as session:
        session.send(start={"tableId": "x", "credential": api_key(), **mistake})
        with refused(reason) as caught:
            session.next()
    assert advice in caught.value.detail
    assert api_key() not in caught.value.detail


@pytest.mark.parametrize("form", ["", "Bearer {}"])
def test_a_mistake_in_a_renewal_is_named_by_its_field(replica, rest, transport, form):
    ann = token(rest, "ann")
    with transport(replica) as session:
        session.start(king_lead(rest), ann)
        session.send(renewal={"token": form.format(ann)})
        with refused("BAD_CREDENTIAL") as caught:
            session.until_end()
    assert "renewal.token" in caught.value.detail


def test_a_renewal_for_another_player_ends_the_session(replica, rest, transport):
    with transport(replica) as session:
        session.start(king_lead(rest), token(rest, "ann"))
        session.send(renewal={"token": token(rest, "bob")})
        with refused("BAD_CREDENTIAL"):
            session.until_end()


def test_deadlines_heartbeats_and_renewal(replica, rest):
    """These all take real seconds, so they wait together."""
    table = king_lead(rest)
    with ExitStack() as stack:
        mute, quiet, expiring, renewed = (
            [stack.enter_context(transport(replica)) for transport in TRANSPORTS.values()]
            for _ in range(4)
        )
        events = stack.enter_context(
            replica.http.stream("GET", f"/v1/tables/{table.id}/watch", headers=rest.headers)
        )
        over_connect = stack.enter_context(portal_over(replica, "connect").watch(table.id))
        for session in quiet:
            session.start(table, api_key())
        for session in renewed:
            session.start(table, token(rest, "ann", ttl="4s"))
            session.send(renewal={"token": token(rest, "ann")})
        for session in expiring:
            session.start(table, token(rest, "ann", ttl="4s"))
        for session in expiring:
            with refused("TOKEN_EXPIRED"):
                session.until_end()
        for session in mute:
            with refused("INVALID_REQUEST"):
                session.next()
        for session in quiet:
            assert "serverTime" in session.next(heartbeats=True)["heartbeat"]
        assert any(line.startswith(":") for line in events.iter_lines())
        repeated = over_connect.next()
        assert (repeated["events"], repeated["reset"]) == ([], False)
        assert without(repeated["table"]) == without(over_connect.first["table"])
        for session in renewed:
            session.move("late", "PLAY", "2C")
            assert session.answer("late")["table"]["toAct"] == 1


def test_a_reader_that_stalls_gets_fewer_larger_updates_and_misses_nothing(
    replica, rest, transport
):
    table = raw.bulky_table(rest)
    with transport(replica) as session:
        first = session.start(table, api_key())["table"]["version"]
        last = raw.churn(table)
        session.until_version(last)
    assert session.versions == list(range(first + 1, last + 1))
    assert len(session.updates) < (last - first) / 2


def test_undone_events_that_were_waiting_for_a_reader_become_a_reset(
    replica, shared_redis, rest, transport
):
    table, client = raw.bulky_table(rest), shared_redis.client
    keys = table_keys(table.id)
    with transport(replica) as session, table.watch() as prompt:
        session.start(table, api_key())
        kept = raw.churn(table)
        backup = {key: client.dump(key) for key in (keys.table, keys.log)}
        prompt.until_version(raw.churn(table, 2))
        for key, value in backup.items():
            client.restore(key, 0, value, replace=True)
        view = table.call(1, "SetAutopilot", enabled=True)["table"]
        prompt.until(lambda seen: seen["cursor"] == view["cursor"])
        session.until_version(view["version"])
    *before, last = session.updates
    assert before[-1]["table"]["version"] < kept
    assert not any(update["reset"] for update in before)
    assert (last["reset"], last["events"], last["table"]["cursor"]) == (True, [], view["cursor"])


def test_a_stopping_replica_ends_its_sessions_and_streams(servers, shared_redis, rest):
    replica, table = servers.replica(shared_redis), king_lead(rest)
    with ExitStack() as stack:
        sessions = {name: stack.enter_context(kind(replica)) for name, kind in TRANSPORTS.items()}
        for session in sessions.values():
            session.start(table, api_key())
        watches = [
            stack.enter_context(portal_over(replica, form).watch(table.id))
            for form in ("connect", "grpc-web")
        ]
        assert replica.stop() == 0
        for session in [*sessions.values(), *watches]:
            with refused("SHUTTING_DOWN"):
                session.until_end()
    assert sessions["websocket"].close_frame == (1012, "SHUTTING_DOWN")
    assert "Traceback" not in replica.logs()


def test_grpc_takes_the_credential_from_metadata_and_outlives_a_half_close(replica, rest):
    table = king_lead(rest)
    with GrpcSession(replica, list(table.caller(0).headers.items())) as session:
        assert session.start(table, "")["table"]["you"]["seat"] == 0
        session.move("last words", "PLAY", "2C")
        session.half_close()
        session.answer("last words")
        session.until_version(table.play(1, "3C")["table"]["version"])


def test_grpc_refuses_a_wrong_credential_in_metadata(replica):
    with (
        GrpcSession(replica, [("authorization", "Bearer no")]) as session,
        refused("BAD_CREDENTIAL"),
    ):
        session.next()


def test_a_move_pinned_both_ways_can_be_repeated_as_a_call(replicas):
    table = new_table(replicas[0].caller(), "GAME_SASAKKI")
    table.deal("5C", firstSeat=0)
    with GrpcSession(replicas[0], [("authorization", f"Bearer {api_key()}")]) as session:
        assert session.start(table, "", playerId="ann")["table"]["you"]["seat"] == 0
        session.move("r", "PLAY", "5C", turnNumber=1, dealNumber=1)
        events = session.answer("r")["events"]
    assert table.play(0, "5C", turnNumber=1, requestId="r")["events"] == events
