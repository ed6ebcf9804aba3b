"""The Go and Java clients against a real replica. They share a file so that each is built once."""

import re
import tomllib
from contextlib import contextmanager
from xml.etree import ElementTree

import grpc
import pytest

from cardtable_client._changes import rebuilt
from cardtable_client.gen.move_pb2 import Move, MoveKind
from cardtable_client.gen.session_pb2 import SessionResponse
from cardtable_client.gen.table_pb2 import Game, Table
from tests.clients.kit import ROOT, run, versions
from tests.clients.languages import toolchains
from tests.clients.languages.probes import Probe, ProbeError, started
from tests.clients.languages.relay import Relay
from tests.support.processes import require_program
from tests.support.replica import api_key
from tests.support.tables import GAMES, new_table
from tests.support.waiting import wait_until

MOVES = ("DeclareContract", "Play")


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    return toolchains.build_go(tmp_path_factory.mktemp("go"))


@pytest.fixture(scope="module", params=["go", "java", "java-lite"])
def build(request, tmp_path_factory):
    """Building also runs go vet, or javac's lint."""
    if request.param == "go":
        return request.getfixturevalue("go")
    return toolchains.build_java(tmp_path_factory.mktemp("java"), lite=request.param == "java-lite")


@pytest.fixture(scope="module")
def process(build):
    with started(build.probe) as running:
        yield running


@pytest.fixture
def portal(replicas):
    return replicas[0].caller("grpc")


@pytest.fixture
def relay(servers, replicas):
    return servers.add(Relay(replicas[0]))


@pytest.fixture
def probe(process, relay):
    return Probe(process, f"http://127.0.0.1:{relay.port}", (api_key(),))


@contextmanager
def fails(reason, field=""):
    with pytest.raises(ProbeError) as caught:
        yield caught
    assert (caught.value.reason, caught.value.field) == (reason, field)


@pytest.mark.slow
def test_go_is_formatted():
    assert run(require_program("gofmt"), "-d", *toolchains.go_sources()) == ""


@pytest.mark.slow
def test_java_has_googles_style():
    sources = [path for path in toolchains.java_sources() if path.parent.name != "gen"]
    options = {"JAVA_ARGS": " ".join(toolchains.QUICK_JVM)}
    report = run(require_program("checkstyle"), "-c", "/google_checks.xml", *sources, env=options)
    assert report.splitlines() == ["Starting audit...", "Audit done."]


def test_the_java_client_has_the_services_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    poms = [*ROOT.glob("clients/java/pom.xml"), *ROOT.glob("clients/java/*/pom.xml")]
    assert [ElementTree.parse(pom).findtext(".//{*}version") for pom in poms] == 4 * [version]


def test_the_example_plays_a_match_over_a_connection_that_breaks(build, servers, relay, portal):
    proxy = servers.proxy(relay.port)

    def lose_what_follows_the_first_move(message):
        return [] if relay.calls(*MOVES) and len(relay.calls("Session")) == 1 else [message]

    def cut_under_the_first_move(call, context):
        if relay.calls(*MOVES) == [call]:
            proxy.cut()
            proxy.mend()

    relay.in_place_of = lose_what_follows_the_first_move
    relay.before_reply = cut_under_the_first_move
    output = run(*build.example, SERVER=f"http://127.0.0.1:{proxy.port}", API_KEY=api_key())

    table_id = re.search(r"Table (\S+)", output)[1]
    scores = portal.call("GetTable", tableId=table_id)["table"]["result"]["scores"]
    assert re.findall(r"-?\d+", output.partition("Final scores:")[2]) == list(map(str, scores))
    log = portal.call("ListEvents", tableId=table_id, pageSize=1000)["events"]
    moved = [str(event["version"]) for event in log if "moved" in event]
    assert len(moved) > 8
    assert re.findall(r"Event (\d+)", output) == moved

    assert "Trying again after UNREACHABLE" in output
    lost, repeated, *_ = relay.calls(*MOVES)
    assert lost.request.request_id
    assert repeated.request == lost.request
    sessions = relay.calls("Session")
    assert len(sessions) >= 3  # One for each deal, and one in place of the broken one.
    assert any(sent.update.HasField("changes") for call in sessions for sent in call.sent)
    hints = {call.headers["cardtable-table"] for call in sessions + relay.calls(*MOVES)}
    assert hints == {table_id}
    assert len(relay.calls("IssueToken")) == 1


def test_go_speaks_tls_to_an_https_address(go, servers, replicas, tmp_path):
    """Java has no such test, because Debian's Netty is built without the ALPN that HTTP/2 needs."""
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cardtable"
    options += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    run(require_program("openssl"), *options.split(), cwd=tmp_path)
    pair = [(tmp_path / name).read_bytes() for name in ("key.pem", "cert.pem")]
    relay = servers.add(Relay(replicas[0], grpc.ssl_server_credentials([pair])))
    trust = {"SSL_CERT_FILE": str(tmp_path / "cert.pem")}
    server = f"https://127.0.0.1:{relay.port}"
    assert "Final scores:" in run(*go.example, env=trust, SERVER=server, API_KEY=api_key())


def test_a_change_whose_reply_is_lost_is_made_once(probe, relay):
    def lose_the_first_reply(call, context):
        if len(relay.calls(call.rpc)) == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "The balancer lost the reply")

    relay.before_reply = lose_the_first_reply
    table = probe.call("CreateTable", game=Game.GAME_KING).table
    probe.call("CloseTable", table_id=table.id, request_id="mine")
    probe.call("DeleteTable", table_id=table.id)

    first, second = (call.request.request_id for call in relay.calls("CreateTable"))
    assert first == second != ""
    assert [call.request.request_id for call in relay.calls("CloseTable")] == ["mine", "mine"]
    assert len(relay.calls("DeleteTable")) == 2
    with fails("TABLE_NOT_FOUND"):
        probe.call("DeleteTable", table_id=table.id)


def test_a_refusal_has_its_reason_and_is_not_repeated(probe, relay):
    with fails("INVALID_REQUEST", "dealCount") as caught:
        probe.call("CreateTable", game=Game.GAME_KING, deal_count=-1)
    (call,) = relay.calls("CreateTable")
    assert caught.value.request_id == call.request.request_id != ""
    with fails("TABLE_NOT_FOUND"):
        list(probe.follow("no-such-table"))
    with fails("TABLE_NOT_FOUND"):
        probe.call("GetTable", table_id="not fit\nfor a header")


def test_a_server_that_never_answers_is_given_up_on(probe, servers, relay):
    proxy = servers.proxy(relay.port)
    proxy.stall()
    impatient = probe.but(server=f"http://127.0.0.1:{proxy.port}", timeout=200)
    with fails("UNREACHABLE") as caught:
        impatient.call("CreateTable", game=Game.GAME_KING)
    assert caught.value.request_id
    with fails("UNREACHABLE"):
        list(impatient.follow("any"))


def test_what_cannot_be_sent_is_refused_at_once(probe, relay):
    with fails("INVALID_REQUEST", "server"):
        probe.but(server=f"127.0.0.1:{relay.port}").call("ListTables")
    for player in ("", "Rıfkı"):
        with fails("INVALID_REQUEST", "playerId"):
            probe.but(player=player).call("ListTables")
    for secret in ("", "two\nlines"):
        with fails("BAD_CREDENTIAL"):
            probe.but(secrets=(secret,)).call("ListTables")
    assert relay.calls("ListTables") == []
    probe.but(secrets=(f" {api_key()}\r\n",)).call("ListTables", page_size=1)


def test_a_refused_token_is_replaced_once(probe, portal):
    table = new_table(portal)
    table.call(None, "CloseTable")
    token = portal.call("IssueToken", playerId="bob")["token"]
    renewing = probe.but(secrets=("fail", "stale", token))
    assert renewing.call("GetTable", table_id=table.id).table.you.seat == 1
    (update,) = renewing.follow(table.id)
    assert update.table.you.seat == 1
    with fails("BAD_CREDENTIAL"):
        probe.but(secrets=("stale", "stale too", token)).call("GetTable", table_id=table.id)


def test_every_kind_of_move_has_its_call(probe, relay, portal):
    table = Table(id=new_table(portal).id, turn_number=7, deal_number=3)
    for name, kind in MoveKind.items()[1:]:
        rpc = name.removeprefix("MOVE_KIND_").title().replace("_", "")
        move = Move(kind=kind, cards=["4C"], contract="CONTRACT_TRUMP", trump_suit="SUIT_CLUBS")
        with pytest.raises(ProbeError, match=r"STALE_TURN|WRONG_GAME"):
            probe.but(player="ann").move(table, move)
        (call,) = relay.calls(rpc)
        assert call.headers["cardtable-player"] == "ann"
        for name in set(call.request.DESCRIPTOR.fields_by_name) - {"request_id", "table_id"}:
            source = table if name.endswith("_number") else move
            assert getattr(call.request, name) == getattr(source, name), (rpc, name)
    with fails("INVALID_REQUEST", "move"):
        probe.move(table, Move(kind=99))


@pytest.mark.parametrize("game", GAMES)
def test_compact_updates_give_the_tables_that_the_python_client_makes(probe, relay, portal, game):
    def as_a_newer_server(message):
        if message.update.HasField("changes"):
            message.update.cleared.extend(["novel", "novel.1.part", "you.novel", "seats.1.novel"])
        return [message]

    relay.in_place_of = as_a_newer_server
    table = new_table(
        portal, game, timing={"turnTimeout": "600s"}, dealCount=2, visibility="VISIBILITY_UNLISTED"
    )
    updates = probe.but(player="bob").follow(table.id)
    got = [next(updates)]

    def catch_up():
        version = table.view()["version"]
        while got[-1].table.version < version:
            got.append(next(updates))

    for step in (
        table.deal,
        table.step,
        table.step,
        lambda: table.call(None, "PauseTable"),
        lambda: table.call(None, "ResumeTable"),
        table.play_deal,
        table.deal,
        lambda: table.call(None, "ReplacePlayer", seat=1, playerId="eve"),
        lambda: table.call(None, "CloseTable"),
    ):
        step()
        catch_up()
    got += updates

    (session,) = relay.calls("Session")
    sent = [message.update for message in session.sent if message.HasField("update")]
    assert sum(update.HasField("changes") for update in sent) > 4
    held = None
    for mine, theirs in zip(got, sent, strict=True):
        held = rebuilt(held, theirs)
        assert (mine.table, list(mine.events)) == (held, list(theirs.events))
        assert not mine.HasField("changes")
    assert held.HasField("result")


def test_a_silent_stream_is_replaced(probe, relay, portal):
    table = new_table(portal)
    updates = probe.but(silence=500).follow(table.id)
    first = next(updates)
    wait_until(lambda: any(call.request.cursor and call.sent for call in relay.calls("Session")))
    table.call(None, "CloseTable")
    (last,) = updates  # To connect again was no news.
    assert versions(last.events) == [first.table.version + 1]


def test_a_watch_outlasts_a_replica_that_stops_and_a_token_that_expires(probe, relay, portal):
    problems = [
        {"reason": "SHUTTING_DOWN", "status": 503},
        *2 * [{"reason": "TOKEN_EXPIRED", "status": 401}],
        {"reason": "PLAYER_BANNED", "status": 403},
    ]

    def end_after_one_update(message):
        return [message, SessionResponse(error=problems.pop(0))]

    relay.in_place_of = end_after_one_update
    table = new_table(portal)
    tokens = [portal.call("IssueToken", playerId=name)["token"] for name in ("ann", "bob", "cem")]
    with fails("PLAYER_BANNED"):
        list(probe.but(secrets=tokens).follow(table.id))
    used = [call.headers["authorization"].split()[1] for call in relay.calls("Session")]
    assert used == [tokens[0], *tokens]


def test_another_thread_can_close_a_watch(probe, portal):
    updates = probe.follow(new_table(portal).id, close=True)
    next(updates)
    with fails("CLOSED"):
        next(updates)
