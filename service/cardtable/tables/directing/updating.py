"""Changing a table's timing and labels."""

from typing import NamedTuple

from msgspec.structs import replace

from cardtable.errors import invalid
from cardtable.tables.callers import Caller
from cardtable.tables.events import TimingChanged
from cardtable.tables.people.presence import check_wait, restarting_the_wait
from cardtable.tables.settings import MOST_LABELS, Labels, Timing
from cardtable.tables.table import Change, Pace, Table


class Update(NamedTuple):
    timing: dict[str, int]
    """Only the fields that were given."""
    labels: Labels
    """An empty value removes the label."""


def update(table: Table, caller: Caller, wanted: Update, now: int) -> Change:
    """Labels are the portal's secret, so no event tells of them."""
    caller.require_portal("update a table")
    table.require_unended()
    labels = _merged(table.settings.labels, wanted.labels)
    table = replace(table, settings=replace(table.settings, labels=labels))
    timing = replace(table.settings.timing, **wanted.timing)
    check_wait(replace(table.settings, timing=timing))
    return Change(table, []) if timing == table.settings.timing else retime(table, timing, now)


def retime(table: Table, timing: Timing, now: int) -> Change:
    before, turn = table.settings.timing, table.turn
    if turn and turn.pace is None:
        table = replace(table, turn=replace(turn, pace=Pace(before.turn_timeout, before.bot_delay)))
    if timing.auto_deal != before.auto_deal:
        # Or a table that has been ready for long would deal with no countdown.
        table = replace(table, ready_time=now)
    table = replace(table, settings=replace(table.settings, timing=timing))
    if timing.wait_for_players != before.wait_for_players:
        table = restarting_the_wait(table, now)
    return Change(table, [TimingChanged(timing)])


def _merged(labels: Labels, changes: Labels) -> Labels:
    merged = dict(labels + changes)
    for key, value in changes:
        if not value:
            del merged[key]
    if len(merged) > MOST_LABELS:
        detail = f"The table would have {len(merged)} labels, and the limit is {MOST_LABELS}"
        raise invalid("labels", detail)
    return tuple(sorted(merged.items()))
