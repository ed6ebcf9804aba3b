"""What an operator has and does: a Redis set up by the released docs, and `cardtable migrate`."""

import re
import sys

from tests.support.formats import format_of
from tests.support.replica import DEFAULT_SETTINGS, environment
from tests.support.topologies import Access
from tests.upgrades import release


def released_access():
    """The Redis user of the released docs, which may run only what that release needed."""
    docs = release.page("docs/operations.md")
    rule = re.search(r"^user cardtable on >PASSWORD (.*)$", docs, re.MULTILINE)
    return Access("a-password", "cardtable", rule[1])


def start_migrate(servers, redis, *flags, **settings):
    env = environment(**DEFAULT_SETTINGS | settings, REDIS_URL=getattr(redis, "url", redis))
    return servers.process([sys.executable, "-m", "cardtable", "migrate", *flags], env=env)


def migrate(servers, redis, *flags, status=0, **settings):
    """Run it to its end, and return what it said."""
    command = start_migrate(servers, redis, *flags, **settings)
    assert command.wait() == status, command.logs()
    return command.logs()


def stored_format(redis, table_id):
    return format_of(redis.master(table_id).client, table_id)
