"""Headers and bodies as proxies, shells and careless string-building leave them."""

import pytest

from tests.api.raw import AUTHORIZATION, connect, head, read_reply
from tests.support.errors import refused
from tests.support.replica import api_key
from tests.support.tables import new_table


@pytest.mark.parametrize("form", ["bearer {}", "BEARER   {}  ", "Bearer\t{}\t"])
def test_white_space_around_a_header_is_no_part_of_it(replica, rest, form):
    table = new_table(rest, seats=["bob", "ann"])
    headers = [f"Authorization: {form.format(api_key())}", "Cardtable-Player:\tann \t"]
    with connect(replica) as sock:
        sock.sendall(head(f"GET /v1/tables/{table.id}", *headers))
        status, reply = read_reply(sock)
    assert (status, reply["table"]["you"]["seat"]) == (200, 1)


def test_white_space_after_a_last_event_id_causes_no_reset(replica, rest):
    table = new_table(rest)
    resume = f"Last-Event-ID: {table.view()['cursor']} "
    with connect(replica) as sock, sock.makefile("rb") as lines:
        sock.sendall(head(f"GET /v1/tables/{table.id}/watch", AUTHORIZATION, resume))
        assert b'"reset":false' in next(line for line in lines if line.startswith(b"data:"))


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("Bearer {}", '"Bearer" twice'),
        ("{0}, Bearer {0}", '"Bearer" twice'),
        ('"{}"', "quotes"),
        ("b'{}'", "quotes"),
        ("undefined", "variable"),
        ("$API_KEY", "variable"),
        ("{{{{token}}}}", "variable"),
        ("acme:{}", "tenant"),
    ],
)
def test_a_mangled_credential_is_refused_with_the_cause(portal, form, cause):
    with refused("BAD_CREDENTIAL") as caught:
        portal.using(form.format(api_key())).call("ListTables")
    assert cause in caught.value.detail
    assert api_key() not in caught.value.detail


def test_a_time_from_a_generated_client(replica, rest):
    reply = replica.http.get("/v1/tables?endedAfter=2120-01-01T00:00:00+0000", headers=rest.headers)
    assert (reply.status_code, reply.json()["tables"]) == (200, [])
