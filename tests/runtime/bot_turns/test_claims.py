"""No delay shows that an expert could have claimed a redeal."""

from types import SimpleNamespace
from unittest import mock

import pytest

from cardtable.bots.levels import Bot
from cardtable.games.moves import CLAIM_REDEAL
from cardtable.runtime.bot_turns.bot_moves import BotMoves
from cardtable.runtime.bot_turns.thinking import Thinking
from cardtable.tables.settings import Timing
from cardtable.tables.table import Seat
from tests.games.void_deals import SPADES, deal_to, hands_with, make, new_match, plays


@pytest.mark.parametrize(
    ("hand", "may_claim", "move"),
    [
        ("2C 2D 3D 4D 2H 3H 4S 5S 6S 7S 8S 9S 10S", True, *plays("2C")),
        ("2C 2D 3D JD 2H 3H 4S 5S 6S 7S 8S 9S 10S", False, *plays("2C")),
        ("2C 2D 3D 4D 5D 6D 7D 2H 3H 4H 5H 9S 10S", True, CLAIM_REDEAL),
    ],
)
async def test_an_expert_with_one_card_to_play_never_waits_for_a_search(hand, may_claim, move):
    match = new_match(timing=Timing(bot_delay=0))
    deal_to(match, hands_with("AC", hand))
    make(match, SPADES, *plays("AC"))
    assert ((1, CLAIM_REDEAL) in match.moves()) == may_claim
    table, pool = match.table.seating(1, Seat(bot=Bot.EXPERT)), mock.Mock()
    pool.search.return_value = None
    thinking = Thinking(is_answering=lambda: False)
    bots = BotMoves(pool, thinking, Bot.STEADY, mock.Mock(now=lambda: table.turn.start))
    bots.ponder(SimpleNamespace(snapshot=SimpleNamespace(table=table)))
    assert await bots.in_turn(table, 1) == move
    pool.search.assert_not_called()
