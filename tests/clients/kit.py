"""What the clients' tests share."""

import re
import subprocess
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest

from cardtable_client import Bot, CardTableError, Game
from tests.support.replica import TENANT, api_key, environment
from tests.support.tables import PLAYERS

ROOT = Path(__file__).resolve().parents[2]
PAUSES = ("turn_timeout", "interrupt_window", "reveal_window", "bot_delay")
PEOPLE = [{"player_id": name} for name in PLAYERS]
ANN_AND_BOTS = [PEOPLE[0], *3 * [{"bot": Bot.BOT_STEADY}]]


class Kit:
    """Makes clients of one kind, and closes them and their sessions after the test."""

    def __init__(self, kind, library, home):
        self.kind = kind
        self.library = library
        self.home = home
        self.opened = []

    def port(self, server):
        return server.http_port if self.kind == "typescript" else server.grpc_port

    def url(self, server=None):
        """Of a replica, or of a proxy in front of `port(replica)`."""
        server = server or self.home
        return f"http://127.0.0.1:{getattr(server, 'port', None) or self.port(server)}"

    def portal(self, server=None, tenant=TENANT, **options):
        return self.keep(self.library.Portal(self.url(server), api_key(tenant), **options))

    def player(self, token, server=None, **options):
        return self.keep(self.library.Player(self.url(server), token, **options))

    def token(self, player, **fields):
        return self.home.caller().call("IssueToken", playerId=player, **fields)["token"]

    def follow(self, client, table, **options):
        """The session, and a list of each (state, reason) that it reports."""
        states = []

        def note(state, error):
            states.append((state, error and error.reason))

        return self.keep(client.follow(table, on_state=note, **options)), states

    def keep(self, opened):
        self.opened.append(opened)
        return opened

    def close(self):
        for opened in reversed(self.opened):
            opened.close()


def create(client, game=Game.GAME_KING, seats=PEOPLE, timing=None, **fields):
    """A table with no clocks but those in `timing`, which are in seconds."""
    seconds = dict.fromkeys(PAUSES, 0) | (timing or {})
    timing = {name: timedelta(seconds=value) for name, value in seconds.items()}
    return client.create_table(game=game, seats=seats, timing=timing, **fields).table


@contextmanager
def fails(reason):
    with pytest.raises(CardTableError) as caught:
        yield caught
    assert caught.value.reason == reason, caught.value


def versions(events):
    return [event.version for event in events]


def run(*command, cwd=None, env=None, **settings):
    """Run a program to its end, with these CARDTABLE_ settings, and return its output."""
    env = environment(**settings) | (env or {})
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
