"""`cardtable seed`, as a front-end developer uses it."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardtable.cli import remote
from cardtable.cli.seed import seed
from cardtable.seeding.catalog import built_in
from tests.support.ports import free_port
from tests.support.replica import api_key

DOCS = Path(__file__).parents[2] / "docs" / "seeds.md"
NO_SETTINGS = {"CARDTABLE_SERVER": None, "CARDTABLE_API_KEY": None}


def run(*words, **env):
    return CliRunner().invoke(seed, words, env=NO_SETTINGS | env, catch_exceptions=False)


@pytest.fixture
def server(replicas):
    return {"CARDTABLE_SERVER": replicas[0].http_url, "CARDTABLE_API_KEY": api_key()}


def test_without_a_name_it_lists_the_seeds():
    assert "king-queen-must-fall\n    In No Queens, a queen must fall" in run().stdout
    assert [each["name"] for each in json.loads(run("--json").stdout)] == list(built_in())


def test_it_prints_the_table_and_four_tokens_that_work(server, replicas):
    text = run("king-queen-must-fall", **server).stdout
    assert "playing, deal 1 of 20, seat 1 to act" in text
    assert "moves  play QS\n" in text
    table_id = re.search(r"Table (\S+):", text)[1]
    players = [replicas[1].caller().using(token) for token in re.findall(r"token  (\S+)", text)]
    seats = [
        player.call("GetTable", tableId=table_id)["table"]["you"]["seat"] for player in players
    ]
    assert seats == [0, 1, 2, 3]


def test_the_interrupt_on_offer_can_be_taken(server, replicas):
    printed = json.loads(run("sasakki-interrupt-on-offer", "--json", **server).stdout)
    you = printed["table"]["you"]
    player = replicas[0].caller().using(printed["tokens"][you["seat"]])
    cards = you["legalMoves"][0]["cards"]
    table = player.call("Interrupt", tableId=printed["table"]["id"], cards=cards)["table"]
    assert table["sasakki"]["pile"]["combination"] == "COMBINATION_INTERRUPT_PAIR"


def test_the_example_in_the_docs_works_as_notepad_saves_it(server, tmp_path):
    example = re.search(r"```yaml\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)[1]
    path = tmp_path / "mine.yaml"
    path.write_bytes(example.replace("\n", "\r\n").encode("utf-16"))
    table = json.loads(run(str(path), "--json", "--autopilot", **server).stdout)["table"]
    assert table["you"]["seat"] == 2
    assert [seat["autopilot"] for seat in table["seats"]] == [True, True, False, True]


def test_a_mistake_is_reported_before_any_server_is_needed(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("game: king\nmoves: [pass]\n")
    result = run(str(path))
    assert (result.exit_code, result.stderr) == (1, f"Error: {path}:2: you cannot pass in King\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["queen-must-fall"], "did you mean king-queen-must-fall?"),
        (["nothing.yaml"], "Cannot read nothing.yaml: No such file"),
        (["king-no-tricks", "--api-key", "wrong"], "(BAD_CREDENTIAL)"),
        (["king-no-tricks", "--api-key", "ключ"], "only printable ASCII"),
        (["king-no-tricks", "--server", "ftp://localhost"], "is not an address"),
    ],
)
def test_a_wrong_argument_is_explained(server, words, message):
    result = run(*words, **server)
    assert result.exit_code
    assert message in result.stderr


def test_a_server_that_is_not_running_is_explained():
    result = run("king-no-tricks", "--server", f"127.0.0.1:{free_port()}", "--api-key", "k")
    assert "No answer from http://127.0.0.1:" in result.stderr


def test_the_saved_key_is_used_for_this_machine_only(server, monkeypatch):
    monkeypatch.setattr(remote, "saved_api_key", lambda _: api_key())
    assert run("king-no-tricks", "--server", server["CARDTABLE_SERVER"]).exit_code == 0
    monkeypatch.delattr(remote.httpx, "AsyncClient")  # Nothing may be sent from here on.
    assert "Give an API key" in run("king-no-tricks", "--server", "https://cards.invalid").stderr
