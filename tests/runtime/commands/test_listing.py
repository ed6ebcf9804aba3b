"""ListTables."""

import time

import pytest

from tests.support.errors import invalid
from tests.support.positions import without
from tests.support.tables import KING, SASAKKI, new_table

EPOCH = "1970-01-01T00:00:00Z"


def pages(caller, **fields):
    token = ""
    while True:
        page = caller.call("ListTables", pageToken=token, **fields)
        yield page["tables"]
        if not (token := page["nextPageToken"]):
            return


def listed(caller, **fields):
    return [table["id"] for page in pages(caller, **fields) for table in page]


def next_millisecond():
    time.sleep(0.003)


@pytest.fixture
def portal(replicas, protocol, new_tenant):
    return replicas[0].caller(protocol, new_tenant())


@pytest.fixture(scope="module")
def lobby(replicas, new_tenant):
    """A tenant's portal, and its tables by name, oldest first."""
    portal = replicas[0].caller(tenant=new_tenant())
    tables = {}
    for name, settings in {
        "waiting": {"seats": ["ann"], "visibility": "VISIBILITY_PUBLIC"},
        "ready": {"visibility": "VISIBILITY_UNLISTED", "labels": {"stake": "5"}},
        "playing": {"game": SASAKKI, "visibility": "VISIBILITY_PUBLIC", "labels": {"stake": "5"}},
        "finished": {"game": SASAKKI, "dealCount": 1},
        "abandoned": {"seats": ["eve"]},
    }.items():
        tables[name] = new_table(portal, **settings)
        next_millisecond()
    tables["playing"].deal()
    tables["playing"].call(1, "LeaveTable")
    tables["abandoned"].call(None, "CloseTable")
    tables["finished"].play_out()
    portal.acting_as("fay").call("JoinTable", tableId=tables["waiting"].id)
    portal.acting_as("fay").call("LeaveTable", tableId=tables["waiting"].id)
    return portal, tables


@pytest.mark.parametrize(
    ("player", "filters", "expected"),
    [
        (None, {}, "abandoned finished playing ready waiting"),
        (None, {"game": KING}, "abandoned ready waiting"),
        *[
            (None, {"status": f"TABLE_STATUS_{name.upper()}"}, name)
            for name in ["waiting", "ready", "playing", "finished", "abandoned"]
        ],
        (None, {"playerId": "bob"}, "finished playing ready"),
        (None, {"playerId": "fay"}, ""),
        (None, {"playerId": "bob", "game": SASAKKI, "status": "TABLE_STATUS_PLAYING"}, "playing"),
        (None, {"endedAfter": EPOCH}, "abandoned finished"),
        (None, {"endedAfter": EPOCH, "playerId": "ann"}, "finished"),
        (None, {"endedAfter": EPOCH, "status": "TABLE_STATUS_ABANDONED"}, "abandoned"),
        (None, {"endedAfter": EPOCH, "status": "TABLE_STATUS_READY"}, ""),
        ("ann", {}, "finished playing ready waiting"),
        ("eve", {}, "abandoned playing waiting"),
        ("eve", {"playerId": "eve"}, "abandoned"),
        ("eve", {"playerId": "bob"}, "playing"),
        ("eve", {"endedAfter": EPOCH}, "abandoned"),
        ("fay", {"status": "TABLE_STATUS_WAITING"}, "waiting"),
        ("fay", {"status": "TABLE_STATUS_READY"}, ""),
    ],
    ids=str,
)
def test_filters_and_order(lobby, protocol, player, filters, expected):
    portal, tables = lobby
    caller = (portal.with_token(player) if player else portal).over(protocol)
    ids = [tables[name].id for name in expected.split()]
    assert listed(caller, **filters) == listed(caller, pageSize=1, **filters) == ids


def test_a_list_has_no_hand_and_labels_only_for_an_api_key(lobby, protocol):
    portal, tables = lobby
    public = without(tables["playing"].view())
    for caller, labels in [
        (portal.acting_as("ann"), {"stake": "5"}),
        (portal.with_token("ann"), {}),
    ]:
        (view,) = caller.over(protocol).call("ListTables", status="TABLE_STATUS_PLAYING")["tables"]
        assert without(view) == public | {"labels": labels}


def test_ended_after_is_exclusive_and_goes_by_end_time(portal):
    tables = [new_table(portal) for _ in range(6)]
    ended = []
    for number in [3, 0, 5, 1, 4]:
        ended.append(tables[number].call(None, "CloseTable")["table"])
        next_millisecond()
    after = ended[1]["result"]["endTime"]
    assert listed(portal, endedAfter=after, pageSize=2) == [view["id"] for view in ended[2:]]


def test_pages_have_their_default_size_and_their_limit(replicas, new_tenant):
    portal = replicas[0].caller("grpc", new_tenant())
    made = {new_table(portal, seats=[]).id for _ in range(210)}
    for caller in [portal, portal.over("rest")]:
        assert [len(page) for page in pages(caller) if page] == [50, 50, 50, 50, 10]
        assert [len(page) for page in pages(caller, pageSize=999) if page] == [200, 10]
        assert sorted(listed(caller, pageSize=7)) == sorted(made)


def test_paging_neither_skips_nor_repeats_while_tables_come_and_go(portal, replicas):
    made = {table.id: table for table in (new_table(portal) for _ in range(20))}
    next_millisecond()
    seen, token = [], ""
    for turn in range(20):
        page = portal.at(replicas[turn % 2]).call("ListTables", pageSize=3, pageToken=token)
        for view in page["tables"]:
            seen.append(view["id"])
            made[view["id"]].call(None, "CloseTable")
            made[view["id"]].call(None, "DeleteTable")
        new_table(portal)
        if not (token := page["nextPageToken"]):
            break
    assert sorted(seen) == sorted(made)


def test_a_page_token_opens_nothing_that_its_user_could_not_list(lobby, portal):
    owner, tables = lobby
    token = owner.call("ListTables", pageSize=1)["nextPageToken"]
    for caller, allowed in [(portal, set()), (owner.with_token("fay"), {"playing", "waiting"})]:
        page = caller.attempt("ListTables", pageToken=token)
        ids = [] if page == "INVALID_REQUEST" else [view["id"] for view in page["tables"]]
        assert set(ids) <= {tables[name].id for name in allowed}


@pytest.mark.parametrize(
    ("field", "value"),
    [("pageToken", "nonsense"), ("pageToken", "ı"), ("pageSize", -1), ("playerId", "p" * 129)],
)
def test_a_bad_filter_is_refused_by_name(lobby, protocol, field, value):
    with invalid(field):
        lobby[0].over(protocol).call("ListTables", **{field: value})
