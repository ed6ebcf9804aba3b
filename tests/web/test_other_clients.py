"""The examples of docs/browsers-and-engines.md: from another origin, and through HAProxy."""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest
from google.protobuf.json_format import ParseDict

from cardtable.wire.gen.table_pb2 import Table
from tests.api.connect import connect_refusal
from tests.clients.kit import ROOT, examples, run
from tests.support.caller import SERVICE
from tests.support.errors import refused
from tests.support.positions import without
from tests.support.replica import api_key
from tests.support.tables import GAMES, KING, STEADY, new_table
from tests.support.topologies import start_balancer
from tests.support.waiting import PATIENCE
from tests.support.web_server import WebServer

DOCS = "docs/browsers-and-engines.md"
BUF = Path(sys.executable).with_name("buf")
PROTOCOLS = ("connect", "grpcweb")


def shell_example(beginning):
    lines = "".join(examples(DOCS, "sh")).replace("\\\n", "").splitlines()
    (line,) = [line for line in lines if line.startswith(beginning)]
    return line


@pytest.fixture(scope="module")
def site(module_servers):
    return module_servers.add(WebServer())


def serve(site, path, text, kind="text/html"):
    site.routes[path] = lambda _: (200, {"content-type": kind}, text.encode())
    return site.url + path


@pytest.fixture(scope="module")
def front(module_servers, shared_redis, site):
    replica = module_servers.replica(shared_redis, ALLOWED_ORIGINS=site.url)
    yield start_balancer(module_servers, [replica])
    assert "Traceback" not in replica.logs()


@pytest.fixture
def page(browser):
    page = browser.open()
    yield page
    page.close()


@pytest.fixture(scope="module")
def bundled(browser, site, tmp_path_factory):
    """The address of a page that has loaded other_clients.js."""
    folder, tools = tmp_path_factory.mktemp("connect"), ROOT / "node_modules/.bin"
    (folder / "node_modules").symlink_to(tools.parent)
    _, _, *words = shlex.split(shell_example("npx buf").replace("path/to/cardtable", "clone"))
    (folder / "clone").symlink_to(ROOT)
    run(BUF, *words, cwd=folder, env={"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"})
    (example,) = examples(DOCS, "js")
    (folder / "connect.js").write_text(example)
    (folder / "grpcweb.js").write_text(example.replace("ConnectTransport", "GrpcWebTransport"))
    shutil.copy(Path(__file__).with_name("other_clients.js"), folder)
    script = run(tools / "esbuild", "--bundle", "other_clients.js", cwd=folder)
    serve(site, "/clients.js", script, "text/javascript; charset=utf-8")
    return serve(site, "/clients.html", '<!doctype html><script src="clients.js"></script>')


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_connect_web_plays_a_match_and_reads_reasons(page, bundled, front, protocol):
    def in_page(token, expression):
        example = f"examples.{protocol}"
        client = f"{example}.clientFor({front.http_url!r}, {token!r})"
        arguments = f"{example}, {client}, {table.id!r}"
        return page.evaluate(
            f"(({{playKing, reasonOf}}, client, tableId) => {expression})({arguments})"
        )

    table = new_table(front.caller(), KING, ["ann", *[STEADY] * 3], dealCount=1)
    table.deal(firstSeat=0)
    ann, eve = (front.caller().with_token(name).credential for name in ("ann", "eve"))
    page.goto(bundled)
    assert (
        in_page(ann, "client.play({tableId, cards: ['joker']}).catch(reasonOf)") == "INVALID_CARD"
    )
    assert in_page(eve, "playKing(client, tableId).catch(reasonOf)") == "TABLE_NOT_FOUND"
    assert in_page(ann, "playKing(client, tableId)") == table.view()["result"]["scores"]


def test_the_grpc_projects_client_follows_a_table_as_it_changes(page, bundled, front):
    table = new_table(front.caller())
    page.goto(bundled)
    page.evaluate(f"seen = watchInText({front.http_url!r}, {api_key()!r}, {table.id!r})")
    for rpc in ("GetTable", "Deal", "CloseTable"):
        version = table.call(None, rpc)["table"]["version"]
        page.waitForFunction(f"seen.versions.includes({version})")
    page.waitForFunction("seen.code === 0")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_buf_curl(front, protocol):
    _, *words = shlex.split(shell_example("buf curl").replace("$CARDTABLE_API_KEY", api_key()))
    *words, request, url = words

    def curl(rpc, request):
        address = url.replace("http://127.0.0.1:8080", front.http_url).replace("CreateTable", rpc)
        assert address == f"{front.http_url}/{SERVICE}/{rpc}"
        command = [BUF, *words, request, "--protocol", protocol, address]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=PATIENCE)

    named = {"tableId": json.loads(curl("CreateTable", request).stdout)["table"]["id"]}
    with refused("WRONG_PHASE"):
        raise connect_refusal(json.loads(curl("Deal", json.dumps(named)).stderr))
    result = front.caller().call("CloseTable", **named)["table"]["result"]
    watched = curl("WatchTable", json.dumps(named))
    assert watched.returncode == 0
    assert json.loads(watched.stdout)["table"]["result"]["endTime"] == result["endTime"]


# Notes which updates were whole, before the page's own script runs.
LISTEN = """
  wholes = [];
  WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", ({data}) => {
        const {update} = JSON.parse(data);
        if (update) wholes.push("table" in update);
      });
    }
  };
"""


@pytest.mark.parametrize("game", GAMES)
def test_the_plain_page_plays_a_match_and_rebuilds_every_table(page, site, front, servers, game):
    """The page has seat 0, and nothing moves but when the test does."""
    table = new_table(front.caller(), game, dealCount=1, timing={"turnTimeout": "3600s"})
    table.deal(firstSeat=0)
    ann, line = front.caller().with_token("ann"), servers.proxy(front)
    given = {"server": f"ws://127.0.0.1:{line.port}", "tableId": table.id, "token": ann.credential}
    (html,) = examples(DOCS, "html")
    page.addInitScript(LISTEN)
    page.goto(f"{serve(site, '/play.html', html)}#{urlencode(given)}")
    choose = random.Random(0).choice

    def once_shown(version):
        shown = f"table?.version >= {version} && JSON.stringify(table)"
        held = json.loads(page.waitForFunction(shown).jsonValue())
        view = ann.call("GetTable", tableId=table.id)["table"]
        assert ParseDict(without(held), Table()) == ParseDict(without(view), Table())
        return view

    view, has_been_cut = once_shown(1), False
    while "result" not in view:
        if view["toAct"] == 0:
            page.getByRole("button").first().click()
            view = once_shown(view["version"] + 1)
        elif view["turnNumber"] > 3 and not has_been_cut:
            line.cut()
            version = table.step(view, choose)["table"]["version"]
            line.mend()
            view, has_been_cut = once_shown(version), True
        else:
            view = once_shown(table.step(view, choose)["table"]["version"])
    scores = " ".join(map(str, view["result"]["scores"]))
    assert page.locator("#status").textContent() == f"Final scores: {scores}"
    wholes = page.evaluate("wholes")
    assert wholes.count(True) == 2 < wholes.count(False)
    assert [error for error in page.takeErrors() if "WebSocket connection" not in error] == []
