"""The browser table keeps working while a portal steps in."""

from tests.support.positions import king_lead
from tests.web.screen import PLAYABLE


def test_a_pause_a_substitute_and_a_forfeit(server, portal, screen):
    table = king_lead(portal)
    screen.show(server, table, "ann").hurry().wait_for(PLAYABLE)
    table.call(None, "PauseTable")
    screen.wait_for_text(".prompt", "The host has paused the table")
    assert screen.count(PLAYABLE) == screen.button("Resume").count() == 0
    table.call(None, "UpdateTable", timing={"turnTimeout": "1200000s"})
    table.call(None, "ReplacePlayer", seat=1, playerId="eve", displayName="Substitute")
    screen.wait_for_text(".seat", "Substitute")
    table.call(None, "ResumeTable")
    screen.wait_for_text(".seat.bottom [role=timer]", "13d")
    screen.tap("2C")
    table.wait_for(lambda view: view["toAct"] == 1)
    table.call(None, "CloseTable", winners=[1], note="A forfeit")
    screen.wait_for_text(".standings tbody tr:first-child.winner", "Substitute")
    assert screen.texts(".standings h2 + p") == ["The host closed it. A forfeit"]
