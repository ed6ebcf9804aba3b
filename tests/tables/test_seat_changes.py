"""The bound on what seat and autopilot changes can add to a table's log."""

import pytest

from cardtable.errors import Refusal
from cardtable.games.king.game import King
from cardtable.tables import opening
from cardtable.tables.callers import Caller
from cardtable.tables.people import seating
from cardtable.tables.settings import Settings
from cardtable.tables.table import Seat

PORTAL = Caller("acme", is_portal=True)
ANN, BOB = (Caller("acme", False, name) for name in ("ann", "bob"))


def new_table():
    settings = Settings(King(), 1, tenant="acme")
    return opening.create(PORTAL, settings, [Seat("ann"), Seat("bob")], b"seed").table


def after_changes(table, caller, count):
    for number in range(count):
        table = seating.set_autopilot(table, caller, number % 2 == 0).table
    return table


def test_each_player_has_1000():
    table = after_changes(seating.counting_by_player(new_table()), ANN, 1000)
    with pytest.raises(Refusal, match="RATE_LIMITED"):
        after_changes(table, ANN, 1)
    assert after_changes(table, BOB, 999).seats[1].autopilot
    assert seating.leave(table, ANN, 0).table.seats[0].is_open


def test_a_table_opened_in_format_1_has_1000_in_all():
    table = after_changes(after_changes(new_table(), ANN, 500), BOB, 500)
    with pytest.raises(Refusal, match="RATE_LIMITED"):
        after_changes(table, BOB, 1)
    table = seating.leave(table, ANN, 0).table
    assert seating.join(table, PORTAL, seating.Join(bot=seating.Bot.STEADY), 0).table.seats[0].bot
