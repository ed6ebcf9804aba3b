"""What a change means to a portal that asked for `webhookEvents`."""

from typing import NamedTuple

from cardtable.tables.events import DealFinished, PlayerLeft
from cardtable.tables.table import Change, Table

DEAL_FINISHED, PLAYER_LEFT, TURN_STARTED = KINDS = ("deal.finished", "player.left", "turn.started")


class WebhookEvent(NamedTuple):
    kind: str
    seat: int | None = None
    player_id: str = ""


def webhook_events(before: Table, change: Change) -> list[WebhookEvent]:
    """Those that the table asked for, in the order in which they happened."""
    table, found = change.table, []
    for event in change.events:
        if isinstance(event, DealFinished):
            found.append(WebhookEvent(DEAL_FINISHED))
        elif isinstance(event, PlayerLeft):
            # Before the first deal the seat is freed, and the table no longer says whose it was.
            player_id = table.seats[event.seat].player_id or before.seats[event.seat].player_id
            found.append(WebhookEvent(PLAYER_LEFT, event.seat, player_id))
    if (turn := _persons_turn(table)) and turn != _persons_turn(before):
        found.append(turn[1])
    return [event for event in found if event.kind in table.settings.webhook_events]


def turn_has_passed(before: Table, after: Table) -> bool:
    """Whether a `turn.started` that the table asked for has become untrue."""
    turn = _persons_turn(before) if TURN_STARTED in before.settings.webhook_events else None
    return turn is not None and turn != _persons_turn(after)


def _persons_turn(table: Table) -> tuple[int, WebhookEvent] | None:
    """Whom the table waits for, and in which turn.

    It goes by the state and not by events, so it covers every way in which a person comes to be
    waited for: a deal, a move, the end of a pause or of autopilot, a substitution or a return.
    """
    number = table.to_act
    if number is None or table.pause or table.seats[number].played_by_bot:
        return None
    return table.turn_number, WebhookEvent(TURN_STARTED, number, table.seats[number].player_id)
