"""`cardtable replay`, from a record and from a server."""

import json
import re
from pathlib import Path
from random import Random

import pytest

from cardtable.cli.replay import replay
from cardtable.games.cards import by_rank, named, set_of
from cardtable.games.moves import Move, MoveKind
from cardtable.tables import ending
from cardtable.tables.events import Actor
from cardtable.tables.settings import Timing
from tests.games.matches import GAMES, PLAYERS, PORTAL, Match
from tests.records.samples import finished, record_of
from tests.records.test_commands import DOCS, SAMPLE, exported, run
from tests.support.tables import KING, SASAKKI, new_table, of_kind

CARD = r"\b(?:10|[2-9JQKA])[CDHS]\b"
RUN = "4C 5C 6C 7C 8C 9C 10C JC QC KC"


def printed(record, deal):
    result = run(replay, "-", deal, stdin=json.dumps(record))
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_the_sample_prints_what_the_docs_show():
    assert f"```text\n{run(replay, SAMPLE, 2).stdout}```" in DOCS.read_text("utf-8")


@pytest.mark.parametrize("random_seed", range(4))
@pytest.mark.parametrize("game", GAMES)
def test_every_hand_move_winner_and_score_is_printed(game, random_seed):
    record = record_of(finished(game, random_seed, deal_count=1))
    events = record["events"]
    _, hands, play, score = printed(record, 1).split("\n\n")
    (ended,) = of_kind("dealFinished", events)
    assert [re.findall(CARD, line) for line in hands.splitlines()] == [
        hand["cards"] for hand in ended["proof"]["hands"]
    ]
    made = [(moved["seat"], moved["move"]) for moved in of_kind("moved", events)]
    assert re.findall(rf"(\d): (?:interrupt )?(pass|{CARD}(?: {CARD})*)", play) == [
        (str(seat), " ".join(move["cards"]) or "pass")
        for seat, move in made
        if move["cards"] or move["kind"] == "MOVE_KIND_PASS"
    ]
    won = of_kind("trickWon", events) + of_kind("pileWon", events)
    assert re.findall(r"to seat (\d)", play) == [str(each["seat"]) for each in won]
    for word, kind in (("(out)", "wentOut"), ("reveals", "sidesRevealed")):
        assert play.count(word) == len(of_kind(kind, events))
    assert play.count("interrupt") == sum(m["kind"] == "MOVE_KIND_INTERRUPT" for _, m in made)
    assert list(map(int, re.search("This deal(.*)", score)[1].split())) == ended["result"]["scores"]


@pytest.mark.parametrize(("lead", "note"), [("4C", ""), (RUN, " (out)")])
def test_the_lead_after_an_interrupt_begins_the_next_pile(lead, note):
    game = GAMES["sasakki"][0]
    match = Match(game, Random(1), timing=Timing(interrupt_window=0, reveal_window=0))
    interrupter = named(f"3D 3H {RUN}")
    rest = by_rank(game.pack & ~interrupter)
    hands = set_of(rest[:12]), interrupter, set_of(rest[12:24]), set_of(rest[24:])
    match.deal(hands=hands, first_seat=0)
    match.move(0, Move(MoveKind.PLAY, named("3C")))
    match.move(1, Move(MoveKind.INTERRUPT, named("3D 3H")))
    match.move(1, Move(MoveKind.PLAY, named(lead)))
    play = printed(record_of(match), 1).split("\n\n")[2]
    assert [" ".join(line.split()) for line in play.splitlines()] == [
        "Pile 1 0: 3C 1: interrupt 3D 3H to seat 1",
        f"Then 1: {lead}{note}",
    ]


def test_a_deal_in_play_cut_short_or_hidden_says_so():
    match = Match(GAMES["king"][0], Random(1), 2, hide_proofs=True)
    for _ in range(3):
        match.step()
    match.move(*match.moves()[0], Actor.CLOCK)
    in_play = printed(record_of(match), 1)
    assert re.search(rf"Then +\d: {CARD} +\d: {CARD} \(clock\)\n", in_play)
    assert in_play.endswith("still being played.\n")
    match.commit(ending.close(match.table, PORTAL, match.now))
    hidden, shown = (printed(record_of(match, caller), 1) for caller in (PLAYERS[0], PORTAL))
    assert "hides its proofs" in hidden
    assert "was not scored" in shown
    assert [len(set(re.findall(CARD, text))) for text in (in_play, hidden, shown)] == [2, 2, 52]


@pytest.mark.parametrize("game", [KING, SASAKKI])
def test_a_server_gives_the_same_as_its_record(replicas, game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cardtable.cli.replay.MOST_EVENTS_A_PAGE", 20)
    table = new_table(replicas[0].caller(), game, 4 * [{"bot": 1}], {"autoDeal": "0s"}, dealCount=3)
    table.wait_for(lambda view: "result" in view)
    server = ["--server", replicas[0].http_url, "--api-key", table.portal.credential]
    exported(table, "-o", "match")
    from_server = run(replay, *server, f" {table.id}\n", 2).stdout
    assert ": deal 2 of 3" in from_server
    assert from_server == run(replay, "match", 2).stdout
    assert "the latest is deal 3" in run(replay, *server, table.id, 4).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((SAMPLE, 3), "Deal 3 has not been dealt"),
        ((SAMPLE, 0), "DEAL"),
        (("missing.json", 1), "Cannot read missing.json"),
        ((Path(__file__), 1), "as a record"),
    ],
)
def test_a_mistake_gets_a_clear_error(words, message):
    result = run(replay, *words)
    assert (result.exit_code > 0, result.stdout) == (True, "")
    assert message in result.stderr


def test_a_record_that_was_tampered_with_is_not_printed():
    record = record_of(finished("king"))
    of_kind("trickWon", record["events"])[0]["points"] += 1
    assert "is wrong at event" in run(replay, "-", 1, stdin=json.dumps(record)).stderr
