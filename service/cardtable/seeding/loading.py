"""Putting a table into a position, through the public API."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from cardtable.games.cards import names_of
from cardtable.games.seats import SEATS
from cardtable.seeding.calls import Call, Seated
from cardtable.seeding.position import Position
from cardtable.seeding.script import DealStep
from cardtable.wire.gen import cards_pb2, service_pb2, table_pb2


class Player(NamedTuple):
    id: str
    name: str = ""


PLAYERS = tuple(Player(f"player-{seat}", f"Player {seat}") for seat in SEATS)


async def load(
    position: Position,
    call: Call,
    players: Sequence[Player] = PLAYERS,
    autopilot: Iterable[int] = (),
) -> table_pb2.Table:
    """Make a table in the position, check its expectations, and return the portal's view.

    The seats in `autopilot` are then handed to the stand-in bot.
    """
    created = await _create(position, call, players)
    seated = Seated(call, created.id, [player.id for player in players])
    for step in position.steps:
        if isinstance(step, DealStep):
            hands = [cards_pb2.Hand(cards=names_of(hand)) for hand in step.hands]
            deal = service_pb2.DealRequest(hands=hands, first_seat=step.first_seat)
            reply = await seated.call("Deal", deal)
        else:
            reply = await seated.move(step.seat, step.move)
    table = await seated.view()
    await position.expectations.check(seated, table, reply.events)
    if autopilot and not table.HasField("result"):
        for seat in autopilot:
            await seated.call("SetAutopilot", service_pb2.SetAutopilotRequest(enabled=True), seat)
        table = await seated.view()
    return table


async def _create(position: Position, call: Call, players: Sequence[Player]) -> table_pb2.Table:
    request = service_pb2.CreateTableRequest()
    request.CopyFrom(position.settings)
    for player in players:
        request.seats.add(player_id=player.id, display_name=player.name)
    return cast(service_pb2.CreateTableResponse, await call("CreateTable", request, None)).table
