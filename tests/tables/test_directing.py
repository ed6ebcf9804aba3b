"""A director's changes to matches that are played with no server."""

import json
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from cardtable.bots.levels import Bot
from cardtable.errors import Refusal
from cardtable.games.cards import by_suit, set_of
from cardtable.games.seats import SEATS
from cardtable.games.shuffle import shuffled_hands
from cardtable.records.faults import Fault
from cardtable.tables import ending, schedule
from cardtable.tables.boards import DuplicateBoard, pack_boards, take_board
from cardtable.tables.directing import pausing, replacing, updating
from cardtable.tables.events import Actor
from cardtable.tables.people import removal, seating
from cardtable.tables.rewinding import rewind
from cardtable.tables.settings import Timing
from cardtable.tables.table import Seat
from cardtable.wire.outbound.webhooks import table_ended_body
from tests.games.matches import GAMES, ONLOOKER, PLAYERS, PORTAL, Match
from tests.records.samples import checked, first, record_of, renumber
from tests.records.test_replay_command import printed

KING, SASAKKI = GAMES["king"][0], GAMES["sasakki"][0]
any_game = given(game=st.sampled_from([KING, SASAKKI]), rng=st.integers(0, 2**32).map(Random))


def board(game, rng, first_seat=None):
    return DuplicateBoard(shuffled_hands(game.pack, rng.randbytes(32), ""), first_seat)


def replace_player(match, seat, newcomer):
    request = replacing.Replacement(seat, newcomer)
    match.commit(replacing.replace_player(match.table, PORTAL, request, match.now))


def retime(match, **timing):
    match.commit(updating.update(match.table, PORTAL, updating.Update(timing, ()), match.now))


@settings(max_examples=10)
@any_game
def test_boards_come_out_as_they_went_in(game, rng):
    boards = [board(game, rng, first_seat) for first_seat in (None, *SEATS)]
    packed = pack_boards(boards)
    for each in boards:
        taken, packed = take_board(packed, game.pack)
        assert taken == each
    assert packed == b""


@settings(max_examples=10)
@any_game
def test_swapping_hidden_cards_changes_nothing_for_the_replaced_or_before_a_board(game, rng):
    """The twins differ in seat 0's hand and another, and in every later board."""
    hands = list(shuffled_hands(game.pack, rng.randbytes(32), ""))
    cards = set_of(rng.choice(by_suit(hands[seat])) for seat in (0, 1))
    swapped = (hands[0] ^ cards, hands[1] ^ cards, *hands[2:])
    twins = [
        Match(game, Random(0), 2, boards=pack_boards([DuplicateBoard(dealt, 2), board(game, rng)]))
        for dealt in (tuple(hands), swapped)
    ]

    def require_alike(*viewers):
        replies = [[twin.reply(viewer, twin.events) for viewer in viewers] for twin in twins]
        one, other = ([(each.binary(), each.json()) for each in sent] for sent in replies)
        assert one == other

    require_alike(*PLAYERS, PORTAL, ONLOOKER)
    for twin in twins:
        twin.deal()
    assert twins[0].reply(PLAYERS[0]).binary() != twins[1].reply(PLAYERS[0]).binary()
    for twin in twins:
        replace_player(twin, 0, Seat("fay"))
    require_alike(PLAYERS[0], *PLAYERS[2:], PORTAL, ONLOOKER)
    for twin in twins:
        twin.commit(ending.close(twin.table, PORTAL, twin.now, ending.Verdict((2,), "Forfeit")))
    one, other = (table_ended_body(twin.reply(PORTAL).views) for twin in twins)
    assert one == other
    assert json.loads(one)["data"]["table"]["result"]["winners"] == [2]


def test_the_rules_choose_when_a_boards_seat_has_nothing_to_declare():
    rng = Random(1)
    match = Match(KING, rng, 6, boards=pack_boards(board(KING, rng, 2) for _ in range(6)))
    match.play_until(lambda table: table.deal_number == 6)
    dealt = json.loads(match.reply(PORTAL).json())["events"][0]["dealt"]
    assert (dealt["firstSeat"], dealt["firstSeatChosen"], dealt["stacked"]) == (3, False, True)


def test_a_turn_keeps_its_bot_delay_and_its_clock_when_the_timing_changes():
    match = Match(KING, Random(1), timing=Timing(turn_timeout=30_000, bot_delay=9_000))
    replace_player(match, 0, Seat(bot=Bot.STEADY))
    match.deal(first_seat=0)
    due = schedule.next_due(match.table)
    retime(match, bot_delay=1)
    retime(match, bot_delay=2, turn_timeout=0)
    assert schedule.next_due(match.table) == due
    assert schedule.restart_clock(match.table, 0).table.turn.deadline == 30_000
    match.move(*match.moves()[0], actor=Actor.BOT)
    assert schedule.next_due(match.table).time == match.table.turn.start + 2


def test_the_wait_for_bots_after_a_pause_follows_a_step_back_of_the_time():
    match = Match(KING, Random(1), timing=Timing(bot_fill=5_000))
    match.commit(seating.leave(match.table, PLAYERS[0], match.now))
    match.commit(pausing.pause(match.table, PORTAL))
    match.commit(pausing.resume(match.table, PORTAL, match.now + 3_600_000))
    rewound = rewind(match.table, match.now).table
    assert schedule.next_due(rewound) == schedule.Due(match.now + 5_000, schedule.Action.FILL)


@pytest.mark.slow
@settings(max_examples=12)
@any_game
def test_whatever_is_done_to_a_match_nobody_sees_two_hands_and_its_record_verifies(game, rng):
    match, seen = Match(game, rng, 2), {}
    everyone = [*PLAYERS, ONLOOKER]
    while not match.table.ending:
        table, now, player = match.table, match.now, rng.choice(everyone)
        anyone = replace(player, is_portal=rng.random() < 0.5)
        newcomer = rng.choice([Seat(player.player_id), Seat(bot=Bot.STEADY)])
        with suppress(Refusal):
            match rng.randrange(16):
                case 0:
                    match.commit(pausing.pause(table, anyone))
                case 1 | 2:
                    match.commit(pausing.resume(table, anyone, now))
                case 3:
                    replace_player(match, rng.choice(SEATS), newcomer)
                case 4 if table.deal and len(table.people) > 1:
                    match.commit(seating.leave(table, player, now))
                case 5:
                    match.commit(replacing.rejoin(table, anyone, seating.Join(rejoin=True), now))
                case 6:
                    retime(match, turn_timeout=rng.randrange(3))
                case _ if table.turn and not table.pause:
                    seat, move = rng.choice(match.moves())
                    match.move(
                        seat, move, Actor.BOT if table.seats[seat].played_by_bot else Actor.PLAYER
                    )
                case _:
                    match.deal()
        for name in match.table.people if match.table.turn else ():
            seat = match.table.seat_of(name)
            assert seen.setdefault((match.table.deal_number, name), seat) == seat
    assert "Verified" in checked(record_of(match))


def directed_record():
    match = Match(KING, Random(1))
    match.deal()
    match.commit(pausing.pause(match.table, PORTAL))
    replace_player(match, 0, Seat("fay"))
    retime(match, turn_timeout=5_000)
    match.commit(pausing.resume(match.table, PORTAL, match.now))
    match.step()
    match.commit(ending.close(match.table, PORTAL, match.now, ending.Verdict((1,), "Forfeit")))
    return record_of(match)


def drop_the_resuming(data):
    data["events"] = [event for event in data["events"] if "tableResumed" not in event]
    renumber(data)


@pytest.mark.parametrize(
    ("tamper", "fault"),
    [
        (drop_the_resuming, "TABLE_PAUSED"),
        (lambda data: first(data, "tablePaused").update(seat=1), "PORTAL_ONLY"),
        (lambda data: data["events"][7]["playerJoined"].update(playerId="bob"), "ALREADY_SEATED"),
        (lambda data: data["table"].update(paused=True), "paused"),
        (lambda data: data["table"]["result"].update(winners=[2]), "winners"),
        (lambda data: data["table"]["result"].update(note="Agreed"), "note"),
    ],
)
def test_a_record_that_was_tampered_with_is_caught(tamper, fault):
    data = directed_record()
    assert "Verified" in checked(data)
    tamper(data)
    with pytest.raises(Fault, match=fault):
        checked(data)


def test_a_printed_deal_names_those_who_played_it():
    match = Match(KING, Random(1), 3)
    match.play_until(lambda table: table.deal_number == 2)
    replace_player(match, 0, Seat("fay"))
    match.play_until(lambda table: table.deal_number == 3)
    before, during, later = (printed(record_of(match), deal) for deal in (1, 2, 3))
    assert ("Seat 0: ann" in before, "fay" in before) == (True, False)
    assert ("Seat 0: ann" in during, "gave seat 0 to fay" in during) == (True, True)
    assert ("Seat 0: fay" in later, "Seat 0: ann" in later) == (True, False)


def test_one_who_was_removed_rejoins_only_through_the_portal():
    match, request = Match(KING, Random(1)), seating.Join(rejoin=True)
    match.deal()
    match.commit(removal.remove(match.table, "bob", match.now))
    with pytest.raises(Refusal, match="PORTAL_ONLY"):
        replacing.rejoin(match.table, PLAYERS[1], request, match.now)
    as_bob = replace(PORTAL, player_id="bob")
    match.commit(replacing.rejoin(match.table, as_bob, request, match.now))
    match.commit(seating.leave(match.table, PLAYERS[1], match.now))
    match.commit(replacing.rejoin(match.table, PLAYERS[1], request, match.now))
    assert match.table.seat_of("bob") == 1
    checked(record_of(match))
