"""Whole matches, each move sent to the other replica, and followed by every player."""

import random
from collections import Counter
from contextlib import ExitStack
from itertools import cycle

import pytest

from tests.support.positions import without
from tests.support.replica import TOKEN_SECRET
from tests.support.tables import GAMES, KING, PLAYERS, kinds, new_table, of_kind, request_for


def narrate(events):
    """Follow a match from its events alone, checking the cards played against each proof."""
    totals, played = [0] * 4, None
    for event in events:
        match event:
            case {"dealt": _}:
                played = [[] for _ in range(4)]
            case {"moved": moved}:
                played[moved["seat"]] += moved["move"]["cards"]
            case {"dealFinished": finished}:
                for cards, hand in zip(played, finished["proof"]["hands"], strict=True):
                    assert Counter(cards) <= Counter(hand["cards"])
                scores = finished["result"]["scores"]
                totals = [total + score for total, score in zip(totals, scores, strict=True)]
    return totals


def play_from_watches(table, players, watches, replicas):
    """Play as front ends would: knowing only what each one's watch has sent."""
    chooser = random.Random(1)
    view, replies = table.view(), []
    turns = cycle(replicas)
    while "result" not in view:
        views = [watch.until_version(view["version"]) for watch in watches]
        assert all(without(own, "you") == without(view, "you") for own in views)
        options = [(own["you"]["seat"], move) for own in views for move in own["you"]["legalMoves"]]
        seat, rpc, fields = 0, "Deal", {}
        if options:
            seat, move = chooser.choice(options)
            rpc, fields = request_for(move)
        guard = "dealNumber" if rpc in {"Interrupt", "Reveal"} else "turnNumber"
        reply = (
            players[seat]
            .at(next(turns))
            .call(rpc, tableId=table.id, **fields, **{guard: view[guard]})
        )
        assert reply["table"]["turnNumber"] == view["turnNumber"] + 1
        view = reply["table"]
        replies += reply["events"]
    return view, replies


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_match(portal, replicas, game):
    table = new_table(portal, game)
    opening = table.events()
    players = [portal.with_token(player) for player in PLAYERS]
    with ExitStack() as stack:
        watches = [
            stack.enter_context(player.at(replicas[seat % 2]).watch(table.id))
            for seat, player in enumerate(players)
        ]
        view, caused = play_from_watches(table, players, watches, replicas)
        for watch in watches:
            watch.until_end()
            assert watch.events == caused

    events = table.events()
    assert events == opening + caused
    assert [event["version"] for event in events] == list(range(1, view["version"] + 1))
    assert kinds(events[-2:]) == ["dealFinished", "tableEnded"]
    finished = of_kind("dealFinished", events)
    assert [deal["result"] for deal in finished] == view["dealResults"]
    assert len(finished) == len({deal["proof"]["seed"] for deal in finished}) == view["dealCount"]

    totals = narrate(events)
    assert sum(totals) == 0
    assert totals == view["result"]["scores"] == [seat["score"] for seat in view["seats"]]
    assert view["result"]["winners"] == [seat for seat in range(4) if totals[seat] == max(totals)]
    assert view["status"] == "TABLE_STATUS_FINISHED"
    if game == KING:
        contracts = Counter(deal["king"]["contract"] for deal in view["dealResults"])
        assert sorted(contracts.values()) == [2, 2, 2, 2, 2, 2, 8]

    secrets = [TOKEN_SECRET, portal.credential, players[0].credential, finished[0]["proof"]["seed"]]
    for replica in replicas:
        assert not any(secret in replica.logs() for secret in secrets)
