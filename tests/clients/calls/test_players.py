"""Spectating, renaming, banning and erasing, through each client and so over both transports."""

import uuid
from datetime import timedelta

from tests.clients.kit import PEOPLE, create, fails


def test_a_portal_moderates_a_player(kit):
    portal, zed = kit.portal(), f"zed-{uuid.uuid4().hex}"
    table = create(portal, seats=[{"player_id": zed}, *PEOPLE[1:]])
    portal.deal(table)
    spectator = kit.player(portal.issue_token(zed, table_id=table.id, spectate=True))
    assert not spectator.get_table(table).HasField("you")
    with fails("READ_ONLY"):
        spectator.rename("Zed")

    old = kit.player(portal.issue_token(zed))
    assert old.rename("Zed") == portal.rename_player(zed, "Player 1") == 1
    assert old.get_table(table).seats[0].display_name == "Player 1"

    assert portal.ban_player(zed, ttl=timedelta(days=7)) == 1
    with fails("PLAYER_BANNED"):
        old.get_table(table)
    portal.unban_player(zed)
    with fails("TOKEN_EXPIRED"):
        old.get_table(table)
    assert kit.player(portal.issue_token(zed)).get_table(table).seats[0].left

    assert portal.erase_player(zed) == 1
    assert portal.get_table(table).seats[0].player_id.startswith("erased-")
