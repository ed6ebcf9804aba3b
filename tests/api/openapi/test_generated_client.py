"""A client that openapi-python-client makes from the served document, and the webhooks in it."""

import base64
import importlib
import json
import re
import sys
from types import SimpleNamespace

import httpx
import pytest

from cardtable.api.openapi.document import document
from cardtable.tables.webhook_events import KINDS
from tests.api.openapi.strict import check
from tests.clients.kit import run
from tests.support.caller import ROUTES
from tests.support.replica import TENANT, api_key
from tests.support.tables import GAMES, new_table
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer

DOCUMENT = document()
ENUM_VALUES = {
    value
    for schema in DOCUMENT["components"]["schemas"].values()
    for value in schema.get("enum", ())
}


@pytest.fixture(scope="module")
def receiver(module_servers):
    return module_servers.add(WebServer())


@pytest.fixture(scope="module")
def server(module_servers, receiver):
    """With a Redis of its own, or other tests' replicas would learn of its webhook address."""
    secret = base64.b64encode(b"s" * 32).decode()
    return module_servers.replica(
        module_servers.redis(),
        WEBHOOKS=f"{TENANT}={receiver.url}/hook",
        WEBHOOK_SECRETS=f"{TENANT}:whsec_{secret}",
    )


@pytest.fixture(scope="module")
def generated(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    (folder / "openapi.json").write_bytes(server.http.get("/openapi.json").content)
    (folder / "config.json").write_text('{"post_hooks": []}')  # They only format the code.
    options = "--path openapi.json --config config.json --meta none --output-path made_client"
    generator = [sys.executable, "-m", "openapi_python_client"]
    run(*generator, "generate", "--fail-on-warning", *options.split(), cwd=folder)

    def module(name):
        return importlib.import_module(f"made_client.{name}")

    def client(**options):
        options = {"trust_env": False} | options
        made = module("client").AuthenticatedClient
        return made(server.http_url, api_key(), verify_ssl=False, httpx_args=options)

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield SimpleNamespace(
            models=module("models"),
            client=client,
            call=lambda name: module(f"api.calls.{name}").sync,
        )


def test_it_has_every_call_and_plays_a_card(generated):
    for rpc in ROUTES:
        assert generated.call(re.sub(r"(?<=.)(?=[A-Z])", "_", rpc).lower().replace("pass", "pass_"))
    models, call = generated.models, generated.call
    with generated.client() as client:
        seats = [models.SeatAssignment(player_id=name) for name in "abcd"]
        request = models.CreateTableRequest(game=models.Game.GAME_KING, seats=seats)
        table = call("create_table")(client=client, body=request).table
        assert table.status == models.TableStatus.TABLE_STATUS_READY

        def act(name, body):
            return call(name)(table.id, client=client, body=body, cardtable_player="a")

        table = act("deal", models.DealRequest(first_seat=0)).table
        move = table.you.legal_moves[0]
        declaring = models.DeclareContractRequest(
            contract=move.contract, trump_suit=move.trump_suit
        )
        table = act("declare_contract", declaring).table
        card = models.PlayRequest(cards=table.you.legal_moves[0].cards)
        assert act("play", card).events[0].moved.move.cards == card.cards
        assert act("play", card).reason == "NOT_YOUR_TURN"
        listed = call("list_tables")(client=client, game=models.Game.GAME_KING)
        assert table.id in [each.id for each in listed.tables]


@pytest.mark.parametrize("game", GAMES)
def test_it_survives_a_server_that_has_new_values_and_fields(generated, server, game):
    table = new_table(server.caller(), game, [{"bot": "BOT_RANDOM"}] * 4, dealCount=1)
    table.deal()
    table.wait_for(lambda view: "result" in view)
    replaced = set()

    def as_from_the_future(value):
        if isinstance(value, dict):
            return {key: as_from_the_future(each) for key, each in value.items()} | {"new": "field"}
        if isinstance(value, list):
            return [*map(as_from_the_future, value)]
        if value in ENUM_VALUES:
            replaced.add(value.partition("_")[0])
            return f"{value}_2"
        return value

    def newer_server(request):
        reply = server.http.get(request.url, headers=request.headers)
        return httpx.Response(reply.status_code, json=as_from_the_future(reply.json()))

    with generated.client(transport=httpx.MockTransport(newer_server)) as client:
        seen = generated.call("get_table")(table.id, client=client).table
        events = generated.call("list_events")(table.id, client=client, page_size=1000).events
        replay = generated.call("get_replay")(table.id, 1, client=client)
    assert (seen.game, seen.seats[0].bot) == (f"{game}_2", "BOT_RANDOM_2")
    assert events[-1].table_ended.result.end_reason == "END_REASON_COMPLETED_2"
    assert replay.steps[-1].moved.actor == "ACTOR_BOT_2"
    assert replaced >= {"GAME", "TABLE", "VISIBILITY", "BOT", "MOVE", "ACTOR", "END"}


def test_every_kind_of_webhook_is_sent_as_described(generated, server, receiver):
    def sent():
        bodies = [(json.loads(request.body), request) for request in receiver.requests]
        return {
            body["type"]: each for body, each in bodies if body["data"]["table"]["id"] == table.id
        }

    table = new_table(server.caller(), webhookEvents=KINDS)
    table.deal()
    wait_until(lambda: "turn.started" in sent())  # It is withdrawn once the turn has passed.
    table.play_deal()
    table.call(0, "LeaveTable")
    table.call(None, "CloseTable")
    described = DOCUMENT["webhooks"]
    assert described.keys() == {"table.ended", *KINDS}
    wait_until(lambda: sent().keys() == described.keys())
    for kind, request in sent().items():
        body = json.loads(request.body)
        check("Webhook", body)
        signing = {name for name in request.headers if name.startswith("webhook-")}
        assert {each["name"] for each in described[kind]["post"]["parameters"]} == signing
        assert generated.models.Webhook.from_dict(body).data.table.id == table.id
        assert generated.models.Webhook.from_dict(body | {"type": "new.kind"}).type_ == "new.kind"
