"""Finding one deal in a log and replaying it, on matches that are played in memory."""

import asyncio
import json
from random import Random
from types import SimpleNamespace

import pytest
from google.protobuf.json_format import MessageToDict

from cardtable.errors import Refusal
from cardtable.runtime.access import rate_limiter
from cardtable.runtime.access.limits import Admission, Limits
from cardtable.runtime.bot_turns.thinking import Thinking
from cardtable.runtime.commands.log_reading import LogReading
from cardtable.runtime.support import pacer
from cardtable.tables import ending
from cardtable.tables.people import seating
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.gen.service_pb2 import GetReplayResponse
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.cursors import NOWHERE
from tests.games.matches import GAMES, ONLOOKER, PLAYERS, PORTAL, Match
from tests.support.in_memory import eventually


class Log:
    """A match's log behind `LogReading`. `reads` has the size of each read of it."""

    def __init__(self, match, player_rate=0):
        self.match, self.reads = match, []
        self.admission = Admission(Limits(player_rate=player_rate))
        self.reading = LogReading(self, self.admission, pacer.Pacer(), Thinking(bool))

    async def look(self, _caller, _table_id, versions=range(0)):
        events = self.match.events[versions.start - 1 : versions.stop - 1] if versions else []
        self.reads.append(len(events))
        table = self.match.table
        snapshot = SimpleNamespace(table=table, views=Views(table, NOWHERE))
        return SimpleNamespace(snapshot=snapshot, events=tuple(events))

    async def events(self, number, caller=PORTAL, after=0, size=10_000):
        return json.loads((await self.reading.events(caller, "t1", after, size, number)).json())

    async def replay(self, number, caller=PORTAL, *, suggest=False):
        """The reply, which must be the same in both encodings, or the refusal's reason."""
        try:
            reply = await self.reading.replay(caller, "t1", number, suggest=suggest)
        except Refusal as refusal:
            return refusal.reason.name
        binary = GetReplayResponse.FromString(reply.binary())
        as_json = json.loads(reply.json())
        assert as_json == MessageToDict(binary, always_print_fields_with_no_presence=True)
        return as_json


def play_deals(match, count):
    wanted = len(match.table.results) + count
    match.play_until(lambda table: len(table.results) == wanted)


def fidget(match, times):
    for _ in range(times):
        enabled = not match.table.seats[0].autopilot
        match.commit(seating.set_autopilot(match.table, PLAYERS[0], enabled))


def position(match, game):
    """What the four players are shown between them."""
    views = [json.loads(match.reply(player).json())["table"] for player in PLAYERS]
    shown = {name: views[0][name] for name in (game, "toAct") if name in views[0]}
    return shown | {"hands": [{"cards": view["you"]["hand"]} for view in views]}


@pytest.mark.parametrize("rules", [0, -1])
@pytest.mark.parametrize("game", GAMES)
async def test_a_replay_has_each_position_as_the_players_saw_it(game, rules):
    match, seen = Match(GAMES[game][rules], Random(rules), 3), []
    for _ in match.positions():
        first, *caused = json.loads(match.reply(PORTAL).json())["events"]
        now = position(match, game)
        if "dealt" in first:
            seen.append({"firstSeat": now.pop("toAct"), **now, "steps": [], "attempt": 1})
        else:
            seen[-1]["steps"].append(first | now | {"suggestsNoMove": False})
        for event in caused:
            if "dealFinished" in event:
                seen[-1]["result"] = event["dealFinished"]["result"]
    assert [await Log(match).replay(number, ONLOOKER) for number in (1, 2, 3)] == seen


@pytest.mark.parametrize("game", GAMES)
async def test_a_deal_is_replayed_only_once_its_proof_is_out(game):
    match = Match(GAMES[game][0], Random(1), 3)
    log = Log(match)
    assert await log.replay(1) == "WRONG_PHASE"
    play_deals(match, 1)
    for _ in range(6):
        match.step()
        assert [await log.replay(number) for number in (2, 3)] == 2 * ["WRONG_PHASE"]
    assert "result" in await log.replay(1)
    assert await log.replay(4) == "INVALID_REQUEST"

    last = position(match, game)
    match.commit(ending.close(match.table, PORTAL, match.now))
    cut_short = await log.replay(2, ONLOOKER)
    proof = (await log.events(2, ONLOOKER))["events"][-1]["tableEnded"]["proof"]
    assert (cut_short["hands"], len(cut_short["steps"])) == (proof["hands"], 5)
    assert cut_short["steps"][-1].items() >= last.items()
    assert "result" not in cut_short
    assert await log.replay(3) == "WRONG_PHASE"


async def test_hidden_proofs_hide_the_replay_from_all_but_the_portal():
    match = Match(GAMES["king"][0], Random(1), 3, hide_proofs=True)
    play_deals(match, 1)
    match.step()
    match.commit(ending.close(match.table, PORTAL, match.now))
    log = Log(match)
    for number in (1, 2):
        assert len((await log.replay(number))["hands"]) == 4
        for caller in (PLAYERS[0], ONLOOKER):
            assert await log.replay(number, caller) == "PORTAL_ONLY"
            assert "proof" not in json.dumps(await log.events(number, caller))


@pytest.mark.parametrize("random_seed", range(6))
@pytest.mark.parametrize("game", GAMES)
async def test_each_deals_events_are_found_however_uneven_the_log(game, random_seed):
    rng = Random(random_seed)
    match, spans = Match(GAMES[game][0], rng, 8), []
    crowded = rng.sample(range(14), 2)
    for number in range(7):
        fidget(match, 200 * (2 * number in crowded))
        start = len(match.events) + 1
        match.step()
        fidget(match, 200 * (2 * number + 1 in crowded))
        if number < 6:
            play_deals(match, 1)
        spans.append(range(start, len(match.events) + 1))
    for number, span in enumerate([*spans, range(0), range(0)], 1):
        page = await Log(match).events(number)
        assert [event["version"] for event in page["events"]] == list(span)
        assert (page["lastVersion"], page["tableVersion"]) == (max(span, default=0), spans[-1][-1])


async def test_a_deals_events_come_in_pages():
    match = Match(GAMES["king"][0], Random(1), 2)
    play_deals(match, 2)
    log = Log(match)
    whole = await log.events(2)
    assert "dealFinished" in whole["events"][-1], "the table's end is no part of a finished deal"
    assert (await log.events(2, size=5))["events"] == whole["events"][:5]
    page = await log.events(2, after=whole["events"][4]["version"], size=5)
    assert page == whole | {"events": whole["events"][5:10]}
    assert "lastVersion" not in await log.events(None)


@pytest.mark.parametrize(("game", "deals"), [("king", 20), ("sasakki", 64)])
async def test_a_deal_is_found_without_reading_the_match(game, deals):
    match = Match(GAMES[game][0], Random(1), deals)
    play_deals(match, deals)
    for number in range(1, deals + 1):
        log = Log(match)
        first = (await log.reading.events(PORTAL, "t1", 0, 1, number)).events[0]
        assert TableEvent.FromString(first).dealt.deal_number == number
        assert len(log.reads) <= 4
        assert sum(log.reads) < 10 * len(match.events) / deals


@pytest.mark.parametrize("suggest", [False, True])
@pytest.mark.parametrize("rate", [1, 20])
async def test_a_replay_is_charged_by_its_work_and_fits_any_rate(rate, suggest, monkeypatch):
    monkeypatch.setattr(rate_limiter, "time", SimpleNamespace(monotonic=lambda: 1000.0))
    match = Match(GAMES["king"][0], Random(1), 5)
    play_deals(match, 5)
    log, ann = Log(match, rate), PLAYERS[0]
    log.admission.admit(ann)
    steps = len((await log.replay(3, ann, suggest=suggest))["steps"])
    cost = steps // 10 + sum(log.reads) // 100 + steps // 2 * suggest
    assert cost >= 3
    log.admission.spend(ann, max(0, 3 * rate - 1 - cost))
    assert await log.replay(3, ann) == "RATE_LIMITED"


async def test_other_calls_are_answered_while_a_replay_is_made(memory, monkeypatch):
    monkeypatch.setattr(pacer, "SLICE_SECONDS", 0)
    portal = (await memory.replica()).portal
    bots, timing = 4 * [{"bot": "BOT_RANDOM"}], {"autoDeal": "0s"}
    table_id = await portal.new_table(seats=bots, timing=timing, dealCount=1)
    await memory.replica(jobs=True)
    await eventually(lambda: ended(portal, table_id))
    replaying, turns = portal.start("GetReplay", tableId=table_id, dealNumber=1), 0
    while not replaying.done():
        turns += 1
        await asyncio.sleep(0)
    events = (await portal.call("ListEvents", tableId=table_id, dealNumber=1, pageSize=99))[
        "events"
    ]
    assert turns > len(events) + len(replaying.result()["steps"])


async def ended(portal, table_id):
    return "result" in (await portal.call("GetTable", tableId=table_id))["table"]
