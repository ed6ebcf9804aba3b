"""Ending a table."""

from msgspec.structs import replace

from cardtable.games.seats import SEATS, BySeat
from cardtable.tables.callers import Caller
from cardtable.tables.events import Proof, TableEnded
from cardtable.tables.table import Change, Ending, EndReason, Table, totals


def end(table: Table, reason: EndReason, now: int) -> Change:
    ending = Ending(now, reason)
    cut_short = Proof(table.shuffle, table.deal.dealt) if table.turn and table.deal else None
    ended = replace(table, ending=ending, turn=None, next_seed=b"")
    return Change(ended, [TableEnded(ending, totals(table.results), cut_short)])


def close(table: Table, caller: Caller, now: int) -> Change:
    caller.require_portal("close a table")
    return Change(table, []) if table.ending else end(table, EndReason.CLOSED, now)


def amend(ended: Table) -> Change:
    """A change to an ended table, wherever it lies. Nobody is told, and its expiry stays."""
    return Change(replace(ended, amendments=ended.amendments + 1), [])


def winners(ending: Ending, scores: BySeat[int]) -> list[int]:
    if ending.reason is not EndReason.COMPLETED:
        return []
    return [seat for seat in SEATS if scores[seat] == max(scores)]
