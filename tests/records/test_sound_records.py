"""Honest records pass, and the report says what could not be checked."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.bots.levels import Bot
from cardtable.games.shuffle import shuffled_hands
from cardtable.tables import ending, schedule
from cardtable.tables.events import Actor
from cardtable.tables.people import seating
from cardtable.tables.table import EndReason
from tests.games.matches import GAMES, PLAYERS, PORTAL, Match
from tests.records.samples import checked, finished, record_of

both_games = pytest.mark.parametrize("name", GAMES)


@both_games
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32), steps=st.integers(0, 160), hidden=st.booleans())
def test_any_match_passes_at_any_point_with_or_without_proofs(name, seed, steps, hidden):
    rng = Random(seed)
    match = Match(rng.choice(GAMES[name]), rng, 2, hide_proofs=hidden)
    for _ in zip(range(steps), match.positions(), strict=False):
        pass
    playing, dealt = match.table.turn is not None, match.table.deal is not None
    any_over = sum("dealt" in event for event in record_of(match)["events"]) > playing
    text = checked(record_of(match, PLAYERS[0]))
    assert ("still being played" in text) == playing
    assert ("hides its proofs" in text) == (hidden and any_over)

    match.commit(ending.close(match.table, PORTAL, match.now))
    text = checked(record_of(match, PLAYERS[0]))
    assert ("Verified" in text) != (hidden and dealt)
    assert "Verified" in checked(record_of(match, PORTAL))


@both_games
def test_a_stacked_deal_is_replayed_but_not_called_fair(name):
    match = Match(GAMES[name][0], Random(2), 2)
    match.deal(hands=shuffled_hands(match.game.pack, b"any", ""), first_seat=3)
    match.play_until(lambda table: table.ending)
    text = checked(record_of(match))
    assert "Verified" not in text
    assert "1 shuffle and" in text
    assert "The fairness of deal 1, which the portal stacked." in text
    assert "The portal chose who started deal 1." in text


def test_seats_clocks_and_bots_are_followed():
    match = Match(GAMES["king"][0], Random(3), 2)
    match.commit(seating.leave(match.table, PLAYERS[3], match.now))
    assert "Seat 3: open" in checked(record_of(match))
    match.commit(seating.join(match.table, PORTAL, seating.Join(bot=Bot.RANDOM), match.now))
    match.deal()
    match.commit(schedule.restart_clock(match.table, match.now))
    match.commit(seating.leave(match.table, PLAYERS[2], match.now))
    match.commit(seating.set_autopilot(match.table, PLAYERS[1], True))
    for _ in range(16):
        seat, move = match.moves()[0]
        match.move(seat, move, Actor.BOT if match.table.seats[seat].played_by_bot else Actor.CLOCK)
    assert match.table.seats[0].autopilot
    match.commit(ending.end(match.table, EndReason.IDLE, match.now))
    text = checked(record_of(match))
    assert "cut short as idle, 0 of 2 deals played" in text
    assert "Seat 2: cem (left)\nSeat 3: random bot" in text
    assert "Verified" in text


def test_what_a_newer_server_adds_is_named_and_passed_over():
    data = record_of(finished("king"))
    data["table"]["weather"] = "fine"
    for event in data["events"][2:]:
        event["version"] += 1
    data["events"].insert(2, {"version": 3, "chatted": {"seat": 1}})
    data["table"]["version"] += 1
    assert 'does not know: "chatted" and "weather"' in checked(data)
