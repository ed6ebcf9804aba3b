"""Records of matches played in memory, as JSON to tamper with."""

import json
from random import Random

from cardtable.records.record import read_record, write_record
from cardtable.records.replay import verify
from cardtable.records.report import report
from tests.games.matches import GAMES, PORTAL, Match


def finished(name, seed=1, deal_count=2, **settings):
    match = Match(GAMES[name][0], Random(seed), deal_count, **settings)
    match.play_until(lambda table: table.ending)
    return match


def record_of(match, caller=PORTAL):
    reply = json.loads(match.reply(caller, match.events).json())
    return json.loads(write_record(reply["table"], reply["events"]))


def checked(data):
    record = read_record(json.dumps(data))
    return report(record, verify(record))


def first(data, kind):
    return next(event[kind] for event in data["events"] if kind in event)


def renumber(data):
    for version, event in enumerate(data["events"], 1):
        event["version"] = version
    data["table"]["version"] = len(data["events"])
