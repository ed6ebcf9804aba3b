"""What a replay says that the strong bot would have done."""

import json
from random import Random

import pytest
from google.protobuf.json_format import MessageToDict

from cardtable.bots import second_opinion
from cardtable.bots.levels import Bot, choose
from cardtable.wire.values.moves import move_message
from tests.games.matches import GAMES, PORTAL, Match
from tests.runtime.bot_turns.test_strong import AT_ONCE, table_with
from tests.runtime.commands.test_log_reading import Log


def played_at_random(game, rules, random_seed):
    """A match of one deal, and each of its moves with what the mover knew."""
    match, moves = Match(GAMES[game][rules], Random(random_seed)), []
    while not match.table.ending:
        if match.table.turn:
            seat, move = match.rng.choice(match.moves())
            moves.append((match.table.deal.knowledge(seat), move))
            match.move(seat, move)
        else:
            match.step()
            moves.clear()
    return match, moves


@pytest.mark.parametrize("rules", [0, -1])
@pytest.mark.parametrize("game", GAMES)
async def test_a_step_has_strongs_choice_where_it_really_differs(game, rules):
    match, moves = played_at_random(game, rules, 3)
    steps = (await Log(match).replay(1, suggest=True))["steps"]
    for step, (knowledge, made) in zip(steps, moves, strict=True):
        choice = choose(Bot.STRONG, knowledge, Random(0))
        differs = choice and not knowledge.board.are_alike(knowledge.hand, made, choice)
        assert step["suggestsNoMove"] == (choice is None)
        assert step.get("suggestion") == (shown(choice) if differs else None)
    assert 0 < sum("suggestion" in step for step in steps) < len(steps)


async def steps_of(match):
    reply = await Log(match).reading.replay(PORTAL, "t1", 1, suggest=True)
    return json.loads(reply.json())["steps"]


def is_out_of_turn(knowledge):
    return knowledge.seat != knowledge.board.to_act


def shown(move):
    return MessageToDict(move_message(move), always_print_fields_with_no_presence=True)


async def test_the_bot_is_given_what_the_mover_knew_and_may_let_a_chance_go_by(monkeypatch):
    deals = (played_at_random("sasakki", 0, random_seed) for random_seed in range(100))
    match, moves = next(deal for deal in deals if any(is_out_of_turn(k) for k, _ in deal[1]))
    given = []

    def never_out_of_turn(_bot, knowledge, _rng):
        made = moves[len(given)][1]
        given.append(knowledge)
        return None if is_out_of_turn(knowledge) else made

    monkeypatch.setattr(second_opinion, "choose", never_out_of_turn)
    steps = await steps_of(match)
    assert given == [knowledge for knowledge, _ in moves]
    assert [step["suggestsNoMove"] for step in steps] == list(map(is_out_of_turn, given))
    assert not any("suggestion" in step for step in steps)


async def test_a_card_that_comes_to_the_same_is_not_suggested(monkeypatch):
    match, moves = played_at_random("king", 0, 3)
    twins = []

    def twin(_bot, knowledge, _rng):
        made = moves[len(twins)][1]
        board, _, hand = knowledge
        alike = [move for move in knowledge.legal_moves() if board.are_alike(hand, made, move)]
        twins.append(max(alike, key=lambda move: move != made))
        return twins[-1]

    monkeypatch.setattr(second_opinion, "choose", twin)
    steps = await steps_of(match)
    assert twins != [made for _, made in moves]
    assert not any("suggestion" in step for step in steps)


async def test_a_caller_can_do_without_them(memory, monkeypatch):
    portal = (await memory.replica()).portal
    table_id = await portal.new_table(
        seats=4 * [{"bot": "BOT_RANDOM"}], timing=AT_ONCE, dealCount=1
    )
    await table_with(portal, table_id, lambda table: "result" in table)
    deal = {"tableId": table_id, "dealNumber": 1}
    monkeypatch.setattr(second_opinion, "choose", lambda *_: None)
    assert all(step["suggestsNoMove"] for step in (await portal.call("GetReplay", **deal))["steps"])
    monkeypatch.delattr(second_opinion, "choose")
    plain = await portal.call("GetReplay", **deal, withoutSuggestions=True)
    assert not any(step["suggestsNoMove"] for step in plain["steps"])
