"""The Lua scripts. Running any of them twice does no harm, so a call can always be sent again."""

import hashlib
from importlib.resources import files
from typing import NamedTuple


class Script(NamedTuple):
    source: bytes
    sha: bytes


def _load(name: str) -> Script:
    source = (files("cardtable.store") / "scripts" / f"{name}.lua").read_text("utf-8").encode()
    return Script(source, hashlib.sha1(source, usedforsecurity=False).hexdigest().encode())


BARRIER = _load("barrier")
COMMIT = _load("commit")
ERASE = _load("erase")
READ = _load("read")
SCAN = _load("scan")
SETTLE_WEBHOOK = _load("settle_webhook")
TAKE_DUE = _load("take_due")
