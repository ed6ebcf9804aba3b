"""The OpenAPI document is valid and complete, and the server keeps to it whatever it is sent."""

import json
import re
from urllib.parse import urljoin

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from cardtable.api.openapi.document import document
from cardtable.api.openapi.examples import EXAMPLES
from cardtable.errors import Reason
from tests.api.openapi.strict import check, with_closed_enums
from tests.support.caller import ROUTES
from tests.support.positions import king_lead, sasakki_lead
from tests.support.tables import GAMES, new_table

DOCUMENT = document()
SCHEMAS = DOCUMENT["components"]["schemas"]
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def live(replicas):
    """With open enums, most generated requests would be refused for a value that is not one."""
    schema = schemathesis.openapi.from_dict(with_closed_enums())
    schema.config.update(base_url=replicas[0].http_url)
    return schema


@pytest.fixture(scope="module")
def portal(replicas, new_tenant):
    """Its own tenant, so that generated tables turn up in nobody's lists."""
    return replicas[0].caller("rest", new_tenant())


def test_the_served_document_is_valid_and_the_same_in_every_process(replica):
    assert replica.http.get("/openapi.json").text == json.dumps(
        DOCUMENT, separators=(",", ":"), ensure_ascii=False
    )
    schemathesis.openapi.from_dict(DOCUMENT).validate()


def test_no_body_has_a_closed_enum():
    closed = [name for name, schema in SCHEMAS.items() if "enum" in schema]
    assert "Game" in closed
    bodies = json.dumps([schema for name, schema in SCHEMAS.items() if name not in closed])
    assert '"enum"' not in bodies
    assert [name for name in closed if f'/schemas/{name}"' in bodies] == []


def test_every_route_field_and_reason_is_described():
    for rpc, (method, path) in ROUTES.items():
        operation = DOCUMENT["paths"][path.format("{tableId}")][method.lower()]
        assert (operation["operationId"], bool(operation["summary"])) == (rpc, True)
    for schema in SCHEMAS.values():
        assert all(part["description"] for part in [schema, *schema.get("properties", {}).values()])
    text = json.dumps(DOCUMENT)
    missing = {reason.name for reason in Reason if f"`{reason.name}`: " not in text}
    assert missing == {"ROUTE_NOT_FOUND", "METHOD_NOT_ALLOWED"}


def test_examples_fit_their_schemas_and_the_server_accepts_their_form(rest):
    assert {name for name in SCHEMAS if name.endswith("Request")} <= EXAMPLES.keys()
    table = new_table(rest)
    for name, example in EXAMPLES.items():
        check(name, example)
        if (rpc := name.removesuffix("Request")) in ROUTES:
            place = {"tableId": table.id} if "{}" in ROUTES[rpc][1] else {}
            outcome = table.caller(0).attempt(rpc, **place, **example)
            assert outcome not in ("INVALID_REQUEST", "INVALID_CARD"), name


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_match_fits_the_schemas(rest, game):
    table = new_table(rest, game, ["ann", *[{"bot": "BOT_STEADY"}] * 3], dealCount=1)
    check("DealResponse", table.call(0, "Deal"))
    table.call(0, "SetAutopilot", enabled=True)
    table.wait_for(lambda view: "result" in view)
    check("GetTableResponse", table.call(0, "GetTable"))
    check("ListEventsResponse", table.call(0, "ListEvents", pageSize=1000))
    check("GetReplayResponse", table.call(0, "GetReplay", dealNumber=1))


@pytest.mark.parametrize("rpc", ROUTES)
def test_no_generated_request_gets_a_500_or_an_undocumented_reply(portal, live, rpc):
    tables = [king_lead(portal), sasakki_lead(portal), new_table(portal, seats=["ann"])]
    if rpc in ("WatchTable", "DeleteTable"):  # A watch returns only once its table has ended.
        for table in tables:
            table.call(None, "CloseTable")
    callers = [portal.acting_as("ann"), portal.with_token("bob"), portal]
    operation = live.find_operation_by_id(rpc)

    def send(case, table, caller):
        if table is not None and case.path_parameters:
            case.path_parameters["tableId"] = tables[table].id
        reply = case.call(headers=callers[caller].headers)
        case.validate_response(reply, checks=CHECKS)
        return reply.status_code

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(
        st.one_of(operation.as_strategy(mode) for mode in schemathesis.GenerationMode),
        st.sampled_from([0, 1, 2, None]),
        st.sampled_from(range(len(callers))),
    )
    def fuzz(case, table, caller):
        send(case, table, caller)

    # The documented example, sent the same way, shows that requests get as far as the table.
    example = {"body": EXAMPLES[f"{rpc}Request"]} if ROUTES[rpc][0] == "POST" else {}
    if rpc == "JoinByCode":  # Here it is the code that names the table.
        code = new_table(portal, seats=["bob"], withJoinCode=True).view()["joinCode"]
        example = {"body": example["body"] | {"code": code}}
    place = {"tableId": "replaced"} if "{}" in ROUTES[rpc][1] else {}
    place |= {"dealNumber": 1} if "{dealNumber}" in ROUTES[rpc][1] else {}
    assert send(operation.Case(path_parameters=place, **example), 1, 0) in (200, 409)
    fuzz()


def test_the_docs_page_loads_only_from_this_server(replica):
    page = replica.http.get("/docs")
    assert page.headers["content-security-policy"].startswith("default-src 'self'")
    links = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert len(links) == 4
    for link in links:
        url = urljoin(str(page.url), link)
        assert url.startswith(replica.http_url)
        assert replica.http.get(url).status_code == 200
