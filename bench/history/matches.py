"""King matches by the thousand: one is played by the real rules, and then copied."""

import random
import secrets
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import redis
from msgspec.structs import replace

from cardtable.games.moves import Move
from cardtable.games.registry import GAMES
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.store.keys import MARK_SIZE, SHARD_KEYS, SHARDS, new_table_id, table_keys
from cardtable.tables import opening
from cardtable.tables.callers import Caller
from cardtable.tables.dealing import DealRequest, start_deal
from cardtable.tables.events import Actor
from cardtable.tables.playing import make_move
from cardtable.tables.settings import Lifetimes, Settings
from cardtable.tables.table import Change, Seat, Table
from cardtable.wire import stored
from cardtable.wire.formats.schemas import NEWEST_FORMAT
from cardtable.wire.outbound.events import encode_events

HOUR = 3_600_000
MEAN_PAUSE = 3_000
CALLS_A_PIPELINE = 100

Step: TypeAlias = Callable[[Table, int], Change]


class Match(NamedTuple):
    table: Table
    revision: bytes
    state: bytes
    log: list[bytes]
    receipts: dict[bytes, bytes]

    @property
    def id(self) -> str:
        return self.table.settings.id


def new_players() -> list[str]:
    return [secrets.token_hex(16) for _ in range(4)]


def play_a_match(tenant: str, *, only_seated: bool = False) -> Match:
    """Four people play twenty whole deals, with a requestId for each call and pauses of 3 s."""
    chance = random.Random(0)
    now = int(time.time() * 1000) - (0 if only_seated else 2 * HOUR)
    game = GAMES["king"]()
    labels = (("room", "lobby"), ("stake", "10"))
    settings = Settings(game, 20, labels=labels, id=new_table_id(0), tenant=tenant, create_time=now)
    seats = [Seat(player, f"Player {seat}") for seat, player in enumerate(new_players())]
    change = opening.create(Caller(tenant, True), settings, seats, chance.randbytes(32))
    log: list[bytes] = []
    receipts: dict[bytes, bytes] = {}
    to_come: list[Step] = []
    while True:
        revision = chance.randbytes(MARK_SIZE)
        key = IdempotencyKey(chance.randbytes(16), chance.randbytes(8))
        receipts[key.id] = key.receipt(len(log), len(change.events))
        log += [revision + event for event in encode_events(game, change.events, len(log), now)]
        table = change.stamped(now, Lifetimes())
        if table.ending or only_seated:
            return Match(
                table, revision, stored.dump(stored.prepare(table, revision)), log, receipts
            )
        now += 300 + int(chance.expovariate(1 / MEAN_PAUSE))
        if table.turn is None:
            to_come = _whole_deal(table, chance)
        change = to_come.pop(0)(table, now)


def copies(match: Match, players: Callable[[], Sequence[str]] = new_players) -> Iterator[Match]:
    """Each has an id of its own, and the players that `players` gives."""
    while True:
        yield _copy(match, new_table_id(random.choice(SHARDS)), players())


def store_in_redis(client: redis.Redis, matches: Iterable[Match]) -> None:
    """As their commits would have left them, except that they are not yet in the packing queue."""
    with client.pipeline(transaction=False) as calls:
        for match in matches:
            shard, table, log, _ = table_keys(match.id)
            keys, claim = SHARD_KEYS[shard], secrets.token_bytes(16)
            entries = index_entries.entries(match.table, NEWEST_FORMAT)
            fields = (b"revision", match.revision, b"state", match.state, b"claims", claim)
            receipts = (part for receipt in match.receipts.items() for part in receipt)
            calls.execute_command("HSET", table, *fields, b"index", b"".join(entries), *receipts)  # type: ignore[no-untyped-call]
            calls.rpush(log, *match.log)
            calls.zadd(keys.lists, dict.fromkeys(entries, 0))
            calls.zadd(keys.timers, {match.id: match.table.expire_time})
            calls.hset(keys.claims, claim, match.id)
            if len(calls) >= CALLS_A_PIPELINE:
                calls.execute()
        calls.execute()


def queue_for_packing(client: redis.Redis, table_ids: Sequence[str]) -> None:
    with client.pipeline(transaction=False) as calls:
        for table_id in table_ids:
            calls.zadd(SHARD_KEYS[table_keys(table_id).shard].unpacked, {table_id: 0})
        calls.execute()


def _whole_deal(ready: Table, chance: random.Random) -> list[Step]:
    """Tries random play until it lasts thirteen tricks, which makes the longest match there is."""
    while True:
        steps = [_dealing(chance.randbytes(32))]
        # This deal's cards come from the shuffle seed that the table has already.
        table = steps[0](ready, 0).table
        while table.deal and (seat := table.to_act) is not None:
            steps.append(_moving(seat, chance.choice(table.deal.knowledge(seat).legal_moves())))
            table = steps[-1](table, 0).table
        if table.deal and not any(table.deal.hands):
            return steps


def _dealing(next_shuffle_seed: bytes) -> Step:
    return lambda table, now: start_deal(table, DealRequest(), now, next_shuffle_seed)


def _moving(seat: int, move: Move) -> Step:
    return lambda table, now: make_move(table, seat, move, Actor.PLAYER, now)


def _copy(match: Match, table_id: str, players: Sequence[str]) -> Match:
    """The new ids are as long as the old, so they can be swapped in the stored bytes."""
    old = match.table
    pairs = list(zip(old.seats, players, strict=True))
    swaps = [(match.id, table_id), *((seat.player_id, player) for seat, player in pairs)]

    def swapped(data: bytes) -> bytes:
        for before, after in swaps:
            data = data.replace(before.encode(), after.encode())
        return data

    seats = tuple(replace(seat, player_id=player) for seat, player in pairs)
    table = replace(old, settings=replace(old.settings, id=table_id), seats=seats)
    stored_format, _ = stored.HEADER.unpack_from(match.state)
    body = swapped(match.state[stored.HEADER.size :])
    state = stored.HEADER.pack(stored_format, zlib.crc32(body)) + body
    opening_size = 1 + len(seats)
    log = [*map(swapped, match.log[:opening_size]), *match.log[opening_size:]]
    return Match(table, match.revision, state, log, match.receipts)
