"""A view keeps a hand secret by itself, whatever was checked before it was asked for."""

from random import Random

import pytest
from msgspec.structs import replace

from cardtable.bots.levels import Bot
from cardtable.errors import Refusal
from cardtable.tables.table import Seat
from cardtable.wire.gen.service_pb2 import PlayResponse
from tests.games.matches import GAMES, ONLOOKER, PLAYERS, Match


@pytest.fixture(params=GAMES.values(), ids=GAMES)
def match(request):
    """A private table in play, with a bot in seat 1."""
    match = Match(request.param[0], Random(0))
    match.deal()
    match.table = match.table.seating(1, Seat(bot=Bot.STEADY))
    return match


def has_a_hand(match, caller):
    return PlayResponse.FromString(match.reply(caller).binary()).table.HasField("you")


@pytest.mark.parametrize("nobody", ["", None])
@pytest.mark.parametrize("seat", [Seat(bot=Bot.STEADY), Seat()], ids=["bot", "open"])
def test_a_seat_without_a_person_belongs_to_nobody(match, nobody, seat):
    table = match.table = match.table.seating(1, seat)
    caller = replace(ONLOOKER, player_id=nobody)
    assert not has_a_hand(match, caller)
    assert table.seat_of(nobody) is None
    assert not table.has_player(nobody)
    assert not caller.may_see(table)
    with pytest.raises(Refusal, match="NOT_SEATED"):
        caller.require_seat(table)


def test_a_namesake_in_another_tenant_is_sent_no_hand(match):
    assert has_a_hand(match, PLAYERS[0])
    assert not has_a_hand(match, replace(PLAYERS[0], tenant="rival"))
