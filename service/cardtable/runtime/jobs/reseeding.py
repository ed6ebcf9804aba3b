"""Replacing shuffle seeds that players may know, after Redis has gone back in time."""

from typing import NamedTuple

from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.commit.walk import TableWalk, Tally
from cardtable.runtime.support.randomness import new_shuffle_seed
from cardtable.tables.dealing import reseed
from cardtable.tables.table import Change

FORMAT_WITH_THE_EVENT = 2


class Reseeding(NamedTuple):
    tally: Tally
    in_play: list[str]
    """The tables that are in the middle of a deal."""
    is_announced: bool


async def reseed_shard(shard: int, walk: TableWalk, gate: FormatGate) -> Reseeding:
    # A backup from before an upgrade needs new shuffle seeds as much as any other.
    is_announced = await gate.allows(FORMAT_WITH_THE_EVENT, shard)
    in_play: dict[str, bool] = {}

    def revise(snapshot: Snapshot) -> Change | None:
        table = snapshot.table
        in_play[table.settings.id] = table.turn is not None
        if not table.next_seed:
            return None
        change = reseed(table, new_shuffle_seed())
        return change if is_announced else Change(change.table, [])

    tally = await walk.revise_shard(shard, revise)
    return Reseeding(tally, sorted(filter(in_play.get, in_play)), is_announced)
