"""The packed log and receipts: what comes back, how small they are, and that they never change."""

import base64
import random
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from bench.history.matches import copies, play_a_match, queue_for_packing, store_in_redis
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.history.packed_receipts import find_receipt, pack_receipts
from cardtable.store.keys import MARK_SIZE, SHARD_KEYS, shard_of
from cardtable.tables.settings import Visibility
from cardtable.wire import packed_log
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.packed_log import abridged_mark, events_of_kinds, pack_log, unpack_log
from tests.support.waiting import wait_until

EVERY_VERSION = range(1, 10**9)
SAMPLE = Path(__file__).with_name("packed-format-2.txt")


def entry(mark, version, time, kind):
    event = TableEvent(version=version)
    event.time.FromMilliseconds(time)
    return mark + event.SerializeToString() + kind


def as_unpacked(entries):
    return [abridged_mark(each[:MARK_SIZE]) + each[MARK_SIZE:] for each in entries]


@pytest.fixture(scope="module")
def match():
    return play_a_match("acme")


# The clock can step back, and an event can be of a kind that this release does not know.
KINDS = st.binary(max_size=8).map(lambda body: b"\xfa\x07" + bytes([len(body)]) + body)
COMMITS = st.tuples(st.integers(1, 2**43), st.lists(KINDS, min_size=1, max_size=4))


@given(st.lists(COMMITS, min_size=1, max_size=12), st.integers(1, 40), st.integers(0, 40))
def test_any_part_of_any_log_comes_back_byte_for_byte(commits, first, count):
    entries = []
    for number, (time, kinds) in enumerate(commits):
        for kind in kinds:
            entries.append(entry(number.to_bytes(MARK_SIZE), len(entries) + 1, time, kind))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed_log, "CHUNK_EVENTS", 7)
        found = unpack_log(pack_log(entries), range(first, first + count))
    assert found == as_unpacked(entries[first - 1 : first - 1 + count])


def test_a_whole_match_comes_back(match):
    log = pack_log(match.log)
    assert unpack_log(log, EVERY_VERSION) == as_unpacked(match.log)
    deals = [event.dealt.deal_number for _, event in events_of_kinds(log, "dealt")]
    assert deals == list(range(1, 21))


def test_a_log_that_could_not_be_given_back_is_not_packed():
    with pytest.raises(ValueError, match="does not begin with its version"):
        pack_log([entry(bytes(MARK_SIZE), 2, 1000, b"")])


def test_damage_to_the_events_is_noticed(match):
    log = bytearray(pack_log(match.log))
    log[2000] ^= 1
    with pytest.raises((OSError, ValueError)):
        unpack_log(bytes(log), range(1, 2))


def test_every_receipt_is_found_and_no_other(match):
    chance, late = random.Random(1), IdempotencyKey(b"L" * 16, b"F" * 8)
    packed = pack_receipts({late.id: late.receipt(9, 0)}, pack_receipts(match.receipts))
    for receipt_id, receipt in match.receipts.items():
        key = IdempotencyKey(receipt_id, receipt[:8])
        assert key.versions_in(find_receipt(packed, receipt_id)) == key.versions_in(receipt)
    assert late.versions_in(find_receipt(packed, late.id)) == range(10, 10)
    assert not any(find_receipt(packed, chance.randbytes(16)) for _ in range(1000))


def test_of_the_receipts_of_requests_with_no_id_only_the_last_is_kept():
    keys = [IdempotencyKey(bytes([number]) * 16) for number in range(3)]
    packed = pack_receipts({key.id: key.receipt(at, 1) for at, key in enumerate(keys)})
    assert [bool(find_receipt(packed, key.id)) for key in keys] == [False, False, True]


def test_what_format_2_packed_still_opens():
    """The sample is never written again."""
    log, receipts = map(base64.b64decode, SAMPLE.read_text().split())
    closed = b"\x7a\x04\x0a\x02\x10\x04"
    assert unpack_log(log, range(1999, 2003)) == as_unpacked(
        entry((version // 2).to_bytes(MARK_SIZE), version, 10**12 + version // 2, closed)
        for version in range(1999, 2003)
    )
    key = IdempotencyKey(b"0123456789abcdef", b"01234567")
    assert key.versions_in(find_receipt(receipts, key.id)) == range(6, 9)


def test_the_longest_king_match_takes_under_32_kb_of_redis(servers, match):
    """No deal ends early, every call has a requestId, and a public table is in twice the lists."""
    assert len(match.receipts) == 1 + 20 * 54
    public = replace(match.table.settings, visibility=Visibility.PUBLIC)
    every = copies(match._replace(table=replace(match.table, settings=public)))
    # In one shard, so that the size of empty sorted sets counts for as little as it would in use.
    matches = list(islice((each for each in every if shard_of(each.id) == 0), 20))
    redis = servers.redis()
    client = redis.client
    store_in_redis(client, matches)
    queue_for_packing(client, [each.id for each in matches])
    servers.replica(redis, ARCHIVE_AFTER="0s")
    wait_until(lambda: not client.exists(SHARD_KEYS[0].unpacked))
    # So few entries would have a denser encoding than a real index has.
    client.config_set("zset-max-listpack-entries", 0)
    for key in (SHARD_KEYS[0].lists, SHARD_KEYS[0].timers, SHARD_KEYS[0].packed):
        client.restore(key, 0, client.dump(key), replace=True)
    used = sum(client.memory_usage(key, samples=0) for key in client.scan_iter())
    assert used / len(matches) < 32_000
