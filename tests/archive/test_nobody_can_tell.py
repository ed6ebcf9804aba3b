"""The same questions, put to the same tables while live, packed, and in each kind of archive.

The tables are played once. Each place has a copy of that Redis, and a replica of its own.
"""

import json
from dataclasses import dataclass, field

import pytest
from click.testing import CliRunner

from cardtable.cli.export import export
from cardtable.cli.verify import verify
from cardtable.store.keys import table_keys
from tests.api.sessions import TRANSPORTS
from tests.archive.databases import DATABASES, new_archive
from tests.support.caller import PROTOCOLS
from tests.support.errors import Refused
from tests.support.replica import OTHER_TENANT, api_key
from tests.support.tables import KING, PLAYERS, SASAKKI, STEADY, UNTIMED, Table, request_for
from tests.support.waiting import wait_until

PLACES = ("packed", *DATABASES)
VIEWERS = ("portal", "portal as bob", "ann", "cem", "stranger", "one table", "other tenant")
LONG_AGO = "2020-01-01T00:00:00Z"


@dataclass
class Past:
    """What was played, and all that a caller could have kept of it."""

    portal: object
    tables: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    """Each as the player, the RPC and its fields."""
    cursors: dict = field(default_factory=dict)

    def call(self, player, rpc, **fields):
        fields["requestId"] = f"request {len(self.requests)}"
        self.requests.append((player, rpc, fields))
        view = self.portal.acting_as(player).call(rpc, **fields)["table"]
        self.cursors.setdefault(view["id"], []).append(view["cursor"])
        return view

    def open(self, name, game, seats=PLAYERS, **fields):
        seats = [{"playerId": s, "displayName": s.title()} if s in PLAYERS else s for s in seats]
        view = self.call(None, "CreateTable", game=game, seats=seats, timing=UNTIMED, **fields)
        self.tables[name] = view["id"]
        return Table.of(self.portal, view)

    def play(self, table, until):
        view = table.view()
        while not until(view):
            if view["status"] == "TABLE_STATUS_READY":
                view = self.call(None, "Deal", tableId=table.id)
                continue
            seat = view["toAct"]
            rpc, fields = request_for(table.view(seat)["you"]["legalMoves"][-1])
            view = self.call(table.players[seat], rpc, tableId=table.id, **fields)


def play_the_past(portal):
    past = Past(portal)
    labels = {"stake": "10", "room": "Çay\0evi"}
    king = past.open("king", KING, dealCount=1, labels=labels, visibility="VISIBILITY_PUBLIC")
    past.play(king, lambda view: "result" in view)

    hidden = past.open("hidden", SASAKKI, dealCount=3, hideProofs=True, labels={"stake": "10"})
    past.play(hidden, lambda view: view["dealResults"])
    past.call(None, "Deal", tableId=hidden.id)
    past.call("bob", "SetAutopilot", tableId=hidden.id, enabled=False)
    past.call(None, "CloseTable", tableId=hidden.id)

    deserted = past.open("deserted", KING, ("ann", "cem", STEADY))
    past.call("cem", "LeaveTable", tableId=deserted.id)
    past.call("ann", "LeaveTable", tableId=deserted.id)

    for player in ("ann", "bob"):
        past.tables["quick"] = past.call(player, "QuickJoin", game=SASAKKI)["id"]
    past.call(None, "CloseTable", tableId=past.tables["quick"])

    past.open("unfinished", KING, labels={"stake": "10"})
    return past


@pytest.fixture(scope="module")
def redis(module_servers):
    return module_servers.redis()


@pytest.fixture(scope="module")
def live(module_servers, redis):
    return module_servers.replica(redis, ARCHIVE_AFTER="1d")


@pytest.fixture(scope="module")
def past(live):
    return play_the_past(live.caller("grpc"))


@pytest.fixture(scope="module", params=PLACES)
def place(request, module_servers, redis, past, tmp_path_factory):
    """A replica at which the ended tables are in that place."""
    number, settings = PLACES.index(request.param) + 1, {"ARCHIVE_AFTER": "0s"}
    for key in redis.client.scan_iter():
        redis.client.copy(key, key, destination_db=number)
    if request.param in DATABASES:
        folder = tmp_path_factory.mktemp("archive")
        settings["ARCHIVE_URL"] = new_archive(request, request.param, folder).url
    replica = module_servers.replica(f"{redis.url}/{number}", **settings)
    ended = [table_keys(table_id) for name, table_id in past.tables.items() if name != "unfinished"]
    gone = [keys.log for keys in ended] + [k.table for k in ended if request.param in DATABASES]
    with redis.client.from_url(f"{redis.url}/{number}") as copy:
        wait_until(lambda: not copy.exists(*gone), "the tables to move")
        assert copy.exists(*(keys.table for keys in ended)) == (request.param == "packed") * 4
    yield replica
    replica.kill()


def viewer_at(replica, past, name, protocol="rest"):
    portal = replica.caller(protocol)
    match name:
        case "portal":
            return portal
        case "portal as bob":
            return portal.acting_as("bob")
        case "one table":
            return portal.with_token("ann", tableId=past.tables["hidden"])
        case "other tenant":
            return replica.caller(protocol, OTHER_TENANT)
    return portal.with_token(name)


def timeless(answer):
    if isinstance(answer, dict):
        return {key: timeless(value) for key, value in answer.items() if key != "serverTime"}
    return list(map(timeless, answer)) if isinstance(answer, list) else answer


def answer(ask, *arguments, **fields):
    try:
        return timeless(ask(*arguments, **fields))
    except Refused as refusal:
        return refusal.reason, str(refusal)


@pytest.fixture(scope="module")
def compare(live, place, past, told_while_live):
    """Holds the place's answers against those of the live tables, and gives them, by viewer."""

    def compare(questions, *how, viewers=VIEWERS):
        def ask(replica):
            return {name: questions(replica, past, name, *how) for name in viewers}

        if (questions, how) not in told_while_live:
            told_while_live[questions, how] = ask(live)
        expected = told_while_live[questions, how]
        assert ask(place) == expected
        return expected

    return compare


@pytest.fixture(scope="module")
def told_while_live():
    return {}


def reads(replica, past, name, protocol):
    call = viewer_at(replica, past, name, protocol).call
    questions = [
        ("GetTable", {}),
        ("SuggestMove", {}),
        ("ListEvents", {"pageSize": 1000}),
        ("ListEvents", {"afterVersion": 2, "pageSize": 7}),
        ("ListEvents", {"afterVersion": 5000}),
        ("ListEvents", {"dealNumber": 2}),
        ("GetReplay", {"dealNumber": 1}),
        ("GetReplay", {"dealNumber": 2}),
    ]
    return {
        table: [answer(call, rpc, tableId=table_id, **fields) for rpc, fields in questions]
        for table, table_id in (past.tables | {"unknown": "0" * 34}).items()
    }


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_views_and_events(compare, protocol):
    told = compare(reads, protocol)
    assert told["ann"]["king"][0]["table"]["you"]["seat"] == 0
    assert told["stranger"]["hidden"][0][0] == "TABLE_NOT_FOUND"
    assert told["portal"]["unknown"][0][0] == "TABLE_NOT_FOUND"
    assert "hands" in json.dumps(told["portal"]["hidden"][2])
    assert "hands" not in json.dumps(told["ann"]["hidden"])
    assert told["stranger"]["king"][6]["steps"]
    assert told["portal"]["hidden"][7]["hands"]


def changes(replica, past, name, protocol):
    call = viewer_at(replica, past, name, protocol).call
    questions = [
        ("Play", {"cards": ["3C"]}),
        ("JoinTable", {}),
        ("LeaveTable", {}),
        ("Deal", {}),
        ("SetAutopilot", {"enabled": True}),
        ("CloseTable", {}),
    ]
    return [
        answer(call, rpc, tableId=past.tables[table], requestId="new", **fields)
        for table in ("king", "deserted")
        for rpc, fields in questions
    ]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_attempts_to_change_them(compare, protocol):
    told = compare(changes, protocol)
    assert told["ann"][0][0] == "TABLE_ENDED"
    assert told["portal"][5]["events"] == []


def repeats(replica, past, _, protocol):
    portal, requests = replica.caller(protocol), past.requests
    # Every other move on each protocol, and everything else on both.
    chosen = [
        (player, rpc, fields)
        for number, (player, rpc, fields) in enumerate(requests)
        if rpc not in ("Play", "Pass") or PROTOCOLS[number % 2] == protocol
    ]
    other = {"CreateTable": {"dealCount": 2}, "QuickJoin": {"displayName": "X"}}
    other |= {"DeclareContract": {"turnNumber": 999}}
    return [
        [answer(portal.acting_as(player).call, rpc, **fields) for player, rpc, fields in chosen],
        [
            answer(portal.acting_as(player).call, rpc, **fields | other[rpc])
            for player, rpc, fields in requests
            if rpc in other
        ],
    ]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_repeats_of_every_request(compare, past, protocol):
    same, different = compare(repeats, protocol, viewers=["portal"])["portal"]
    assert {reply["table"]["id"] for reply in same} == set(past.tables.values())
    assert {reason for reason, _ in different} == {"REQUEST_ID_REUSED"}


def lists(replica, past, name, protocol):
    call = viewer_at(replica, past, name, protocol).call

    def walk(**wanted):
        pages = [call("ListTables", pageSize=2, **wanted)]
        while token := pages[-1]["nextPageToken"]:
            pages.append(call("ListTables", pageSize=2, pageToken=token, **wanted))
        return pages

    filters = [
        {},
        {"endedAfter": LONG_AGO},
        {"game": SASAKKI},
        {"playerId": "cem"},
        {"playerId": "ann", "endedAfter": LONG_AGO, "status": "TABLE_STATUS_ABANDONED"},
        {"status": "TABLE_STATUS_READY"},
        {"label": "stake=10"},
        {"label": "room=Çay\0evi", "endedAfter": LONG_AGO},
        {"label": "stake=10", "playerId": "cem", "game": SASAKKI},
    ]
    return [answer(walk, **wanted) for wanted in filters]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_lists_and_their_page_tokens(compare, protocol):
    told = compare(lists, protocol)
    counts = [sum(len(page["tables"]) for page in walk) for walk in told["portal"]]
    assert counts == [5, 4, 2, 3, 2, 1, 3, 1, 1]


def resumptions(replica, past, name, transport):
    caller = viewer_at(replica, past, name, transport if transport in PROTOCOLS else "rest")

    def follow(table_id, cursor):
        if transport in PROTOCOLS:
            with caller.watch(table_id, cursor) as watch:
                watch.until_end()
                return watch.messages
        with TRANSPORTS[transport.removesuffix(" session")](replica) as session:
            session.start(Table(None, table_id, "", ()), caller.credential, cursor=cursor)
            session.until_end()
            return session.updates

    table_id = past.tables["hidden"]
    first, *_, late, last = past.cursors[table_id]
    forged = late[:-1] + ("0" if late[-1] != "0" else "1")
    return [answer(follow, table_id, cursor) for cursor in ("", first, late, last, forged)]


@pytest.mark.parametrize("transport", [*PROTOCOLS, "websocket session", "grpc session"])
def test_watches_resume_from_old_cursors(compare, transport):
    told = compare(resumptions, transport, viewers=["portal", "ann", "stranger"])
    updates = [messages[0] for messages in told["ann"]]
    assert [update["reset"] for update in updates] == [False, False, False, False, True]
    assert [bool(update["events"]) for update in updates] == [False, True, True, False, False]


def records(replica, past, _):
    flags = ["--server", replica.http_url, "--api-key", api_key(), "-o", "-"]
    results = [CliRunner().invoke(export, [each, *flags]) for each in past.tables.values()]
    return [timeless(json.loads(result.stdout)) for result in results]


def test_exported_records(compare, tmp_path):
    record = compare(records, viewers=["portal"])["portal"][0]
    (tmp_path / "record.json").write_text(json.dumps(record))
    assert CliRunner().invoke(verify, [str(tmp_path / "record.json")]).exit_code == 0
