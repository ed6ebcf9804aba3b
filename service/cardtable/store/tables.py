"""Reading, committing and erasing tables.

A table is a hash, with its revision, its state and its receipts, and a list, its log. An entry of
the log is the revision that wrote it and then an event.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client
from cardtable.store.connection.pipeline import CommitWait
from cardtable.store.index import ENTRY_SIZE
from cardtable.store.keys import (
    ARCHIVED_KEYS,
    FORMAT_KEYS,
    MARK_SIZE,
    SHARD_KEYS,
    fence_key,
    outbox_key,
    table_keys,
    webhook_key,
)
from cardtable.store.notices import HEAD
from cardtable.store.webhooks.event_outbox import EventWebhooks, event_keys

CLAIM_SIZE = 16


class Webhook(NamedTuple):
    tenant: str
    body: bytes
    time: int


class LogRewrite(NamedTuple):
    """Entries that take the places of others. Nothing is stored if the log has changed its form."""

    entries: Mapping[int, bytes]
    """By version."""
    packed: bytes
    """The whole log with those entries, if it is packed."""


class Extras(NamedTuple):
    """The parts of a commit that a move does not have."""

    entries: Sequence[bytes] | None = None
    """The table's index entries, if they change."""
    claim: bytes | None = None
    """Ties a request that names no table to this one. Nothing is stored if it is tied already."""
    vacant: bytes | None = None
    """Nothing is stored unless this list of the shard's index is empty."""
    fences: Sequence[bytes] = ()
    """Nothing is stored unless each of these, in the table's shard, holds the fencing token."""
    fencing_token: bytes = b""
    webhook: Webhook | None = None
    event_webhooks: EventWebhooks | None = None
    end_time: int | None = None
    """Puts the table in the queue of those to be packed."""
    rewrite: LogRewrite | None = None


class Commit(Struct, frozen=True, gc=False):
    table_id: str
    expected: bytes
    """The revision that is being changed. Empty for a new table."""
    previous_mark: bytes
    revision: bytes
    state: bytes
    events: Sequence[bytes]
    due: int
    receipt_id: bytes
    receipt: bytes
    extras: Extras | None = None
    format: int = 0
    """Nothing is stored unless the shard's record has this as its writable format."""


class Found(NamedTuple):
    revision: bytes | None
    """None if there is no such table."""
    state: bytes | None
    """None also if the reader already knows this revision."""
    receipt: bytes | None
    entries: Sequence[bytes] = ()
    packed_receipts: bytes = b""
    """All of a packed table's receipts, if one was asked for."""
    packed_log: bytes = b""
    """All of its log, if part was asked for."""


class Claimed(NamedTuple):
    table_id: str


class WrongFormat:
    """The shard is written in another format than the commit's."""


def mark_of(entry: bytes) -> bytes:
    return entry[:MARK_SIZE]


def event_of(entry: bytes) -> bytes:
    return entry[MARK_SIZE:]


class TableStore:
    def __init__(self, client: Client, own_suffix: bytes) -> None:
        self._client = client
        self._own_suffix = own_suffix

    async def commit(self, commit: Commit) -> Found | Claimed | WrongFormat | None:
        """Returns None if it was stored, and otherwise what stood in its way."""
        shard, table, log, channel = table_keys(commit.table_id)
        keys = [table, log, SHARD_KEYS[shard].timers, FORMAT_KEYS[shard]]
        extras = _pack_extras(commit.table_id, commit.extras, keys) if commit.extras else []
        # Under a commit wait a notice must show nothing, since it goes out before the wait ends.
        shown = self._client.wait is CommitWait.NONE
        arguments = (
            commit.table_id,
            commit.expected,
            commit.revision,
            commit.state,
            commit.due,
            commit.receipt_id,
            commit.receipt,
            channel,
            channel + self._own_suffix,
            HEAD.pack(commit.previous_mark, commit.revision) if shown else b"",
            commit.format,
            len(extras),
            *extras,
            *[commit.revision + event for event in commit.events],
        )
        reply = await self._client.script(shard, lua.COMMIT, keys, arguments, confirmed=True)
        if reply == 1:
            return None
        if reply[0] == b"format":
            return WrongFormat()
        return Claimed(reply[1].decode()) if reply[0] == b"claimed" else Found(*reply[1:])

    async def read(
        self,
        table_id: str,
        *,
        known: bytes = b"",
        receipt_id: bytes = b"",
        versions: range = range(0),
    ) -> Found:
        """`known` is a revision whose state need not be sent. `versions` picks from the log."""
        shard, table, log, _ = table_keys(table_id)
        span = (versions[0] - 1, versions[-1] - 1) if versions else ()
        arguments = (known, receipt_id, *span)
        return Found(
            *await self._client.script(shard, lua.READ, (table, log), arguments, confirmed=True)
        )

    async def read_many(self, table_ids: Sequence[str], known: Iterable[bytes]) -> list[Found]:
        """As `read`, with no receipts and no log."""
        runs = [
            (keys.shard, (keys.table, keys.log), (revision, b""))
            for keys, revision in zip(map(table_keys, table_ids), known, strict=True)
        ]
        replies = await self._client.script_on_each(lua.READ, runs, confirmed=True)
        return [Found(*reply) for reply in replies]

    async def claimed(self, shard: int, claim: bytes) -> str | None:
        table_id = await self._client.call(shard, ("HGET", SHARD_KEYS[shard].claims, claim))
        return table_id.decode() if table_id else None

    async def erase(self, table_id: str, revision: bytes, *, archived: bool = False) -> bool:
        shard, table, log, _ = table_keys(table_id)
        keys = (table, log, *SHARD_KEYS[shard], *([ARCHIVED_KEYS[shard]] if archived else []))
        arguments = (table_id, revision, ENTRY_SIZE, CLAIM_SIZE)
        return bool(await self._client.script(shard, lua.ERASE, keys, arguments, confirmed=True))

    async def take_due(self, shard: int, due_by: int, lease_end: int, most: int) -> list[str]:
        keys = (SHARD_KEYS[shard].timers,)
        (taken,) = await self._client.script(shard, lua.TAKE_DUE, keys, (due_by, lease_end, most))
        return [table_id.decode() for table_id in taken]

    async def postpone(self, table_id: str, time: int) -> None:
        shard = table_keys(table_id).shard
        await self._client.call(shard, ("ZADD", SHARD_KEYS[shard].timers, "XX", time, table_id))


def _pack_extras(table_id: str, extras: Extras, keys: list[bytes]) -> list[bytes | str | int]:
    """The script's pairs of names and values. Adds the keys that they need."""
    shard = table_keys(table_id).shard
    own = SHARD_KEYS[shard]
    # A migrating slot refuses a script that names a missing key, as `unpacked` often is.
    keys += (own.lists, own.claims, own.lists if extras.end_time is None else own.unpacked)
    pairs: list[bytes | str | int] = []
    if extras.entries is not None:
        pairs += ("index", b"".join(extras.entries), "entry_size", ENTRY_SIZE)
    if extras.claim:
        pairs += ("claim", extras.claim)
    if extras.vacant:
        pairs += ("vacant", extras.vacant)
    if rewrite := extras.rewrite:
        pairs += ("packed_log", rewrite.packed)
        for version, entry in () if rewrite.packed else rewrite.entries.items():
            pairs += (f"entry {version - 1}", entry)
    if extras.end_time is not None:
        pairs += ("end_time", extras.end_time)
    if webhook := extras.webhook:
        keys += (outbox_key(shard, webhook.tenant), webhook_key(table_id))
        pairs += ("webhook", webhook.body, "webhook_time", webhook.time)
    if events := extras.event_webhooks:
        pairs += ("event_keys", len(keys) + 1, "event_time", events.time, "most", events.most)
        pairs += ("withdraws_turn", int(events.withdraws_turn), "added", len(events.added))
        keys += event_keys(shard, events.tenant)
        for at, added in enumerate(events.added, 1):
            pairs += (f"name {at}", added.name, f"id {at}", added.id, f"body {at}", added.body)
    if extras.fences:
        keys += (fence_key(shard, name) for name in extras.fences)
        pairs += ("fences", len(extras.fences), "token", extras.fencing_token)
    return pairs
