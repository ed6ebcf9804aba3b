"""A dump of stored tables that loads into any Redis, and the script that makes one.

`python -m tests.operations.dumps` writes two for the newest stored format, when that format is
released: `format-N` has ordinary tables, and `additions-N` what the first format lacked. A released
dump stands for tables that operators have, so it is never made again.
"""

import base64
import json
import sys
import tempfile
from pathlib import Path

from cardtable.store.keys import FORMAT_KEYS
from cardtable.wire.formats.schemas import NEWEST_FORMAT
from tests.operations import additions
from tests.store.stores import contents
from tests.support.servers import Servers
from tests.support.tables import GAMES, KING, PLAYERS, STEADY, UNTIMED, Table, request_for
from tests.support.topologies import Single
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer

RELEASED = Path(__file__).with_name("released")

# Lifetimes are stored with each table, and these must outlast the project.
_SERVE_FOR_A_CENTURY = """
from cardtable.cli import main
from cardtable.server.settings import values
values.LONGEST_DURATION *= 10
main.main()
"""
_SETTINGS = {"IDLE_LIMIT": "36500d", "RETENTION": "36500d"}


def released(kind="format"):
    return sorted(RELEASED.glob(f"{kind}-*.jsonl"))


def read(path):
    """The dump's keys, and its tables: each with its views and requests as they were answered."""
    lines = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    return [line for line in lines if "key" in line], [line for line in lines if "name" in line]


def words_of(line):
    return [base64.b64decode(word) for word in line["words"]]


def load(keys, client):
    for line in keys:
        client.execute_command(line["command"], line["key"], *words_of(line))


def as_then(now, then):
    """What is answered now, without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        kept = {key: as_then(value, then[key]) for key, value in now.items() if key in then}
        return kept | ({"serverTime": then["serverTime"]} if "serverTime" in then else {})
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def require_as_saved(table, saved):
    """The table opens as it was, repeats its requests and resumes from its cursor."""
    for request in saved["requests"]:
        reply = table.portal.acting_as(request["player"]).call(request["rpc"], **request["fields"])
        assert reply["table"]["id"] == table.id
        assert as_then(reply["events"], request["events"]) == request["events"]
    seats = [seat for seat, player in enumerate(table.players) if player]
    views = [table.view(seat) for seat in (None, *seats)]
    assert as_then(views, saved["views"]) == saved["views"]
    assert as_then(table.events(), saved["events"]) == saved["events"]
    with table.watch(cursor=saved["views"][0]["cursor"]) as watch:
        assert (watch.first["reset"], watch.first["events"]) == (False, [])


def _lasts(client, key):
    """What expires, or speaks for the replicas that are running, is no part of a table."""
    return client.ttl(key) < 0 and not key.endswith(b":webhook-tenants")


def _key_line(key, value):
    if isinstance(value, bytes):
        command, words = "SET", [value]
    elif isinstance(value, dict):
        command, words = "HSET", [word for pair in value.items() for word in pair]
    elif isinstance(value[0], tuple):
        command, words = "ZADD", [w for member, score in value for w in (b"%d" % score, member)]
    else:
        command, words = "RPUSH", value
    encoded = [base64.b64encode(word).decode() for word in words]
    return {"key": key.decode(), "command": command, "words": encoded}


class _Recorder:
    def __init__(self, portal):
        self.portal = portal
        self.tables = {}
        self.requests = {}

    def call(self, name, player, rpc, **fields):
        fields["requestId"] = f"{name} {rpc}"
        reply = self.portal.acting_as(player).call(rpc, **fields)
        request = {"player": player, "rpc": rpc, "fields": fields, "events": reply["events"]}
        self.requests.setdefault(name, []).append(request)
        self.tables[name] = Table.of(self.portal, reply["table"])
        return self.tables[name]

    def create(self, name, game, seats=PLAYERS, **fields):
        seats = [{"playerId": s, "displayName": f"{s} ı♥"} if s in PLAYERS else s for s in seats]
        timing = UNTIMED | fields.pop("timing", {})
        return self.call(name, None, "CreateTable", game=game, seats=seats, timing=timing, **fields)

    def move(self, name):
        table = self.tables[name]
        seat = table.view()["toAct"]
        rpc, fields = request_for(table.view(seat)["you"]["legalMoves"][0])
        self.call(name, table.players[seat], rpc, tableId=table.id, **fields)

    def lines(self):
        for name, table in self.tables.items():
            views = [table.view(seat) for seat, player in enumerate(table.players) if player]
            yield {
                "name": name,
                "views": [table.view(), *views],
                "events": table.events(),
                "requests": self.requests[name],
            }


def _play(recorder, _client):
    for game in GAMES:
        short = game.removeprefix("GAME_").lower()
        rules = {"kingRules": {"mustRaiseTrump": True}} if game == KING else {}
        public = {"visibility": "VISIBILITY_PUBLIC", "dealCount": 1}
        recorder.create(f"{short} waiting", game, ["ann", STEADY], **public)

        name = f"{short} mid-deal"
        table = recorder.create(name, game, dealCount=2, labels={"room": "7"}, **rules)
        turns = table.play_deal()["turnNumber"]
        recorder.call(name, None, "Deal", tableId=table.id, entropy="of the players")
        table.play_until(lambda view, turns=turns: view["turnNumber"] >= turns + 11)
        recorder.move(name)

        table = recorder.create(f"{short} ended", game, dealCount=1, hideProofs=True)
        table.deal()
        recorder.move(f"{short} ended")
        table.play_out()

    # These two have timers that will have long passed.
    recorder.create("overdue turn", KING, dealCount=1, timing={"turnTimeout": "60s"}).deal()
    recorder.call("overdue quick join", "eve", "QuickJoin", game=KING, pool="old")


def failing_receiver(servers):
    """With the settings that send it the webhooks, which therefore stay in Redis."""
    receiver = servers.add(WebServer())
    receiver.routes["/"] = lambda _: (500, {}, b"")
    hooks = {"WEBHOOKS": f"acme={receiver.url}/", "WEBHOOK_SECRETS": "acme:whsec_" + "A" * 32}
    return receiver, hooks


def make(path, play, **settings):
    if path.exists():
        sys.exit(f"{path.name} has been released, and is never made again")
    with tempfile.TemporaryDirectory() as folder, Servers(Path(folder)) as servers:
        redis, (receiver, hooks) = Single(servers), failing_receiver(servers)
        replica = servers.replica(redis, wait=False, **_SETTINGS, **hooks, **settings)
        replica.kill()
        replica.command = [sys.executable, "-c", _SERVE_FOR_A_CENTURY, "serve"]
        recorder = _Recorder(replica.start().caller())
        play(recorder, redis.master().client)
        wait_until(lambda: len(receiver.requests) >= len(GAMES))
        lines = list(recorder.lines())
        replica.stop()
        client = redis.master().client
        kept = contents(redis) | {key: client.hgetall(key) for key in FORMAT_KEYS}
        lines += [_key_line(key, kept[key]) for key in sorted(kept) if _lasts(client, key)]
    with path.open("x", encoding="utf-8") as file:
        for line in lines:
            print(json.dumps(line, ensure_ascii=False, separators=(",", ":")), file=file)


if __name__ == "__main__":
    make(RELEASED / f"format-{NEWEST_FORMAT}.jsonl", _play)
    make(RELEASED / f"additions-{NEWEST_FORMAT}.jsonl", additions.play, ARCHIVE_AFTER="1s")
