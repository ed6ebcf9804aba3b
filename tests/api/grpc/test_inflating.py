"""Messages that inflate to a refusal must leave the event loop free for other calls."""

import asyncio
import contextlib

from cardtable.api.calls import too_large
from cardtable.api.strangers import Turns
from cardtable.errors import Refusal


async def rounds_taken(step):
    """How many rounds of the loop pass while three strangers share one turn."""
    turns, rounds = Turns(1, 60), 0

    async def stranger():
        with contextlib.suppress(Refusal):
            async with turns.take(object()):
                step()

    everybody = asyncio.gather(*(stranger() for _ in range(3)))
    while not everybody.done():
        rounds += 1
        await asyncio.sleep(0)
    return rounds


async def test_the_loop_goes_round_between_refused_messages_and_others_do_not_wait():
    def refuse():
        raise too_large()

    assert await rounds_taken(lambda: None) < 10 < await rounds_taken(refuse)
