"""Every way to change a table: one field at a time, or by a command."""

from enum import Enum
from random import Random

import pytest
from msgspec import Struct
from msgspec.structs import replace

from cardtable.bots.levels import Bot
from cardtable.tables import schedule
from cardtable.tables.people import seating
from cardtable.tables.table import Ending, EndReason, Pace, Pause, Replaced
from tests.games.matches import PLAYERS, PORTAL, Match

# Another value for each field whose own value does not show what else it could be.
OTHER_VALUES = {
    "reserved_for": "eve",
    "seat_changes_by": ((b"12345678", 3),),
    "auto_deal": 700,
    "bot_fill": 900,
    "wait_for_players": 1_100,
    "window_end": 1_800_000_500_000,
    "pool": "evening",
    "webhook_events": ("player.left",),
    "labels": (("round", "2"), ("stake", "5")),
    "bot": Bot.EXPERT,
    "ending": Ending(1_800_000_900_000, EndReason.CLOSED, (0, 2), "A forfeit"),
    "pause": Pause.BY_PLAYER,
    "pace": Pace(0, 0),
    "replaced": (Replaced(b"12345678", 2, 1),),
    "turn_timeout": 14 * 24 * 3_600_000,
}


def single_changes(value, name, games):
    """Each way to change one field, however deep it lies, with the field's path."""
    if name in OTHER_VALUES and value != OTHER_VALUES[name]:
        yield name, OTHER_VALUES[name]
    elif name == "game":
        yield name, next(game for game in games if game != value)
    elif name == "deal":
        yield name, None
        yield name, replace(value, hands=value.hands[::-1])
        yield name, replace(value, dealt=value.dealt[::-1])
    elif name == "results":
        first = value[0]
        scores = tuple(score + 1 for score in first.scores)
        yield "an earlier score line", (with_field(first, "scores", scores), *value[1:])
        yield "a score line less", value[1:]
    elif names := getattr(value, "__struct_fields__", None) or getattr(value, "_fields", None):
        for field in names:
            for path, other in single_changes(getattr(value, field), field, games):
                yield f"{name}.{path}", with_field(value, field, other)
    elif isinstance(value, tuple) and value:
        for at, item in enumerate(value):
            for path, other in single_changes(item, f"{name}[{at}]", games):
                yield path, (*value[:at], other, *value[at + 1 :])
    else:
        yield name, other_value(value, name)


def with_field(value, field, other):
    change = replace if isinstance(value, Struct) else type(value)._replace
    return change(value, **{field: other})


def other_value(value, name):
    match value:
        case Enum():
            return next(member for member in type(value) if member is not value)
        case bool():
            return not value
        case int():
            return value + 1
        case str():
            return value + "x"
        case bytes():
            return value + b"x"
    pytest.fail(f"Give OTHER_VALUES a value for the field {name}")


def changed_tables(games):
    """The path of each field, a table in play, and that table with the field changed."""
    match = Match(games[0], Random(1), deal_count=4)
    table = match.play_until(lambda table: len(table.results) == 2 and table.turn)
    for path, changed in single_changes(table, "table", games):
        assert changed != table, path
        if changed.deal and changed.settings.game != table.settings.game:
            # A board is stored without its rules, and takes them from the settings.
            board = replace(changed.deal.board, rules=changed.settings.game.rules)
            changed = replace(changed, deal=replace(changed.deal, board=board))
        yield path, table, changed


def any_command(match, rng):
    table, now, player = match.table, match.now, rng.choice(PLAYERS)
    commands = [
        lambda: seating.leave(table, player, now),
        lambda: seating.join(table, player, seating.Join(display_name="Again"), now),
        lambda: seating.join(table, PORTAL, seating.Join(bot=Bot.RANDOM), now),
        lambda: seating.set_autopilot(table, player, rng.random() < 0.5),
    ]
    if table.turn:
        commands += [
            lambda: schedule.restart_clock(table, now),
            lambda: schedule.decline_offer(table),
        ]
    return rng.choice(commands)()
