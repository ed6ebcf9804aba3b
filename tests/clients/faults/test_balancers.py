"""What balancers do to healthy connections: idle limits, ageing and their own errors."""

import pytest

from tests.clients.kit import create, fails
from tests.support.ports import free_port
from tests.support.processes import require_program
from tests.support.replica import Endpoint
from tests.support.waiting import wait_until

# It cuts a stream that is quiet for far less than the time between two heartbeats.
IMPATIENT = """
defaults
    mode http
    timeout connect 5s
    timeout client 700ms
    timeout server 700ms
    timeout tunnel 700ms
listen http
    bind 127.0.0.1:{front.http_port}
    server only 127.0.0.1:{replica.http_port}
listen grpc
    bind 127.0.0.1:{front.grpc_port} proto h2
    server only 127.0.0.1:{replica.grpc_port} proto h2
"""

# The first five requests on a port get Cloudflare's own statuses, one each.
CLOUDFLARE = """
defaults
    mode http
    timeout connect 5s
    timeout client 60s
    timeout server 60s
listen http
    bind 127.0.0.1:{front.http_port}
    {failures}
    server only 127.0.0.1:{replica.http_port}
listen grpc
    bind 127.0.0.1:{front.grpc_port} proto h2
    {failures}
    server only 127.0.0.1:{replica.grpc_port} proto h2
"""
FAILURES = """stick-table type integer size 1 store http_req_cnt
    http-request track-sc0 int(1) unless { path /readyz }
""" + "".join(
    f"    http-request return status {status} if {{ sc_http_req_cnt(0) eq {turn} }}\n"
    for turn, status in enumerate(range(520, 525), 1)
)

# It passes on only the calls that name the table where deploy/haproxy.cfg looks for it.
INSISTENT = """
defaults
    mode http
    timeout connect 5s
    timeout client 60s
    timeout server 60s
listen http
    bind 127.0.0.1:{front.http_port}
    acl hinted path_beg /readyz /v1/tables/TABLE
    acl hinted url_param(table) TABLE
    http-request deny unless hinted
    server only 127.0.0.1:{replica.http_port}
listen grpc
    bind 127.0.0.1:{front.grpc_port} proto h2
    acl hinted req.hdr(cardtable-table) TABLE
    http-request deny unless hinted
    server only 127.0.0.1:{replica.grpc_port} proto h2
"""


@pytest.fixture
def balancer(servers, replicas, tmp_path):
    def start(template):
        front = servers.add(Endpoint(free_port(), free_port()))
        config = tmp_path / "haproxy.cfg"
        config.write_text(template.format(front=front, replica=replicas[0], failures=FAILURES))
        servers.process([require_program("haproxy"), "-db", "-f", config])
        wait_until(front.is_ready)
        return front

    return start


def test_a_quiet_table_is_followed_through_an_idle_limit(kit, balancer):
    portal = kit.portal()
    table = create(portal)
    session, states = kit.follow(kit.player(kit.token("ann"), balancer(IMPATIENT)), table)
    next(session)
    wait_until(lambda: states.count(("reconnecting", "UNREACHABLE")) >= 2)
    dealt = portal.deal(table, first_seat=0)
    update = next(session)
    assert (update.events, update.reset) == (dealt.events, False)
    session.move(update.table, update.table.you.legal_moves[0])
    assert portal.get_table(table).turn_number == dealt.table.turn_number + 1


@pytest.fixture(scope="module")
def ageing(module_servers, shared_redis):
    return module_servers.replica(shared_redis, GRPC_CONNECTION_AGE="0.2s")


@pytest.mark.parametrize("library", ["python", "python-async"], indirect=True)
def test_calls_and_sessions_go_on_when_the_server_ages_out_their_connections(kit, ageing, servers):
    proxy, connections = servers.proxy(ageing.grpc_port), []
    serve = proxy._serve
    proxy._serve = lambda client: (connections.append(client), serve(client))
    portal = kit.portal(proxy)
    table = create(portal)
    session, states = kit.follow(portal.act_as("ann"), table)
    next(session)
    # The session's connection is the second, and has had its GOAWAY by the time of the fifth.
    wait_until(lambda: portal.get_table(table) and len(connections) >= 5)
    dealt = portal.deal(table, first_seat=0)
    update = next(session)
    assert update.events == dealt.events
    session.move(update.table, update.table.you.legal_moves[0])
    assert states == [("live", None)]


def test_cloudflares_own_errors_are_retried(kit, balancer):
    table = create(kit.portal())
    assert kit.portal(balancer(CLOUDFLARE)).get_table(table).id == table.id


def test_calls_and_sessions_name_their_table_for_the_balancer(kit, balancer):
    table = create(kit.portal())
    portal = kit.portal(balancer(INSISTENT.replace("TABLE", table.id)))
    assert portal.get_table(table).id == table.id
    session, _ = kit.follow(portal, table)
    assert next(session).table.id == table.id


def test_an_id_that_can_be_no_hint_is_still_just_not_found(kit):
    with fails("TABLE_NOT_FOUND"):
        kit.portal().get_table("masa ı\n")
