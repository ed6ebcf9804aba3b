"""`cardtable export` against a real server, and `cardtable verify` on files as people keep them."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardtable.cli.export import export
from cardtable.cli.verify import verify
from tests.support.tables import GAMES, KING, STEADY, new_table

# From a real server. Every later version must still verify it.
SAMPLE = Path(__file__).with_name("format-1.json")
DOCS = Path(__file__).parents[2] / "docs" / "records.md"


def run(command, *words, stdin=None):
    return CliRunner().invoke(command, list(map(str, words)), input=stdin, catch_exceptions=False)


def exported(table, *words, caller=None):
    caller = caller or table.portal
    server = ["--server", caller.server.http_url, "--api-key", caller.credential]
    return run(export, *server, *words, "--", table.id)


def verified(tmp_path, data):
    path = tmp_path / "record.json"
    path.write_bytes(data)
    return run(verify, path)


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_match_is_exported_and_verified(replicas, game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = new_table(replicas[0].caller(), game, [STEADY] * 4, {"autoDeal": "0s"})
    view = table.wait_for(lambda view: "result" in view)
    assert game != KING or view["version"] > 1000, "this should need a second page"
    assert exported(table).exit_code == 0
    result = run(verify, f"{table.id}.json")
    assert f"Verified: {view['version']:,} events" in result.stdout
    totals = re.search(r"Total(.*)", result.stdout)[1].split()
    assert list(map(int, totals)) == view["result"]["scores"]


def test_a_player_can_export_and_gives_away_no_hand(replicas):
    table = new_table(replicas[0].caller(), KING, hideProofs=True)
    table.play_deal()
    table.deal()
    text = exported(table, "-o", "-", caller=table.portal.with_token("ann")).stdout
    assert '"hand' not in text
    result = run(verify, "-", stdin=text)
    assert result.exit_code == 0
    assert "deal 1: the table hides its proofs" in result.stdout
    assert "deal 2, which is still being played" in result.stdout


def test_a_failed_export_says_why_and_leaves_the_old_file(replicas, tmp_path):
    table = new_table(replicas[0].caller(), KING)
    assert "Cannot write" in exported(table, "-o", tmp_path / "no" / "where.json").stderr
    path = tmp_path / "old.json"
    path.write_text("old")
    result = exported(table, "-o", path, caller=table.portal.with_token("eve"))
    assert (result.exit_code, path.read_text()) == (1, "old")
    assert "TABLE_NOT_FOUND" in result.stderr


def test_the_sample_prints_what_the_docs_show():
    assert f"```text\n{run(verify, SAMPLE).stdout}```" in DOCS.read_text("utf-8")


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_record_is_read_as_windows_saves_it(tmp_path, encoding):
    data = json.loads(SAMPLE.read_bytes())
    data["table"]["seats"][0]["displayName"] = "Zoë"
    text = json.dumps(data, indent="\t", sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    assert verified(tmp_path, text.encode(encoding)).stdout == run(verify, SAMPLE).stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "it is empty"),
        (lambda data: data[: len(data) // 2], "it breaks off at line"),
        (lambda data: data.replace(b",", b"", 1), "it is not JSON at line 3, column 3"),
        (lambda data: b"\x1f\x8b\x08\x00\x90\x81", "it is not text"),
        (lambda data: data.decode().encode("utf-16")[:-1], "damaged at byte"),
        (lambda data: b"[" * 100_000, "nested too deep"),
        (lambda data: b'{"format": null}', "format must be a whole number, not null"),
        (lambda data: b"```json\n" + data + b"```", "Markdown fence"),
        (lambda data: b"// Final\n" + data, "no comments"),
        (lambda data: b"[]", 'no "format" number'),
        (lambda data: b'{"format": 1, "events": []}', "table is missing"),
        (lambda data: data.replace(b'"format": 1', b'"format": 2'), "upgrade cardtable"),
        (lambda data: data.replace(b'"score"', b'"score": 9, "score"', 1), '"score" twice'),
        (lambda data: data.replace(b'"seat": 0', b'"seat": "x"', 1), "must be a whole number"),
        (lambda data: data.replace(b'"turnNumber": ', b'"turnNumber": 9'), "wrong at the table"),
    ],
)
def test_a_damaged_file_gets_one_clear_line(tmp_path, damage, message):
    result = verified(tmp_path, damage(SAMPLE.read_bytes()))
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
