"""The Lua scripts. Running any of them twice does no harm, so a call can always be sent again."""

import hashlib
from importlib.resources import files

from msgspec import Struct


class Script(Struct, frozen=True, gc=False):
    source: bytes
    sha: bytes


SOURCES: dict[object, bytes] = {}
"""By SHA-1, for a Redis that does not have the script yet."""


def _load(name: str) -> Script:
    source = (files("cardtable.store") / "scripts" / f"{name}.lua").read_text("utf-8").encode()
    sha = hashlib.sha1(source, usedforsecurity=False).hexdigest().encode()
    SOURCES[sha] = source
    return Script(source, sha)


BAN = _load("ban")
BARRIER = _load("barrier")
COMMIT = _load("commit")
COUNT = _load("count")
ERASE = _load("erase")
FORGET_LEASES = _load("forget_leases")
FORMAT = _load("format")
LEASES = _load("leases")
PACK = _load("pack")
READ = _load("read")
REWRITE_WEBHOOK = _load("rewrite_webhook")
SCAN = _load("scan")
SETTLE_EVENT = _load("settle_event")
SETTLE_WEBHOOK = _load("settle_webhook")
SURVEY = _load("survey")
TAKE_CHECKS = _load("take_checks")
TAKE_DUE = _load("take_due")
