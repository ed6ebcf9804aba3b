"""King's rules of the match: redeals, making King, who wins, and the short match."""

import json
import pickle
import re
from itertools import product
from pathlib import Path
from random import Random

import pytest
from google.protobuf.json_format import ParseDict

from cardtable.errors import Reason, Refusal
from cardtable.games.cards import FULL_PACK, by_suit, named, names_of, set_of
from cardtable.games.game import VoidCause, totals
from cardtable.games.king.board import DECLARATIONS, KingBoard
from cardtable.games.king.contracts import KingResult, MadeKing
from cardtable.games.king.game import King
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.redeals import MOST_VOIDS_IN_A_ROW
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import CLAIM_REDEAL, Contract
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.games.sasakki.sides import SasakkiResult
from cardtable.games.seats import SEATS
from cardtable.games.shuffle import commitment, shuffled_hands
from cardtable.tables import ending
from cardtable.tables.schedule import Action, Due, next_due
from cardtable.tables.settings import Timing
from cardtable.tables.table import Status
from cardtable.wire import stored
from cardtable.wire.gen.service_pb2 import CreateTableRequest
from cardtable.wire.requests import read_settings
from tests.games.matches import GAMES, MARK, ONLOOKER, PLAYERS, PORTAL
from tests.games.void_deals import (
    A_SUIT_EACH,
    BARE_KING,
    NO_HONOURS,
    NO_KING,
    REDEALS,
    SPADES,
    VOID_DEALS,
    deal_a_hopeless_hand,
    deal_to,
    hands_with,
    make,
    new_match,
    play_out,
    plays,
    void_a_deal,
)

every_cause = pytest.mark.parametrize("cause", VoidCause, ids=lambda cause: cause.name)


def shown(match, caller=PORTAL):
    return json.loads(match.reply(caller).json())


def refusal_of_claim(board, seat, hand):
    try:
        board.check(seat, hand, CLAIM_REDEAL)
    except Refusal as refusal:
        return refusal.reason, refusal.detail
    return None


@every_cause
def test_a_void_deal_changes_no_score_or_quota_and_is_dealt_again(cause):
    match = new_match(timing=Timing(auto_deal=700))
    match.deal(first_seat=1)
    make(match, DECLARATIONS[Contract.NO_TRICKS][0])
    play_out(match)
    before = shown(match)["table"]
    void_a_deal(match, cause, declarer=3)

    reply = shown(match)
    table, voided = reply["table"], reply["events"][-1]["dealVoided"]
    claimant = {} if cause is VoidCause.SPLIT_QUEENS else {"seat": 0}
    hands = [set(hand["cards"]) for hand in voided.pop("proof")["hands"]]
    assert hands == [set(names_of(hand)) for hand in match.table.deal.dealt]
    assert voided == {"dealNumber": 2, "cause": f"VOID_CAUSE_{cause.name}", **claimant}
    assert (table["status"], table["dealNumber"]) == ("TABLE_STATUS_READY", 2)
    assert table["dealResults"] == before["dealResults"]
    assert [s["score"] for s in table["seats"]] == [s["score"] for s in before["seats"]]
    for quota in ("penaltiesLeft", "trumpsLeft", "contractsLeft"):
        assert table["king"][quota] == before["king"][quota]
    assert (table["king"]["points"], table["king"]["voidCause"]) == ([0] * 4, voided["cause"])
    assert not match.moves()
    assert next_due(match.table) == Due(match.now - 1001 + 700, Action.DEAL)

    loaded = stored.load(stored.dump(stored.prepare(match.table, MARK))).table
    assert loaded == match.table
    match.table = loaded
    match.deal()
    (dealt,) = shown(match)["events"]
    assert (dealt["dealt"]["dealNumber"], dealt["dealt"]["firstSeat"]) == (2, 3)
    assert dealt["dealt"]["commitment"] == table["nextCommitment"] != ""
    assert "voidCause" not in shown(match)["table"]["king"]


def test_a_shuffled_last_deal_that_is_void_has_its_proof_and_the_redeal_a_new_commitment():
    match = new_match(deal_count=1)
    deal_a_hopeless_hand(match)
    during = shown(match)["table"]
    make(match, CLAIM_REDEAL)
    proof = shown(match)["events"][-1]["dealVoided"]["proof"]
    assert commitment(bytes.fromhex(proof["seed"])) == during["commitment"]
    match.deal()
    assert shown(match)["table"]["commitment"] == during["nextCommitment"] != during["commitment"]
    assert during["nextCommitment"]


@every_cause
def test_a_table_that_hides_proofs_hides_a_void_deals(cause):
    match = new_match(hide_proofs=True)
    void_a_deal(match, cause)
    told = shown(match)["events"]
    del told[-1]["dealVoided"]["proof"]
    assert shown(match, PLAYERS[0])["events"] == shown(match, ONLOOKER)["events"] == told


def test_the_portal_may_give_the_redeal_another_declarer():
    match = new_match()
    void_a_deal(match, VoidCause.NO_HONOURS)
    match.deal(first_seat=2)
    assert (match.table.deal_number, match.table.to_act) == (1, 2)


def test_closing_after_a_void_deal_cuts_no_deal_short():
    match = new_match()
    void_a_deal(match, VoidCause.NO_HONOURS)
    match.commit(ending.close(match.table, PORTAL, match.now))
    (event,) = shown(match)["events"]
    assert list(event["tableEnded"]) == ["result"]


@every_cause
def test_the_same_stacked_deal_is_void_only_so_often_and_the_next_starts_afresh(cause):
    match = new_match()
    for _ in range(MOST_VOIDS_IN_A_ROW):
        void_a_deal(match, cause)
        match.table = stored.load(stored.dump(stored.prepare(match.table, MARK))).table
        assert (match.table.status, match.table.results) == (Status.READY, ())
    hands, moves = VOID_DEALS[cause]
    deal_to(match, hands)
    make(match, *(move for move in moves if move != CLAIM_REDEAL))
    if CLAIM_REDEAL in moves:
        assert (1, CLAIM_REDEAL) not in match.moves()
        reason, detail = refusal_of_claim(*match.table.deal.knowledge(1))
        assert (reason, "void 10 times" in detail) == (Reason.CANNOT_CLAIM_REDEAL, True)
    play_out(match)
    assert len(match.table.results) == 1
    void_a_deal(match, cause)
    assert match.table.deal.board.void.count == 1


@every_cause
def test_each_redeal_needs_its_own_rule(cause):
    own = list(VoidCause).index(cause)
    for switches in product((False, True), repeat=3):
        rules = KingRules(*[False] * 10, *switches)
        match, (hands, moves) = new_match(rules), VOID_DEALS[cause]
        deal_to(match, hands)
        make(match, *moves[:-1])
        if (match.table.to_act, moves[-1]) in match.moves():
            make(match, moves[-1])
        assert bool(match.table.deal.board.void) == switches[own]
        assert King(rules).may_void == any(switches)


def hand_near_a_claim(rng):
    """Most random hands are far from both rules, so these have few honours or few hearts."""
    honours = named(" ".join(rank + suit for rank in "JQKA" for suit in "CDHS"))
    hearts = named("2H 3H 4H 5H 6H 7H 8H 9H 10H JH QH KH AH")
    scarce = rng.choice([honours, hearts])
    few = rng.sample(by_suit(rng.choice([scarce, named("QH KH AH")])), rng.choice([0, 1, 1, 2]))
    return set_of(few + rng.sample(by_suit(FULL_PACK & ~scarce), 13 - len(few)))


def test_a_claim_is_listed_and_accepted_exactly_when_the_rules_page_says():
    rng, granted = Random(0), set()
    for _ in range(2500):
        game, hand = rng.choice(GAMES["king"]), hand_near_a_claim(rng)
        contract = rng.choice([None, *Contract, *[Contract.TRUMP, Contract.NO_KING] * 6])
        board, made = KingBoard(game.rules, Quotas(), rng.choice(SEATS)), rng.randrange(6)
        if contract is not None:
            board, _ = board.after(board.declarer, rng.choice(DECLARATIONS[contract]), ())
            for play in plays(" ".join(rng.sample(names_of(FULL_PACK & ~hand), made))):
                board, _ = board.after(board.to_act, play, ())
        if board.to_act is None:
            continue
        seat, names = rng.choice([*SEATS, *[board.to_act] * 8]), names_of(hand)
        hearts = {name for name in names if name.endswith("H")}
        only_spots = all(name[0].isdigit() for name in names)
        hopeless = {
            Contract.TRUMP: game.rules.redeal_without_honours and only_spots,
            Contract.NO_KING: game.rules.redeal_bare_heart and set() < hearts <= {"KH", "AH"},
        }
        expected = bool(hopeless.get(contract)) and seat == board.to_act and 1 <= made <= 3
        refusal = refusal_of_claim(board, seat, hand)
        assert (CLAIM_REDEAL in board.legal_moves(seat, hand)) == expected == (refusal is None)
        if expected:
            granted.add((contract, made))
        elif seat == board.to_act:
            assert refusal[0] is Reason.CANNOT_CLAIM_REDEAL
    assert len(granted) == 6


@pytest.mark.parametrize(
    ("declaration", "hand", "swap"), [(SPADES, NO_HONOURS, "7D JD"), (NO_KING, BARE_KING, "JD 2H")]
)
def test_no_other_viewer_can_tell_that_a_player_could_have_claimed(declaration, hand, swap):
    hands = hands_with("AC", hand, swap.split()[1])
    swapped = (hands[0], hands[1] ^ named(swap), hands[2] ^ named(swap), hands[3])
    twins = [new_match(), new_match()]
    for twin, dealt in zip(twins, (hands, swapped), strict=True):
        deal_to(twin, dealt)

    def sent(twin):
        replies = [twin.reply(viewer) for viewer in (PLAYERS[0], PLAYERS[3], ONLOOKER, PORTAL)]
        refusals = [refusal_of_claim(*twin.table.deal.knowledge(seat)) for seat in (0, 3)]
        return [(r.binary(), r.json()) for r in replies], refusals, next_due(twin.table)

    could = []
    for move in (declaration, *plays("AC 2C")):
        could.append([(1, CLAIM_REDEAL) in twin.moves() for twin in twins])
        for twin in twins:
            make(twin, move)
        assert sent(twins[0]) == sent(twins[1])
    assert could[-1] == [True, False]


@pytest.mark.parametrize(("short", "late"), list(product((False, True), repeat=2)))
def test_no_quota_dead_ends_whoever_the_portal_names(short, late):
    """Every state that the quotas can reach with any declarers, up to which seat or penalty."""
    game = King(KingRules(short_match=short, no_early_trumps=late))
    states = [[]]
    for _ in range(game.max_deal_count):
        following = {}
        for results in states:
            quotas = game.start(A_SUIT_EACH, results).quotas
            for seat in SEATS:
                available = quotas.available(game.rules, seat)
                # The penalty that is nearest to being used up is the worst to choose.
                penalties = [c for c in available if c is not Contract.TRUMP]
                worst = sorted(penalties, key=quotas.contracts_left.__getitem__)[:1]
                for contract in {*available} - {*penalties} | {*worst}:
                    after = quotas.after(seat, contract)
                    key = tuple(sorted(zip(after.penalties_left, after.trumps_left, strict=True)))
                    following[key] = [*results, KingResult((0,) * 4, seat, contract, None)]
        states = list(following.values())
    (results,) = states
    for seat in SEATS:
        trumps = [r.contract is Contract.TRUMP for r in results if r.declarer == seat]
        assert (trumps.count(False), trumps.count(True)) == ((2, 1) if short else (3, 2))


@pytest.mark.slow
@pytest.mark.parametrize("random_seed", range(24))
def test_any_match_ends_though_the_portal_and_the_players_void_all_that_they_can(random_seed):
    rng = Random(random_seed)
    game = rng.choice([game for game in GAMES["king"] if game.may_void])
    count = rng.choice([game.max_deal_count, rng.randint(1, game.max_deal_count)])
    match, voids = new_match(game.rules, count, random_seed), 0
    while not match.table.ending:
        results, latest = match.table.results, match.table.deal
        usual = game.start(A_SUIT_EACH, results)
        again = latest and latest.board.void
        able = [seat for seat in SEATS if usual.quotas.available(game.rules, seat)]
        declarer = latest.board.declarer if again else rng.choice(able)
        hands, moves = rng.choice(list(VOID_DEALS.values()))
        deal_to(match, hands, declarer, named_by_portal=not again)
        assert (match.table.to_act, match.table.deal_number) == (declarer, len(results) + 1)
        for move in moves:
            if (match.table.to_act, move) not in match.moves():
                break
            make(match, move)
        play_out(match)
        if match.table.deal.board.void:
            voids += 1
            assert (match.table.results, match.table.deal.board.quotas) == (results, usual.quotas)
        assert voids <= MOST_VOIDS_IN_A_ROW * count
    results = match.table.results
    assert len(results) == count or results[-1].made_king is not None
    assert all(sum(r.contract is c for r in results) <= 2 for c in list(Contract)[:-1])


@pytest.mark.parametrize("positive", [False, True])
def test_making_king_wins_alone_even_for_a_defender_who_is_behind(positive):
    match = new_match(KingRules(make_king_tricks=13, positive_scores_win=positive), 20)
    for _ in range(2):
        deal_to(match, A_SUIT_EACH, 1)
        make(match, DECLARATIONS[Contract.NO_TRICKS][0])
        play_out(match)
    assert not match.table.ending, "thirteen tricks under a penalty make nothing"
    deal_to(match, (A_SUIT_EACH[1], A_SUIT_EACH[0], *A_SUIT_EACH[2:]))
    make(match, SPADES)
    play_out(match)
    match.table = stored.load(stored.dump(stored.prepare(match.table, MARK))).table
    reply = shown(match)
    table, result = reply["table"], reply["events"][-1]["tableEnded"]["result"]
    assert [line["king"].get("madeKing") for line in table["dealResults"]] == [None, None, 1]
    assert (result["scores"], result["winners"]) == ([0, -650, 0, 0], [1])
    assert (table["result"], table["status"]) == (result, "TABLE_STATUS_FINISHED")
    assert table["nextCommitment"] == ""


@pytest.mark.parametrize(
    ("scores", "winners"),
    [
        ((300, 10, 0, -310), [0, 1]),
        ((0, 0, 0, 0), [0, 1, 2, 3]),
        ((-50, -400, -50, -150), [0, 2]),
        ((0, -400, -50, -200), [0]),
    ],
)
def test_everyone_above_zero_wins_or_else_the_highest(scores, winners):
    results = [KingResult(scores, 0, Contract.TRUMP, None)]
    assert King(KingRules(positive_scores_win=True)).winners(results) == winners
    assert King().winners(results) == [s for s in SEATS if scores[s] == max(totals(results))]


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"kingRules": {"makeKingTricks": 9}}, "kingRules.makeKingTricks", "10 to 13"),
        ({"kingRules": {"makeKingTricks": 14}}, "kingRules.makeKingTricks", "10 to 13"),
        ({"kingRules": {"shortMatch": True}, "dealCount": 13}, "dealCount", "1 to 12 in King with"),
    ],
)
def test_a_number_out_of_range_is_named(fields, field, words):
    with pytest.raises(Refusal) as caught:
        read_settings(ParseDict({"game": "GAME_KING", **fields}, CreateTableRequest()))
    assert (caught.value.metadata["field"], words in caught.value.detail) == (field, True)


def test_the_spade_three_leads_only_the_first_deal():
    game = Sasakki(SasakkiRules(spade_three_leads=True))
    for number in range(8):
        hands = shuffled_hands(game.pack, bytes([number]), "")
        assert hands[game.start(hands, []).to_act] & named("3S")
        assert game.start(hands, [SasakkiResult((0,) * 4, (2, 1), (1,), 1)]).to_act == 2


def test_the_library_keeps_its_released_shapes():
    short = King(KingRules(short_match=True))
    assert (King.default_deal_count, King.max_deal_count, King().max_deal_count) == (20, 20, 20)
    assert pickle.loads(pickle.dumps(short)).max_deal_count == short.default_deal_count == 12
    assert KingRules(*[True] * 7).no_boys_ace_or_king
    scores, _, _, _ = MadeKing((0, 650, 0, 0), 0, Contract.TRUMP, None)
    assert scores == (0, 650, 0, 0)


def test_the_example_on_the_rules_page_makes_a_turkish_table():
    page = (Path(__file__).parents[2] / "docs" / "king.md").read_text("utf-8")
    (example,) = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    settings = read_settings(ParseDict(json.loads(example), CreateTableRequest()))
    assert (settings.deal_count, settings.game.may_void) == (12, True)
    assert settings.game.rules[-3:] == REDEALS[-3:]
    for field in CreateTableRequest().king_rules.DESCRIPTOR.fields:
        assert f"| `{field.json_name}` |" in page
