"""The receipts of an ended table, packed small.

A receipt is mostly two hashes, which nothing can compress, so only a part of each is kept. The form
is MessagePack, and outlives releases: never change what a field means.
"""

import os
import zlib
from collections.abc import Mapping
from hashlib import blake2b
from itertools import pairwise

from msgspec import Struct, msgpack

from cardtable.store.receipts import KEPT_OF_A_FINGERPRINT, RECEIPT, abridged

NAME_SIZE = 6
"""A new request is taken for one of a thousand old ones once in 280,000,000,000 times."""
SALT_SIZE = 8
NO_FINGERPRINT = bytes(8)


class Batch(Struct, array_like=True, gc=False):
    """Some receipts, column by column, in the order of their events."""

    salt: bytes
    """Secret, so that nobody can search for a requestId that has the name of another's."""
    names: bytes
    fingerprints: bytes
    spans: bytes
    """Two lists, compressed with zlib: how far each first version is beyond the one before, and
    how many events each has."""


def pack_receipts(receipts: Mapping[bytes, bytes], earlier: bytes = b"") -> bytes:
    """`earlier` is what the table had packed, if it has been changed since."""
    rows = sorted(
        (first, count, fingerprint, receipt_id)
        for receipt_id, (fingerprint, first, count) in zip(
            receipts, RECEIPT.iter_unpack(b"".join(receipts.values())), strict=True
        )
    )
    # Only the store repeats a request that had no id, within seconds. So it can only be the last.
    rows = [row for row in rows if row[2] != NO_FINGERPRINT or row is rows[-1]]
    salt = os.urandom(SALT_SIZE)
    steps = [b - a for a, b in pairwise([0, *(row[0] for row in rows)])]
    batch = Batch(
        salt,
        b"".join([_name(salt, row[3]) for row in rows]),
        b"".join([abridged(row[2]) for row in rows]),
        zlib.compress(msgpack.encode((steps, [row[1] for row in rows]))),
    )
    return msgpack.encode([*_batches(earlier), batch])


def find_receipt(packed: bytes, receipt_id: bytes) -> bytes | None:
    """The receipt, with its fingerprint abridged."""
    for batch in _batches(packed):
        name = _name(batch.salt, receipt_id)
        at = batch.names.find(name)
        while at > 0 and at % NAME_SIZE:
            at = batch.names.find(name, at + 1)
        if at >= 0:
            number = at // NAME_SIZE
            steps, counts = msgpack.decode(zlib.decompress(batch.spans), type=list[list[int]])
            fingerprint = batch.fingerprints[number * KEPT_OF_A_FINGERPRINT :][
                :KEPT_OF_A_FINGERPRINT
            ]
            return RECEIPT.pack(fingerprint, sum(steps[: number + 1]), counts[number])
    return None


def _batches(packed: bytes) -> list[Batch]:
    return msgpack.decode(packed, type=list[Batch]) if packed else []


def _name(salt: bytes, receipt_id: bytes) -> bytes:
    return blake2b(salt + receipt_id, digest_size=NAME_SIZE).digest()
