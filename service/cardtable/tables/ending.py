"""Ending a table."""

from typing import NamedTuple

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal, invalid
from cardtable.games.game import totals
from cardtable.tables.callers import Caller
from cardtable.tables.events import Proof, TableEnded
from cardtable.tables.table import Change, Ending, EndReason, Table


class Verdict(NamedTuple):
    """What the portal may say as it closes a table."""

    winners: tuple[int, ...] = ()
    note: str = ""


NO_VERDICT = Verdict()


def end(table: Table, reason: EndReason, now: int, verdict: Verdict = NO_VERDICT) -> Change:
    ending = Ending(now, reason, *verdict)
    if table.settings.boards:  # They may still be played elsewhere, so no archive is to have them.
        table = replace(table, settings=replace(table.settings, boards=b""))
    cut_short = Proof(table.shuffle, table.deal.dealt) if table.turn and table.deal else None
    ended = replace(table, ending=ending, turn=None, next_seed=b"", pause=None)
    return Change(ended, [TableEnded(ending, totals(table.results), winners(ended), cut_short)])


def close(table: Table, caller: Caller, now: int, verdict: Verdict = NO_VERDICT) -> Change:
    caller.require_portal("close a table")
    if ending := table.ending:
        if verdict not in (NO_VERDICT, (ending.winners, ending.note)):
            raise Refusal(
                Reason.TABLE_ENDED, "This table has already ended, and its result cannot be changed"
            )
        return Change(table, [])
    for number in verdict.winners:
        if table.seats[number].is_open:
            raise invalid("winners", f"Seat {number} is open, so it cannot win")
    return end(table, EndReason.CLOSED, now, verdict)


def amend(ended: Table) -> Change:
    """A change to an ended table, wherever it lies. Nobody is told, and its expiry stays."""
    return Change(replace(ended, amendments=ended.amendments + 1), [])


def winners(ended: Table) -> list[int]:
    assert ended.ending is not None
    if ended.ending.reason is not EndReason.COMPLETED:
        return list(ended.ending.winners)
    return ended.settings.game.winners(ended.results)
