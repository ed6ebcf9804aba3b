"""A director's calls, through each client and so over both transports."""

from datetime import timedelta

from cardtable_client import Bot, Game
from tests.clients.kit import create, fails
from tests.runtime.commands.directing.test_boards import boards_for
from tests.support.tables import SASAKKI


def test_a_director_runs_a_duplicate_match(kit):
    portal, bob = kit.portal(), kit.player(kit.token("bob"))
    boards = [
        {"hands": board["hands"], "first_seat": board["firstSeat"]}
        for board in boards_for(SASAKKI, 64)
    ]
    table = create(portal, Game.GAME_SASAKKI, boards=boards, labels={"hall": "a"})
    assert table.deal_count == 64

    assert portal.pause_table(table).table.paused
    with fails("TABLE_PAUSED"):
        portal.deal(table)
    with fails("PORTAL_ONLY"):
        bob.resume_table(table)
    assert not portal.resume_table(table).table.HasField("paused")
    assert set(bob.deal(table).table.you.hand) == set(boards[0]["hands"][1]["cards"])

    timing, labels = {"turn_timeout": timedelta(days=14)}, {"hall": "", "round": "2"}
    table = portal.update_table(table, timing=timing, labels=labels).table
    assert table.timing.turn_timeout.ToTimedelta() == timedelta(days=14)
    assert table.labels == {"round": "2"}

    bob.leave_table(table)
    assert bob.join_table(table, rejoin=True).table.you.seat == 1
    portal.replace_player(table, 0, player_id="eve", display_name="Eve")
    seats = portal.replace_player(table, 3, bot=Bot.BOT_STEADY).table.seats
    assert (seats[0].display_name, seats[3].bot) == ("Eve", Bot.BOT_STEADY)

    result = portal.close_table(table, winners=[0, 1], note="A forfeit").table.result
    assert (result.winners, result.note) == ([0, 1], "A forfeit")
