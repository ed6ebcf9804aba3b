"""What must hold in every game of the registry, under all its house rules."""

import json
from functools import partial
from itertools import combinations
from random import Random

import pytest
from google.protobuf import json_format
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.bots.arena import positions
from cardtable.bots.levels import Bot, choose
from cardtable.errors import Refusal
from cardtable.games.cards import Suit, by_suit, set_of
from cardtable.games.game import Deal, totals
from cardtable.games.moves import Contract, Move, MoveKind
from cardtable.games.seats import SEATS
from cardtable.games.shuffle import shuffled_hands
from cardtable.seeding.catalog import built_in
from cardtable.tables.schedule import next_due
from cardtable.tables.settings import Timing
from cardtable.wire import stored
from cardtable.wire.games.registry import codec_of, read_game
from cardtable.wire.gen.service_pb2 import CreateTableRequest, PlayResponse, QuickJoinRequest
from cardtable.wire.gen.table_pb2 import Table
from cardtable.wire.outbound.compact import Compactor
from tests.games.matches import GAMES, MARK, ONLOOKER, PLAYERS, PORTAL, Match

# Well formed or not.
MOVES_WITHOUT_CARDS = [
    *(Move(kind) for kind in MoveKind),
    *(
        Move(MoveKind.DECLARE_CONTRACT, contract=contract, trump_suit=suit)
        for contract in Contract
        for suit in (None, *Suit)
    ),
]

pytestmark = pytest.mark.parametrize("games", GAMES.values(), ids=GAMES)


def for_any_game(examples):
    """Gives a test `pick`, which chooses among the house rules, and a seeded `rng`."""
    picks = st.integers(0, 127).map(lambda n: lambda games: games[n % len(games)])
    rngs = st.integers(0, 2**32).map(Random)
    return lambda test: settings(max_examples=examples)(given(pick=picks, rng=rngs)(test))


def refusal_of(deal, seat, move):
    try:
        deal.board.check(seat, deal.hands[seat], move)
    except Refusal as refusal:
        return refusal.reason, refusal.detail
    return None


def attempts(game, hand, rng):
    """Moves to try: each card of the pack, many sets from the hand, and all that have no cards."""
    held = by_suit(hand)
    sets = [1 << card for card in by_suit(game.pack)]
    sets += (set_of(cards) for size in (2, 3) for cards in combinations(held, size))
    sets += (hand & rng.getrandbits(52) for _ in range(50))
    moves = [Move(kind, cards) for cards in sets for kind in (MoveKind.PLAY, MoveKind.INTERRUPT)]
    moves += (Move(kind, hand & -hand) for kind in MoveKind)
    return [move for move in moves + MOVES_WITHOUT_CARDS if move.kind in game.move_kinds]


def test_cards_are_conserved_and_someone_can_move_under_every_option(games):
    for number in range(256):
        game, rng = games[number % len(games)], Random(number)
        hands = shuffled_hands(game.pack, rng.randbytes(32), "")
        deal, played = Deal(game.start(hands, []), hands, hands), 0
        while not (deal.board.result or deal.board.void):
            legal = [(seat, move) for seat in SEATS for move in deal.knowledge(seat).legal_moves()]
            assert {seat for seat, move in legal if move.kind.in_turn} == {deal.board.to_act}
            seat, move = rng.choice(legal)
            deal, _ = deal.after(seat, move)
            played += move.cards
            places = [*deal.hands, played]
            assert sorted(card for cards in places for card in by_suit(cards)) == by_suit(game.pack)
            assert deal.board.played == played
        assert deal.board.to_act is None
        assert not any(deal.knowledge(seat).legal_moves() for seat in SEATS)


@for_any_game(20)
def test_a_move_is_accepted_exactly_if_it_is_listed(games, pick, rng):
    match = Match(pick(games), rng)
    for table in match.positions():
        deal = table.deal
        seat = rng.choice([*SEATS, *[deal.board.to_act or 0] * 4])
        listed = deal.knowledge(seat).legal_moves()
        assert len(set(listed)) == len(listed)
        tried = attempts(match.game, deal.hands[seat], rng)
        near = [move for _, move in match.moves()]
        for move in {*rng.sample(tried, min(len(tried), 150)), *near}:
            assert (refusal_of(deal, seat, move) is None) == (move in listed), move


@for_any_game(8)
def test_a_match_is_played_to_its_end_and_a_whole_one_sums_to_zero(games, pick, rng):
    game = pick(games)
    match = Match(game, rng, game.default_deal_count)
    results = match.play_until(lambda table: table.ending).results
    assert len(results) == game.default_deal_count or game.is_decided(results)
    assert sum(totals(results)) == 0 or len(results) < games[0].default_deal_count
    assert game.winners(results)


@for_any_game(15)
def test_state_survives_storing(games, pick, rng):
    match = Match(pick(games), rng, deal_count=2)
    for table in match.positions():
        loaded = stored.load(stored.dump(stored.prepare(table, MARK))).table
        assert loaded == table
        viewer = rng.choice([*PLAYERS, PORTAL])
        before, after = match.reply(viewer), match.reply(viewer, table=loaded)
        assert (after.binary(), after.json()) == (before.binary(), before.json())
        # Equal tuples can still differ in type, so play goes on from what was loaded.
        match.table = loaded


@pytest.mark.parametrize("bot", Bot, ids=lambda bot: bot.name)
def test_each_bot_finishes_a_deal(games, bot):
    rng = Random(5)
    hands = shuffled_hands(games[-1].pack, rng.randbytes(32), "")
    hurried = partial(choose, bot, rng=rng, enough=lambda: True)
    *_, end = positions(Deal(games[-1].start(hands, []), hands, hands), (hurried,) * 4)
    assert end.board.result or end.board.void


def test_the_codec_carries_every_house_rule(games):
    for game in games:
        codec = codec_of(game)
        rules = {f"{codec.field}_rules": codec.rules(game)}
        for kind in (CreateTableRequest, QuickJoinRequest, Table):
            assert read_game(kind(game=codec.number, **rules)) == game


def test_a_ready_made_position_shows_each_house_rule(games):
    shown = {read_game(position.settings) for position in built_in().values()}
    rules = [game.rules for game in shown if type(game) is type(games[0])]
    assert {name for each in rules for name, on in each._asdict().items() if on} == set(
        games[0].rules._fields
    )


@for_any_game(10)
def test_a_reply_in_json_is_what_json_format_makes_of_it_in_binary(games, pick, rng):
    match = Match(
        pick(games), rng, deal_count=2, timing=Timing(auto_deal=500), labels=(("a", "é"),)
    )
    for _ in match.positions():
        reply = match.reply(rng.choice([*PLAYERS, PORTAL, ONLOOKER]))
        message = PlayResponse.FromString(reply.binary())
        expected = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
        assert json.loads(reply.json()) == expected


@for_any_game(40)
def test_swapping_hidden_cards_changes_nothing_that_a_viewer_is_sent(games, pick, rng):
    """Two tables get the same moves for as long as they can, from hands that differ."""
    game, seat = pick(games), rng.choice([*SEATS, None])
    hands = shuffled_hands(game.pack, rng.randbytes(32), "")
    swapped = list(hands)
    one, other = rng.sample([s for s in SEATS if s != seat], 2)
    count = rng.randint(1, 4)
    cards = set_of(card for s in (one, other) for card in rng.sample(by_suit(hands[s]), count))
    swapped[one] ^= cards
    swapped[other] ^= cards

    twins = [Match(game, Random(0), deal_count=2) for _ in range(2)]
    first_seat = rng.choice(SEATS)
    for twin, dealt in zip(twins, (hands, tuple(swapped)), strict=True):
        twin.deal(hands=dealt, first_seat=first_seat)
    assert twins[0].reply(PLAYERS[one]).binary() != twins[1].reply(PLAYERS[one]).binary()

    viewers = [ONLOOKER, PORTAL] if seat is None else [PLAYERS[seat]]
    tried = [] if seat is None else attempts(game, hands[seat], rng)

    streams = {twin: [Compactor() for _ in viewers] for twin in twins}

    def sent(twin, moves):
        replies = [twin.reply(viewer) for viewer in viewers]
        replies += [
            stream.update(reply.views, reply.caller, reply.now, reply.events, False)
            for stream, reply in zip(streams[twin], replies, strict=True)
        ]
        refusals = [refusal_of(twin.table.deal, seat, move) for move in moves]
        return [(r.binary(), r.json()) for r in replies], refusals, next_due(twin.table)

    # A finished deal's proof shows every hand, and a reveal shows who has the red tens.
    while all(twin.table.turn for twin in twins):
        moves = rng.sample(tried, min(len(tried), 10))
        assert sent(twins[0], moves) == sent(twins[1], moves)
        also_legal = set(twins[1].moves())
        shared = [m for m in twins[0].moves() if m in also_legal and m[1].kind != MoveKind.REVEAL]
        if not shared:
            break
        chosen = rng.choice(shared)
        for twin in twins:
            twin.move(*chosen)
